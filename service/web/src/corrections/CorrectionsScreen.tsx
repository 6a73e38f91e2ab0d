import { api } from "../api";
import { count, duration, label, NONE, percent, quantity } from "../format";
import type { CorrectionGroup } from "../gen/surefoot/v1/reports_pb";
import { Select, SelectFilter, setFilter, useParam, type Choice } from "../ui/filters";
import { Card, Page, Stat } from "../ui/layout";
import { PeriodFilter, usePeriod } from "../ui/period";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { Episodes } from "./Episodes";
import { keyOf, type Filter, type Side } from "./filter";
import { Maps } from "./Maps";
import { Comparison, Groups } from "./tables";

function choices(groups: CorrectionGroup[] = [], word = (name: string) => name): Choice[] {
  return groups.filter((it) => it.label).map((it) => [it.label, word(it.label)]);
}

export function CorrectionsScreen() {
  const { period, key } = usePeriod();
  const everywhere = useQuery(
    (options) => api.reports.getCorrectionStatistics({ period }, options),
    [key],
    { keepPrevious: true },
  );
  const levels = choices(everywhere.data?.byLevel);
  const level = useParam("level") || (levels[0]?.[0] ?? "");
  const onLevel = useQuery(
    async (options) =>
      level ? await api.reports.getCorrectionStatistics({ level, period }, options) : null,
    [level, key],
  ).data;
  const builds = choices(onLevel?.byBuild);
  const filter = {
    level,
    period,
    build: useParam("build"),
    cause: useParam("cause"),
    mode: useParam("mode"),
  };
  const against = useParam("against");

  return (
    <Page title="Corrections" subtitle="Where and why honest players disagree with the server.">
      <div class="filters" role="search">
        <Select
          label="Level"
          value={level}
          choices={levels}
          onChange={(it) => setFilter({ level: it, build: "", against: "" })}
        />
        <SelectFilter label="Build" name="build" choices={[["", "All builds"], ...builds]} />
        <Select
          label="Compare with"
          value={against}
          choices={[["", "Nothing"], ...builds.filter(([build]) => build !== filter.build)]}
          // One build against all of them, itself included, would understate the change.
          onChange={(it) =>
            setFilter({
              level,
              against: it,
              build: filter.build || builds.find(([build]) => it && build !== it)?.[0],
            })
          }
        />
        <SelectFilter
          label="Cause"
          name="cause"
          choices={[["", "Any cause"], ...choices(onLevel?.byCause, label)]}
        />
        <SelectFilter
          label="Mode"
          name="mode"
          choices={[["", "Any mode"], ...choices(onLevel?.byMode, label)]}
        />
        <PeriodFilter />
      </div>
      <Loaded query={everywhere}>
        {() =>
          level ? (
            <OnLevel filter={filter} against={against} />
          ) : (
            <Card>
              <Empty title="No level was played in this period" />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}

async function sideOf(filter: Filter, options: { signal: AbortSignal }): Promise<Side> {
  const statistics = await api.reports.getCorrectionStatistics(filter, options);
  return { name: filter.build || "All builds", filter, statistics };
}

function OnLevel({ filter, against }: { filter: Filter; against: string }) {
  const query = useQuery(
    (options) =>
      Promise.all([
        sideOf(filter, options),
        against && against !== filter.build
          ? sideOf({ ...filter, build: against }, options)
          : undefined,
      ]),
    [keyOf(filter), against],
    { keepPrevious: true },
  );
  return (
    <Loaded query={query}>
      {([side, other]) => (
        <>
          {other ? (
            <>
              <Comparison side={side} other={other} />
              <Maps sides={[side, other]} />
            </>
          ) : (
            <OneSide side={side} />
          )}
          <Episodes filter={filter} />
        </>
      )}
    </Loaded>
  );
}

function OneSide({ side }: { side: Side }) {
  const { byCause, byBuild, byMode } = side.statistics;
  return (
    <>
      <Figures side={side} />
      <div class="columns">
        <Maps sides={[side]} />
        <Groups title="Causes" heading="Cause" groups={byCause} word={label} first={12} />
      </div>
      <div class="columns">
        <Groups title="Builds" heading="Build" groups={byBuild} />
        <Groups title="Movement modes" heading="Mode" groups={byMode} word={label} />
      </div>
    </>
  );
}

function Figures({ side: { statistics } }: { side: Side }) {
  const { total, playTime } = statistics;
  const size = (cm = 0) => (total?.episodes ? quantity(cm, "cm") : NONE);
  return (
    <dl class="stats">
      <Stat
        label="Corrections a minute"
        value={quantity(total?.perMinute ?? 0)}
        hint="for each player"
      />
      <Stat
        label="Episodes"
        value={count(total?.episodes ?? 0)}
        hint={`in ${duration(playTime)} of play`}
      />
      <Stat label="Median size" value={size(total?.medianSize)} hint="between client and server" />
      <Stat
        label="95th percentile"
        value={size(total?.p95Size)}
        hint={`the greatest was ${size(total?.maxSize)}`}
      />
      <Stat
        label="Snapped"
        value={percent(Number(total?.snapped) / Number(total?.episodes))}
        hint="to the server's position"
      />
    </dl>
  );
}
