import { useQuery } from "@tanstack/react-query";
import { Database } from "lucide-react";
import { lazy, Suspense } from "react";
import { connectionsQuery, placeOf } from "../api/queries";
import type { Connection } from "../api/types";
import { goTo, type Page, usePage } from "../state/page";
import { useSignIn } from "../state/signIn";
import { useView } from "../state/view";
import { Button } from "../ui/controls";
import { Questions } from "../ui/Dialog";
import { Empty, Loaded, Loading } from "../ui/states";
import { Toasts } from "../ui/Toasts";
import { Boundary } from "./Boundary";
import { SignIn } from "./SignIn";
import { TopBar } from "./TopBar";
import { Workspace } from "./Workspace";

const Audit = lazy(() => import("../pages/Audit"));
const Diagram = lazy(() => import("../diagram/Diagram"));
const Knowledge = lazy(() => import("../pages/Knowledge"));
const Operate = lazy(() => import("../operate/Operate"));
const Security = lazy(() => import("../pages/Security"));
const Settings = lazy(() => import("../settings/Settings"));

function Content({ page, connection }: { page: Page; connection?: Connection }) {
  if (page === "audit") return <Audit />;
  if (page === "knowledge") return <Knowledge />;
  if (page === "security") return <Security />;
  if (page === "settings") return <Settings />;
  if (!connection) {
    return (
      <Empty icon={Database} title="No database yet">
        <p>Connect to MySQL, MariaDB, PostgreSQL, SQLite or DuckDB to begin.</p>
        <Button kind="primary" onClick={() => goTo("settings")}>
          Add a connection
        </Button>
      </Empty>
    );
  }
  const View = { workspace: Workspace, diagram: Diagram, operate: Operate }[page];
  return <View key={placeOf(connection.id)} connection={connection} />;
}

function Studio() {
  const page = usePage();
  const query = useQuery(connectionsQuery);
  const chosen = useView((state) => state.connectionId);
  const connections = query.data ?? [];
  const connection =
    connections.find(({ id }) => id === chosen) ?? connections.find(({ saved }) => !saved) ?? connections[0];
  return (
    <>
      <TopBar connections={connections} connection={connection} />
      <main>
        <Boundary key={page}>
          <Suspense fallback={<Loading />}>
            <Loaded query={query} what="the connections">
              {() => <Content page={page} connection={connection} />}
            </Loaded>
          </Suspense>
        </Boundary>
      </main>
      <Questions />
      <Toasts />
    </>
  );
}

export function App() {
  const { token } = useSignIn();
  return token ? <Studio key={token} /> : <SignIn />;
}
