import { forEachDiagnostic } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import type { RefObject } from "react";
import { Button } from "../ui/controls";
import { Badge } from "../ui/states";
import type { Verdict } from "./assists";

/** The check's verdict on the editor's text, with the fixes for its first finding. */
export function CheckLine({ verdict, viewRef }: { verdict: Verdict | null; viewRef: RefObject<EditorView | null> }) {
  const first = verdict?.diagnostics[0];
  const more = (verdict?.diagnostics.length ?? 0) - 1;
  return (
    <div className="check-line" role="group" aria-label="Check">
      {first && (
        <>
          <Badge tone={first.severity === "error" ? "danger" : "warning"}>
            {first.severity === "error" ? "finding" : "warning"}
          </Badge>
          <span className="clip" title={first.message}>
            {first.message}
          </span>
          {first.actions?.slice(0, 2).map((action) => (
            <Button
              key={action.name}
              onClick={() => {
                const view = viewRef.current!;
                // The text may have moved since the check; the editor knows where the finding is now.
                forEachDiagnostic(view.state, (each, from, to) => each === first && action.apply(view, from, to));
                view.focus();
              }}
            >
              {action.name}
            </Button>
          ))}
          {more > 0 && <span className="muted">and {more} more</span>}
        </>
      )}
      {verdict && !first && (
        <span className="muted clip" title={verdict.unchecked ?? ""}>
          {verdict.unchecked ? `Not checked: ${verdict.unchecked}` : "Checked against the schema: no findings"}
        </span>
      )}
      <span className="grow" />
      {verdict?.notReadOnlyReason && !first && (
        <span title={verdict.notReadOnlyReason}>
          <Badge tone="warning">not read-only</Badge>
        </span>
      )}
    </div>
  );
}
