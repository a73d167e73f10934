import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Bookmark, History, Trash2 } from "lucide-react";
import { useState } from "react";
import { answerOf, api } from "../api/client";
import { refresh, savedQuery } from "../api/queries";
import { mod } from "../shell/shortcuts";
import { openSql, releaseTabs } from "../state/tabs";
import { IconButton, SearchBox } from "../ui/controls";
import { agrees } from "../ui/Dialog";
import { counted, localTime } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { attempt } from "../ui/Toasts";

const previewLength = 300;

export function HistoryPanel({ connectionId }: { connectionId: string }) {
  const [search, setSearch] = useState("");
  const query = useQuery({
    queryKey: ["history", connectionId, search],
    queryFn: () => answerOf(api.GET("/api/history", { params: { query: { connectionId, search, limit: 200 } } })),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search the history" value={search} onChange={setSearch} />
      </div>
      <Loaded query={query} what="the history">
        {({ history }) =>
          history.length === 0 ? (
            <Empty icon={History} title={search ? "Nothing matches" : "No history yet"}>
              <p>What you run on this connection is listed here.</p>
            </Empty>
          ) : (
            <ul className="entries" aria-label="History">
              {history.map(({ id, sql, outcome, message, rows, time }) => (
                <li key={id}>
                  <button type="button" title={message} onClick={() => openSql(connectionId, sql)}>
                    <span className="preview">{sql.slice(0, previewLength)}</span>
                    <small>
                      {outcome === "ok" ? counted(rows, "row") : <span className="failed">{outcome}</span>} ·{" "}
                      {localTime(time)}
                    </small>
                  </button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </>
  );
}

async function removeQuery(name: string, sql: string): Promise<void> {
  if (!(await agrees({ title: `Remove ${name}?`, text: "This cannot be undone.", sql, action: "Remove" }))) return;
  await answerOf(api.DELETE("/api/queries/{name}", { params: { path: { name } } }));
  releaseTabs(name);
  refresh("saved");
}

export function SavedPanel({ connectionId }: { connectionId: string }) {
  return (
    <Loaded query={useQuery(savedQuery)} what="the saved queries">
      {(queries) =>
        queries.length === 0 ? (
          <Empty icon={Bookmark} title="No saved queries">
            <p>
              <kbd>{mod}</kbd> <kbd>S</kbd> saves the editor's text.
            </p>
          </Empty>
        ) : (
          <ul className="entries" aria-label="Saved queries">
            {queries.map(({ name, sql, connectionId: home }) => (
              <li key={name}>
                <button
                  type="button"
                  title={name}
                  onClick={() => openSql(connectionId, sql, { title: name, savedAs: name })}
                >
                  <b className="clip">{name}</b>
                  <span className="preview muted">{sql.slice(0, previewLength)}</span>
                  {home && home !== connectionId && <small>Saved on {home}</small>}
                </button>
                <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => attempt(removeQuery(name, sql))} />
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
