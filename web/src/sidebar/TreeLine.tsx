import { ChevronDown, ChevronRight, Columns2, Database, Eye, KeyRound, Link2, ListTree, Table2 } from "lucide-react";
import { grouped, roughly } from "../ui/format";
import type { Line } from "./tree";

export function TreeLine({ line }: { line: Line }) {
  const chevron = "isOpen" in line && (line.isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />);
  const parts = (Icon: typeof Table2, name: string, aside: string, tip: (string | false)[]) => (
    <>
      {chevron}
      <Icon aria-hidden className={Icon === KeyRound || Icon === Link2 ? "accent" : ""} />
      <span className="name clip" title={[name, ...tip].filter(Boolean).join("\n")}>
        {name}
      </span>
      <small className="clip">{aside}</small>
    </>
  );
  switch (line.kind) {
    case "schema":
      return parts(Database, line.name, grouped(line.count), []);
    case "table": {
      const { name, kind, comment, rowsEstimate: rows } = line.table;
      // A table that was just loaded is often estimated at 0, and would pass for empty.
      return parts(kind === "view" ? Eye : Table2, name, rows ? `~${roughly(rows)}` : "", [
        comment,
        rows !== null && `Rows, estimated: ${grouped(rows)}`,
      ]);
    }
    case "column": {
      const { name, type, nullable, primaryKey, comment } = line.column;
      const key = line.table.foreignKeys.find(({ columns }) => columns.includes(name));
      const tip = [
        nullable ? type : `${type} NOT NULL`,
        primaryKey && "Primary key",
        key ? `References ${key.refTable}` : "",
        comment,
      ];
      return parts(primaryKey ? KeyRound : key ? Link2 : Columns2, name, type, tip);
    }
    case "index":
      return parts(ListTree, line.index.name, line.index.unique ? "unique" : "index", [line.index.columns.join(", ")]);
  }
}
