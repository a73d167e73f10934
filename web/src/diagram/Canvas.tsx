import { KeyRound, Link2, Maximize, Play, ZoomIn, ZoomOut } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import type { Table } from "../api/types";
import { IconButton } from "../ui/controls";
import { counted } from "../ui/format";
import { type Box, boxWidth, type drawing, fullName } from "./layout";

/** A drawing that would have to be smaller than this scrolls instead. */
const smallestReadable = 0.7;

interface Actions {
  onChoose: (table: Table) => void;
  onOpen: (table: Table) => void;
}

function TableBox({ box: { table, columns, isChosen, x, y, height }, onChoose, onOpen }: { box: Box } & Actions) {
  const more = table.columns.length - columns.length;
  return (
    <div className={isChosen ? "box chosen" : "box"} style={{ left: x, top: y, width: boxWidth, height }}>
      <header>
        <button
          type="button"
          className="grow clip"
          title={`Draw around ${table.name}\n${table.comment}`}
          onClick={() => onChoose(table)}
        >
          {table.name}
        </button>
        <IconButton icon={Play} label={`Show the rows of ${table.name}`} onClick={() => onOpen(table)} />
      </header>
      {columns.map(({ name, type, primaryKey }) => (
        <p key={name}>
          {primaryKey ? (
            <KeyRound aria-hidden />
          ) : table.foreignKeys.some((key) => key.columns.includes(name)) ? (
            <Link2 aria-hidden />
          ) : (
            <i />
          )}
          <span className="name clip" title={name}>
            {name}
          </span>
          <small className="clip" title={type}>
            {type}
          </small>
        </p>
      ))}
      {more > 0 && (
        <p className="muted">
          <i />
          {counted(more, "more column")}
        </p>
      )}
    </div>
  );
}

export function Canvas({
  drawn: { boxes, edges, width, height },
  ...actions
}: { drawn: ReturnType<typeof drawing> } & Actions) {
  const frame = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  const fitting = () => Math.min(1, frame.current!.clientWidth / width, frame.current!.clientHeight / height);
  useLayoutEffect(() => {
    const { clientWidth, clientHeight } = frame.current!;

    const fits = [clientWidth / width, clientHeight / height].filter((scale) => scale >= smallestReadable);
    setZoom(Math.min(1, ...fits));
    const reveal = requestAnimationFrame(() =>
      frame.current?.querySelector(".chosen")?.scrollIntoView({ block: "center", inline: "center" }),
    );
    return () => cancelAnimationFrame(reveal);
  }, [boxes, width, height]);
  return (
    <div className="canvas">
      <div
        ref={frame}
        className="frame"
        role="group"
        aria-label="Relationship diagram"
        tabIndex={0}
        onPointerMove={({ buttons, movementX, movementY, currentTarget }) =>
          buttons === 1 && currentTarget.scrollBy(-movementX, -movementY)
        }
      >
        <div className="sheet" style={{ width, height, zoom }}>
          <svg width={width} height={height}>
            <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0 0L8 4L0 8z" />
            </marker>
            {edges.map(({ path, label }, at) => (
              <path key={at} className="edge" d={path} markerEnd="url(#arrow)">
                <title>{label}</title>
              </path>
            ))}
          </svg>
          {boxes.map((box) => (
            <TableBox key={fullName(box.table)} box={box} {...actions} />
          ))}
        </div>
      </div>
      <div className="zoom">
        <IconButton icon={ZoomOut} label="Zoom out" onClick={() => setZoom(Math.max(0.2, zoom / 1.2))} />
        <IconButton icon={Maximize} label="Fit" onClick={() => setZoom(fitting())} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={() => setZoom(Math.min(2, zoom * 1.2))} />
      </div>
    </div>
  );
}
