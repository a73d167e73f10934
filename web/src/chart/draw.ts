import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import type { Row } from "../api/types";
import { isNumeric, type Rows, textOf } from "../results/cells";
import { type Choice, isTemporal, timeOf } from "./choice";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

const day = 86_400_000;
const longestLabel = 22;

export function draw(
  canvas: HTMLCanvasElement,
  result: Rows,
  rows: Row[],
  { kind, x, y }: Choice,
): { destroy: () => void } {
  const style = getComputedStyle(canvas);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  Chart.defaults.color = colour("muted");
  Chart.defaults.font.family = style.fontFamily;

  const isTime = kind !== "Bar" && isTemporal(result, x);
  const isScaled = isTime || (kind !== "Bar" && isNumeric(result, x));
  const numberIn = (row: Row, at: number) => (row[at] === null ? NaN : Number(row[at]));
  const points = rows
    .map((row, at) => ({ x: !isScaled ? at : isTime ? timeOf(row[x]) : numberIn(row, x), y: numberIn(row, y), row }))
    .filter((point) => !Number.isNaN(point.x))
    .sort((a, b) => a.x - b.x);
  const span = (points.at(-1)?.x ?? 0) - (points[0]?.x ?? 0);
  const timeLabel = (time: number | string) =>
    new Date(time)
      .toISOString()
      .slice(0, span > 10 * day ? 10 : 19)
      .replace("T", " ");
  const labels = rows
    .map((row) => textOf(row[x]))
    .map((text) => (text.length > longestLabel ? `${text.slice(0, longestLabel)}…` : text));
  const axis = (at: number) => ({
    title: { display: true, text: result.columns[at]!.name },
    border: { display: false },
  });

  const timeAxis = {
    min: points[0]?.x,
    max: points.at(-1)?.x,
    ticks: { count: span > 0 ? 4 : undefined, maxRotation: 0, callback: timeLabel },
  };

  return new Chart(canvas, {
    type: kind === "Bar" ? "bar" : "line",
    data: {
      labels: isScaled ? undefined : labels,
      datasets: [
        {
          data: isScaled ? points : points.map((point) => point.y),
          backgroundColor: colour("accent"),
          borderColor: colour("accent"),
          ...(kind === "Bar"
            ? { borderRadius: 3, maxBarThickness: 48 }
            : {
                showLine: kind === "Line",
                borderWidth: 1.5,
                pointRadius: kind === "Line" && rows.length > 80 ? 0 : 2,
              }),
        },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: kind === "Scatter" ? "xy" : "x", intersect: false },
      scales: {
        x: {
          ...axis(x),
          grid: { display: false },
          ...(isScaled ? { type: "linear", ...(isTime && timeAxis) } : { type: "category" }),
        },
        y: { ...axis(y), grid: { color: colour("line") } },
      },
      plugins: {
        tooltip: {
          displayColors: false,
          callbacks: {
            title: ([item]) => textOf(points[item?.dataIndex ?? 0]?.row[x]),
            label: ({ dataIndex }) => `${result.columns[y]!.name}: ${textOf(points[dataIndex]?.row[y])}`,
          },
        },
      },
    },
  });
}
