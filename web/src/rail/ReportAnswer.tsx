import { useState } from "react";
import type { Report, Result } from "../api/types";
import { LocalGrid } from "../results/LocalGrid";
import { Dialog } from "../ui/Dialog";
import { counted } from "../ui/format";
import { Badge, Notice } from "../ui/states";
import { Prose } from "./Prose";

type Evidence = Report["evidence"][number];

const hasRows = (result: unknown): result is Result => Array.isArray((result as Partial<Result> | null)?.rows);

function EvidenceDialog({
  evidence: { id, tool, argument, result },
  onClose,
}: {
  evidence: Evidence;
  onClose: () => void;
}) {
  return (
    <Dialog title={`Evidence ${id}: ${tool.replaceAll("_", " ")}`} wide onClose={onClose}>
      {argument && (
        <pre className="code" tabIndex={0}>
          {argument}
        </pre>
      )}
      {hasRows(result) && result.truncated && (
        <Notice tone="warning">The model saw only the first {counted(result.rows.length, "row")}.</Notice>
      )}
      {hasRows(result) ? (
        <LocalGrid label="Cited rows" result={result} maxRows={12} />
      ) : (
        <pre className="code tall" tabIndex={0}>
          {JSON.stringify(result, null, 2)}
        </pre>
      )}
    </Dialog>
  );
}

export function ReportAnswer({ report }: { report: Report }) {
  const [open, setOpen] = useState<Evidence>();
  const citation = (id: string) => {
    const evidence = report.evidence.find((each) => each.id === id);
    if (!evidence) return `[${id}]`;
    return (
      <button
        key={id}
        type="button"
        className="citation"
        aria-label={`Evidence ${id}`}
        onClick={() => setOpen(evidence)}
      >
        {id}
      </button>
    );
  };
  const cited = (line: string) =>
    line
      .split(/\[(e\d+(?:\s*,\s*e\d+)*)\]/)
      .map((piece, at) => (
        <span key={at}>{at % 2 ? piece.split(/\s*,\s*/).map(citation) : <Prose text={piece} />}</span>
      ));
  return (
    <>
      <div>
        <Badge tone={report.status === "partial" ? "warning" : "good"}>
          {report.status === "partial" ? "partial report" : "report"}
        </Badge>
      </div>
      {report.report.split(/\n+/).map((line, at) => (
        <p key={at} className="as-written">
          {cited(line)}
        </p>
      ))}
      {report.observations?.map(({ message }, at) => (
        <Notice key={at} tone="warning">
          {message}
        </Notice>
      ))}
      <details>
        <summary>Evidence: {counted(report.evidence.length, "result")}</summary>
        {report.evidence.map(({ id, tool, argument }) => (
          <p key={id} className="clip muted">
            {citation(id)} {argument || tool}
          </p>
        ))}
      </details>
      {open && <EvidenceDialog evidence={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}
