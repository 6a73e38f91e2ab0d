import { api } from "../api";
import { count, dateTime, duration, label, percent, plural } from "../format";
import type { GetMatchResponse, MatchSummary } from "../gen/surefoot/v1/overview_pb";
import { href, links } from "../router";
import { TextFilter, useParam } from "../ui/filters";
import { Badge, Card, Page, Stat, type Tone } from "../ui/layout";
import { Listing, useListing } from "../ui/Listing";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { ShortTable, Table } from "../ui/Table";
import { Name, When } from "../ui/text";
import { totalOf, verdictColumn, VerdictShares, verifiedShare } from "../verdicts/counts";
import { advantageColumn, IncidentTable, playerColumn } from "../verdicts/IncidentTable";

/** For a live match, in ms. */
const REFRESH = 10_000;

const TONES: Partial<Record<string, Tone>> = { live: "good", paused: "warn", failed: "bad" };

function State({ state }: { state: string }) {
  return <Badge tone={TONES[state]}>{label(state)}</Badge>;
}

export function MatchesScreen() {
  const [search, level, build] = [useParam("search"), useParam("level"), useParam("build")];
  const pageToken = useParam("page");
  const query = useListing(
    (page, options) => api.overview.listMatches({ search, level, build, ...page }, options),
    [search, level, build],
  );
  const none =
    search || level || build || pageToken ? (
      <Empty title="No match fits these filters">A level or a build must be given in full.</Empty>
    ) : (
      <Empty title="No matches yet">
        A match appears when a game server sends its first moves.
      </Empty>
    );
  return (
    <Page title="Matches" subtitle="Newest first.">
      <div class="filters" role="search">
        <TextFilter label="Search" name="search" placeholder="Part of a match's id" grow />
        <TextFilter label="Level" name="level" placeholder="Any level" />
        <TextFilter label="Build" name="build" placeholder="Any build" />
      </div>
      <Card flush>
        <Listing query={query}>
          {({ matches }) => (matches.length > 0 ? <MatchTable matches={matches} /> : none)}
        </Listing>
      </Card>
    </Page>
  );
}

function MatchTable({ matches }: { matches: MatchSummary[] }) {
  return (
    <Table
      label="Matches"
      rows={matches}
      rowKey={({ matchId }) => matchId}
      columns={[
        {
          title: "Match",
          cell: ({ matchId }) => <Name text={matchId} href={links.match(matchId)} />,
        },
        { title: "State", cell: ({ state }) => <State state={state} /> },
        { title: "Level", cell: ({ level }) => <Name text={level} /> },
        { title: "Build", cell: ({ build }) => <Name text={build} /> },
        verdictColumn(),
        { title: "Players", kind: "number", cell: (it) => count(it.players) },
        { title: "Play time", kind: "number", cell: (it) => duration(it.playTime) },
        { title: "Incidents", kind: "number", cell: (it) => count(it.incidents) },
        { title: "Began", kind: "number", cell: (it) => <When time={it.startTime} /> },
      ]}
    />
  );
}

export function MatchScreen({ matchId }: { matchId: string }) {
  const query = useQuery((options) => api.overview.getMatch({ matchId }, options), [matchId], {
    refresh: ({ summary }) => (summary?.state === "live" ? REFRESH : undefined),
  });
  return (
    <Page title={matchId || "Match"} trail={[{ text: "Matches", href: href("matches") }]}>
      <Loaded query={query}>
        {(match) => match.summary && <Match match={match} summary={match.summary} />}
      </Loaded>
    </Page>
  );
}

function Match({
  match: { players, incidents },
  summary,
}: {
  match: GetMatchResponse;
  summary: MatchSummary;
}) {
  return (
    <>
      <dl class="stats">
        <Stat label="Players" value={count(summary.players)} />
        <Stat
          label="Play time"
          value={duration(summary.playTime)}
          hint={plural(totalOf(summary.verdicts), "move")}
        />
        <Stat
          label="Verified"
          value={percent(verifiedShare(summary.verdicts))}
          hint="of its moves"
        />
        <Stat label="Incidents" value={count(summary.incidents)} hint="that stand" />
      </dl>
      <div class="with-aside">
        <div class="stack">
          <Card title="Incidents" hint="In the order that they began" flush>
            {incidents.length === 0 ? (
              <Empty title="No incidents" />
            ) : (
              <IncidentTable
                label="Incidents"
                incidents={incidents}
                columns={[playerColumn, advantageColumn]}
                first={6}
              />
            )}
          </Card>
          <Card title="Players" hint="Those with the most incidents first" flush>
            {players.length === 0 ? (
              <Empty title="No play is stored yet" />
            ) : (
              <ShortTable
                label="Players"
                rows={players}
                rowKey={({ player }) => player}
                first={12}
                columns={[
                  {
                    title: "Player",
                    cell: ({ player }) => <Name text={player} href={links.player(player)} />,
                  },
                  verdictColumn(),
                  { title: "Played", kind: "number", cell: (it) => duration(it.playTime) },
                  { title: "Incidents", kind: "number", cell: (it) => count(it.incidents) },
                ]}
              />
            )}
          </Card>
        </div>
        <div class="stack">
          <Setting summary={summary} />
          <Card title="Verdicts">
            <VerdictShares counts={summary.verdicts} />
          </Card>
        </div>
      </div>
    </>
  );
}

function Setting({ summary }: { summary: MatchSummary }) {
  const { level, build, levelHash, profile } = summary;
  return (
    <Card title="Setting" actions={<State state={summary.state} />}>
      <dl class="facts">
        <dt>Began</dt>
        <dd>{dateTime(summary.startTime)}</dd>
        <dt>Level</dt>
        <dd>
          <Name text={level} href={levelHash && links.level(level, build, levelHash)} />
          {level && !levelHash && " (not uploaded)"}
        </dd>
        <dt>Build</dt>
        <dd>
          <Name text={build} />
        </dd>
        <dt>Profile</dt>
        <dd>
          <Name text={profile} href={links.profile(profile)} />
        </dd>
        <dt>Server's effects</dt>
        <dd>{summary.reportsAllEffects ? "All reported" : "Not all reported"}</dd>
      </dl>
    </Card>
  );
}
