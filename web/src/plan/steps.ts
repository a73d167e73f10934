import type { EngineType, Row } from "../api/types";

/** One step of a plan. Its figures are the planner's estimates, and are absent where it gives none. */
export interface Step {
  title: string;
  details: string[];
  /** Without its children's. */
  cost?: number;
  rows?: number;
  isFullScan?: boolean;
  children: Step[];
}

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (value: unknown): Fields[] => [value].flat().filter(isFields);
const textIn = (value: unknown): string =>
  [value]
    .flat()
    .filter((each) => typeof each === "string")
    .join(", ");
const figure = (value: unknown): number | undefined =>
  value === undefined || Number.isNaN(Number(value)) ? undefined : Number(value);
const sentence = (key: string): string => key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ").toLowerCase();
const detailsOf = (node: Fields, keys: string[]): string[] =>
  keys.filter((key) => textIn(node[key])).map((key) => `${sentence(key)}: ${textIn(node[key])}`);

const mysqlAccess: Record<string, string> = {
  ALL: "Full scan",
  index: "Full index scan",
  range: "Index range",
  ref: "Index lookup",
  eq_ref: "Unique lookup",
  const: "Single row",
};

/** MySQL and MariaDB nest their operations by name, and differ in which names they use. */
function mysqlSteps(parent: Fields): Step[] {
  return Object.entries(parent).flatMap(([key, value]): Step[] => {
    const nodes = key === "cost_info" ? [] : listOf(value);
    const node = Array.isArray(value) ? {} : nodes[0];
    if (!node || nodes.length === 0) return [];
    const children = nodes.flatMap(mysqlSteps);
    const costs = isFields(node.cost_info) ? node.cost_info : {};
    const flags = Object.keys(node).filter((name) => name.startsWith("using_") && node[name] === true);
    const details = [
      ...detailsOf(node, ["message", "operation", "key", "ref", "sort_key", "attached_condition"]),
      ...flags.map(sentence),
    ];
    const access = textIn(node.access_type);
    if (!node.table_name || !access)
      return [
        { title: sentence(key), details, children, cost: figure(costs.sort_cost), rows: figure(node.estimated_rows) },
      ];
    return [
      {
        title: `${mysqlAccess[access] ?? access} of ${textIn(node.table_name)}`,
        details,
        children,
        cost: figure(node.cost) ?? figure(Number(costs.read_cost) + Number(costs.eval_cost)),
        rows: figure(node.rows_examined_per_scan ?? node.rows ?? node.estimated_rows),
        isFullScan: access === "ALL",
      },
    ];
  });
}

function postgresStep(node: Fields): Step {
  const inputs = listOf(node.Plans);
  const inherited = inputs.reduce((sum, input) => sum + Number(input["Total Cost"]), 0);
  return {
    title: [node["Node Type"], node["Relation Name"]].map(textIn).filter(Boolean).join(" on "),
    details: detailsOf(node, [
      "Index Name",
      "Index Cond",
      "Hash Cond",
      "Merge Cond",
      "Join Filter",
      "Filter",
      "Group Key",
      "Sort Key",
    ]),
    cost: figure(Math.max(0, Number(node["Total Cost"]) - inherited)),
    rows: figure(node["Plan Rows"]),
    isFullScan: node["Node Type"] === "Seq Scan",
    children: inputs.map(postgresStep),
  };
}

function duckdbStep(node: Fields): Step {
  const extra = isFields(node.extra_info) ? node.extra_info : {};
  return {
    title: [sentence(textIn(node.name).trim()), textIn(extra.Table)].filter(Boolean).join(" of "),
    details: detailsOf(extra, ["Join Type", "Conditions", "Filters", "Aggregates", "Order By"]),
    rows: figure(extra["Estimated Cardinality"]),
    children: listOf(node.children).map(duckdbStep),
  };
}

/** Each row is an id, its parent's id, nothing, and a description. */
const sqliteSteps = (rows: Row[], parent: unknown): Step[] =>
  rows
    .filter((row) => row[1] === parent && row[0] !== parent)
    .map(([id, , , text]) => ({
      title: String(text),
      details: [],
      isFullScan: /^SCAN (?!CONSTANT)/.test(String(text)),
      children: sqliteSteps(rows, id),
    }));

/** Empty where the engine's answer is not a plan that we can read. */
export function stepsOf(engine: EngineType, rows: Row[]): Step[] {
  if (engine === "sqlite") return sqliteSteps(rows, 0);
  let nodes: Fields[];
  try {
    // MariaDB leaves SQL's own escapes in its JSON.
    const text = String(rows[0]?.at(-1)).replace(/\\(.)/g, (escape, next: string) =>
      /["\\/bfnrtu]/.test(next) ? escape : `\\${escape}`,
    );
    nodes = listOf(JSON.parse(text));
  } catch {
    return [];
  }
  if (engine === "postgres") return nodes.flatMap((node) => listOf(node.Plan)).map(postgresStep);
  return engine === "duckdb" ? nodes.map(duckdbStep) : nodes.flatMap(mysqlSteps);
}

/** The deepest first, which settles a tie for the step that does the reading. */
const everyStep = (steps: Step[]): Step[] => steps.flatMap((step) => [...everyStep(step.children), step]);

/** By the best measure that the engine gives. */
export function costliest(steps: Step[]): { step: Step; why: string } | undefined {
  const all = everyStep(steps);
  for (const [measure, why] of [
    ["cost", "highest estimated cost"],
    ["rows", "most estimated rows"],
  ] as const) {
    const [step] = all.filter((each) => each[measure]).sort((a, b) => b[measure]! - a[measure]!);
    if (step) return { step, why };
  }
  const step = all.find(({ isFullScan }) => isFullScan);
  return step && { step, why: "reads every row" };
}
