import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useMemo, useRef, useState } from "react";
import type { Cell, Row } from "../api/types";
import type { Sort } from "../editor/execution";
import { counted } from "../ui/format";
import { drag } from "../ui/Splitter";
import { copy } from "../ui/Toasts";
import { forSpreadsheet, isNumeric, type Rows, textOf, widthOf } from "./cells";
import { boundsOf, moved, type Place, type Selection, within } from "./selection";
import { Viewer } from "./Viewer";

const rowHeight = 26;
const longestShown = 200;
const origin = { row: 0, column: 0 };

function plainCell(cell: Cell): ReactNode {
  if (cell === null) return <span className="null">NULL</span>;
  return String(cell).slice(0, longestShown).replace(/\r?\n/g, "↵");
}

interface Props {
  label: string;
  /** Gives the columns their widths and their alignment. */
  result: Rows;
  rows: Row[];
  sort?: Sort;
  onSort: (column: number) => void;
  renderCell?: (cell: Cell, column: number) => ReactNode;
}

export function Grid({ label, result, rows, sort, onSort, renderCell = plainCell }: Props) {
  const { columns } = result;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const layout = useMemo(
    () => result.columns.map((_, at) => ({ width: widthOf(result, at), isNumber: isNumeric(result, at) })),
    [result],
  );
  const [dragged, setDragged] = useState<Record<number, number>>({});
  const [chosen, setChosen] = useState<Selection>({ anchor: origin, head: origin });
  const [isViewing, setViewing] = useState(false);

  const headHeight = columns.some(({ type }) => type) ? 42 : 30;
  const gutter = String(result.rows.length).length * 8 + 22;
  const getScrollElement = () => scroller.current;
  const down = useVirtualizer({
    count: rows.length,
    getScrollElement,
    estimateSize: () => rowHeight,
    paddingStart: headHeight,
    scrollPaddingStart: headHeight,
    overscan: 4,
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement,
    estimateSize: (at) => dragged[at] ?? layout[at]!.width,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 2,
  });
  const last = { row: rows.length - 1, column: columns.length - 1 };
  const head = within(last, chosen.head);
  const { top, bottom, left, right } = boundsOf({ anchor: within(last, chosen.anchor), head });
  const choose = (place: Place, extend: boolean) => setChosen({ anchor: extend ? chosen.anchor : place, head: place });
  const headCell = rows[head.row]?.[head.column];

  function copyChosen(withNames: boolean) {
    if (top === bottom && left === right && !withNames) return copy(textOf(headCell));
    const block = [...(withNames ? [columns.map(({ name }) => name)] : []), ...rows.slice(top, bottom + 1)];
    copy(forSpreadsheet(block.map((row) => row.slice(left, right + 1))), `Copied ${counted(bottom - top + 1, "row")}`);
  }

  function onKeyDown(event: KeyboardEvent) {
    const command = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    const wanted = moved(head, event, Math.floor((scroller.current!.clientHeight - headHeight) / rowHeight));
    if (wanted) {
      const place = within(last, wanted);
      choose(place, event.shiftKey);
      down.scrollToIndex(place.row);
      across.scrollToIndex(place.column);
    } else if (command === "a") setChosen({ anchor: last, head: origin });
    else if (command === "c")
      copyChosen(top === 0 && bottom === last.row && left === 0 && right === last.column && right + bottom > 0);
    else if (!command && event.key === "Enter") setViewing(true);
    else if (!command && event.key === "s") onSort(head.column);
    else return;
    event.preventDefault();
  }

  const shownRows = down.getVirtualItems();
  const shownColumns = across.getVirtualItems();
  const isHeadShown =
    shownRows.some(({ index }) => index === head.row) && shownColumns.some(({ index }) => index === head.column);
  const width = across.getTotalSize();
  return (
    <>
      <div
        ref={scroller}
        className="grid"
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-multiselectable
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={isHeadShown ? id : undefined}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup" style={{ height: down.getTotalSize(), width }}>
          <div role="row" aria-rowindex={1} className="grid-head" style={{ height: headHeight }}>
            <div role="columnheader" aria-colindex={1} className="gutter" style={{ width: gutter }}>
              #
            </div>
            {shownColumns.map(({ index, start, size }) => {
              const { name, type } = columns[index]!;
              const order = sort?.column !== index ? undefined : sort.descending ? "descending" : "ascending";
              return (
                <div
                  key={index}
                  role="columnheader"
                  aria-colindex={index + 2}
                  aria-sort={order}
                  className={layout[index]!.isNumber ? "number" : ""}
                  style={{ left: start, width: size }}
                >
                  <button type="button" tabIndex={-1} title={`Sort by ${name}`} onClick={() => onSort(index)}>
                    <span>
                      <b className="clip">{name}</b>
                      {order && (sort?.descending ? <ArrowDown aria-hidden /> : <ArrowUp aria-hidden />)}
                    </span>
                    <small className="clip">{type.toLowerCase()}</small>
                  </button>
                  <i
                    onPointerDown={(event) =>
                      drag(event, "clientX", (by) => {
                        setDragged({ ...dragged, [index]: Math.max(48, size + by) });
                        across.resizeItem(index, Math.max(48, size + by));
                      })
                    }
                  />
                </div>
              );
            })}
          </div>
          {shownRows.map(({ index: row, start }) => (
            <div
              key={row}
              role="row"
              aria-rowindex={row + 2}
              className="grid-row"
              style={{ top: start, height: rowHeight }}
            >
              <div
                role="rowheader"
                aria-colindex={1}
                className="gutter"
                style={{ width: gutter }}
                onMouseDown={(event) =>
                  setChosen({
                    anchor: { row: event.shiftKey ? chosen.anchor.row : row, column: last.column },
                    head: { row, column: 0 },
                  })
                }
              >
                {row + 1}
              </div>
              {shownColumns.map(({ index: column, start: x, size }) => (
                <div
                  key={column}
                  role="gridcell"
                  id={row === head.row && column === head.column ? id : undefined}
                  aria-colindex={column + 2}
                  aria-selected={row >= top && row <= bottom && column >= left && column <= right}
                  className={layout[column]!.isNumber ? "number" : ""}
                  style={{ left: x, width: size }}
                  onMouseDown={(event) => choose({ row, column }, event.shiftKey)}
                  onMouseEnter={(event) =>
                    event.buttons === 1 && document.activeElement === scroller.current && choose({ row, column }, true)
                  }
                  onDoubleClick={() => setViewing(true)}
                >
                  {renderCell(rows[row]![column] ?? null, column)}
                </div>
              ))}
            </div>
          ))}
        </div>
        {rows.length === 0 && (
          <div role="row" className="no-rows">
            <div role="gridcell">No rows</div>
          </div>
        )}
      </div>
      {isViewing && headCell !== undefined && (
        <Viewer name={columns[head.column]!.name} cell={headCell} onClose={() => setViewing(false)} />
      )}
    </>
  );
}
