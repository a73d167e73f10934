import { openSearchPanel, searchKeymap } from "@codemirror/search";
import { StateEffect } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

/** Loaded on first use, to keep the first load small. */
export function search(view: EditorView): void {
  if (!view.state.facet(keymap).includes(searchKeymap))
    view.dispatch({ effects: StateEffect.appendConfig.of(keymap.of(searchKeymap)) });
  openSearchPanel(view);
}
