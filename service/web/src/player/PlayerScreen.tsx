import { api } from "../api";
import { CasePanel } from "../cases/CasePanel";
import {
  count,
  dateTime,
  decimal,
  duration,
  NONE,
  percent,
  plural,
  quantity,
  visible,
} from "../format";
import type { GetAuditResponse } from "../gen/surefoot/v1/audit_pb";
import type { PlayerReport } from "../gen/surefoot/v1/reports_pb";
import { href } from "../router";
import { Card, Page, Stat } from "../ui/layout";
import { PeriodFilter, usePeriod, type ChosenPeriod } from "../ui/period";
import { useQuery } from "../ui/query";
import { Loaded } from "../ui/states";
import { VerdictShares } from "../verdicts/counts";
import { ExportPanel } from "./ExportPanel";
import { Incidents, Notes, RiskTerms, SetAside } from "./findings";
import { Matches } from "./Matches";
import { Peers } from "./Peers";

/** An export holds more. */
const MAX_INCIDENTS = 200;

export function PlayerScreen({ player }: { player: string }) {
  const { period, key } = usePeriod();
  const query = useQuery(
    (options) => api.audit.getAudit({ player, period, maxIncidents: MAX_INCIDENTS }, options),
    [player, key],
    { keepPrevious: true },
  );
  return (
    <Page
      title={player || "Player"}
      trail={[{ text: "Queue", href: href("queue") }]}
      subtitle={describe(period)}
      actions={
        <div class="filters">
          <PeriodFilter />
          <button onClick={() => print()}>Print</button>
        </div>
      }
    >
      <Loaded query={query}>
        {(audit) =>
          audit.report && (
            <>
              <Figures audit={audit} report={audit.report} />
              <div class="with-aside">
                <Findings audit={audit} report={audit.report} />
                <div class="stack">
                  <CasePanel player={player} onChange={query.reload} />
                  <InFavour sentences={audit.inFavour} />
                  <ExportPanel player={player} period={period} />
                </div>
              </div>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function describe({ since, until }: ChosenPeriod["period"]): string {
  const ends = [since && `from ${dateTime(since)}`, until && `until ${dateTime(until)}`];
  return since || until ? `Play ${ends.filter(Boolean).join(" ")}` : "All stored play";
}

interface Props {
  audit: GetAuditResponse;
  report: PlayerReport;
}

function Figures({ audit: { peers }, report }: Props) {
  const setAside = report.heldIncidentCount + report.shadowIncidentCount;
  return (
    <dl class="stats">
      <Stat label="Risk" value={decimal(report.risk?.score ?? 0)} hint="points, as of now" />
      <Stat
        label="Incidents"
        value={count(report.incidentCount)}
        hint={setAside > 0n ? `and ${count(setAside)} set aside` : "that stand"}
      />
      <Stat
        label="Play time"
        value={duration(report.playTime)}
        hint={plural(report.moves, "move")}
      />
      <Stat
        label="Verified"
        value={report.moves > 0n ? percent(report.verifiedShare) : NONE}
        hint="of their moves"
      />
      <Stat
        label="Corrections a minute"
        value={quantity(report.corrections?.total?.perMinute ?? 0)}
        hint={
          peers?.players
            ? `their peers' median is ${quantity(peers.medianPerMinute)}`
            : "no peers to compare with"
        }
      />
    </dl>
  );
}

function Findings({ audit, report }: Props) {
  return (
    <div class="stack">
      <Incidents report={report} contexts={audit.incidents} />
      <SetAside report={report} />
      <Matches matches={report.matches} />
      <div class="columns">
        <Card title="Verdicts" hint="The share of their moves">
          <VerdictShares counts={report.verdicts} unverified={report.unverified} />
        </Card>
        <Peers peers={audit.peers} corrections={report.corrections} />
      </div>
      <Notes report={report} />
      {report.risk && <RiskTerms risk={report.risk} />}
    </div>
  );
}

function InFavour({ sentences }: { sentences: string[] }) {
  return (
    <Card title="What speaks for them">
      {sentences.length === 0 ? (
        <p class="muted">Nothing in this period.</p>
      ) : (
        <ul class="points">
          {sentences.map((sentence) => (
            <li key={sentence}>{visible(sentence)}</li>
          ))}
        </ul>
      )}
    </Card>
  );
}
