import { useEffect } from "react";

export const mod = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

export const shortcuts = {
  run: ["Mod+Enter", "Run the selection, or the statement at the cursor"],
  runAll: ["Mod+Shift+Enter", "Run all"],
  cancel: ["Mod+.", "Cancel the running statement"],
  plan: ["Mod+E", "Show the query's plan"],
  save: ["Mod+S", "Save the query"],
  ask: ["Mod+K", "Ask the assistant"],
  findTable: ["Mod+P", "Find a table"],
  sidebar: ["Mod+B", "Show or hide the sidebar"],
  newTab: ["Mod+Alt+N", "New tab"],
  help: ["F1", "These shortcuts"],
} as const;

type Name = keyof typeof shortcuts;

function chordOf(event: KeyboardEvent): string {
  // With Alt held, `key` is some other character.
  const key = event.altKey ? event.code.replace("Key", "") : event.key;
  const isMod = (mod === "Ctrl" ? event.ctrlKey : event.metaKey) && !event.getModifierState("AltGraph");
  return [isMod && "Mod", event.shiftKey && "Shift", event.altKey && "Alt", key]
    .filter(Boolean)
    .join("+")
    .toUpperCase();
}

export function useShortcuts(actions: Partial<Record<Name, () => void>>): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      if (event.defaultPrevented || event.repeat || document.querySelector("dialog[open]")) return;
      const name = (Object.keys(actions) as Name[]).find((each) => shortcuts[each][0].toUpperCase() === chordOf(event));
      if (!name) return;
      event.preventDefault();
      actions[name]?.();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}
