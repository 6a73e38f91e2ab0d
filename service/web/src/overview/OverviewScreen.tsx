import { api } from "../api";
import { count, label, percent, plural, quantity } from "../format";
import type { GetOverviewResponse, RuleCount } from "../gen/surefoot/v1/overview_pb";
import { href, setParams } from "../router";
import { Bar } from "../ui/Bar";
import { useParam } from "../ui/filters";
import { Card, Page, Stat } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { ShortTable } from "../ui/Table";
import { totalOf, VerdictShares, verifiedShare } from "../verdicts/counts";
import { IncidentTable, playerColumn } from "../verdicts/IncidentTable";
import { ActivityPlot } from "./ActivityPlot";
import { Agreement } from "./Agreement";
import { LatestFaults } from "./faults";
import { Trust } from "./Trust";

/** In ms. The service's statistics change about every 10 s. */
const REFRESH = 5_000;

const DEFAULT_MINUTES = 60;
const PERIODS = [
  { minutes: 15, text: "15 min" },
  { minutes: 60, text: "1 hour" },
  { minutes: 360, text: "6 hours" },
  { minutes: 1440, text: "24 hours" },
];

export function OverviewScreen() {
  const asked = Number(useParam("minutes"));
  const minutes = PERIODS.some((it) => it.minutes === asked) ? asked : DEFAULT_MINUTES;
  const query = useQuery((options) => api.overview.getOverview({ minutes }, options), [minutes], {
    refresh: () => REFRESH,
    keepPrevious: true,
  });
  const periods = (
    <>
      {query.data && !query.error && <span class="live">Live</span>}
      <div class="segments" role="group" aria-label="Period">
        {PERIODS.map((it) => (
          <button
            key={it.minutes}
            aria-pressed={it.minutes === minutes}
            onClick={() => setParams({ minutes: it.minutes })}
          >
            {it.text}
          </button>
        ))}
      </div>
    </>
  );
  return (
    <Page title="Overview" actions={periods}>
      <Trust />
      <Loaded query={query}>
        {(overview) => <Details overview={overview} minutes={minutes} />}
      </Loaded>
    </Page>
  );
}

function Details({ overview, minutes }: { overview: GetOverviewResponse; minutes: number }) {
  const { verdicts, comparedMoves, disagreedMoves, rules, latestIncidents } = overview;
  const moves = totalOf(verdicts);
  return (
    <>
      <dl class="stats">
        <Stat
          label="Players now"
          value={count(overview.livePlayers)}
          hint={`in ${plural(overview.liveMatches, "live match", "live matches")}`}
        />
        <Stat
          label="Moves a second"
          value={quantity(overview.movesPerSecond)}
          hint={`${count(moves)} in the period`}
        />
        <Stat
          label="Verified"
          value={percent(verifiedShare(verdicts))}
          hint="of the period's moves"
        />
        <Stat
          label="Agreement"
          value={percent(1 - Number(disagreedMoves) / Number(comparedMoves))}
          hint={comparedMoves > 0n ? "with the game servers" : "no outcomes were sent"}
        />
        <Stat
          label="Open cases"
          value={count(overview.openCases)}
          hint={<a href={href("queue")}>Go to the queue</a>}
        />
        <Stat label="Open faults" value={count(overview.openFaults)} hint="in levels or profiles" />
      </dl>
      <div class="with-aside level">
        <Card
          title="Activity"
          hint="Moves a second by verdict, and players on the right-hand scale"
        >
          {moves > 0 ? (
            <ActivityPlot steps={overview.activity} />
          ) : (
            <Empty title="Nobody played in this period" />
          )}
        </Card>
        <Card title="Verdicts" hint="The share of the period's moves">
          <VerdictShares counts={verdicts} unverified={overview.unverified} />
        </Card>
      </div>
      <div class="with-aside level wider">
        <Card title="Latest incidents" flush>
          {latestIncidents.length > 0 ? (
            <IncidentTable
              label="Latest incidents"
              incidents={latestIncidents}
              columns={[playerColumn]}
              first={6}
            />
          ) : (
            <Empty title="No incident stands" />
          )}
        </Card>
        <Card title="Incidents by rule" flush>
          {rules.length > 0 ? (
            <Rules rules={rules} />
          ) : (
            <Empty title="No rule was broken in this period" />
          )}
        </Card>
      </div>
      <div class="columns">
        <Agreement minutes={minutes} />
        <LatestFaults />
      </div>
    </>
  );
}

function Rules({ rules }: { rules: RuleCount[] }) {
  const max = Math.max(...rules.map((it) => Number(it.standing + it.held + it.shadow)));
  const segmentsOf = ({ standing, held, shadow }: RuleCount) => [
    { value: Number(standing), colour: "violation" },
    { value: Number(held), colour: "desync" },
    { value: Number(shadow), colour: "unverified" },
  ];
  return (
    <ShortTable
      first={9}
      label="Incidents by rule"
      rows={rules}
      rowKey={({ rule }) => rule}
      columns={[
        {
          title: "Rule",
          kind: "tight",
          cell: ({ rule }) => <a href={href("queue", { rule })}>{label(rule)}</a>,
        },
        { title: "Share", kind: "wide", cell: (it) => <Bar segments={segmentsOf(it)} max={max} /> },
        { title: "Standing", kind: "number", cell: (it) => count(it.standing) },
        { title: "Held", kind: "number", cell: (it) => count(it.held) },
        { title: "Shadow", kind: "number", cell: (it) => count(it.shadow) },
      ]}
    />
  );
}
