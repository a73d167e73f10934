import { answerOf, api } from "../api/client";
import { cache, sessionQuery } from "../api/queries";
import { isUnsaved, removeTab, type Tab } from "../state/tabs";
import { agrees } from "../ui/Dialog";
import { cancel, useExecutions } from "./execution";

export async function closeTab(tab: Tab): Promise<void> {
  const { id: sessionId, connectionId } = tab;
  const session = await cache.fetchQuery(sessionQuery(connectionId, sessionId));
  const losses = [
    isUnsaved(tab) && "Its text is not saved.",
    session.running && "Its running statement will be cancelled.",
    session.inTransaction && "Its open transaction will be rolled back.",
  ].filter(Boolean);
  if (
    losses.length > 0 &&
    !(await agrees({ title: `Close ${tab.title}?`, text: losses.join(" "), action: "Close tab" }))
  )
    return;
  if (session.running) await cancel(tab);
  await answerOf(
    api.DELETE("/api/db/sessions/{sessionId}", { params: { path: { sessionId }, query: { connectionId } } }),
  );
  removeTab(tab);
  useExecutions.setState({ [tab.id]: undefined });
}
