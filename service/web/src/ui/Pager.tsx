import { setParams } from "../router";
import { useParam } from "./filters";

/** The API only pages forward, so this remembers which token led to which. */
const earlier = new Map<string, string>();

interface PagerProps {
  /** The answer's `nextPageToken`. */
  next: string;
  summary?: string;
}

export function Pager({ next, summary }: PagerProps) {
  const page = useParam("page");
  if (!page && !next && !summary) return null;
  const previous = earlier.get(page);

  function turnTo(token: string, button: Element) {
    setParams({ page: token }, "push");
    const card = button.closest(".card");
    if (card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
  }

  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted small" role="status">
        {summary}
      </span>
      {(page || next) && (
        <>
          <button
            aria-disabled={!page}
            onClick={(event) => page && turnTo(previous ?? "", event.currentTarget)}
          >
            {page && previous === undefined ? "First page" : "Previous"}
          </button>
          <button
            aria-disabled={!next}
            onClick={(event) => {
              if (!next || next === page) return;
              earlier.set(next, page);
              turnTo(next, event.currentTarget);
            }}
          >
            Next
          </button>
        </>
      )}
    </nav>
  );
}
