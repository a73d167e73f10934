import type { ReactNode } from "react";

export function Page({
  title,
  lead,
  actions,
  children,
}: {
  title: string;
  lead: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="page">
      <header>
        <div className="grow">
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2 className="grow">{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}
