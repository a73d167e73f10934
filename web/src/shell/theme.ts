import { useSyncExternalStore } from "react";
import { useView } from "../state/view";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const currentTheme = () => useView.getState().theme ?? (prefersDark.matches ? "dark" : "light");

function subscribe(changed: () => void): () => void {
  const unsubscribe = useView.subscribe(changed);
  prefersDark.addEventListener("change", changed);
  return () => {
    unsubscribe();
    prefersDark.removeEventListener("change", changed);
  };
}

const applyTheme = () => (document.documentElement.dataset.theme = currentTheme());
applyTheme();
subscribe(applyTheme);

export const useTheme = (): "light" | "dark" => useSyncExternalStore(subscribe, currentTheme);
