import { answerOf, api } from "../api/client";
import { urlOf } from "../api/queries";
import type { Table } from "../api/types";
import { run } from "../editor/execution";
import { openSql } from "../state/tabs";

export async function openTable(connectionId: string, { schema, name }: Table): Promise<void> {
  const body = { connectionId, connectionUrl: urlOf(connectionId), schema, table: name };
  const { sql } = await answerOf(api.POST("/api/db/table-query", { body }));
  await run(openSql(connectionId, sql, { title: name }), { sql });
}
