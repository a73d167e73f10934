import { Copy } from "lucide-react";
import type { Cell } from "../api/types";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { counted } from "../ui/format";
import { copy } from "../ui/Toasts";
import { indentedJson, textOf } from "./cells";

export function Viewer({ name, cell, onClose }: { name: string; cell: Cell; onClose: () => void }) {
  const text = textOf(cell);
  const json = indentedJson(text);
  return (
    <Dialog title={name} wide onClose={onClose}>
      <pre className="code tall" tabIndex={0}>
        {json ?? text}
      </pre>
      <footer>
        <span className="muted grow">
          {cell === null ? "NULL: no value" : `${json ? "JSON, " : ""}${counted([...text].length, "character")}`}
        </span>
        <Button icon={Copy} disabled={cell === null} onClick={() => copy(text)}>
          Copy
        </Button>
      </footer>
    </Dialog>
  );
}
