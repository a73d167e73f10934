import { Graph, layout } from "@dagrejs/dagre";
import type { Column, Table } from "../api/types";

export const boxWidth = 216;
const headHeight = 32;
const lineHeight = 22;
const mostTables = 24;
const mostColumns = 12;

interface Link {
  from: Table;
  to: Table;
  key: Table["foreignKeys"][number];
}

export interface Box {
  table: Table;
  columns: Column[];
  isChosen: boolean;
  x: number;
  y: number;
  height: number;
}

export const fullName = ({ schema, name }: Pick<Table, "schema" | "name">): string => `${schema}.${name}`;

export function linksOf(tables: Table[]): Link[] {
  const byName = new Map(tables.map((table) => [fullName(table), table]));
  return tables.flatMap((from) =>
    from.foreignKeys.flatMap((key) => {
      const to = byName.get(fullName({ schema: key.refSchema || from.schema, name: key.refTable }));
      return to ? [{ from, to, key }] : [];
    }),
  );
}

/** A small schema whole, or else the table that most others refer to. */
export function defaultChoice(tables: Table[], links: Link[]): Table[] {
  if (tables.length <= mostTables) return tables;
  const counts = new Map<Table, number>();
  for (const { to } of links) counts.set(to, (counts.get(to) ?? 0) + 1);
  return [[...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? tables[0]!];
}

function boxOf(table: Table, isChosen: boolean, links: Link[]): Box {
  const linked = links.flatMap(({ from, to, key }) => [
    ...(from === table ? key.columns : []),
    ...(to === table ? key.refColumns : []),
  ]);
  const isKey = ({ name, primaryKey }: Column) => primaryKey || linked.includes(name);
  let spare = isChosen ? mostColumns - table.columns.filter(isKey).length : 0;
  const columns = table.columns.filter((column) => isKey(column) || spare-- > 0);
  const lines = columns.length + (columns.length < table.columns.length ? 1 : 0);
  return { table, columns, isChosen, x: 0, y: 0, height: headHeight + lines * lineHeight + 6 };
}

/** From the referring column to the column that it refers to, by way of the lanes that the layout left free. */
function pathOf(from: Box, to: Box, { key }: Link, lanes: { x: number; y: number }[]): string {
  const yOf = (box: Box, name?: string) =>
    box.y +
    headHeight +
    (Math.max(
      0,
      box.columns.findIndex((each) => each.name === name),
    ) +
      0.5) *
      lineHeight +
    3;
  const [start, end] = [yOf(from, key.columns[0]), yOf(to, key.refColumns[0])];
  const right = from.x + boxWidth;
  if (from === to) return `M${right},${start} C${right + 40},${start} ${right + 40},${end} ${right},${end}`;
  const isForward = to.x > from.x;
  const points = [
    { x: isForward ? right : from.x, y: start },
    ...lanes,
    { x: isForward ? to.x : to.x + boxWidth, y: end },
  ];
  return points
    .map(({ x, y }, at) => {
      const before = points[at - 1];
      return before ? `C${(before.x + x) / 2},${before.y} ${(before.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join(" ");
}

/** The chosen tables and their neighbours, as many as can be read. */
export function drawing(chosen: Table[], allLinks: Link[]) {
  const parents = allLinks.filter(({ from }) => chosen.includes(from)).map(({ to }) => to);
  const children = allLinks.filter(({ to }) => chosen.includes(to)).map(({ from }) => from);
  const related = [...new Set([...chosen, ...parents, ...children])];
  const tables = related.slice(0, mostTables);
  const links = allLinks.filter(({ from, to }) => tables.includes(from) && tables.includes(to));
  const boxes = tables.map((table) => boxOf(table, chosen.includes(table), links));

  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", ranksep: 72, nodesep: 20, marginx: 40, marginy: 24 });
  const idOf = (table: Table) => String(tables.indexOf(table));
  for (const { table, height } of boxes) graph.setNode(idOf(table), { width: boxWidth, height });
  for (const { from, to } of links) if (from !== to) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);
  for (const box of boxes) {
    const { x, y } = graph.node(idOf(box.table)) as { x: number; y: number };
    Object.assign(box, { x: x - boxWidth / 2, y: y - box.height / 2 });
  }
  const edges = links.map((link) => {
    const { points = [] } = (graph.edge(idOf(link.from), idOf(link.to)) ?? {}) as {
      points?: { x: number; y: number }[];
    };
    const [from, to] = [boxes[tables.indexOf(link.from)]!, boxes[tables.indexOf(link.to)]!];
    const side = ((to.x > from.x ? 1 : -1) * boxWidth) / 2;
    // Every second point lies in a column of tables, which the line must cross level.
    const lanes = points.slice(2, -2).flatMap(({ x, y }, at) =>
      at % 2
        ? []
        : [
            { x: x - side, y },
            { x: x + side, y },
          ],
    );
    return {
      path: pathOf(from, to, link, lanes),
      label: `${link.from.name} (${link.key.columns.join(", ")}) refers to ${link.to.name}`,
    };
  });
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return { boxes, edges, width, height, leftOut: related.slice(mostTables) };
}
