// Verdicts as stacked bars, in uPlot.
import uPlot from "uplot";
import { label, quantity } from "../format";
import type { VerdictCounts } from "../gen/surefoot/v1/common_pb";
import { colour } from "../theme";
import { VERDICTS } from "./counts";

/** The tallest is drawn first, and each later one covers the foot of the one before. */
const DRAWING_ORDER = VERDICTS.toReversed();

/** In CSS pixels. */
const WIDEST_BAR = 44;

/** The heights of the four series. Each bar's counts are multiplied by its `scale`. */
export function stackedData(bars: { verdicts?: VerdictCounts; scale: number }[]): number[][] {
  return DRAWING_ORDER.map((_, index) =>
    bars.map(({ verdicts, scale }) =>
      DRAWING_ORDER.slice(index).reduce((sum, it) => sum + Number(verdicts?.[it] ?? 0) * scale, 0),
    ),
  );
}

/** They must be the plot's series 1 to 4. */
export function stackedSeries(): uPlot.Series[] {
  return DRAWING_ORDER.map((verdict, index) => ({
    label: label(verdict),
    fill: colour(verdict),
    width: 0,
    paths: uPlot.paths.bars?.({ size: [0.8, WIDEST_BAR] }),
    points: { show: false },
    value: (plot, height, series, at) => {
      if (at === null) return "";
      const below = index + 1 < DRAWING_ORDER.length ? plot.data[series + 1]?.[at] : 0;
      return quantity(height - (below ?? 0));
    },
  }));
}

export const STACKED_CURSOR: uPlot.Cursor = {
  y: false,
  points: { show: false },
  drag: { x: false, y: false },
};

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 });

export const compactValues: uPlot.Axis.Values = (_, ticks) => ticks.map((it) => COMPACT.format(it));
