import { useMemo } from "preact/hooks";
import type uPlot from "uplot";
import { colour } from "../theme";
import { axis, Plot, type PlotOptions } from "../ui/Plot";
import type { Clock } from "./clock";
import type { Graph, Line } from "./graphs";
import { useClock } from "./useClock";
import { rounded } from "./words";

/** In CSS pixels. It is the timeline's `--axis`, which lines the lanes up with the charts. */
const AXIS_WIDTH = 56;
const HEIGHT = 116;
const PENS: Record<Line["kind"], uPlot.Series> = {
  claimed: { width: 2.5 },
  server: { width: 1.5 },
  reference: { width: 1.5, dash: [6, 5] },
  seen: { width: 1.5 },
  limit: { width: 1.25, dash: [2, 3] },
};

export function Chart({
  graph,
  times,
  span,
  clock,
}: {
  graph: Graph;
  times: number[];
  span: [number, number];
  clock: Clock;
}) {
  const data = useMemo(
    (): uPlot.AlignedData => [times, ...graph.lines.map((line) => line.values)],
    [graph, times],
  );
  return (
    <div class="timeline-row" role="group" aria-label={graph.title}>
      <div class="timeline-head">
        <h3>
          {graph.title} <span>{graph.unit}</span>
        </h3>
        <Readings lines={graph.lines} clock={clock} />
      </div>
      <Plot
        label={`${graph.title} over time`}
        height={HEIGHT}
        data={data}
        options={() => options(graph, span)}
        inputs={[graph, span]}
      />
      {graph.peak !== undefined && (
        <span class="timeline-peak">
          Off the scale: {rounded(graph.peak)} {graph.unit}
        </span>
      )}
    </div>
  );
}

function Readings({ lines, clock }: { lines: Line[]; clock: Clock }) {
  const index = useClock(clock, "index");
  return (
    <dl class="timeline-readings">
      {lines.map(({ title, kind, values }) => {
        // A move that was held back has no claim, and the one before it still stands.
        const value = values[index] ?? values[index - 1] ?? values[index - 2];
        return (
          <div key={title}>
            <dt>
              <i class="path-swatch" data-kind={kind} />
              {title}
            </dt>
            <dd>
              {value === null || value === undefined ? "–" : rounded(Math.round(value * 100) / 100)}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

function options(graph: Graph, span: [number, number]): PlotOptions {
  const tickText = (tick: number) =>
    tick
      .toLocaleString("en", Math.abs(tick) < 1e4 ? {} : { notation: "compact" })
      .replace("-", "−");
  return {
    padding: [6, 0, 6, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: span }, y: { range: graph.range } },
    axes: [
      { show: false },
      axis({ size: AXIS_WIDTH, space: 22, values: (_, ticks) => ticks.map(tickText) }),
    ],
    series: [
      {},
      ...graph.lines.map(({ kind }) => ({
        ...PENS[kind],
        stroke: colour(`scene-${kind}`),
        spanGaps: true,
        points: { show: false },
      })),
    ],
  };
}
