import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { createParser } from "eventsource-parser";
import { useEffect } from "react";
import { answerOf, api } from "../api/client";
import { cache, refresh, runQuery } from "../api/queries";
import type { Run, RunEvent } from "../api/types";

const retryMilliseconds = 1000;

/** The browser's EventSource cannot send a token, so this reads the stream itself. */
async function readEvents(id: string, signal: AbortSignal): Promise<void> {
  const { queryKey } = runQuery(id);
  const lastId = () => cache.getQueryData(queryKey)?.timeline.at(-1)?.id ?? 0;
  const parser = createParser({
    onEvent({ data }) {
      const event = JSON.parse(data) as RunEvent;
      if (event.id > lastId())
        cache.setQueryData(queryKey, (run) => run && { ...run, timeline: [...run.timeline, event] });
    },
  });
  const headers = { "Last-Event-ID": String(lastId()) };
  const stream = await answerOf(
    api.GET("/api/agent/runs/{id}/events", { params: { path: { id } }, headers, signal, parseAs: "stream" }),
  );
  await stream?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
}

async function follow(id: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    // However the stream ends, reading the run says what became of it.
    await readEvents(id, signal).catch(() => {});
    if (signal.aborted) return;
    refresh("run", id);
    refresh("runs");
    await new Promise((resume) => setTimeout(resume, retryMilliseconds));
  }
}

/** A run, kept current for as long as it goes on. */
export function useRun(id: string | undefined): UseQueryResult<Run> {
  const query = useQuery({ ...runQuery(id ?? ""), enabled: Boolean(id) });
  const isRunning = query.data?.status === "running";
  useEffect(() => {
    if (!id || !isRunning) return;
    const control = new AbortController();
    void follow(id, control.signal);
    return () => control.abort();
  }, [id, isRunning]);
  return query;
}

export async function stopRun(id: string): Promise<void> {
  await answerOf(api.DELETE("/api/agent/runs/{id}", { params: { path: { id } } }));
  refresh("run", id);
  refresh("runs");
}
