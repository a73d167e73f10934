import { useView } from "../state/view";
import { Segments } from "../ui/controls";
import { HistoryPanel, SavedPanel } from "./QueryLists";
import { SchemaPanel } from "./SchemaPanel";

const panels = { Schema: SchemaPanel, History: HistoryPanel, Saved: SavedPanel };

export function Sidebar({ connectionId, width }: { connectionId: string; width: number }) {
  const panel = useView((state) => state.panel);
  const Panel = panels[panel];
  return (
    <aside className="sidebar" aria-label="Sidebar" style={{ width }}>
      <header>
        <Segments
          label="Panel"
          options={["Schema", "History", "Saved"] as const}
          value={panel}
          onChange={(chosen) => useView.setState({ panel: chosen })}
        />
      </header>
      <Panel connectionId={connectionId} />
    </aside>
  );
}
