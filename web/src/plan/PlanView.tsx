import { useMemo, useState } from "react";
import type { EngineType, Result } from "../api/types";
import { indentedJson } from "../results/cells";
import { Segments } from "../ui/controls";
import { grouped } from "../ui/format";
import { Badge } from "../ui/states";
import { costliest, type Step, stepsOf } from "./steps";

function Steps({ steps, costly }: { steps: Step[]; costly: ReturnType<typeof costliest> }) {
  return (
    <ul>
      {steps.map((step, at) => (
        <li key={at}>
          <div className={step === costly?.step ? "step costly" : "step"}>
            <div className="row wrap">
              <b>{step.title}</b>
              {step.rows !== undefined && <span className="muted">rows ~{grouped(step.rows)}</span>}
              {step.cost !== undefined && (
                <span className="muted">cost ~{grouped(Number(step.cost.toPrecision(3)))}</span>
              )}
              {step === costly?.step && <Badge tone="warning">costly step: {costly.why}</Badge>}
            </div>
            {step.details.map((detail) => (
              <code key={detail}>{detail}</code>
            ))}
          </div>
          {step.children.length > 0 && <Steps steps={step.children} costly={costly} />}
        </li>
      ))}
    </ul>
  );
}

export default function PlanView({ engine, result }: { engine: EngineType; result: Result }) {
  const steps = useMemo(() => stepsOf(engine, result.rows), [engine, result]);
  const [view, setView] = useState<"Tree" | "Source">("Tree");
  const source = result.rows.map((row) => row.at(-1)).join("\n");
  return (
    <>
      <div className="toolbar">
        {steps.length > 0 && (
          <Segments label="View" options={["Tree", "Source"] as const} value={view} onChange={setView} />
        )}
        <span className="muted clip">The planner's estimates. The query was not run.</span>
      </div>
      <div className="plan" role="group" aria-label="Query plan" tabIndex={0}>
        {view === "Tree" && steps.length > 0 ? (
          <Steps steps={steps} costly={costliest(steps)} />
        ) : (
          <pre>{indentedJson(source) ?? source}</pre>
        )}
      </div>
    </>
  );
}
