import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const underline = (colour: string) => ({
  backgroundImage: "none",
  textDecoration: `underline wavy var(--${colour})`,
  textUnderlineOffset: "4px",
  textDecorationSkipInk: "none",
});

const button = {
  font: "inherit",
  color: "var(--text)",
  background: "var(--surface)",
  border: "1px solid var(--line-strong)",
  borderRadius: "5px",
  padding: "1px 8px",
  cursor: "pointer",
};

export const theme = [
  EditorView.theme({
    "&": { height: "100%", color: "var(--text)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
    ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
    ".cm-content ::selection, .cm-selectionMatch": { background: "var(--selection)" },
    ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 10px 0 14px", minWidth: "38px" },
    ".cm-placeholder": { color: "var(--muted)" },
    "&.cm-focused .cm-matchingBracket": { background: "var(--selection)" },
    ".cm-lintRange-error": underline("danger"),
    ".cm-lintRange-warning": underline("warning"),
    ".cm-tooltip": {
      background: "var(--surface)",
      border: "1px solid var(--line-strong)",
      borderRadius: "6px",
      boxShadow: "var(--shadow)",
      overflow: "hidden",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxHeight: "16em" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { display: "flex", gap: "24px", padding: "3px 10px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
    ".cm-completionMatchedText": { textDecoration: "none", color: "var(--accent)" },
    ".cm-completionDetail": { marginLeft: "auto", fontStyle: "normal", color: "var(--muted)" },
    ".cm-diagnostic": { padding: "6px 10px", maxWidth: "480px" },
    ".cm-diagnosticAction, .cm-button": button,
    ".cm-textfield": { ...button, cursor: "text" },
    ".cm-panels": { background: "var(--ground)", color: "var(--text)", borderColor: "var(--line)" },
    ".cm-panel.cm-search [name=close]": { color: "var(--text)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.null, tags.bool], color: "var(--code-keyword)" },
      { tag: tags.string, color: "var(--code-string)" },
      { tag: tags.special(tags.string), color: "var(--text)" },
      { tag: [tags.number, tags.typeName], color: "var(--code-number)" },
      { tag: tags.comment, color: "var(--muted)" },
    ]),
  ),
];
