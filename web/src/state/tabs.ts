import { create } from "zustand";
import { persist } from "zustand/middleware";
import { urlOf } from "../api/queries";
import { toast } from "../ui/Toasts";
import { movedTo } from "./currentDatabase";
import { goTo } from "./page";
import { useView, yieldSidebar } from "./view";

/** A tab stays with its connection, so that no text meant for one database is run on another. */
export interface Tab {
  /** Also names its session and its running query on the server. */
  id: string;
  connectionId: string;
  /** What that name stood for when the tab was opened. */
  url?: string;
  title: string;
  sql: string;
  /** The text that it was opened or last saved with. Anything else is unsaved work. */
  keptSql: string;
  savedAs?: string;
}

export const useTabs = create(persist(() => ({ tabs: [] as Tab[] }), { name: "querent.tabs" }));

// Otherwise two windows would overwrite each other's tabs.
addEventListener("storage", ({ key }) => key === "querent.tabs" && void useTabs.persist.rehydrate());

function setTabs(change: (tabs: Tab[]) => Tab[]): void {
  try {
    useTabs.setState(({ tabs }) => ({ tabs: change(tabs) }));
  } catch {
    toast("The browser's storage is full, so this text will not survive a reload.", "danger");
  }
}

export const isUnsaved = (tab: Tab): boolean => tab.sql !== tab.keptSql && tab.sql.trim() !== "";

export function tabsOf(connectionId: string): Tab[] {
  const url = urlOf(connectionId);
  return useTabs.getState().tabs.filter((tab) => tab.connectionId === connectionId && tab.url === url);
}

export function activate({ connectionId, id }: Tab): void {
  useView.setState(({ activeTabs }) => ({ activeTabs: { ...activeTabs, [connectionId]: id } }));
}

export function changeTab(id: string, change: Partial<Tab>): void {
  setTabs((tabs) => tabs.map((tab) => (tab.id === id ? { ...tab, ...change } : tab)));
}

/** Once a saved query is replaced or removed, its tabs hold the only copy of their text. */
export function releaseTabs(name: string): void {
  setTabs((tabs) => tabs.map((tab) => (tab.savedAs === name ? { ...tab, savedAs: undefined, keptSql: "" } : tab)));
}

export function addTab(connectionId: string, content: Partial<Tab> = {}): Tab {
  const titles = new Set(tabsOf(connectionId).map((tab) => tab.title));
  let number = 1;
  while (titles.has(`Query ${number}`)) number++;
  const url = urlOf(connectionId);
  const tab = {
    id: crypto.randomUUID(),
    connectionId,
    url,
    title: `Query ${number}`,
    sql: "",
    keptSql: "",
    ...content,
  };
  setTabs((tabs) => [...tabs, tab]);
  activate(tab);
  return tab;
}

/** Shows `sql` in the tab that has it already, in the active tab if that is empty, or else in a new one. */
export function openSql(connectionId: string, sql: string, names: Pick<Partial<Tab>, "title" | "savedAs"> = {}): Tab {
  // The text is meant for the connection's own database.
  const tabs = tabsOf(connectionId).filter((tab) => !movedTo(connectionId, tab.id));
  const activeId = useView.getState().activeTabs[connectionId];
  const content = { ...names, sql, keptSql: sql };
  const same = tabs.find((tab) => tab.sql === sql && (!names.savedAs || tab.savedAs === names.savedAs));
  const empty = tabs.find((tab) => tab.id === activeId && !tab.sql && !tab.savedAs);
  // A tab that has the text keeps its name, and stays unsaved if it was.
  if (!same && empty) changeTab(empty.id, content);
  const tab = same ?? empty ?? addTab(connectionId, content);
  activate(tab);
  yieldSidebar();
  goTo("workspace");
  return tab;
}

export function removeTab(tab: Tab): void {
  const siblings = tabsOf(tab.connectionId);
  const at = siblings.findIndex(({ id }) => id === tab.id);
  const next = siblings[at + 1] ?? siblings[at - 1];
  if (next && useView.getState().activeTabs[tab.connectionId] === tab.id) activate(next);
  setTabs((tabs) => tabs.filter(({ id }) => id !== tab.id));
}
