import { useQuery } from "@tanstack/react-query";
import { RefreshCw, Table2 } from "lucide-react";
import { useMemo, useState } from "react";
import { cache, schemaQuery } from "../api/queries";
import { useMovedTo } from "../state/currentDatabase";
import { IconButton, SearchBox } from "../ui/controls";
import { capitalised, counted } from "../ui/format";
import { Empty, Loaded, Notice } from "../ui/states";
import { SchemaTree } from "./SchemaTree";
import { searchable } from "./tree";

export function SchemaPanel({ connectionId }: { connectionId: string }) {
  const [search, setSearch] = useState("");
  const database = useMovedTo(connectionId);
  const schema = useQuery(schemaQuery(connectionId, database));
  const entries = useMemo(() => searchable(schema.data?.tables ?? []), [schema.data]);
  return (
    <>
      <div className="toolbar">
        <SearchBox
          id="find-table"
          label="Find a table or column"
          value={search}
          onChange={setSearch}
          onKeyDown={({ key }) => ["ArrowDown", "Enter"].includes(key) && document.getElementById("tree")?.focus()}
        />
        <IconButton
          icon={RefreshCw}
          label="Read the schema again"
          disabled={schema.isFetching}
          onClick={() => void cache.prefetchQuery(schemaQuery(connectionId, database, false))}
        />
      </div>
      <Loaded query={schema} what="the schema">
        {({ tables, gaps, server }) => (
          <>
            {tables.length > 0 ? (
              <SchemaTree key={`${database} ${search}`} connectionId={connectionId} entries={entries} search={search} />
            ) : (
              <Empty icon={Table2} title="No tables">
                <p>Create one, or name a database in the connection's URL.</p>
              </Empty>
            )}
            {gaps.map((gap) => (
              <Notice key={gap} tone="warning">
                {capitalised(gap)}
              </Notice>
            ))}
            <footer className="clip">
              {counted(tables.length, "table")}
              {database && ` in ${database}`} · {server}
            </footer>
          </>
        )}
      </Loaded>
    </>
  );
}
