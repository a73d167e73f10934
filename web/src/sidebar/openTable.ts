import { answerOf, api } from "../api/client";
import type { Table } from "../api/types";
import { run } from "../editor/execution";
import { openSql } from "../state/tabs";

export async function openTable(connectionId: string, { schema, name }: Table): Promise<void> {
  const { sql } = await answerOf(api.POST("/api/db/table-query", { body: { connectionId, schema, table: name } }));
  await run(openSql(connectionId, sql, { title: name }), { sql });
}
