import { useMemo } from "preact/hooks";
import type uPlot from "uplot";
import { count } from "../format";
import type { Activity } from "../gen/surefoot/v1/overview_pb";
import { colour } from "../theme";
import { axis, Plot, type PlotOptions } from "../ui/Plot";
import { totalOf } from "../verdicts/counts";
import { compactValues, STACKED_CURSOR, stackedData, stackedSeries } from "../verdicts/stacked";

const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });
const clock = (seconds: number) => CLOCK.format(seconds * 1000);
const fromZero: uPlot.Range.Function = (_plot, _min, max) => [0, Math.max(max, 1) * 1.15];

function options(): PlotOptions {
  return {
    cursor: STACKED_CURSOR,
    scales: {
      x: {
        range: (plot, min, max) => {
          const halfStep = (max - min) / Math.max(plot.data[0].length - 1, 1) / 2;
          return [min - halfStep, max + halfStep];
        },
      },
      y: { range: fromZero },
      players: { range: fromZero },
    },
    axes: [
      axis({
        grid: { show: false },
        size: 28,
        space: 80,
        incrs: [1, 2, 5, 10, 15, 30, 60, 120, 240, 360].map((minutes) => minutes * 60),
        values: (_, ticks) => ticks.map(clock),
      }),
      axis({ size: 44, space: 40, values: compactValues }),
      axis({
        scale: "players",
        // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- uPlot ships no such enum.
        side: 1,
        size: 44,
        space: 40,
        stroke: colour("accent"),
        grid: { show: false },
        values: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? count(tick) : "")),
      }),
    ],
    series: [
      { label: "Time", value: (_plot, time, _series, at) => (at === null ? "" : clock(time)) },
      ...stackedSeries(),
      {
        label: "Players",
        scale: "players",
        stroke: colour("accent"),
        width: 2,
        points: { show: false },
        value: (_plot, players, _series, at) => (at === null ? "" : count(players)),
      },
    ],
  };
}

const FEWEST_STEPS = 10;

/** Leaves out the wait for the first move, which would crowd a new service's play into a corner. */
function sinceFirstPlay(steps: Activity[]): Activity[] {
  const first = steps.findIndex(({ verdicts }) => totalOf(verdicts) > 0);
  return steps.slice(Math.max(Math.min(first - 1, steps.length - FEWEST_STEPS), 0));
}

export function ActivityPlot({ steps }: { steps: Activity[] }) {
  const activity = useMemo(() => sinceFirstPlay(steps), [steps]);
  const data = useMemo(
    (): uPlot.AlignedData => [
      activity.map(({ time }) => Number(time?.seconds)),
      ...stackedData(
        activity.map((it) => ({ verdicts: it.verdicts, scale: 1 / Math.max(it.seconds, 1) })),
      ),
      activity.map(({ players }) => Number(players)),
    ],
    [activity],
  );
  return (
    <div class="stacked">
      <Plot
        label="Moves a second by verdict, and players, over time"
        height={250}
        data={data}
        options={options}
      />
    </div>
  );
}
