import { useEffect, useState } from "react";
import type { Row } from "../api/types";
import type { Sort } from "../editor/execution";
import { compareDecimals, isNumeric, type Rows, textOf } from "./cells";

// Filtering and sorting are generators, so that the page can answer between their steps.
type Work = Generator<void, Row[]>;

const rowsInStep = 500;
const sliceMilliseconds = 12;
const collator = new Intl.Collator();

function* filtered(rows: Row[], filter: string): Work {
  const wanted = filter.toLowerCase();
  const found: Row[] = [];
  for (const [at, row] of rows.entries()) {
    if (row.some((cell) => textOf(cell).toLowerCase().includes(wanted))) found.push(row);
    if (at % rowsInStep === 0) yield;
  }
  return found;
}

function* sorted(rows: Row[], compare: (a: Row, b: Row) => number): Work {
  if (rows.length <= rowsInStep) return rows.slice().sort(compare);
  const left = yield* sorted(rows.slice(0, rows.length >> 1), compare);
  const right = yield* sorted(rows.slice(rows.length >> 1), compare);
  const merged: Row[] = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) {
    if (merged.length % rowsInStep === 0) yield;
    merged.push(compare(left[l]!, right[r]!) <= 0 ? left[l++]! : right[r++]!);
  }
  return merged.concat(left.slice(l), right.slice(r));
}

function comparer(result: Rows, { column, descending }: Sort): (a: Row, b: Row) => number {
  const isNumber = isNumeric(result, column);
  return (first, second) => {
    const [a, b] = descending ? [second[column], first[column]] : [first[column], second[column]];
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? -1 : 1;
    const byValue = isNumber ? Number(a) - Number(b) || compareDecimals(String(a), String(b)) : null;
    return byValue ?? collator.compare(String(a), String(b));
  };
}

function* arranged(result: Rows, filter: string, sort?: Sort): Work {
  const rows = filter ? yield* filtered(result.rows, filter) : result.rows;
  return sort ? yield* sorted(rows, comparer(result, sort)) : rows;
}

/** The rows that hold `filter`, in order. Until they are ready it gives the ones before. */
export function useArranged(result: Rows, filter: string, sort?: Sort): { rows: Row[]; isBusy: boolean } {
  const [done, setDone] = useState({ result, filter: "", sort: undefined as Sort | undefined, rows: result.rows });
  useEffect(() => {
    const work = arranged(result, filter, sort);
    let timer = setTimeout(function slice() {
      for (const start = performance.now(); performance.now() - start < sliceMilliseconds;) {
        const step = work.next();
        if (step.done) return setDone({ result, filter, sort, rows: step.value });
      }
      timer = setTimeout(slice);
    });
    return () => clearTimeout(timer);
  }, [result, filter, sort]);
  const isCurrent = done.result === result;
  return {
    rows: isCurrent ? done.rows : result.rows,
    isBusy: !isCurrent || done.filter !== filter || done.sort !== sort,
  };
}

/** Ascending, then descending, then as it came. */
export function nextSort(sort: Sort | undefined, column: number): Sort | undefined {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? undefined : { column, descending: true };
}
