import { useMutation, useQuery } from "@tanstack/react-query";
import { Database, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { answerOf, api } from "../api/client";
import { cache, connectionsQuery, refresh } from "../api/queries";
import type { Connection } from "../api/types";
import { goTo } from "../state/page";
import { isUnsaved, tabsOf } from "../state/tabs";
import { useView } from "../state/view";
import { Button, IconButton } from "../ui/controls";
import { agrees } from "../ui/Dialog";
import { counted, milliseconds } from "../ui/format";
import { Card } from "../ui/Page";
import { Badge, Empty, Notice, Problem, Spinner } from "../ui/states";
import { attempt } from "../ui/Toasts";
import { ConnectionDialog } from "./ConnectionDialog";

async function remove(connectionId: string): Promise<void> {
  const unsaved = tabsOf(connectionId).filter(isUnsaved).length;
  const text =
    "Querent forgets its address and password. The database is not touched." +
    (unsaved > 0
      ? ` The unsaved text of ${counted(unsaved, "tab")} comes back only if you add this name and URL again.`
      : "");
  if (!(await agrees({ title: `Remove ${connectionId}?`, text, action: "Remove" }))) return;
  await answerOf(api.DELETE("/api/connections/{connectionId}", { params: { path: { connectionId } } }));
  cache.removeQueries({ queryKey: ["schema", connectionId] });
  refresh("connections");
}

function Entry({ connection: { id, url, readOnly, allowWrites, auto, saved } }: { connection: Connection }) {
  const test = useMutation({
    mutationFn: () =>
      answerOf(api.POST("/api/connections/{connectionId}/test", { params: { path: { connectionId: id } } })),
  });
  return (
    <li className="padded stack" aria-label={id}>
      <div className="row">
        <div className="grow">
          <div className="row wrap">
            <b>{id}</b>
            <Badge tone={allowWrites ? "warning" : "neutral"}>
              {readOnly ? "read-only" : allowWrites ? "writes unasked" : "asks before a write"}
            </Badge>
            {auto && <Badge>AUTO</Badge>}
            {!saved && <Badge>from the command line</Badge>}
          </div>
          <p className="mono muted clip" title={url}>
            {url}
          </p>
        </div>
        {test.isPending && <Spinner />}
        <Button disabled={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
        <Button
          onClick={() => {
            useView.setState({ connectionId: id });
            goTo("workspace");
          }}
        >
          Open
        </Button>
        <IconButton icon={Trash2} label={`Remove ${id}`} disabled={!saved} onClick={() => attempt(remove(id))} />
      </div>
      {test.data && (
        <Notice tone="good">
          Reached {test.data.server} in {milliseconds(test.data.milliseconds)}.
        </Notice>
      )}
      <Problem error={test.error} />
    </li>
  );
}

export function Connections() {
  const { data: connections = [] } = useQuery(connectionsQuery);
  const [isAdding, setAdding] = useState(connections.length === 0);
  return (
    <Card
      title="Connections"
      actions={
        <Button kind="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add a connection
        </Button>
      }
    >
      {connections.length === 0 && (
        <Empty icon={Database} title="No connections">
          <p>Add one with its URL.</p>
        </Empty>
      )}
      <ul className="ruled">
        {connections.map((connection) => (
          <Entry key={connection.id} connection={connection} />
        ))}
      </ul>
      {isAdding && <ConnectionDialog onClose={() => setAdding(false)} />}
    </Card>
  );
}
