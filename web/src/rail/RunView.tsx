import { Square } from "lucide-react";
import type { Run, RunEvent } from "../api/types";
import { Button } from "../ui/controls";
import { Elapsed } from "../ui/Elapsed";
import { capitalised } from "../ui/format";
import { Notice, Spinner } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { DraftAnswer } from "./DraftAnswer";
import { ReportAnswer } from "./ReportAnswer";
import { stopRun } from "./useRun";

function Answer({ run }: { run: Run }) {
  const { answer, status } = run;
  if (status === "running") {
    return (
      <div className="row">
        <Spinner />
        <span className="grow muted">
          Working, <Elapsed since={Date.parse(run.time)} />
        </span>
        <Button icon={Square} onClick={() => attempt(stopRun(run.runId))}>
          Stop
        </Button>
      </div>
    );
  }
  if (status === "cancelled") return <Notice tone="neutral">You stopped this run.</Notice>;
  if (!answer) return <Notice tone="warning">Querent stopped before this run had ended. Ask again.</Notice>;
  if ("statement" in answer) return <DraftAnswer run={run} draft={answer} />;
  if ("report" in answer) return <ReportAnswer report={answer} />;
  return (
    <Notice tone="danger">
      <p className="as-written">{capitalised(answer.error.message)}</p>
      {answer.error.code === "model-unreachable" && <a href="#/settings">Check the model's settings</a>}
    </Notice>
  );
}

const budgets = [
  ["statements", "Statements", ""],
  ["modelTurns", "Model turns", ""],
  ["databaseSeconds", "Database time", " s"],
  ["seconds", "Run time", " s"],
] as const;

function Budget({ budget }: { budget: NonNullable<RunEvent["budget"]> }) {
  return (
    <section aria-label="Budget">
      <h3>Budget</h3>
      <div className="budget">
        {budgets.map(([key, name, unit]) => {
          const { used, limit } = budget[key];
          return (
            <label key={key}>
              <span className="row">
                <span className="grow muted clip">{name}</span>{" "}
                <span className="numeric">
                  {Math.round(used)} of {limit}
                  {unit}
                </span>
              </span>
              <progress value={used} max={limit} />
            </label>
          );
        })}
      </div>
    </section>
  );
}

export default function RunView({ run }: { run: Run }) {
  const budget = run.timeline.findLast((event) => event.budget)?.budget;
  return (
    <>
      <section aria-label="Answer" className="stack">
        <p className="asked as-written" tabIndex={0}>
          {run.objective}
        </p>
        <Answer run={run} />
      </section>
      {budget && <Budget budget={budget} />}
      <section aria-label="Timeline">
        <h3>Timeline</h3>
        <ol className="timeline" aria-live="polite">
          {run.timeline.map(({ id, time, kind, headline, status }) => (
            <li key={id} data-kind={kind}>
              <span className="grow">{kind === "finished" ? `Finished: ${status?.replace("-", " ")}` : headline}</span>
              <span className="numeric">
                {(Math.max(0, Date.parse(time) - Date.parse(run.time)) / 1000).toFixed(1)} s
              </span>
            </li>
          ))}
        </ol>
      </section>
    </>
  );
}
