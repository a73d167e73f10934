import { useEffect } from "react";
import { flushSync } from "react-dom";
import { useShallow } from "zustand/react/shallow";
import type { Connection } from "../api/types";
import { EditorPane } from "../editor/EditorPane";
import { TabStrip } from "../editor/TabStrip";
import { Rail } from "../rail/Rail";
import { Sidebar } from "../sidebar/Sidebar";
import { activate, addTab, tabsOf, useTabs } from "../state/tabs";
import { useView, yieldSidebar } from "../state/view";
import { Splitter } from "../ui/Splitter";
import { useShortcuts } from "./shortcuts";

function Editors({ connection }: { connection: Connection }) {
  const tabs = useTabs(useShallow(() => tabsOf(connection.id)));
  const activeId = useView((state) => state.activeTabs[connection.id]);
  const tab = tabs.find(({ id }) => id === activeId) ?? tabs[0];
  useEffect(() => {
    if (!tab) addTab(connection.id);
    else if (useView.getState().activeTabs[connection.id] !== tab.id) activate(tab);
  }, [tab, connection.id]);
  return (
    <div className="editors">
      {tab && <TabStrip tabs={tabs} active={tab} />}
      {tab && <EditorPane key={tab.id} tab={tab} connection={connection} />}
    </div>
  );
}

function reveal(id: string, view: Partial<ReturnType<typeof useView.getState>>): void {
  flushSync(() => useView.setState(view));
  document.getElementById(id)?.focus();
}

export function Workspace({ connection }: { connection: Connection }) {
  const { showsSidebar, showsRail, sidebarWidth, railWidth } = useView();
  useShortcuts({
    ask: () => reveal("question", { showsRail: true }),
    findTable: () => reveal("find-table", { showsSidebar: true, panel: "Schema" }),
    sidebar: () => useView.setState({ showsSidebar: !showsSidebar }),
    newTab: () => addTab(connection.id),
  });
  return (
    <div className="workspace">
      <h1 className="unseen">Workspace</h1>
      {showsSidebar && (
        <>
          <Sidebar connectionId={connection.id} width={sidebarWidth} />
          <div className="scrim" onClick={yieldSidebar} />
          <Splitter
            label="Sidebar width"
            pane="left"
            size={sidebarWidth}
            min={200}
            max={480}
            onResize={(size) => useView.setState({ sidebarWidth: size })}
          />
        </>
      )}
      <Editors connection={connection} />
      {showsRail && (
        <>
          <Splitter
            label="Assistant width"
            pane="right"
            size={railWidth}
            min={300}
            max={720}
            onResize={(size) => useView.setState({ railWidth: size })}
          />
          <Rail connection={connection} width={railWidth} />
        </>
      )}
    </div>
  );
}
