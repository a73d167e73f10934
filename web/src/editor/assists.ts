import {
  autocompletion,
  closeCompletion,
  type CompletionContext,
  type CompletionResult,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { type Diagnostic, linter } from "@codemirror/lint";
import { Annotation, type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { answerOf, api } from "../api/client";
import type { Finding } from "../api/types";
import { indexFinder } from "./offsets";

/** How much text around the cursor is searched for tables and their aliases. */
const reach = 4000;
const boosts = { column: 2, table: 1, keyword: 0 };

/** What names are looked up in, at the moment of asking. */
type Scope = () => { connectionId: string; database?: string };

/** After a name that has been typed in full, Enter means a new line. */
function leaveWholeWord(view: EditorView): boolean {
  const { head } = view.state.selection.main;
  const label = selectedCompletion(view.state)?.label.toLowerCase();
  if (label === view.state.sliceDoc(view.state.wordAt(head)?.from ?? head, head).toLowerCase()) closeCompletion(view);
  return false;
}

export function completion(scope: Scope): Extension {
  async function source(context: CompletionContext): Promise<CompletionResult | null> {
    const { state, pos } = context;
    const word = context.matchBefore(/[\p{L}\p{N}_$.]*/u);
    const node = syntaxTree(state).resolveInner(pos, -1);
    if (!word || (!word.text && !context.explicit) || /Comment|String|Number/.test(node.name)) return null;
    let statement = node;
    while (statement.parent?.parent) statement = statement.parent;
    const sql = state.sliceDoc(
      Math.max(statement.from, pos - reach),
      Math.min(Math.max(statement.to, pos), pos + reach),
    );
    const before = state.sliceDoc(Math.max(0, word.from - 100), word.from);
    const body = { ...scope(), sql, word: word.text, before };
    // The check's line says why the server gives nothing.
    const data = await answerOf(api.POST("/api/db/complete", { body })).catch(() => undefined);
    if (!context.view?.hasFocus) return null;
    const qualifier = word.text.lastIndexOf(".") + 1;
    return {
      from: word.from + qualifier,
      options: (data?.completions ?? []).map(({ text, kind, detail }) => ({
        label: text.slice(qualifier),
        detail: detail || kind,
        boost: boosts[kind],
      })),
      validFor: (text) => /^[\p{L}\p{N}_$]*$/u.test(text) && text.startsWith(word.text.slice(qualifier)),
    };
  }
  return [
    Prec.highest(keymap.of([{ key: "Enter", run: leaveWholeWord }])),
    autocompletion({ override: [source], icons: false }),
  ];
}

export interface Verdict {
  /** Why the text was not checked, or not all of it. */
  unchecked?: string | null;
  notReadOnlyReason?: string | null;
  diagnostics: Diagnostic[];
}

function diagnosticsOf(sql: string, findings: Finding[], severity: Diagnostic["severity"]): Diagnostic[] {
  const indexOf = indexFinder(sql);
  return findings.map(({ offset = 0, length = 0, message, suggestions }) => ({
    from: Math.min(indexOf(offset), sql.length),
    to: Math.min(indexOf(offset + length), sql.length),
    severity,
    message,
    actions: suggestions.map((insert) => ({
      name: `Use ${insert}`,
      apply: (view, from, to) => view.dispatch({ changes: { from, to, insert } }),
    })),
  }));
}

const scopeChanged = Annotation.define<boolean>();

export const checkAgain = (view: EditorView): void => view.dispatch({ annotations: scopeChanged.of(true) });

/** Underlines what the server's offline check finds. */
export function checking(scope: Scope, tell: (verdict: Verdict | null) => void): Extension {
  async function judge(sql: string): Promise<Verdict> {
    const check = await answerOf(api.POST("/api/db/check", { body: { ...scope(), sql, script: true, warm: true } }));
    return {
      unchecked: check.uncheckedReason,
      notReadOnlyReason: check.notReadOnlyReason,
      diagnostics: [...diagnosticsOf(sql, check.findings, "error"), ...diagnosticsOf(sql, check.warnings, "warning")],
    };
  }
  return linter(
    async (view) => {
      const { doc } = view.state;
      const sql = doc.toString();
      const verdict = sql.trim()
        ? await judge(sql).catch((error: Error) => ({ unchecked: error.message, diagnostics: [] }))
        : null;
      if (view.state.doc === doc && view.dom.isConnected) tell(verdict);
      return verdict?.diagnostics ?? [];
    },
    { delay: 350, needsRefresh: ({ transactions }) => transactions.some((each) => each.annotation(scopeChanged)) },
  );
}
