import type { Column, Table } from "../api/types";

export type Line = { key: string; level: number } & (
  | { kind: "schema"; name: string; count: number; isOpen: boolean }
  | { kind: "table"; table: Table; isOpen: boolean }
  | { kind: "column"; table: Table; column: Column }
  | { kind: "index"; index: Table["indexes"][number] }
);

/** A search that finds more tables than this leaves them closed. */
const mostOpened = 200;

/** What a search looks through, made once for each schema. */
export const searchable = (tables: Table[]) =>
  tables.map((table) => ({
    table,
    key: JSON.stringify([table.schema, table.name]),
    name: table.name.toLowerCase(),
    comment: table.comment.toLowerCase(),
    columns: table.columns
      .map(({ name }) => name)
      .join("\n")
      .toLowerCase(),
  }));

/** The tree's visible lines. Tables named like `search` come first, then those with a column like it, opened at it. */
export function linesOf(entries: ReturnType<typeof searchable>, search: string, toggled: ReadonlySet<string>): Line[] {
  const wanted = search.trim().toLowerCase();
  const bySchema = new Map<string, [named: typeof entries, others: typeof entries]>();
  for (const entry of entries) {
    if (!bySchema.has(entry.table.schema)) bySchema.set(entry.table.schema, [[], []]);
    const [named, others] = bySchema.get(entry.table.schema)!;
    if (entry.name.includes(wanted)) named.push(entry);
    else if (entry.columns.includes(wanted) || entry.comment.includes(wanted)) others.push(entry);
  }
  const lines: Line[] = [];
  const level = bySchema.size > 1 ? 2 : 1;
  for (const [schema, groups] of bySchema) {
    const found = groups.flat();
    if (level > 1 && found.length > 0) {
      lines.push({
        kind: "schema",
        key: schema,
        level: 1,
        name: schema,
        count: found.length,
        isOpen: !toggled.has(schema),
      });
      if (toggled.has(schema)) continue;
    }
    for (const { table, key, name, columns } of found) {
      const isByColumn = found.length <= mostOpened && !name.includes(wanted) && columns.includes(wanted);
      const isOpen = isByColumn !== toggled.has(key);
      lines.push({ kind: "table", key, level, table, isOpen });
      if (!isOpen) continue;
      for (const column of table.columns) {
        if (!isByColumn || column.name.toLowerCase().includes(wanted))
          lines.push({ kind: "column", key, level: level + 1, table, column });
      }
      for (const index of table.indexes) {
        if (!isByColumn && !index.primary) lines.push({ kind: "index", key, level: level + 1, index });
      }
    }
  }
  return lines;
}
