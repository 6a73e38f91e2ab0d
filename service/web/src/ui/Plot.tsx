import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { colour, useTheme } from "../theme";

export type PlotOptions = Omit<uPlot.Options, "width" | "height">;

interface PlotProps {
  /** What the plot shows, for those who cannot see it. */
  label: string;
  /** In CSS pixels. The width is the parent's. */
  height: number;
  data: uPlot.AlignedData;
  /** Called again when the theme or `inputs` change, so it may use `colour`. */
  options: () => PlotOptions;
  inputs?: unknown[];
  /** Is given each plot that is made, and undefined when that is destroyed. */
  onPlot?: (plot: uPlot | undefined) => void;
}

export function Plot({ label, height, data, options, inputs = [], onPlot }: PlotProps) {
  const frame = useRef<HTMLDivElement>(null);
  const current = useRef<uPlot | undefined>(undefined);
  const theme = useTheme();

  useLayoutEffect(() => {
    const parent = frame.current;
    if (!parent) return;
    const plot = new uPlot({ ...options(), width: parent.clientWidth, height }, data, parent);
    const observer = new ResizeObserver(() => {
      const width = parent.clientWidth;
      if (width > 0 && width !== plot.width) plot.setSize({ width, height });
    });
    observer.observe(parent);
    current.current = plot;
    onPlot?.(plot);
    return () => {
      observer.disconnect();
      onPlot?.(undefined);
      plot.destroy();
    };
  }, [theme, height, ...inputs]);

  useLayoutEffect(() => {
    if (current.current?.data !== data) current.current?.setData(data);
  }, [data]);

  return <div ref={frame} class="plot" role="img" aria-label={label} />;
}

/** An axis in the theme's colours. */
export function axis(overrides: uPlot.Axis = {}): uPlot.Axis {
  return {
    stroke: colour("muted"),
    font: '11px "Inter Variable", system-ui, sans-serif',
    grid: { stroke: colour("grid"), width: 1 },
    ticks: { show: false },
    ...overrides,
  };
}
