import { classHighlighter, highlightCode } from "@lezer/highlight";
import { type ReactNode, useMemo } from "react";
import type { EngineType } from "../api/types";
import { dialects } from "./dialects";

export function Sql({ text, engine }: { text: string; engine: EngineType }) {
  const pieces = useMemo(() => {
    const found: ReactNode[] = [];
    highlightCode(
      text,
      dialects[engine].language.parser.parse(text),
      classHighlighter,
      (piece, classes) =>
        found.push(
          <span key={found.length} className={classes}>
            {piece}
          </span>,
        ),
      () => found.push("\n"),
    );
    return found;
  }, [text, engine]);
  return (
    <pre className="code" tabIndex={0}>
      {pieces}
    </pre>
  );
}
