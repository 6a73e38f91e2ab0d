import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { visible } from "../format";

interface PageProps {
  /** The heading, and the tab's title. */
  title: string;
  /** The screens above this one. */
  trail?: { text: string; href: string }[];
  subtitle?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, trail, subtitle, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${visible(title)} · Surefoot`;
  }, [title]);
  return (
    <>
      <header class="page-header">
        <div>
          {trail && (
            <nav class="trail" aria-label="Breadcrumb">
              {trail.map(({ text, href }) => (
                <a key={href} href={href}>
                  <bdi>{visible(text)}</bdi>
                </a>
              ))}
            </nav>
          )}
          <h1>
            <bdi>{visible(title)}</bdi>
          </h1>
          {subtitle && <p class="muted">{subtitle}</p>}
        </div>
        {actions && <div class="row no-print">{actions}</div>}
      </header>
      {children}
    </>
  );
}

interface CardProps {
  title?: string;
  hint?: ComponentChildren;
  actions?: ComponentChildren;
  /** Lets a table or a canvas reach the card's edges. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Card({ title, hint, actions, flush, children }: CardProps) {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header>
          <div>
            <h2>{title}</h2>
            {hint && <p class="muted small">{hint}</p>}
          </div>
          {actions && <div class="row no-print">{actions}</div>}
        </header>
      )}
      <div class={flush ? "card-body flush" : "card-body"}>{children}</div>
    </section>
  );
}

interface StatProps {
  label: string;
  value: ComponentChildren;
  hint?: ComponentChildren;
}

/** One figure. A row of them goes in a `<dl class="stats">`. */
export function Stat({ label, value, hint }: StatProps) {
  return (
    <div class="stat">
      <dt>{label}</dt>
      <dd class="stat-value">{value}</dd>
      {hint && <dd class="muted small">{hint}</dd>}
    </div>
  );
}

export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: string }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}
