import { type ComponentProps, useState } from "react";
import type { Sort } from "../editor/execution";
import { nextSort, useArranged } from "./arrange";
import { Grid } from "./Grid";

/** For rows that no query can fetch again. It is as tall as they are, up to `maxRows`. */
export function LocalGrid({
  maxRows,
  ...rest
}: Pick<ComponentProps<typeof Grid>, "label" | "result" | "renderCell"> & { maxRows: number }) {
  const [sort, setSort] = useState<Sort>();
  const { rows } = useArranged(rest.result, "", sort);
  return (
    <div className="local-grid" style={{ height: Math.min(rows.length || 2, maxRows) * 26 + 54 }}>
      <Grid {...rest} rows={rows} sort={sort} onSort={(column) => setSort(nextSort(sort, column))} />
    </div>
  );
}
