import { useQuery } from "@tanstack/react-query";
import { enginesQuery } from "../api/queries";
import { capitalised } from "../ui/format";
import { Card, Page } from "../ui/Page";
import { Badge, Loaded } from "../ui/states";
import { Connections } from "./Connections";
import { ModelSettings } from "./ModelSettings";

const Offered = ({ yes }: { yes: boolean }) => (
  <td>
    <Badge tone={yes ? "good" : "warning"}>{yes ? "yes" : "refused"}</Badge>
  </td>
);

function Engines() {
  return (
    <Card title="Engines">
      <Loaded query={useQuery(enginesQuery)} what="the engines">
        {(engines) => (
          <table>
            <thead>
              <tr>
                <th>Engine</th>
                <th>Plan</th>
                <th>Operate</th>
                <th>AUTO</th>
                <th>What holds AUTO to reading</th>
              </tr>
            </thead>
            <tbody>
              {engines.map(({ type, title, plan, operate, auto, autoRefusal, readOnlyProfile }) => (
                <tr key={type}>
                  <th scope="row">{title}</th>
                  <Offered yes={plan} />
                  <Offered yes={operate} />
                  <Offered yes={auto} />
                  <td className="muted">{capitalised(autoRefusal ?? readOnlyProfile)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </Card>
  );
}

export default function Settings() {
  return (
    <Page title="Settings" lead="The databases that Querent may reach, and the model that it asks.">
      <Connections />
      <ModelSettings />
      <Engines />
      <p>
        <a href="/licenses.txt" target="_blank">
          Licences of the libraries and fonts in the studio
        </a>
      </p>
    </Page>
  );
}
