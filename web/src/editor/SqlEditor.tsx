import { acceptCompletion, closeBrackets, closeBracketsKeymap, insertBracket } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type RefObject, useEffect, useRef } from "react";
import type { EngineType } from "../api/types";
import { movedTo } from "../state/currentDatabase";
import { changeTab, type Tab, useTabs } from "../state/tabs";
import { attempt } from "../ui/Toasts";
import { checkAgain, checking, completion, type Verdict } from "./assists";
import { dialects } from "./dialects";
import { theme } from "./theme";

/** By tab, so that the cursor and the undo history outlast a visit to another. */
const states = new Map<string, EditorState>();
const verdictListeners = new Map<string, (verdict: Verdict | null) => void>();
const sqlOf = (id: string) => useTabs.getState().tabs.find((tab) => tab.id === id)?.sql;

/** Left to itself, Chromium carries the replaced text's colour over in an inline style, which the policy forbids. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty) return false;
    view.dispatch(
      insertBracket(state, data) ??
        state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true }),
    );
    return true;
  },
});

function openSearch(view: EditorView): boolean {
  attempt(import("./search").then(({ search }) => search(view)));
  return true;
}

function newState(id: string, connectionId: string, engine: EngineType): EditorState {
  const scope = () => ({ connectionId, database: movedTo(connectionId, id) });
  return EditorState.create({
    doc: sqlOf(id),
    extensions: [
      lineNumbers(),
      highlightSpecialChars(),
      history(),
      bracketMatching(),
      closeBrackets(),
      dialects[engine].language,
      theme,
      typingOverSelection,
      placeholder("Write SQL here, or ask the assistant for a draft."),
      completion(scope),
      checking(scope, (verdict) => verdictListeners.get(id)?.(verdict)),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "F8", run: nextDiagnostic },
        ...closeBracketsKeymap,
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        { key: "Mod-f", run: openSearch },
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "SQL editor", tabindex: "0" }),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && changeTab(id, { sql: state.doc.toString() }),
      ),
    ],
  });
}

interface Props {
  tab: Tab;
  /** Where USE has taken the tab. */
  database?: string;
  engine: EngineType;
  viewRef: RefObject<EditorView | null>;
  onVerdict: (verdict: Verdict | null) => void;
}

export function SqlEditor({ tab: { id, connectionId, sql }, database, engine, viewRef, onVerdict }: Props) {
  const host = useRef<HTMLDivElement>(null);

  useEffect(() => {
    // In a shadow root CodeMirror adopts its styles, and needs no inline ones, which the page's policy forbids.
    const root = host.current!.shadowRoot ?? host.current!.attachShadow({ mode: "open" });
    const view = new EditorView({ state: states.get(id) ?? newState(id, connectionId, engine), parent: root, root });
    viewRef.current = view;
    verdictListeners.set(id, onVerdict);
    if (!document.activeElement?.closest("[data-keeps-focus]")) view.focus();
    return () => {
      states.set(id, view.state);
      for (const known of states.keys()) if (sqlOf(known) === undefined) states.delete(known);
      verdictListeners.delete(id);
      view.destroy();
    };
  }, [id, connectionId, engine, viewRef, onVerdict]);

  useEffect(() => {
    const view = viewRef.current!;
    const insert = sqlOf(id) ?? "";
    if (insert === view.state.doc.toString()) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
    if (document.hasFocus()) view.focus();
  }, [id, sql, viewRef]);

  useEffect(() => checkAgain(viewRef.current!), [database, viewRef]);

  return <div ref={host} className="editor" />;
}
