import {
  Activity,
  BookOpen,
  Keyboard,
  LogOut,
  type LucideIcon,
  Moon,
  ScrollText,
  Settings,
  ShieldCheck,
  SquareTerminal,
  Sun,
  Waypoints,
} from "lucide-react";
import { useState } from "react";
import type { Connection } from "../api/types";
import { type Page, usePage } from "../state/page";
import { useSignIn } from "../state/signIn";
import { useView } from "../state/view";
import { IconButton } from "../ui/controls";
import { capitalised } from "../ui/format";
import { Badge } from "../ui/states";
import logo from "./logo.svg";
import { useShortcuts } from "./shortcuts";
import { ShortcutsDialog } from "./ShortcutsDialog";
import { useTheme } from "./theme";

const icons: Record<Page, LucideIcon> = {
  workspace: SquareTerminal,
  diagram: Waypoints,
  operate: Activity,
  knowledge: BookOpen,
  audit: ScrollText,
  security: ShieldCheck,
  settings: Settings,
};

export function TopBar({ connections, connection }: { connections: Connection[]; connection?: Connection }) {
  const current = usePage();
  const other = useTheme() === "dark" ? "light" : "dark";
  const [showsKeys, setShowsKeys] = useState(false);
  useShortcuts({ help: () => setShowsKeys(true) });
  return (
    <header className="top-bar">
      <img src={logo} alt="" width={24} height={24} />
      <b className="brand">Querent</b>
      {connection && (
        <select
          aria-label="Connection"
          title={connection.url}
          value={connection.id}
          onChange={(event) => useView.setState({ connectionId: event.target.value })}
        >
          {connections.map(({ id, type }) => (
            <option key={id} value={id}>
              {id} · {type}
            </option>
          ))}
        </select>
      )}
      {connection?.readOnly && <Badge>read-only</Badge>}
      {connection?.allowWrites && <Badge tone="warning">writes unasked</Badge>}
      <nav aria-label="Pages">
        {Object.entries(icons).map(([page, Icon]) => (
          <a
            key={page}
            href={`#/${page}`}
            aria-label={capitalised(page)}
            title={capitalised(page)}
            aria-current={page === current ? "page" : undefined}
          >
            <Icon aria-hidden />
            <span>{capitalised(page)}</span>
          </a>
        ))}
      </nav>
      <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setShowsKeys(true)} />
      <IconButton
        icon={other === "dark" ? Moon : Sun}
        label={`Use the ${other} theme`}
        onClick={() => useView.setState({ theme: other })}
      />
      <IconButton icon={LogOut} label="Sign out" onClick={() => useSignIn.setState({ token: "" })} />
      {showsKeys && <ShortcutsDialog onClose={() => setShowsKeys(false)} />}
    </header>
  );
}
