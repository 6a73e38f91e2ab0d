import { label, NONE, quantity, visible } from "../format";
import type { Incident } from "../gen/surefoot/v1/common_pb";
import { links } from "../router";
import { Badge } from "../ui/layout";
import { ShortTable, type Column } from "../ui/Table";
import { Name, When } from "../ui/text";

export const playerColumn: Column<Incident> = {
  title: "Player",
  cell: ({ player }) => <Name text={player} href={links.player(player)} />,
};

export const advantageColumn: Column<Incident> = {
  title: "Advantage",
  kind: "tight",
  cell: ({ advantage }) => {
    if (!advantage) return NONE;
    return (
      <>
        {advantage.gained > 0
          ? `Gained ${quantity(advantage.gained, advantage.unit)}`
          : "Corrected"}
        <p class="muted small">{quantity(advantage.attempted, advantage.unit)} attempted</p>
      </>
    );
  },
};

interface Props {
  label: string;
  incidents: Incident[];
  /** They go between the incident and its time. */
  columns: Column<Incident>[];
  first?: number;
}

export function IncidentTable({ incidents, columns, ...rest }: Props) {
  return (
    <ShortTable
      {...rest}
      rows={incidents}
      rowKey={links.incident}
      columns={[
        { title: "Incident", kind: "wide", cell: (incident) => <Headline incident={incident} /> },
        ...columns,
        { title: "When", kind: "number", cell: ({ time }) => <When time={time} /> },
      ]}
    />
  );
}

function Headline({ incident }: { incident: Incident }) {
  return (
    <>
      <span class="row">
        <a href={links.incident(incident)}>{label(incident.rule)}</a>
        {incident.shadow && <Badge>In shadow</Badge>}
        {incident.heldBy > 0n && <Badge tone="warn">{`Held by fault ${incident.heldBy}`}</Badge>}
        {incident.approximateLevel && <Badge tone="warn">Approximate level</Badge>}
      </span>
      <p class="muted small">{visible(incident.summary)}</p>
    </>
  );
}
