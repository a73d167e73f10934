import { useSyncExternalStore } from "react";
import { useView } from "./view";

const pages = ["workspace", "diagram", "operate", "knowledge", "audit", "security", "settings"] as const;
export type Page = (typeof pages)[number];

function subscribe(changed: () => void): () => void {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

export const usePage = (): Page =>
  useSyncExternalStore(subscribe, () => pages.find((page) => location.hash === `#/${page}`) ?? "workspace");

export function goTo(page: Page): void {
  location.hash = `#/${page}`;
}

export function showDiagram(connectionId: string, tables: string[]): void {
  useView.setState(({ diagrams }) => ({ diagrams: { ...diagrams, [connectionId]: tables } }));
  goTo("diagram");
}
