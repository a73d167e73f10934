import { create } from "zustand";
import { answerOf, api, hasCode } from "../api/client";
import { cache, refresh, sessionQuery, tellIfGone } from "../api/queries";
import type { Body, Result, Results } from "../api/types";
import type { Tab } from "../state/tabs";
import { agrees } from "../ui/Dialog";
import { capitalised } from "../ui/format";
import { toast } from "../ui/Toasts";

/** A text, or the statement of it that is at a byte. */
export type Source = Pick<Body<"query">, "sql" | "cursor">;

export interface Sort {
  column: number;
  descending: boolean;
}

export interface Shown extends Result {
  /** The query that gives these rows, if it may be run again. */
  query?: string;
  unlimited?: boolean;
  /** The order that the server was asked for. */
  sort?: Sort;
  /** What a plan has been read for; `rows` is then that plan. */
  planOf?: string;
}

export interface Outcome extends Partial<Omit<Results, "results">> {
  results: Shown[];
  /** Tells one run from the next. */
  id: number;
  /** What was run. */
  sql: string;
}

export const useExecutions = create<Record<string, { startedAt?: number; outcome?: Outcome } | undefined>>(() => ({}));

export const statementsOf = async ({ connectionId }: Tab, source: Source) =>
  (await answerOf(api.POST("/api/db/statements", { body: { connectionId, ...source } }))).statements;

/** The server decides what needs a confirmation; this only puts its question. Null where the answer is no. */
export async function confirming<T>(tab: Tab, sql: string, send: (confirm: boolean) => Promise<T>): Promise<T | null> {
  try {
    return await send(false);
  } catch (error) {
    if (!hasCode(error, "confirmation-required")) throw error;
    const { database } = await cache.fetchQuery(sessionQuery(tab.connectionId, tab.id));
    const question = {
      title: `Run this on ${tab.connectionId}${database ? `, in ${database}` : ""}?`,
      text: `${capitalised(error.message)}.`,
      sql,
      action: "Run it",
    };
    if (!(await agrees(question))) return null;
    useExecutions.setState((all) => ({ [tab.id]: { ...all[tab.id], startedAt: Date.now() } }));
    return send(true);
  }
}

export const sessionOf = ({ id, connectionId, url }: Tab) => ({
  connectionId,
  connectionUrl: url,
  sessionId: id,
  queryId: id,
});

export const sortFields = (sort?: Sort) => sort && { sortColumn: sort.column + 1, sortDescending: sort.descending };

const send = (tab: Tab, shownSql: string, fields: Omit<Body<"query">, "connectionId">) =>
  confirming(tab, shownSql, (confirm) =>
    answerOf(api.POST("/api/db/query", { body: { ...sessionOf(tab), ...fields, confirm } })),
  );

/** Marks the tab as running for as long as `work` takes. An outcome that it gives replaces the tab's. */
export async function occupy(tab: Tab, work: () => Promise<Outcome | void>): Promise<void> {
  const { startedAt, outcome: before } = useExecutions.getState()[tab.id] ?? {};
  if (startedAt) return;
  useExecutions.setState({ [tab.id]: { startedAt: Date.now(), outcome: before } });
  let outcome = before;
  try {
    outcome = (await work()) ?? before;
  } finally {
    useExecutions.setState({ [tab.id]: { outcome } });
    refresh("session", tab.id);
    refresh("history");
  }
}

export const run = (tab: Tab, source: Source, explain = false): Promise<void> =>
  occupy(tab, async () => {
    const id = Date.now();
    let sql = source.sql;
    try {
      const statements = await statementsOf(tab, source);
      if (statements.length === 0) return toast("There is no statement to run.");
      if (source.cursor !== undefined) sql = statements[0]!.text;
      const reply = await send(tab, sql, { ...source, explain });
      if (!reply) return;
      if (statements.some((each) => each.mayChangeSchema)) refresh("schema", tab.connectionId);
      // Rows that came before their statement failed are no result.
      if (reply.error && reply.results.length > reply.statementsRun && reply.results.at(-1)?.truncated)
        reply.results.pop();
      // A procedure may give several results, and then they cannot be matched with their statements.
      const isMatched = reply.results.length === reply.statementsRun;
      const results = reply.results.map((result, at): Shown => {
        if (explain) return { ...result, planOf: sql };
        return { ...result, query: isMatched && statements[at]?.repeatable ? statements[at].text : undefined };
      });
      return { ...reply, results, id, sql };
    } catch (error) {
      tellIfGone(error);
      return { results: [], id, sql, error: { code: "failed", message: (error as Error).message } };
    }
  });

/** Asks again for one result alone, so that nothing else of its script is repeated. */
export const runAgain = (
  tab: Tab,
  outcome: Outcome,
  shown: Shown,
  change: Pick<Shown, "sort" | "unlimited">,
): Promise<void> =>
  occupy(tab, async () => {
    const { query, sort, unlimited } = { ...shown, ...change };
    const reply = await send(tab, query!, { sql: query!, unlimited, ...sortFields(sort) });
    if (!reply) return;
    if (reply.error) throw new Error(capitalised(reply.error.message));
    const results = outcome.results.map((each) =>
      each === shown ? { ...reply.results[0]!, query, sort, unlimited } : each,
    );
    return { ...outcome, results, milliseconds: reply.milliseconds };
  });

export async function cancel({ id, connectionId }: Tab): Promise<void> {
  const { outcome } = await answerOf(api.POST("/api/db/cancel", { body: { connectionId, queryId: id } }));
  if (outcome === "unconfirmed")
    toast("The database did not confirm that it stopped. The statement may still be running.", "danger");
  refresh("session", id);
}
