import type { components, operations } from "../../generated/api";

type Schemas = components["schemas"];
export type Body<Id extends keyof operations> = operations[Id] extends {
  requestBody: { content: { "application/json": infer Fields } };
}
  ? Fields
  : never;

export type AuditFilter = NonNullable<operations["audit"]["parameters"]["query"]>;
export type Column = Schemas["Column"];
export type Connection = Schemas["Connection"];
export type Draft = Schemas["Draft"];
export type EngineType = Schemas["Engine"]["type"];
export type Figures = Schemas["Figures"];
export type Finding = Schemas["Finding"];
export type Knowledge = Schemas["Knowledge"];
export type Model = Schemas["Model"];
export type Operate = Schemas["Operate"];
export type Report = Schemas["Report"];
export type Result = Schemas["Result"];
export type Results = Schemas["Results"];
export type Run = Schemas["Run"];
export type RunEvent = Schemas["Event"];
export type Table = Schemas["Table"];
export type Row = Result["rows"][number];
export type Cell = Row[number];
export type Mode = NonNullable<Body<"startRun">["mode"]>;
export type Workflow = NonNullable<Body<"startRun">["workflow"]>;
