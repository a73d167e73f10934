import { useQuery } from "@tanstack/react-query";
import { History, Sparkles } from "lucide-react";
import { lazy, Suspense } from "react";
import { answerOf, api, hasCode } from "../api/client";
import { modelQuery, placeOf, urlOf } from "../api/queries";
import type { Connection } from "../api/types";
import { IconButton } from "../ui/controls";
import { localTime } from "../ui/format";
import { Empty, Loaded, Loading } from "../ui/states";
import { Composer } from "./Composer";
import { showRun, useRail } from "./conversation";
import { useRun } from "./useRun";

const RunView = lazy(() => import("./RunView"));

function EarlierRuns({ connectionId }: { connectionId: string }) {
  const connectionUrl = urlOf(connectionId);
  const query = useQuery({
    queryKey: ["runs", connectionId, connectionUrl],
    queryFn: () =>
      answerOf(api.GET("/api/agent/runs", { params: { query: { connectionId, connectionUrl, limit: 50 } } })),
  });
  return (
    <Loaded query={query} what="the earlier questions">
      {({ runs }) =>
        runs.length === 0 ? (
          <Empty icon={Sparkles} title="Ask in your own words">
            <p>You get a draft, checked against the schema. You read it, apply it and run it.</p>
          </Empty>
        ) : (
          <section aria-label="Earlier questions">
            <h3>Earlier questions</h3>
            <ul className="entries">
              {runs.map(({ runId, objective, status, time }) => (
                <li key={runId}>
                  <button type="button" onClick={() => showRun(connectionId, runId)}>
                    <span className="clip">{objective}</span>
                    <small>
                      {status.replace("-", " ")} · {localTime(time)}
                    </small>
                  </button>
                </li>
              ))}
            </ul>
          </section>
        )
      }
    </Loaded>
  );
}

export function Rail({ connection, width }: { connection: Connection; width: number }) {
  const runId = useRail((state) => state.runs[placeOf(connection.id)]);
  const run = useRun(runId);
  const { data: model } = useQuery(modelQuery);
  return (
    <aside className="rail" aria-label="Assistant" style={{ width }}>
      <header>
        <h2>Assistant</h2>
        <a className="grow clip" href="#/settings" title={model?.description}>
          {model ? model.model || model.provider : "Choose a model"}
        </a>
        <IconButton
          icon={History}
          label="Earlier questions"
          disabled={!runId}
          onClick={() => showRun(connection.id, undefined)}
        />
      </header>
      <div className="rail-body" key={runId}>
        {runId && !hasCode(run.error, "not-found") ? (
          <Loaded query={run} what="the run">
            {(data) => (
              <Suspense fallback={<Loading />}>
                <RunView run={data} />
              </Suspense>
            )}
          </Loaded>
        ) : (
          <EarlierRuns connectionId={connection.id} />
        )}
      </div>
      <Composer connection={connection} run={run.data} />
    </aside>
  );
}
