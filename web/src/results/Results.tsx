import { CircleCheck, Sparkles, Table2 } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { Connection } from "../api/types";
import type { Outcome, Shown } from "../editor/execution";
import { handOver } from "../rail/conversation";
import { mod } from "../shell/shortcuts";
import type { Tab } from "../state/tabs";
import { Button } from "../ui/controls";
import { capitalised, counted, milliseconds } from "../ui/format";
import { Empty, Loading, Notice } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { ResultView } from "./ResultView";

const PlanView = lazy(() => import("../plan/PlanView"));

const summaryOf = ({ columns, rows, affectedRows, truncated }: Shown) =>
  columns.length > 0
    ? `${truncated ? "first " : ""}${counted(rows.length, "row")}`
    : affectedRows === null || affectedRows === undefined
      ? "done"
      : `${counted(affectedRows, "row")} affected`;

function Failure({ connection, outcome }: { connection: Connection; outcome: Outcome }) {
  const { error, failedLine, statementsRun = 0, sql } = outcome;
  if (!error) return null;
  const before =
    statementsRun > 0 && ` It starts on line ${failedLine}, and ${counted(statementsRun, "statement")} ran before it.`;
  if (error.code === "cancelled") return <Notice tone="neutral">The statement was cancelled.{before}</Notice>;
  const fix = error.code === "rejected" && statementsRun === 0 && (
    <Button icon={Sparkles} onClick={() => attempt(handOver(connection, "Fix", sql, error.message))}>
      Ask for a fix
    </Button>
  );
  return (
    <Notice tone="danger" action={fix}>
      <p className="as-written">{capitalised(error.message)}</p>
      {before}
    </Notice>
  );
}

export function Results({
  tab,
  connection,
  outcome,
  isRunning,
}: {
  tab: Tab;
  connection: Connection;
  outcome?: Outcome;
  isRunning: boolean;
}) {
  const results = outcome?.results ?? [];
  const lastWithRows = results.findLastIndex(({ columns }) => columns.length > 0);
  const [at, setAt] = useState(lastWithRows < 0 ? results.length - 1 : lastWithRows);
  const shown = results[at];

  function body() {
    if (isRunning && (!outcome || outcome.error || !shown?.columns.length)) return <Loading>Running</Loading>;
    if (!outcome) {
      return (
        <Empty icon={Table2} title="Results appear here">
          <p>
            <kbd>{mod}</kbd> <kbd>Enter</kbd> runs the statement at the cursor.
          </p>
        </Empty>
      );
    }
    if (!shown || (outcome.error && !outcome.statementsRun)) return null;
    if (shown.planOf)
      return (
        <Suspense fallback={<Loading />}>
          <PlanView engine={connection.type} result={shown} />
        </Suspense>
      );
    if (shown.columns.length > 0)
      return <ResultView key={at} tab={tab} outcome={outcome} shown={shown} isRunning={isRunning} />;
    return (
      <Empty icon={CircleCheck} title={capitalised(summaryOf(shown))}>
        <p>
          {counted(outcome.statementsRun ?? 0, "statement")} in {milliseconds(outcome.milliseconds ?? 0)}
        </p>
      </Empty>
    );
  }

  return (
    <section className="results" aria-label="Results" aria-busy={isRunning}>
      {outcome && !isRunning && <Failure connection={connection} outcome={outcome} />}
      {outcome?.notices?.map((notice) => (
        <Notice key={notice} tone="warning">
          {capitalised(notice)}
        </Notice>
      ))}
      {results.length > 1 && (
        <div className="toolbar">
          <select aria-label="Result to show" value={at} onChange={(event) => setAt(Number(event.target.value))}>
            {results.map((result, index) => (
              <option key={index} value={index}>
                Result {index + 1} of {results.length}: {summaryOf(result)}
              </option>
            ))}
          </select>
        </div>
      )}
      {body()}
    </section>
  );
}
