import { QueryClient, queryOptions } from "@tanstack/react-query";
import { capitalised } from "../ui/format";
import { toast } from "../ui/Toasts";
import { answerOf, api, hasCode } from "./client";

export const cache = new QueryClient({
  // Our server is usually on this machine, and answers whether or not a network is up.
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export const refresh = (...queryKey: string[]): void => void cache.invalidateQueries({ queryKey });

const TABS_RETURN = "The tabs of the earlier database come back with it.";
/** A refusal has told of the change that the next list of connections will show. */
let isMoveTold = false;

export const connectionsQuery = queryOptions({
  queryKey: ["connections"],
  queryFn: async () => {
    const { connections } = await answerOf(api.GET("/api/connections"));
    const known = cache.getQueryData<typeof connections>(["connections"]);
    const moved = connections.find(({ id, url }) => known?.some((old) => old.id === id && old.url !== url));
    if (moved && !isMoveTold) toast(`The connection "${moved.id}" now has the URL ${moved.url}. ${TABS_RETURN}`);
    isMoveTold = false;
    return connections;
  },
  // The server may have been started again, on another database.
  refetchOnWindowFocus: true,
});

export const urlOf = (connectionId: string): string | undefined =>
  cache.getQueryData(connectionsQuery.queryKey)?.find(({ id }) => id === connectionId)?.url;

/** A name alone does not say which database it is: each `serve --db` is "default". */
export const placeOf = (connectionId: string): string => `${connectionId} ${urlOf(connectionId)}`;

/** The server refuses what was meant for a database that the name no longer stands for. The page then moves on. */
api.use({
  onResponse({ request, response }) {
    if (response.status === 404 && request.method === "POST") refresh("connections");
  },
});

/** What would show this refusal is about to be put away with its database, so a toast does. */
export function tellIfGone(error: unknown): void {
  if (!hasCode(error, "not-found")) return;
  isMoveTold = error.message.includes("now leads to another database");
  toast(`${capitalised(error.message)}.${isMoveTold ? ` ${TABS_RETURN}` : ""}`, "danger");
}

export const enginesQuery = queryOptions({
  queryKey: ["engines"],
  queryFn: async () => (await answerOf(api.GET("/api/engines"))).engines,
});

export const modelQuery = queryOptions({ queryKey: ["model"], queryFn: () => answerOf(api.GET("/api/model")) });

export const knowledgeQuery = queryOptions({
  queryKey: ["knowledge"],
  queryFn: () => answerOf(api.GET("/api/knowledge")),
});

export const savedQuery = queryOptions({
  queryKey: ["saved"],
  queryFn: async () => (await answerOf(api.GET("/api/queries"))).queries,
});

export const schemaQuery = (connectionId: string, database?: string, warm = true) =>
  queryOptions({
    queryKey: ["schema", connectionId, urlOf(connectionId), database],
    queryFn: () => answerOf(api.GET("/api/db/schema", { params: { query: { connectionId, database, warm } } })),
    staleTime: warm ? Infinity : 0,
    structuralSharing: false,
  });

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: () => answerOf(api.GET("/api/agent/runs/{id}", { params: { path: { id } } })),
  });

export const sessionQuery = (connectionId: string, sessionId: string) =>
  queryOptions({
    queryKey: ["session", sessionId],
    queryFn: () =>
      answerOf(api.GET("/api/db/sessions/{sessionId}", { params: { path: { sessionId }, query: { connectionId } } })),
  });
