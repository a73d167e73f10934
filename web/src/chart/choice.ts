import type { Cell } from "../api/types";
import { isNumeric, type Rows } from "../results/cells";

export const kinds = ["Bar", "Line", "Scatter"] as const;

export interface Choice {
  kind: (typeof kinds)[number];
  x: number;
  y: number;
}

const isoTime = /^\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?)?$/;
const keyName = /(^|_)id$/i;
const periodName = /(^|_)(year|quarter|month|week|day|hour)$/i;

/** Read as UTC and shown as UTC, so that no time is shifted. */
export const timeOf = (cell: Cell | undefined): number =>
  typeof cell === "string" && isoTime.test(cell)
    ? Date.parse(cell.length > 10 ? `${cell.replace(" ", "T")}Z` : cell)
    : NaN;

export function isTemporal({ rows }: Rows, column: number): boolean {
  const cells = rows
    .slice(0, 100)
    .map((row) => row[column])
    .filter((cell) => cell !== null);
  return cells.length > 0 && cells.every((cell) => !Number.isNaN(timeOf(cell)));
}

export const numericColumns = (result: Rows): number[] =>
  [...result.columns.keys()].filter((at) => isNumeric(result, at));

/** The last measure, over time, by a label or against another measure: whichever the columns offer first. */
export function defaultChoice(result: Rows): Choice | null {
  const nameOf = (at: number) => result.columns[at]!.name;
  const numbers = numericColumns(result);
  const measures = numbers.filter((at) => !keyName.test(nameOf(at)) && !periodName.test(nameOf(at)));
  const isFlag = (at: number) => result.rows.slice(0, 100).every((row) => [0, 1].includes(Number(row[at])));
  const y = measures.findLast((at) => !isFlag(at)) ?? measures.at(-1) ?? numbers.at(-1);
  if (y === undefined) return null;
  const others = [...result.columns.keys()].filter((at) => at !== y);
  const x =
    others.find((at) => !numbers.includes(at) || periodName.test(nameOf(at))) ??
    others.find((at) => measures.includes(at)) ??
    others[0] ??
    y;
  if (isTemporal(result, x) || (numbers.includes(x) && periodName.test(nameOf(x)))) return { kind: "Line", x, y };
  return { kind: x !== y && measures.includes(x) ? "Scatter" : "Bar", x, y };
}
