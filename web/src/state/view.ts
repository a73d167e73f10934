import { create } from "zustand";
import { persist } from "zustand/middleware";

const isWide = matchMedia("(min-width: 1000px)");

const initial = () => ({
  theme: null as "light" | "dark" | null,
  connectionId: "",
  /** By connection. */
  activeTabs: {} as Record<string, string>,
  panel: "Schema" as "Schema" | "History" | "Saved",
  showsSidebar: isWide.matches,
  showsRail: true,
  sidebarWidth: 248,
  railWidth: 372,
  editorHeight: 260,
  /** By connection: the tables that the diagram is drawn around. */
  diagrams: {} as Record<string, string[]>,
});

/** How this browser has arranged the studio. */
export const useView = create(persist(initial, { name: "querent.view" }));

/** In a narrow window the sidebar lies over the editor, and gives way once it has been used. */
export function yieldSidebar(): void {
  if (!isWide.matches) useView.setState({ showsSidebar: false });
}

isWide.addEventListener("change", () => useView.setState({ showsSidebar: isWide.matches }));
