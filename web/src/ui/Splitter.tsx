import type { PointerEvent } from "react";

/** Reports how far the pointer has gone along `axis`, until it is let go. */
export function drag(start: PointerEvent<HTMLElement>, axis: "clientX" | "clientY", moved: (by: number) => void): void {
  const handle = start.currentTarget;
  start.preventDefault();
  handle.setPointerCapture(start.pointerId);
  handle.onpointermove = (event) => moved(event[axis] - start[axis]);
  handle.onlostpointercapture = () => (handle.onpointermove = null);
}

interface Props {
  label: string;
  /** Where the pane that it sizes lies. */
  pane: "left" | "right" | "above";
  size: number;
  min: number;
  max: number;
  onResize: (size: number) => void;
}

const steps: Record<string, number> = { ArrowLeft: -16, ArrowUp: -16, ArrowRight: 16, ArrowDown: 16 };

export function Splitter({ label, pane, size, min, max, onResize }: Props) {
  const move = (by: number) => onResize(Math.min(max, Math.max(min, size + (pane === "right" ? -by : by))));
  return (
    <div
      className={`splitter ${pane}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={pane === "above" ? "horizontal" : "vertical"}
      aria-valuenow={size}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={(event) => drag(event, pane === "above" ? "clientY" : "clientX", move)}
      onKeyDown={(event) => move(steps[event.key] ?? 0)}
    />
  );
}
