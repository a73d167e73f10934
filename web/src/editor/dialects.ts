import { MySQL, PostgreSQL, SQLDialect, SQLite } from "@codemirror/lang-sql";
import type { EngineType } from "../api/types";

/** For colours only: what a statement means is the server's to say. */
export const dialects: Record<EngineType, SQLDialect> = {
  mysql: SQLDialect.define({ ...MySQL.spec, backslashEscapes: true }),
  postgres: PostgreSQL,
  sqlite: SQLite,
  duckdb: PostgreSQL,
};
