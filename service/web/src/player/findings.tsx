import { CaseBadge } from "../cases/states";
import { count, decimal, label, milliseconds, NONE, percent, quantity, visible } from "../format";
import type { IncidentContext } from "../gen/surefoot/v1/audit_pb";
import type { Incident } from "../gen/surefoot/v1/common_pb";
import type { NetworkConditions } from "../gen/surefoot/v1/evidence_pb";
import type { PlayerReport, Risk } from "../gen/surefoot/v1/reports_pb";
import { FaultTable } from "../overview/faults";
import { links } from "../router";
import { Card } from "../ui/layout";
import { Empty } from "../ui/states";
import { ShortTable } from "../ui/Table";
import { Name, When } from "../ui/text";
import { advantageColumn, IncidentTable } from "../verdicts/IncidentTable";

/** Says so if a list is only the end of a longer one. */
function extent(listed: number, total: bigint): string {
  return listed < total
    ? ` These are the latest ${count(listed)} of ${count(total)}: choose a period to see others.`
    : "";
}

export function Incidents({
  report,
  contexts,
}: {
  report: PlayerReport;
  contexts: IncidentContext[];
}) {
  const { incidents, incidentCount } = report;
  const contextOf = ({ matchId, number }: Incident) =>
    contexts.find((it) => it.matchId === matchId && it.number === number);
  return (
    <Card
      title="Incidents"
      hint={`Newest first. Open one to see its replay.${extent(incidents.length, incidentCount)}`}
      flush
    >
      {incidents.length === 0 ? (
        <Empty title="No incident stands in this period" />
      ) : (
        <IncidentTable
          label="Incidents"
          incidents={incidents.toReversed()}
          first={6}
          columns={[
            advantageColumn,
            {
              title: "Network",
              kind: "tight",
              cell: (it) => <Network network={contextOf(it)?.network} />,
            },
            {
              title: "Decision",
              cell: (incident) => {
                const decision = contextOf(incident)?.decision;
                return decision ? <CaseBadge state={decision} /> : NONE;
              },
            },
          ]}
        />
      )}
    </Card>
  );
}

function Network({ network }: { network: NetworkConditions | undefined }) {
  if (!network) return <>{NONE}</>;
  return (
    <>
      {network.roundTrip > 0 ? milliseconds(network.roundTrip) : NONE}
      <p class="muted small">{percent(network.loss)} loss</p>
    </>
  );
}

export function SetAside({ report }: { report: PlayerReport }) {
  const incidents = [...report.heldIncidents.toReversed(), ...report.shadowIncidents.toReversed()];
  if (incidents.length === 0) return null;
  const total = report.heldIncidentCount + report.shadowIncidentCount;
  return (
    <Card
      title="Set aside"
      hint={`Held back by a fault, or under a rule in shadow. They count against nobody.${extent(incidents.length, total)}`}
      flush
    >
      <IncidentTable label="Incidents set aside" incidents={incidents} columns={[]} first={3} />
      {report.faults.length > 0 && <FaultTable faults={report.faults} />}
    </Card>
  );
}

export function Notes({ report: { notes, noteCount } }: { report: PlayerReport }) {
  const hint = "Patterns that are legal move by move. They accuse nobody.";
  if (notes.length === 0) {
    return (
      <Card title="Notes" hint={hint}>
        <p class="muted">None in this period.</p>
      </Card>
    );
  }
  return (
    <Card title="Notes" hint={hint + extent(notes.length, noteCount)} flush>
      <ShortTable
        label="Notes"
        rows={notes.toReversed()}
        first={4}
        columns={[
          {
            title: "Pattern",
            kind: "wide",
            cell: ({ pattern, summary }) => (
              <>
                {label(pattern)}
                <p class="muted small">{visible(summary)}</p>
              </>
            ),
          },
          { title: "Times", kind: "number", cell: (note) => count(note.count) },
          {
            title: "Match",
            cell: ({ matchId }) => <Name text={matchId} href={links.match(matchId)} />,
          },
          { title: "When", kind: "number", cell: ({ time }) => <When time={time} /> },
        ]}
      />
    </Card>
  );
}

export function RiskTerms({ risk: { terms, otherPoints } }: { risk: Risk }) {
  if (terms.length === 0) return null;
  const rest = otherPoints > 0 ? ` Smaller terms add ${decimal(otherPoints, 2)}.` : "";
  return (
    <Card
      title="What the risk is made of"
      hint={`Weight × extent × decay, for each rule in each match, whatever the period.${rest}`}
      flush
    >
      <ShortTable
        label="Risk terms"
        rows={terms}
        first={5}
        columns={[
          { title: "Rule", kind: "tight", cell: ({ rule }) => label(rule) },
          {
            title: "Match",
            kind: "wide",
            cell: ({ matchId }) => <Name text={matchId} href={links.match(matchId)} />,
          },
          { title: "Outcome", cell: ({ outcome }) => label(outcome) },
          { title: "Moves", kind: "number", cell: (term) => count(term.moves) },
          { title: "Weight", kind: "number", cell: (term) => quantity(term.weight) },
          { title: "Extent", kind: "number", cell: (term) => decimal(term.extent, 2) },
          { title: "Decay", kind: "number", cell: (term) => decimal(term.decay, 2) },
          {
            title: "Points",
            kind: "number",
            cell: (term) => <strong>{decimal(term.points, 2)}</strong>,
          },
        ]}
      />
    </Card>
  );
}
