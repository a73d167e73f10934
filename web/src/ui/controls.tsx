import type { LucideIcon } from "lucide-react";
import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";

type ButtonProps = ComponentProps<"button"> & { icon?: LucideIcon; kind?: "primary" | "quiet" | "danger" | "plain" };

export function Button({ icon: Icon, kind = "plain", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${kind}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon aria-hidden />
    </button>
  );
}

interface SegmentsProps<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

type SearchProps = Omit<ComponentProps<"input">, "onChange"> & { label: string; onChange: (text: string) => void };

export function SearchBox({ label, onChange, ...rest }: SearchProps) {
  return (
    <span className="search">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </span>
  );
}

export function Field({ label, hint, ...rest }: ComponentProps<"input"> & { label: string; hint?: ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint ? `${id}hint` : undefined}
        spellCheck={false}
        autoComplete="off"
        {...rest}
      />
      {hint && <small id={`${id}hint`}>{hint}</small>}
    </div>
  );
}

/** A form whose fields the page reads itself. */
export function Form({
  onSubmit,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: (field: (name: string) => string) => void }) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => (data.get(name) as string | null) ?? "");
      }}
    />
  );
}
