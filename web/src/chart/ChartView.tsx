import { ChartColumn } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Row } from "../api/types";
import type { Rows } from "../results/cells";
import { useTheme } from "../shell/theme";
import { Segments } from "../ui/controls";
import { counted } from "../ui/format";
import { Badge, Empty } from "../ui/states";
import { defaultChoice, kinds, numericColumns } from "./choice";
import { draw } from "./draw";

const mostDrawn = { Bar: 500, Line: 10_000, Scatter: 10_000 };

export default function ChartView({ result, rows, isPartial }: { result: Rows; rows: Row[]; isPartial: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [choice, setChoice] = useState(() => defaultChoice(result));
  const theme = useTheme();
  useEffect(() => {
    const chart = choice && draw(canvas.current!, result, rows.slice(0, mostDrawn[choice.kind]), choice);
    return () => chart?.destroy();
  }, [result, rows, choice, theme]);

  if (!choice) {
    return (
      <Empty icon={ChartColumn} title="Nothing to draw">
        <p>A chart needs a column of numbers, such as a COUNT or a SUM.</p>
      </Empty>
    );
  }
  const drawn = Math.min(rows.length, mostDrawn[choice.kind]);
  const picker = (axis: "x" | "y", options: number[]) => (
    <label className="row">
      <span className="muted">{axis.toUpperCase()}</span>
      <select value={choice[axis]} onChange={(event) => setChoice({ ...choice, [axis]: Number(event.target.value) })}>
        {options.map((at) => (
          <option key={at} value={at}>
            {result.columns[at]!.name}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      <div className="toolbar wrap">
        <Segments
          label="Kind of chart"
          options={kinds}
          value={choice.kind}
          onChange={(kind) => setChoice({ ...choice, kind })}
        />
        {picker("x", [...result.columns.keys()])}
        {picker("y", numericColumns(result))}
        {(isPartial || drawn < rows.length) && <Badge tone="warning">partial: {counted(drawn, "row")}</Badge>}
      </div>
      <div className="chart">
        <canvas
          ref={canvas}
          role="img"
          aria-label={`${choice.kind} chart of ${result.columns[choice.y]!.name} by ${result.columns[choice.x]!.name}`}
        />
      </div>
    </>
  );
}
