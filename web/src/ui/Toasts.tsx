import { create } from "zustand";
import { hasCode, messageOf } from "../api/client";

const useToast = create(() => ({ text: "", tone: "" }));
let timer = 0;

export function toast(text: string, tone: "plain" | "danger" = "plain"): void {
  useToast.setState({ text, tone });
  clearTimeout(timer);
  timer = window.setTimeout(() => useToast.setState({ text: "" }), tone === "danger" ? 9000 : 2500);
}

/** For work that has no place of its own to show a failure in. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => hasCode(error, "cancelled") || toast(messageOf(error), "danger"));
}

export const copy = (text: string, done = "Copied"): void =>
  attempt(navigator.clipboard.writeText(text).then(() => toast(done)));

export function Toasts() {
  const { text, tone } = useToast();
  return (
    <div role="status" className="toasts">
      {text && <p className={`toast ${tone}`}>{text}</p>}
    </div>
  );
}
