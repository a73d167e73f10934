import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../api/client";
import { Button } from "./controls";
import { capitalised } from "./format";

export type Tone = "good" | "warning" | "danger" | "neutral";
const icons = { good: CircleCheck, warning: TriangleAlert, danger: CircleAlert, neutral: Info };

export const Spinner = () => <LoaderCircle className="spinner" aria-hidden />;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, children, action }: { tone: Tone; children: ReactNode; action?: ReactNode }) {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

export function Problem({ error }: { error: unknown }) {
  return error ? <Notice tone="danger">{capitalised(messageOf(error))}</Notice> : null;
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Loading({ children = "Loading" }: { children?: ReactNode }) {
  return (
    <div className="empty" role="status">
      <Spinner />
      {children}
    </div>
  );
}

/** A query's data, or else its wait or its failure. `what` follows "Reading". */
export function Loaded<T>({
  query,
  what,
  children,
}: {
  query: UseQueryResult<T>;
  what: string;
  children: (data: T) => ReactNode;
}) {
  if (query.isPending) return <Loading>Reading {what}</Loading>;
  if (!query.isError) return children(query.data);
  return (
    <Empty icon={CircleAlert} title={`Could not read ${what}`}>
      <p role="alert">{capitalised(query.error.message)}</p>
      <Button onClick={() => void query.refetch()}>Try again</Button>
    </Empty>
  );
}
