import type { Cell } from "../api/types";
import { bytes, capitalised, duration, grouped } from "../ui/format";

// A figure's name says its unit.

export const labelOf = (figure: string): string =>
  capitalised(figure.replace(/(?<=.)(Bytes|Seconds)$/, "").replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));

export function readable(figure: string, value: NonNullable<Cell>): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  const isQuantity = /(bytes|seconds|ratio|usage|estimate)$/i.test(figure);
  const number = Number(value);
  if ((typeof value === "string" && !isQuantity) || Number.isNaN(number) || figure === "id") return String(value);
  if (/bytes$/i.test(figure)) return bytes(number);
  if (/seconds$/i.test(figure)) return duration(number);
  if (/(Ratio|Usage)$/.test(figure)) return `${Math.floor(number * 1000) / 10} %`;
  return (figure.endsWith("Estimate") ? "~" : "") + grouped(number);
}
