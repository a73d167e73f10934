import { PanelLeft, PanelRight, Plus, X } from "lucide-react";
import { activate, addTab, isUnsaved, type Tab } from "../state/tabs";
import { useView } from "../state/view";
import { IconButton } from "../ui/controls";
import { Spinner } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { useExecutions } from "./execution";
import { closeTab } from "./tabActions";

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ inline: "nearest", block: "nearest" });

export function TabStrip({ tabs, active }: { tabs: Tab[]; active: Tab }) {
  const { showsSidebar, showsRail } = useView();
  const executions = useExecutions();
  return (
    <div className="tab-strip">
      <IconButton
        icon={PanelLeft}
        label="Sidebar"
        aria-expanded={showsSidebar}
        onClick={() => useView.setState({ showsSidebar: !showsSidebar })}
      />
      <ul aria-label="Editor tabs">
        {tabs.map((tab) => (
          <li key={tab.id} className={tab === active ? "active" : ""} ref={tab === active ? reveal : undefined}>
            <button type="button" aria-current={tab === active} title={tab.title} onClick={() => activate(tab)}>
              {executions[tab.id]?.startedAt && <Spinner />}
              <span className="clip">{tab.title}</span>
              {isUnsaved(tab) && <span className="dot" role="img" aria-label="not saved" />}
            </button>
            <IconButton icon={X} label={`Close ${tab.title}`} onClick={() => attempt(closeTab(tab))} />
          </li>
        ))}
      </ul>
      <IconButton icon={Plus} label="New tab" onClick={() => addTab(active.connectionId)} />
      <span className="grow" />
      <IconButton
        icon={PanelRight}
        label="Assistant"
        aria-expanded={showsRail}
        onClick={() => useView.setState({ showsRail: !showsRail })}
      />
    </div>
  );
}
