import { useQuery } from "@tanstack/react-query";
import { RefreshCw, Sparkles } from "lucide-react";
import { useMemo, useState } from "react";
import { answerOf, api } from "../api/client";
import type { Connection, Figures, Operate as Readings } from "../api/types";
import { startRun } from "../rail/conversation";
import { LocalGrid } from "../results/LocalGrid";
import { goTo } from "../state/page";
import { useView } from "../state/view";
import { Button } from "../ui/controls";
import { capitalised, grouped } from "../ui/format";
import { Card, Page } from "../ui/Page";
import { Badge, Loaded, Notice } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { labelOf, readable } from "./figures";

type Gaps = Readings["unmeasured"];

const panels = [
  ["health", "Health"],
  ["sessions", "Sessions"],
  ["slowQueries", "Slow queries"],
  ["tableStats", "Tables"],
  ["indexStats", "Indexes"],
  ["storage", "Storage"],
] as const;

function Tiles({ figures, gaps }: { figures: Figures; gaps: Gaps }) {
  return (
    <dl className="tiles">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{labelOf(name)}</dt>
          <dd>{readable(name, value)}</dd>
        </div>
      ))}
      {gaps.map(({ figure = "", cause }) => (
        <div key={figure}>
          <dt>{labelOf(figure)}</dt>
          <dd className="unmeasured">
            unmeasured<small>{capitalised(cause)}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Rows({ title, rows, gaps }: { title: string; rows: Figures[]; gaps: Gaps }) {
  const { names, result } = useMemo(() => {
    const names = [...new Set([...rows.flatMap(Object.keys), ...gaps.flatMap(({ figure }) => figure ?? [])])];
    const columns = names.map((name) => ({ name: labelOf(name), type: "" }));
    return { names, result: { columns, rows: rows.map((row) => names.map((name) => row[name] ?? null)) } };
  }, [rows, gaps]);
  if (rows.length === 0) return <p className="padded muted">None at present.</p>;
  return (
    <LocalGrid
      label={title}
      result={result}
      maxRows={8}
      renderCell={(cell, at) => {
        if (cell !== null) return readable(names[at]!, cell).slice(0, 200).replaceAll("\n", " ");
        const gap = gaps.find(({ figure }) => figure === names[at]);
        return (
          <span className="null" title={gap?.cause ?? "The server gives no figure for this row"}>
            {gap ? "unmeasured" : "–"}
          </span>
        );
      }}
    />
  );
}

function Causes({ gaps }: { gaps: Gaps }) {
  return [...new Set(gaps.map(({ cause }) => cause))].map((cause) => {
    const figures = gaps.flatMap((gap) => (gap.cause === cause && gap.figure ? labelOf(gap.figure) : []));
    return (
      <Notice key={cause} tone="neutral">
        {figures.length > 0 && `${figures.join(", ")}: `}
        <b>unmeasured</b>, because {cause}
      </Notice>
    );
  });
}

function Observations({ messages }: { messages: string[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? messages : messages.slice(0, 4);
  const more = shown.length < messages.length && (
    <Button onClick={() => setShowsAll(true)}>Show all {grouped(messages.length)}</Button>
  );
  return shown.map((message, at) => (
    <Notice key={at} tone="warning" action={at === shown.length - 1 && more}>
      {message}
    </Notice>
  ));
}

function Panel({ readings, name, title }: { readings: Readings; name: (typeof panels)[number][0]; title: string }) {
  const reading = readings.readings[name];
  const gaps = useMemo(() => readings.unmeasured.filter((gap) => gap.reading === name), [readings, name]);
  const isTable = Array.isArray(reading);
  return (
    <Card title={title} actions={isTable && <Badge>{grouped(reading.length)}</Badge>}>
      <Observations messages={readings.observations.flatMap((each) => (each.reading === name ? each.message : []))} />
      {(isTable || !reading) && <Causes gaps={gaps} />}
      {isTable ? <Rows title={title} rows={reading} gaps={gaps} /> : reading && <Tiles figures={reading} gaps={gaps} />}
    </Card>
  );
}

async function askForBriefing(connectionId: string): Promise<void> {
  await startRun({
    connectionId,
    mode: "plan",
    workflow: "operate",
    objective: "What on this server needs attention?",
  });
  useView.setState({ showsRail: true });
  goTo("workspace");
}

export default function Operate({ connection: { id: connectionId } }: { connection: Connection }) {
  const query = useQuery({
    queryKey: ["operate", connectionId],
    queryFn: () => answerOf(api.GET("/api/db/operate", { params: { query: { connectionId } } })),
  });
  const taken = query.data ? `, taken at ${new Date(query.dataUpdatedAt).toLocaleTimeString()}` : "";
  const actions = (
    <>
      <Button
        icon={Sparkles}
        title="Sends these readings to the model"
        onClick={() => attempt(askForBriefing(connectionId))}
      >
        Ask for a briefing
      </Button>
      <Button icon={RefreshCw} disabled={query.isFetching} onClick={() => void query.refetch()}>
        Refresh
      </Button>
    </>
  );
  return (
    <Page title="Operate" lead={`The server's own readings${taken}.`} actions={actions}>
      <Loaded query={query} what="the server's reports">
        {(readings) =>
          panels.map(([name, title]) => <Panel key={name} readings={readings} name={name} title={title} />)
        }
      </Loaded>
    </Page>
  );
}
