import { Code } from "@connectrpc/connect";
import type { ComponentChildren } from "preact";
import { explain } from "../api";
import { visible } from "../format";
import type { Query } from "./query";

interface LoadedProps<T> {
  query: Query<T>;
  children: (data: T) => ComponentChildren;
}

/** Shows a query's loading and error states, or else what `children` makes of its answer. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  const { data, error, loading, reload } = query;
  if (data !== undefined) {
    return (
      <div class="loaded" aria-busy={loading}>
        {error && <Problem>{explain(error)} What is shown may be out of date.</Problem>}
        {children(data)}
      </div>
    );
  }
  if (!error) return <Loading />;
  return (
    <div class="state" role="alert">
      <strong>{error.code === Code.NotFound ? "Not found" : "This could not be loaded"}</strong>
      <p>{visible(explain(error))}</p>
      <button onClick={reload}>Try again</button>
    </div>
  );
}

export function Loading() {
  return (
    <div class="state" role="status" aria-busy="true">
      <span class="spinner" />
      <p>Loading…</p>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="state">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <p class="notice bad" role="alert">
      {children}
    </p>
  );
}
