import { api } from "../api";
import { count, label, visible } from "../format";
import { FaultState, type Fault } from "../gen/surefoot/v1/self_checks_pb";
import { href, links } from "../router";
import { Badge, Card, Page, type Tone } from "../ui/layout";
import { Listing, useListing } from "../ui/Listing";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { Name } from "../ui/text";

/** In ms. */
const REFRESH = 30_000;

const TONES: Partial<Record<FaultState, Tone>> = {
  [FaultState.SUSPECTED]: "warn",
  [FaultState.CONFIRMED]: "bad",
};

export function LatestFaults() {
  const query = useQuery((options) => api.selfChecks.listFaults({ pageSize: 4 }, options), [], {
    refresh: () => REFRESH,
  });
  return (
    <Card
      title="Level and profile faults"
      hint="Where Surefoot, rather than the players, seems to be wrong"
      actions={query.data?.nextPageToken && <a href={href("faults")}>All faults</a>}
      flush
    >
      <Loaded query={query}>{({ faults }) => <FaultTable faults={faults} />}</Loaded>
    </Card>
  );
}

export function FaultsScreen() {
  const query = useListing((page, options) => api.selfChecks.listFaults(page, options));
  return (
    <Page
      title="Faults"
      trail={[{ text: "Overview", href: href("") }]}
      subtitle="Newest first. An admin rules on them with surefoot faults."
    >
      <Card flush>
        <Listing query={query}>{({ faults }) => <FaultTable faults={faults} />}</Listing>
      </Card>
    </Page>
  );
}

export function FaultTable({ faults }: { faults: Fault[] }) {
  if (faults.length === 0) {
    return (
      <Empty title="No faults">
        One is raised when many players fail at the same spot, or in the same mode.
      </Empty>
    );
  }
  return (
    <Table
      label="Faults"
      rows={faults}
      rowKey={({ id }) => String(id)}
      columns={[
        { title: "No.", cell: ({ id }) => String(id) },
        { title: "Fault", kind: "wide", cell: (fault) => <Description fault={fault} /> },
        { title: "Holds back", kind: "number", cell: (fault) => count(fault.heldIncidents) },
      ]}
    />
  );
}

function Description({ fault }: { fault: Fault }) {
  const { subject, level, build, levelHash, state, summary, comment } = fault;
  const stateName = Object.entries(FaultState).find(([, value]) => value === state)?.[0];
  return (
    <>
      <span class="row">
        {subject.case === "mode" ? (
          <Name text={subject.value.profile} href={links.profile(subject.value.profile)} />
        ) : (
          <Name text={level} href={links.level(level, build, levelHash)} />
        )}
        <Badge tone={TONES[state]}>{label(stateName?.toLowerCase() ?? "unknown")}</Badge>
      </span>
      <p class="muted small">{visible(summary)}</p>
      {comment && <p class="small">“{visible(comment)}”</p>}
    </>
  );
}
