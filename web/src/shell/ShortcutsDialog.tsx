import { Dialog } from "../ui/Dialog";
import { mod, shortcuts } from "./shortcuts";

const local = [
  ["Ctrl+Space", "Editor: complete a name"],
  ["F8", "Editor: go to the next finding"],
  ["Esc+Tab", "Editor: leave it, with one key after the other"],
  ["Enter", "Grid: view the cell. Tree: show the table's rows"],
  ["S", "Grid: sort by the column"],
  ["Mod+C", "Grid: copy the selected cells"],
  ["D", "Tree: draw the table's relationships"],
] as const;

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {[...Object.values(shortcuts), ...local].map(([chord, effect]) => (
          <div key={chord}>
            <dt>{effect}</dt>
            <dd>
              {chord.split("+").map((key) => (
                <kbd key={key}>{key === "Mod" ? mod : key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
