import { useQuery } from "@tanstack/react-query";
import { Waypoints } from "lucide-react";
import { useMemo, useState } from "react";
import { schemaQuery } from "../api/queries";
import type { Connection, Table } from "../api/types";
import { openTable } from "../sidebar/openTable";
import { useMovedTo } from "../state/currentDatabase";
import { showDiagram } from "../state/page";
import { useView } from "../state/view";
import { Button, SearchBox } from "../ui/controls";
import { counted } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { Canvas } from "./Canvas";
import { defaultChoice, drawing, fullName, linksOf } from "./layout";

const mostFound = 12;

function Picker({ tables, onChoose }: { tables: Table[]; onChoose: (table: Table) => void }) {
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const found = wanted
    ? tables
        .filter(({ name }) => name.toLowerCase().includes(wanted))
        .sort((a, b) => a.name.length - b.name.length)
        .slice(0, mostFound)
    : [];
  const choose = (table: Table) => {
    setSearch("");
    onChoose(table);
  };
  return (
    <div className="picker">
      <SearchBox
        label="Draw around a table"
        value={search}
        onChange={setSearch}
        onKeyDown={({ key }) => key === "Enter" && found[0] && choose(found[0])}
      />
      {wanted && (
        <div className="menu">
          {found.map((table) => (
            <Button key={fullName(table)} kind="quiet" onClick={() => choose(table)}>
              {table.name} <small>{table.schema}</small>
            </Button>
          ))}
          {found.length === 0 && <p className="padded muted">No table has that name.</p>}
        </div>
      )}
    </div>
  );
}

function Drawn({ connectionId, tables, searchPath }: { connectionId: string; tables: Table[]; searchPath: string[] }) {
  const names = useView((state) => state.diagrams[connectionId]);
  const links = useMemo(() => linksOf(tables), [tables]);
  const asked = useMemo(
    () =>
      tables.filter(
        (table) =>
          names?.includes(fullName(table)) || (names?.includes(table.name) && searchPath.includes(table.schema)),
      ),
    [tables, names, searchPath],
  );
  const chosen = useMemo(() => (asked.length > 0 ? asked : defaultChoice(tables, links)), [asked, tables, links]);
  const drawn = useMemo(() => drawing(chosen, links), [chosen, links]);
  const choose = (table: Table) => showDiagram(connectionId, [fullName(table)]);
  return (
    <>
      <div className="toolbar">
        <h1 className="unseen">Diagram</h1>
        <Picker tables={tables} onChoose={choose} />
        <span className="grow clip muted">
          {chosen === tables ? "Every table" : `Around ${chosen.map(({ name }) => name).join(", ")}`}
          {drawn.edges.length === 0 && ". No foreign key is declared here."}
        </span>
        {drawn.leftOut.length > 0 && (
          <select
            aria-label="Related tables that are not drawn"
            value=""
            onChange={(event) => showDiagram(connectionId, [event.target.value])}
          >
            <option value="">{counted(drawn.leftOut.length, "related table")} not drawn</option>
            {drawn.leftOut.map((table) => (
              <option key={fullName(table)} value={fullName(table)}>
                {table.name}
              </option>
            ))}
          </select>
        )}
        {asked.length > 0 && (
          <Button kind="quiet" onClick={() => showDiagram(connectionId, [])}>
            Reset
          </Button>
        )}
      </div>
      <Canvas drawn={drawn} onChoose={choose} onOpen={(table) => attempt(openTable(connectionId, table))} />
    </>
  );
}

export default function Diagram({ connection: { id } }: { connection: Connection }) {
  // The tree may have offered a table of the database that the active tab has moved to.
  const moved = useMovedTo(id);
  const isThere = useView((state) => state.diagrams[id]?.[0]?.startsWith(`${moved}.`));
  return (
    <Loaded query={useQuery(schemaQuery(id, isThere ? moved : undefined))} what="the schema">
      {({ tables, searchPath }) =>
        tables.length > 0 ? (
          <Drawn connectionId={id} tables={tables} searchPath={searchPath} />
        ) : (
          <Empty icon={Waypoints} title="No tables to draw">
            <p>Create one, or name a database in the connection's URL.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}
