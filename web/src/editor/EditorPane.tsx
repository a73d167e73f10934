import type { EditorView } from "@codemirror/view";
import { useQuery } from "@tanstack/react-query";
import { ListVideo, Network, Play, Save, Sparkles, Square } from "lucide-react";
import { useRef, useState } from "react";
import { sessionQuery } from "../api/queries";
import type { Connection } from "../api/types";
import { type Errand, handOver } from "../rail/conversation";
import { Results } from "../results/Results";
import { mod, useShortcuts } from "../shell/shortcuts";
import { useMovedTo } from "../state/currentDatabase";
import type { Tab } from "../state/tabs";
import { useView } from "../state/view";
import { Button, IconButton } from "../ui/controls";
import { Elapsed } from "../ui/Elapsed";
import { Menu } from "../ui/Menu";
import { Splitter } from "../ui/Splitter";
import { Notice } from "../ui/states";
import { attempt } from "../ui/Toasts";
import type { Verdict } from "./assists";
import { CheckLine } from "./CheckLine";
import { cancel, run, type Source, statementsOf, useExecutions } from "./execution";
import { bytesBefore } from "./offsets";
import { SaveDialog } from "./SaveDialog";
import { SqlEditor } from "./SqlEditor";

function chosenIn({ state }: EditorView): Source {
  const { from, to, empty } = state.selection.main;
  const sql = state.doc.toString();
  return empty ? { sql, cursor: bytesBefore(sql, from) } : { sql: sql.slice(from, to) };
}

export function EditorPane({ tab, connection }: { tab: Tab; connection: Connection }) {
  const view = useRef<EditorView>(null);
  const [verdict, setVerdict] = useState<Verdict | null>(null);
  const [isSaving, setSaving] = useState(false);
  const height = useView((state) => state.editorHeight);
  const { startedAt, outcome } = useExecutions((state) => state[tab.id]) ?? {};
  const { data: session } = useQuery({
    ...sessionQuery(tab.connectionId, tab.id),
    refetchInterval: ({ state }) => (state.data?.running ? 1000 : state.data?.inTransaction ? 5000 : false),
  });
  const database = useMovedTo(tab.connectionId);
  const isRunning = Boolean(startedAt ?? session?.running);
  const isBlank = !tab.sql.trim();

  const runChosen = () => attempt(run(tab, chosenIn(view.current!)));
  const runAll = () => attempt(run(tab, { sql: tab.sql }));
  const showPlan = () => attempt(run(tab, chosenIn(view.current!), true));
  const ask = async (errand: Errand) => {
    const source = chosenIn(view.current!);
    const sql = source.cursor === undefined ? source.sql : ((await statementsOf(tab, source))[0]?.text ?? "");
    await handOver(connection, errand, sql, outcome?.sql === sql ? outcome.error?.message : undefined);
  };
  useShortcuts({
    run: runChosen,
    runAll,
    plan: showPlan,
    save: () => setSaving(!isBlank),
    cancel: () => attempt(cancel(tab)),
  });

  return (
    <>
      <div className="toolbar">
        <Button
          kind="primary"
          icon={Play}
          disabled={isBlank || isRunning}
          onClick={runChosen}
          title={`Run the selection, or the statement at the cursor (${mod}+Enter)`}
        >
          Run
        </Button>
        {isRunning ? (
          <>
            <Button icon={Square} onClick={() => attempt(cancel(tab))}>
              Cancel
            </Button>
            <span className="muted">{startedAt ? <Elapsed since={startedAt} /> : "Still running"}</span>
          </>
        ) : (
          <>
            <Button kind="quiet" icon={ListVideo} disabled={isBlank} onClick={runAll} title={`${mod}+Shift+Enter`}>
              Run all
            </Button>
            <Button
              kind="quiet"
              icon={Network}
              disabled={isBlank}
              onClick={showPlan}
              title="Draw the query's plan, without running it"
            >
              Show plan
            </Button>
          </>
        )}
        <span className="grow" />
        <Menu
          label="Assist"
          icon={Sparkles}
          disabled={isBlank}
          items={(["Explain", "Fix", "Optimize"] as const).map((errand) => [errand, () => attempt(ask(errand))])}
        />
        <IconButton icon={Save} label="Save the query" disabled={isBlank} onClick={() => setSaving(true)} />
      </div>
      {session?.inTransaction && (
        <Notice
          tone="warning"
          action={["Commit", "Rollback"].map((verb) => (
            <Button key={verb} disabled={isRunning} onClick={() => attempt(run(tab, { sql: verb.toUpperCase() }))}>
              {verb}
            </Button>
          ))}
        >
          A transaction is open in this tab.
        </Notice>
      )}
      {database && (
        <Notice tone="warning">
          This tab runs in <code>{database}</code>. The assistant still drafts for the connection's own database.
        </Notice>
      )}
      {session?.rolledBack && (
        <Notice tone="danger">The transaction was rolled back, because {session.rolledBack}.</Notice>
      )}
      <div className="editor-box" style={{ height }}>
        <SqlEditor tab={tab} database={database} engine={connection.type} viewRef={view} onVerdict={setVerdict} />
        <CheckLine verdict={verdict} viewRef={view} />
      </div>
      <Splitter
        label="Editor height"
        pane="above"
        size={height}
        min={90}
        max={innerHeight - 260}
        onResize={(editorHeight) => useView.setState({ editorHeight })}
      />
      <Results key={outcome?.id} tab={tab} connection={connection} outcome={outcome} isRunning={isRunning} />
      {isSaving && <SaveDialog tab={tab} onClose={() => setSaving(false)} />}
    </>
  );
}
