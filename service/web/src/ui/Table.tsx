import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import { useStore } from "../store";
import { printing } from "../theme";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** "number" is set to the right, "wide" or two "half" take most of the width, "tight" never wraps. */
  kind?: "number" | "wide" | "half" | "tight";
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Keeps the focus on its row when others come or go. */
  rowKey?: (row: Row) => string;
}

export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>) {
  return (
    <div class="table-frame">
      <table aria-label={label} onKeyDown={moveBetweenRows}>
        <thead>
          <tr>
            {columns.map(({ title, kind }, place) => (
              <th key={place} scope="col" class={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey?.(row) ?? index}>
              {columns.map(({ kind, cell }, place) => (
                <td key={place} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function moveBetweenRows(event: KeyboardEvent): void {
  if (!(event.target instanceof Element) || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
  const row = event.target.closest("tr");
  const next = event.key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
  const link = next?.querySelector("a");
  if (!link) return;
  event.preventDefault();
  link.focus();
}

/** Shows a few rows of a list that came whole, and more on request or on paper. */
export function ShortTable<Row>({
  rows,
  first = 8,
  ...rest
}: TableProps<Row> & { first?: number }) {
  const [wanted, setWanted] = useState(first);
  const shown = useStore(printing) ? rows.length : wanted;
  const isWhole = shown >= rows.length;
  return (
    <>
      <Table {...rest} rows={rows.slice(0, shown)} />
      {rows.length > first && (
        <div class="pager no-print">
          <span class="muted small">
            {count(Math.min(shown, rows.length))} of {count(rows.length)}
          </span>
          <button onClick={() => setWanted(isWhole ? first : shown + 50)}>
            {isWhole ? "Show fewer" : "Show more"}
          </button>
        </div>
      )}
    </>
  );
}
