import { useQuery } from "@tanstack/react-query";
import { cache, schemaQuery, sessionQuery } from "../api/queries";
import { useView } from "./view";

const moved = (schema?: { type: string; searchPath: string[] }, database?: string) =>
  schema?.type === "mysql" && database && !schema.searchPath.includes(database) ? database : undefined;

/** The database that USE has taken a MySQL tab to, unless that is the connection's own. */
export const movedTo = (connectionId: string, tabId: string): string | undefined =>
  moved(
    cache.getQueryData(schemaQuery(connectionId).queryKey),
    cache.getQueryData(sessionQuery(connectionId, tabId).queryKey)?.database,
  );

/** The same for the active tab, kept current. */
export function useMovedTo(connectionId: string): string | undefined {
  const tabId = useView((state) => state.activeTabs[connectionId]) ?? "";
  const { data: schema } = useQuery(schemaQuery(connectionId));
  const { data: session } = useQuery({ ...sessionQuery(connectionId, tabId), enabled: tabId !== "" });
  return moved(schema, session?.database);
}
