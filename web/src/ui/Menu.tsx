import { ChevronDown, type LucideIcon } from "lucide-react";
import { useId, useRef } from "react";
import { Button } from "./controls";

interface Props {
  label: string;
  icon: LucideIcon;
  disabled?: boolean;
  title?: string;
  items: [label: string, choose: () => void][];
}

export function Menu({ label, items, ...rest }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const placeUnder = (button: HTMLElement) => {
    const { bottom, right, top } = button.getBoundingClientRect();
    const fitsBelow = bottom + items.length * 30 + 16 < innerHeight;
    const [above, below] = fitsBelow ? [`${bottom + 4}px`, "auto"] : ["auto", `${innerHeight - top + 4}px`];
    list.current!.style.inset = `${above} ${innerWidth - right}px ${below} auto`;
  };
  return (
    <>
      <Button kind="quiet" popoverTarget={id} onClick={(event) => placeUnder(event.currentTarget)} {...rest}>
        {label}
        <ChevronDown aria-hidden />
      </Button>
      <div ref={list} id={id} popover="auto" className="menu">
        {items.map(([name, choose]) => (
          <Button key={name} kind="quiet" popoverTarget={id} popoverTargetAction="hide" onClick={choose}>
            {name}
          </Button>
        ))}
      </div>
    </>
  );
}
