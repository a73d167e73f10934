import { Download } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { type Outcome, runAgain, type Shown, type Sort } from "../editor/execution";
import type { Tab } from "../state/tabs";
import { Button, SearchBox, Segments } from "../ui/controls";
import { counted, grouped, milliseconds } from "../ui/format";
import { Menu } from "../ui/Menu";
import { Loading, Notice, Spinner } from "../ui/states";
import { attempt, toast } from "../ui/Toasts";
import { nextSort, useArranged } from "./arrange";
import { download, formats } from "./download";
import { Grid } from "./Grid";

const ChartView = lazy(() => import("../chart/ChartView"));

export function ResultView({
  tab,
  outcome,
  shown,
  isRunning,
}: {
  tab: Tab;
  outcome: Outcome;
  shown: Shown;
  isRunning: boolean;
}) {
  const [view, setView] = useState<"Table" | "Chart">("Table");
  const [filter, setFilter] = useState("");
  const [localSort, setLocalSort] = useState<Sort>();
  const { rows, isBusy } = useArranged(shown, filter, localSort);
  const { query, truncated } = shown;

  function sortBy(column: number) {
    if (!truncated && !shown.sort) return setLocalSort(nextSort(localSort, column));
    // The first rows of a cut result, sorted here, would pass for the top of the whole.
    if (!query) return toast("These are only the first rows. Add an ORDER BY to the statement to sort them all.");
    attempt(runAgain(tab, outcome, shown, { sort: nextSort(shown.sort, column) }));
  }

  const exports = (
    <Menu
      label="Export"
      icon={Download}
      disabled={!query || isRunning}
      title={
        query
          ? "Run the query again, and save all its rows "
          : "An export runs its statement again, so it must be a query"
      }
      items={formats.map(([format, name]) => [name, () => attempt(download(tab, query!, shown.sort, format))])}
    />
  );
  return (
    <>
      <div className="toolbar">
        <Segments label="View" options={["Table", "Chart"] as const} value={view} onChange={setView} />
        <span className="muted grow clip" role="status" aria-busy={isBusy}>
          {filter && `${grouped(rows.length)} of `}
          {counted(shown.rows.length, "row")} · {milliseconds(outcome.milliseconds ?? 0)}
        </span>
        {isBusy && <Spinner />}
        <SearchBox label="Filter rows" value={filter} onChange={setFilter} />
        {!truncated && exports}
      </div>
      {truncated && (
        <Notice
          tone="warning"
          action={
            <>
              {query && !shown.unlimited && (
                <Button
                  disabled={isRunning}
                  onClick={() => attempt(runAgain(tab, outcome, shown, { unlimited: true }))}
                >
                  Run unlimited
                </Button>
              )}
              {exports}
            </>
          }
        >
          <b>First {counted(shown.rows.length, "row")}</b>
          {shown.sort && ", sorted on the server"}.{" "}
          {filter ? "The filter sees only these." : view === "Chart" ? "This chart is partial." : ""}
        </Notice>
      )}
      {view === "Table" ? (
        <Grid label="Result" result={shown} rows={rows} sort={shown.sort ?? localSort} onSort={sortBy} />
      ) : (
        <Suspense fallback={<Loading />}>
          <ChartView result={shown} rows={rows} isPartial={truncated || rows.length < shown.rows.length} />
        </Suspense>
      )}
    </>
  );
}
