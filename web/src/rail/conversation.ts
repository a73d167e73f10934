import { create } from "zustand";
import { persist } from "zustand/middleware";
import { answerOf, api } from "../api/client";
import { placeOf, refresh, tellIfGone, urlOf } from "../api/queries";
import type { Body, Connection, Mode, Workflow } from "../api/types";
import { useView } from "../state/view";

const initial = () => ({
  mode: "plan" as Mode,
  workflow: "investigate" as Workflow,
  question: "",
  /** By `placeOf` a connection: the run on show. */
  runs: {} as Record<string, string | undefined>,
});

export const useRail = create(persist(initial, { name: "querent.rail" }));

export function showRun(connectionId: string, runId: string | undefined): void {
  useRail.setState(({ runs }) => ({ runs: { ...runs, [placeOf(connectionId)]: runId } }));
}

export async function startRun(request: Body<"startRun">): Promise<void> {
  const body = { ...request, connectionUrl: urlOf(request.connectionId) };
  const { runId } = await answerOf(api.POST("/api/agent/runs", { body })).catch((error: unknown) => {
    tellIfGone(error);
    throw error;
  });
  showRun(body.connectionId, runId);
  refresh("runs");
}

const errands = {
  Explain: "Explain what this statement does, and give it back unchanged.",
  Fix: "Fix this statement.",
  Optimize: "Rewrite this statement to run faster, with the same result.",
};
export type Errand = keyof typeof errands;

/** An error may quote a row. Its numbers, and all from its first quote or colon, are kept only where the statement has them. */
function withoutValues(failure: string, sql: string): string {
  const word = /[\p{L}\p{N}_]+/gu;
  const written = new Set(sql.toLowerCase().match(word));
  const keep = (found: string) => (written.has(found.toLowerCase()) ? found : "…");
  const [line = ""] = failure.split("\n");
  return line.replace(/['"(:].*/, (rest) => rest.replace(word, keep)).replace(/\b\d+\b/g, keep);
}

/** Always in plan mode: asking about a statement must not run anything. */
export async function handOver({ id }: Connection, errand: Errand, sql: string, failure?: string): Promise<void> {
  const objective = [
    errands[errand],
    sql,
    errand === "Fix" && failure && `The database said: ${withoutValues(failure, sql)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
  useView.setState({ showsRail: true });
  await startRun({
    connectionId: id,
    mode: "plan",
    workflow: errand === "Optimize" ? "optimize" : "investigate",
    objective,
  });
}
