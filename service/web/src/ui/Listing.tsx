// Lists that the API gives a page at a time. The page's token lives in the address.
import type { ComponentChildren } from "preact";
import { useParam } from "./filters";
import { Pager } from "./Pager";
import { useQuery, type Query } from "./query";
import { Loaded } from "./states";

const PAGE_SIZE = 25;

/** Calls `load` for the present page, whenever that or one of `filters` changes. */
export function useListing<T>(
  load: (
    page: { pageSize: number; pageToken: string },
    options: { signal: AbortSignal },
  ) => Promise<T>,
  filters: (string | number)[] = [],
): Query<T> {
  const pageToken = useParam("page");
  return useQuery(
    (options) => load({ pageSize: PAGE_SIZE, pageToken }, options),
    [...filters, pageToken],
    { keepPrevious: true },
  );
}

interface ListingProps<T> {
  query: Query<T>;
  summary?: (page: T) => string;
  children: (page: T) => ComponentChildren;
}

/** What `children` makes of a page, above the buttons that turn it. */
export function Listing<T extends { nextPageToken: string }>({
  query,
  summary,
  children,
}: ListingProps<T>) {
  return (
    <Loaded query={query}>
      {(page) => (
        <>
          {children(page)}
          <Pager next={page.nextPageToken} summary={summary?.(page)} />
        </>
      )}
    </Loaded>
  );
}
