import createClient from "openapi-fetch";
import type { components, paths } from "../../generated/api";
import { useSignIn } from "../state/signIn";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    const { token } = useSignIn.getState();
    if (token && !request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${token}`);
  },
  onResponse({ request, response }) {
    const isOurs = request.headers.get("Authorization") === `Bearer ${useSignIn.getState().token}`;
    if (response.status === 401 && isOurs) useSignIn.setState({ token: "" });
  },
  onError({ request }) {
    if (request.signal.aborted) return new ApiError("cancelled", "cancelled");
    return new ApiError("offline", "Querent does not answer. Check that it is still running.");
  },
});

type Reply<T> = { data?: T; error?: Partial<components["schemas"]["Failure"]>; response: Response };

/** A call's answer. A failure is thrown in the server's own words. */
export async function answerOf<T>(call: Promise<Reply<T>>): Promise<T> {
  const { data, error, response } = await call;
  if (response.ok) return data as T;
  throw new ApiError(error?.error?.code ?? "http", error?.error?.message ?? `The server answered ${response.status}.`);
}

export const hasCode = (error: unknown, code: string): error is ApiError =>
  error instanceof ApiError && error.code === code;
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
