import { useMemo } from "preact/hooks";
import uPlot from "uplot";
import { count, dateTime, duration, percent } from "../format";
import type { MatchPlayed } from "../gen/surefoot/v1/reports_pb";
import { links } from "../router";
import { colour } from "../theme";
import { Card } from "../ui/layout";
import { axis, Plot, type PlotOptions } from "../ui/Plot";
import { Empty } from "../ui/states";
import { ShortTable } from "../ui/Table";
import { LevelAndBuild, Name, When } from "../ui/text";
import { verifiedShare } from "../verdicts/counts";
import { compactValues, STACKED_CURSOR, stackedData, stackedSeries } from "../verdicts/stacked";

const TICK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
});

/** Writes each match's number of incidents above its bar. */
function markIncidents(plot: uPlot, matches: MatchPlayed[]): void {
  const { ctx } = plot;
  ctx.save();
  ctx.font = `600 ${11 * uPlot.pxRatio}px "Inter Variable", system-ui, sans-serif`;
  ctx.fillStyle = colour("bad");
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  matches.forEach(({ incidentCount }, index) => {
    if (incidentCount === 0n) return;
    const top = plot.valToPos(plot.data[1]?.[index] ?? 0, "y", true);
    ctx.fillText(count(incidentCount), plot.valToPos(index, "x", true), top - 3 * uPlot.pxRatio);
  });
  ctx.restore();
}

function options(matches: MatchPlayed[]): PlotOptions {
  const tick = (index: number) => {
    const time = matches[index]?.startTime;
    return time ? TICK.format(Number(time.seconds) * 1000) : "";
  };
  return {
    cursor: STACKED_CURSOR,
    scales: {
      x: { time: false, range: [-0.6, matches.length - 0.4] },
      y: { range: (_plot, _min, max) => [0, Math.max(max, 1) * 1.2] },
    },
    axes: [
      axis({
        grid: { show: false },
        size: 28,
        space: 95,
        incrs: [1, 2, 5, 10, 20, 50, 100],
        values: (_, ticks) => ticks.map(tick),
      }),
      axis({ size: 44, values: compactValues }),
    ],
    series: [
      {
        label: "Began",
        value: (_plot, _x, _series, at) => (at === null ? "" : dateTime(matches[at]?.startTime)),
      },
      ...stackedSeries(),
    ],
    hooks: { draw: [(plot) => markIncidents(plot, matches)] },
  };
}

export function Matches({ matches }: { matches: MatchPlayed[] }) {
  const data = useMemo(
    (): uPlot.AlignedData => [
      matches.map((_, index) => index),
      ...stackedData(matches.map(({ verdicts }) => ({ verdicts, scale: 1 }))),
    ],
    [matches],
  );
  return (
    <Card
      title="Matches over time"
      hint="Their moves in each of the latest 100 matches. A red figure counts that match's incidents."
      flush
    >
      {matches.length === 0 ? (
        <Empty title="They played no match in this period" />
      ) : (
        <>
          <div class="stacked inset">
            <Plot
              label="Moves by verdict in each match"
              height={170}
              data={data}
              options={() => options(matches)}
              inputs={[matches]}
            />
          </div>
          <ShortTable
            label="Matches"
            rows={matches.toReversed()}
            first={4}
            columns={[
              {
                title: "Match",
                kind: "wide",
                cell: ({ matchId }) => <Name text={matchId} href={links.match(matchId)} />,
              },
              { title: "Level", cell: (it) => <LevelAndBuild {...it} /> },
              { title: "Played", kind: "number", cell: (it) => duration(it.playTime) },
              {
                title: "Verified",
                kind: "number",
                cell: (it) => percent(verifiedShare(it.verdicts)),
              },
              { title: "Incidents", kind: "number", cell: (it) => count(it.incidentCount) },
              { title: "Began", kind: "number", cell: (it) => <When time={it.startTime} /> },
            ]}
          />
        </>
      )}
    </Card>
  );
}
