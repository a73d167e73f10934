import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useState } from "react";
import type { Connection, Run, Workflow } from "../api/types";
import { Button, Form } from "../ui/controls";
import { capitalised } from "../ui/format";
import { Problem } from "../ui/states";
import { startRun, useRail } from "./conversation";

const prompts: Record<Workflow, string> = {
  investigate: "Ask about your data",
  optimize: "Paste a slow query, or describe it",
  assess: "Which tables should be assessed?",
  analyze: "What should be analyzed?",
  operate: "Ask about the server's health",
};

/** Its first sentence is the reason, and the rest is advice. */
function Refusal({ text }: { text: string }) {
  const [reason, ...advice] = text.split(/(?<=\.) /);
  return (
    <details>
      <summary id="refusal">{reason}</summary>
      <p>{advice.join(" ")}</p>
    </details>
  );
}

export function Composer({ connection, run }: { connection: Connection; run?: Run }) {
  const { mode: wanted, workflow, question } = useRail();
  const [followed, setFollowed] = useState("");
  const refusal = connection.auto || workflow === "operate" ? null : connection.autoRefusal;
  const mode = refusal ? "plan" : wanted;
  const canFollow = run?.status === "drafted" && mode === "plan" && workflow !== "operate";
  const continues = canFollow && followed === run.runId ? run.runId : undefined;
  const ask = useMutation({
    mutationFn: () => startRun({ connectionId: connection.id, mode, workflow, objective: question, continues }),
    onSuccess: () => useRail.setState({ question: "" }),
  });
  const isReady = question.trim() !== "" && !ask.isPending && run?.status !== "running";
  const planNote =
    workflow === "operate"
      ? "The model is shown the server's readings, and no rows."
      : "The model sees the schema and no rows. Nothing is run.";
  const autoNote =
    workflow === "operate"
      ? "The model picks readings, and sends no SQL."
      : "The model runs read-only queries, and sees their rows.";

  return (
    <Form className="composer" data-keeps-focus onSubmit={() => isReady && ask.mutate()}>
      <div className="row">
        <div className="segments" role="group" aria-label="Mode">
          <button type="button" aria-pressed={mode === "plan"} onClick={() => useRail.setState({ mode: "plan" })}>
            Plan
          </button>
          <button
            type="button"
            aria-pressed={mode === "auto"}
            disabled={Boolean(refusal)}
            aria-describedby={refusal ? "refusal" : undefined}
            onClick={() => useRail.setState({ mode: "auto" })}
          >
            AUTO
          </button>
        </div>
        <select
          className="grow"
          aria-label="Workflow"
          value={workflow}
          onChange={(event) => useRail.setState({ workflow: event.target.value as Workflow })}
        >
          {Object.keys(prompts).map((name) => (
            <option key={name} value={name}>
              {capitalised(name)}
            </option>
          ))}
        </select>
      </div>
      {refusal && <Refusal text={refusal} />}
      <textarea
        id="question"
        aria-label="Question"
        rows={2}
        placeholder={continues ? "What should change?" : prompts[workflow]}
        value={question}
        onChange={(event) => useRail.setState({ question: event.target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      <div className="row">
        {canFollow ? (
          <label className="row grow">
            <input
              type="checkbox"
              checked={Boolean(continues)}
              onChange={(event) => setFollowed(event.target.checked ? run.runId : "")}
            />
            Follow up on this draft
          </label>
        ) : (
          <small className="grow">{mode === "plan" ? planNote : autoNote}</small>
        )}
        <Button kind="primary" type="submit" icon={ArrowUp} disabled={!isReady}>
          Ask
        </Button>
      </div>
      <Problem error={ask.error} />
    </Form>
  );
}
