import type { KeyboardEvent } from "react";

export interface Place {
  row: number;
  column: number;
}

export interface Selection {
  anchor: Place;
  head: Place;
}

export const boundsOf = ({ anchor, head }: Selection) => ({
  top: Math.min(anchor.row, head.row),
  bottom: Math.max(anchor.row, head.row),
  left: Math.min(anchor.column, head.column),
  right: Math.max(anchor.column, head.column),
});

export const within = (last: Place, { row, column }: Place): Place => ({
  row: Math.max(0, Math.min(last.row, row)),
  column: Math.max(0, Math.min(last.column, column)),
});

/** Where a key leads from `place`, as in a spreadsheet. */
export function moved({ row, column }: Place, event: KeyboardEvent, rowsInPage: number): Place | undefined {
  const isFar = event.ctrlKey || event.metaKey;
  const step = isFar ? Infinity : 1;
  const places: Record<string, Place> = {
    ArrowUp: { row: row - step, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: row - rowsInPage, column },
    PageDown: { row: row + rowsInPage, column },
    Home: { row: isFar ? 0 : row, column: 0 },
    End: { row: isFar ? Infinity : row, column: Infinity },
  };
  return places[event.key];
}
