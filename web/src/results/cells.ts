import type { Cell, Result, Row } from "../api/types";

export type Rows = Pick<Result, "columns" | "rows">;

const numericType = /\b((tiny|small|medium|big|huge)?u?int(eger|\d*)|decimal|numeric|float\d*|double|real)\b/i;
const decimal = /^-?\d+(\.\d+)?$/;
const sampled = 100;

export const textOf = (cell: Cell | undefined): string => (cell === null || cell === undefined ? "NULL" : String(cell));

/** A decimal or a very large integer arrives as text, and is known by its column's type. */
export function isNumeric({ columns, rows }: Rows, column: number): boolean {
  const isTyped = numericType.test(columns[column]?.type ?? "");
  const cells = rows
    .slice(0, sampled)
    .map((row) => row[column])
    .filter((cell) => cell !== null);
  if (cells.length === 0) return isTyped;
  return cells.every((cell) => typeof cell === "number" || (isTyped && decimal.test(String(cell))));
}

export function widthOf({ columns, rows }: Rows, column: number): number {
  const { name = "", type = "" } = columns[column] ?? {};
  const longest = Math.max(...rows.slice(0, sampled).map((row) => textOf(row[column]).length), 4);
  return Math.round(Math.min(360, Math.max(longest * 7.3 + 24, name.length * 7.5 + 44, type.length * 7 + 24, 84)));
}

/** Exact, however many digits there are. Null where either is no plain decimal. */
export function compareDecimals(a: string, b: string): number | null {
  if (!decimal.test(a) || !decimal.test(b)) return null;
  const scaled = (text: string) => {
    const [whole, fraction = ""] = text.split(".");
    return BigInt(whole + fraction.padEnd(Math.max(a.length, b.length), "0"));
  };
  return Math.sign(Number(scaled(a) - scaled(b)));
}

/** Tab-separated, for a spreadsheet: as in an export, no text can become a formula there. */
export function forSpreadsheet(rows: Row[]): string {
  const field = (cell: Cell) => {
    if (typeof cell !== "string") return cell === null ? "" : String(cell);
    const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) && !decimal.test(cell) ? `'${cell}` : cell;
    return /["\t\r\n]|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => row.map(field).join("\t")).join("\n");
}

/** Moves only white space, since parsing would round large numbers and merge repeated keys. Null if it is no JSON. */
export function indentedJson(text: string): string | null {
  if (!/^\s*[[{]/.test(text)) return null;
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(Math.min(depth, 40));
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return (depth++, token + newLine());
    if (token === "}" || token === "]") return (depth--, newLine() + token);
    return token === "," ? `,${newLine()}` : token === ":" ? ": " : token.trim();
  });
}
