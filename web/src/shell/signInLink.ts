import { answerOf, api, messageOf } from "../api/client";
import { cache, connectionsQuery, runQuery } from "../api/queries";
import { showRun } from "../rail/conversation";
import { useSignIn } from "../state/signIn";
import { useView } from "../state/view";

/** Acts on `#code=...&run=...`, as `querent serve` and `querent demo` print it. */
export async function followSignInLink(): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const [code, runId] = [link.get("code"), link.get("run")];
  if (!code) return;
  history.replaceState(null, "", "/");
  try {
    const { token } = await answerOf(api.POST("/api/sign-in", { body: { code } }));
    useSignIn.setState({ token, problem: "" });
    if (!runId) return;
    const { connectionId } = await cache.fetchQuery(runQuery(runId));
    await cache.fetchQuery(connectionsQuery);
    useView.setState({ connectionId });
    showRun(connectionId, runId);
  } catch (error) {
    useSignIn.setState({ problem: messageOf(error) });
  }
}
