import { api } from "../api";
import { label, place, quantity } from "../format";
import { links } from "../router";
import { Card } from "../ui/layout";
import { Listing, useListing } from "../ui/Listing";
import { Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { Name, When } from "../ui/text";
import { keyOf, type Filter } from "./filter";

export function Episodes({ filter }: { filter: Filter }) {
  const query = useListing(
    (page, options) => api.reports.listCorrections({ filter, ...page, pageSize: 10 }, options),
    [keyOf(filter)],
  );
  return (
    <Card title="Episodes" hint="Newest first" flush>
      <Listing query={query}>
        {({ corrections }) =>
          corrections.length === 0 ? (
            <Empty title="No corrections" />
          ) : (
            <Table
              label="Episodes"
              rows={corrections}
              columns={[
                {
                  title: "Player",
                  cell: ({ player }) => <Name text={player} href={links.player(player)} />,
                },
                {
                  title: "Match",
                  cell: ({ matchId }) => <Name text={matchId} href={links.match(matchId)} />,
                },
                { title: "Build", cell: ({ build }) => <Name text={build} /> },
                { title: "Cause", kind: "tight", cell: ({ cause }) => label(cause) },
                { title: "Mode", kind: "tight", cell: ({ mode }) => label(mode) },
                { title: "Place, in cm", kind: "tight", cell: ({ location }) => place(location) },
                { title: "Size", kind: "number", cell: ({ size }) => quantity(size, "cm") },
                { title: "Snapped", cell: ({ snapped }) => (snapped ? "Yes" : "No") },
                { title: "When", kind: "number", cell: ({ time }) => <When time={time} /> },
              ]}
            />
          )
        }
      </Listing>
    </Card>
  );
}
