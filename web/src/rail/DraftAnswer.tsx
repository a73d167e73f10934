import { useMutation } from "@tanstack/react-query";
import { ArrowLeftToLine, BookmarkCheck, BookmarkPlus, Copy, Waypoints } from "lucide-react";
import { answerOf, api } from "../api/client";
import { refresh } from "../api/queries";
import type { Draft, Finding, Run } from "../api/types";
import { Sql } from "../editor/Sql";
import { showDiagram } from "../state/page";
import { openSql } from "../state/tabs";
import { Button, IconButton } from "../ui/controls";
import { capitalised, counted } from "../ui/format";
import { Badge, Notice, Problem } from "../ui/states";
import { copy } from "../ui/Toasts";
import { Prose } from "./Prose";

const Found = ({ finding: { message, suggestions }, tone }: { finding: Finding; tone: "danger" | "warning" }) => (
  <Notice tone={tone}>
    <p>{message}</p>
    {suggestions.length > 0 && (
      <p>Did you mean {suggestions.map((name, at) => [at > 0 && " or ", <code key={name}>{name}</code>])}?</p>
    )}
  </Notice>
);

function Markings({ draft }: { draft: Draft }) {
  const { readOnly, grounded, checked, findings, warnings } = draft;
  return (
    <>
      <div className="row wrap">
        <Badge tone={readOnly ? "good" : "danger"}>{readOnly ? "read-only" : "not read-only"}</Badge>
        <Badge tone={grounded ? "good" : "warning"}>{grounded ? "grounded" : "ungrounded"}</Badge>
        {findings.length > 0 ? (
          <Badge tone="danger">{counted(findings.length, "finding")}</Badge>
        ) : (
          <Badge tone={checked ? "good" : "warning"}>{checked ? "checked" : "not checked"}</Badge>
        )}
      </div>
      {!readOnly && <Notice tone="danger">{capitalised(draft.notReadOnlyReason ?? "it may change something")}.</Notice>}
      {!checked && grounded && draft.uncheckedReason && (
        <Notice tone="warning">{capitalised(draft.uncheckedReason)}.</Notice>
      )}
      {findings.map((finding, at) => (
        <Found key={at} finding={finding} tone="danger" />
      ))}
      {warnings.map((finding, at) => (
        <Found key={at} finding={finding} tone="warning" />
      ))}
    </>
  );
}

function Grounds({
  draft: { tables, tablesSent = [], tablesLeftOut = 0 },
  connectionId,
}: {
  draft: Draft;
  connectionId: string;
}) {
  return (
    <>
      {tables.length > 0 && (
        <div className="row wrap">
          <span className="muted">Uses</span>
          {tables.map((name) => (
            <code key={name}>{name}</code>
          ))}
          <IconButton icon={Waypoints} label="Draw these tables" onClick={() => showDiagram(connectionId, tables)} />
        </div>
      )}
      <details>
        <summary>
          Grounded on {counted(tablesSent.length, "table")}
          {tablesLeftOut > 0 && `, with ${tablesLeftOut} left out`}
        </summary>
        <p className="muted">{tablesSent.join(", ")}</p>
      </details>
    </>
  );
}

/** The one place where a draft is offered, and never without its markings. */
export function DraftAnswer({ run, draft }: { run: Run; draft: Draft }) {
  const { statement } = draft;
  const example = useMutation({
    mutationFn: (sql: string) =>
      answerOf(api.POST("/api/knowledge/examples", { body: { question: run.objective, sql } })),
    onSuccess: () => refresh("knowledge"),
  });
  const unfit =
    (draft.continues && "A follow-up cannot stand alone as an example") ||
    (draft.findings.length > 0 && "A draft with findings would be a bad example");
  return (
    <>
      {statement ? (
        <Markings draft={draft} />
      ) : (
        <div>
          <Badge tone="warning">no statement</Badge>
        </div>
      )}
      {!draft.grounded && (
        <Notice tone="warning">The model saw no schema, so its names are guesses: {draft.ungroundedReason}</Notice>
      )}
      {statement && (
        <>
          <Sql text={statement} engine={draft.type} />
          <div className="row wrap">
            <Button
              kind="primary"
              icon={ArrowLeftToLine}
              title="Opens it in a tab. Nothing is run."
              onClick={() => openSql(run.connectionId, statement)}
            >
              Apply to editor
            </Button>
            <span className="grow" />
            <IconButton icon={Copy} label="Copy the statement" onClick={() => copy(statement)} />
            <IconButton
              icon={example.isSuccess ? BookmarkCheck : BookmarkPlus}
              label={example.isSuccess ? "Saved as an example" : unfit || "Save as example"}
              disabled={example.isSuccess || Boolean(unfit)}
              onClick={() => example.mutate(statement)}
            />
          </div>
          <Problem error={example.error} />
        </>
      )}
      {draft.explanation && (
        <p className="as-written">
          <Prose text={draft.explanation} />
        </p>
      )}
      {draft.assumption && (
        <p className="as-written">
          <b>Assumes:</b> <Prose text={draft.assumption} />
        </p>
      )}
      {draft.grounded && <Grounds draft={draft} connectionId={run.connectionId} />}
    </>
  );
}
