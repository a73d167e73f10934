import { useVirtualizer } from "@tanstack/react-virtual";
import { Play, SearchX, Waypoints } from "lucide-react";
import { type KeyboardEvent, useMemo, useRef, useState } from "react";
import type { Table } from "../api/types";
import { showDiagram } from "../state/page";
import { IconButton } from "../ui/controls";
import { Empty } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { openTable } from "./openTable";
import { linesOf, type searchable } from "./tree";
import { TreeLine } from "./TreeLine";

const lineHeight = 26;

export function SchemaTree({
  connectionId,
  entries,
  search,
}: {
  connectionId: string;
  entries: ReturnType<typeof searchable>;
  search: string;
}) {
  const scroller = useRef<HTMLDivElement>(null);
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const [at, setAt] = useState(0);
  const lines = useMemo(() => linesOf(entries, search, toggled), [entries, search, toggled]);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => lineHeight,
    overscan: 6,
  });

  const open = (table: Table) => attempt(openTable(connectionId, table));
  const draw = (table: Table) => showDiagram(connectionId, [`${table.schema}.${table.name}`]);
  const toggle = (key: string) => {
    const next = new Set(toggled);
    if (!next.delete(key)) next.add(key);
    setToggled(next);
  };

  function onKeyDown(event: KeyboardEvent) {
    const line = lines[at];
    if (!line || event.ctrlKey || event.metaKey) return;
    const isOpen = "isOpen" in line ? line.isOpen : undefined;
    const parent = lines.findLastIndex(({ level }, index) => index < at && level < line.level);
    const places: Record<string, number> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      ArrowRight: at + 1,
      ArrowLeft: parent < 0 ? at : parent,
      PageDown: at + 20,
      PageUp: at - 20,
      Home: 0,
      End: Infinity,
    };
    const wanted = places[event.key];
    if (isOpen !== undefined && [" ", isOpen ? "ArrowLeft" : "ArrowRight"].includes(event.key)) toggle(line.key);
    else if (event.key === "Enter" && "table" in line) open(line.table);
    else if (event.key === "d" && "table" in line) draw(line.table);
    else if (wanted !== undefined) {
      const index = Math.max(0, Math.min(lines.length - 1, wanted));
      setAt(index);
      list.scrollToIndex(index);
    } else return;
    event.preventDefault();
  }

  if (lines.length === 0)
    return (
      <Empty icon={SearchX} title="Nothing matches">
        <p>No table, column or comment has this text.</p>
      </Empty>
    );
  const shown = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      id="tree"
      className="tree"
      role="tree"
      aria-label="Tables"
      tabIndex={0}
      onKeyDown={onKeyDown}
      aria-activedescendant={shown.some(({ index }) => index === at) ? `line${at}` : undefined}
    >
      <div role="presentation" style={{ height: list.getTotalSize() }}>
        {shown.map(({ index, start }) => {
          const line = lines[index]!;
          return (
            <div
              key={index}
              id={`line${index}`}
              role="treeitem"
              aria-level={line.level}
              aria-selected={index === at}
              aria-expanded={"isOpen" in line ? line.isOpen : undefined}
              style={{ top: start, height: lineHeight, paddingLeft: line.level * 14 + ("isOpen" in line ? -8 : 6) }}
              onClick={() => {
                setAt(index);
                if ("isOpen" in line) toggle(line.key);
              }}
              onDoubleClick={() => line.kind === "table" && open(line.table)}
            >
              <TreeLine line={line} />
              {line.kind === "table" && (
                <span className="actions" onClick={(event) => event.stopPropagation()}>
                  <IconButton icon={Play} tabIndex={-1} label="Show its rows" onClick={() => open(line.table)} />
                  <IconButton
                    icon={Waypoints}
                    tabIndex={-1}
                    label="Draw its relationships"
                    onClick={() => draw(line.table)}
                  />
                </span>
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
