import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { RefreshCw, ScrollText } from "lucide-react";
import { useState } from "react";
import { answerOf, api } from "../api/client";
import { connectionsQuery } from "../api/queries";
import type { AuditFilter } from "../api/types";
import { Button, SearchBox } from "../ui/controls";
import { localTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Badge, Empty, Loaded } from "../ui/states";

const limit = 100;
const longestShown = 160;

function Statement({ text }: { text: string }) {
  if (text.length <= longestShown) return <pre>{text}</pre>;
  return (
    <details>
      <summary className="clip mono">{text.slice(0, longestShown)}</summary>
      <pre>{text}</pre>
    </details>
  );
}

export default function Audit() {
  const [filter, setFilter] = useState<AuditFilter>({});
  const set = (key: keyof AuditFilter) => (value: string) => setFilter({ ...filter, [key]: value || undefined });
  const { data: connections } = useQuery(connectionsQuery);
  const log = useInfiniteQuery({
    queryKey: ["audit", filter],
    queryFn: async ({ pageParam: before }) =>
      (await answerOf(api.GET("/api/audit", { params: { query: { ...filter, limit, before } } }))).events,
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (events) => events[limit - 1]?.id,
    select: ({ pages }) => pages.flat(),
    placeholderData: keepPreviousData,
  });
  return (
    <Page
      title="Audit log"
      lead="Every operation on a database, recorded before it ran."
      actions={
        <Button icon={RefreshCw} onClick={() => void log.refetch()}>
          Refresh
        </Button>
      }
    >
      <div className="row wrap filters">
        <SearchBox label="Search statements" onChange={set("search")} />
        <input
          aria-label="Operation"
          placeholder="Operation"
          onChange={(event) => set("descriptor")(event.target.value)}
        />
        <input aria-label="Actor" placeholder="Actor" onChange={(event) => set("actor")(event.target.value)} />
        <select aria-label="On connection" onChange={(event) => set("connectionId")(event.target.value)}>
          <option value="">Any connection</option>
          {connections?.map(({ id }) => (
            <option key={id}>{id}</option>
          ))}
        </select>
        <select aria-label="Decision" onChange={(event) => set("decision")(event.target.value)}>
          <option value="">Any decision</option>
          <option value="allow">Allowed</option>
          <option value="deny">Denied</option>
        </select>
      </div>
      <Loaded query={log} what="the audit log">
        {(events) =>
          events.length === 0 ? (
            <Empty icon={ScrollText} title="No events">
              <p>Loosen the filters, or run something.</p>
            </Empty>
          ) : (
            <div className="card">
              <table className="audit">
                <thead>
                  <tr>
                    <th>Time</th>
                    <th>Actor</th>
                    <th>Operation</th>
                    <th>Decision</th>
                    <th>Statement</th>
                  </tr>
                </thead>
                <tbody>
                  {events.map(({ id, time, actor, connectionId, descriptor, decision, statement, reason, runId }) => (
                    <tr key={id}>
                      <td className="muted numeric" title={time}>
                        {localTime(time)}
                      </td>
                      <td>
                        {actor} <span className="muted">on</span> {connectionId}
                      </td>
                      <td>
                        <span className="mono">{descriptor}</span>
                        {runId && <small className="clip">run {runId}</small>}
                      </td>
                      <td>
                        <Badge tone={decision === "allow" ? "good" : "danger"}>
                          {decision === "allow" ? "allowed" : "denied"}
                        </Badge>
                      </td>
                      <td>
                        {statement && <Statement text={statement} />}
                        {reason && <small>{reason}</small>}
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          )
        }
      </Loaded>
      {log.hasNextPage && (
        <div>
          <Button disabled={log.isFetching} onClick={() => void log.fetchNextPage()}>
            Show older events
          </Button>
        </div>
      )}
    </Page>
  );
}
