// What the charts under the replay show.
import type { Frame } from "../gen/surefoot/v1/evidence_pb";
import { distance, isPlace, type Point } from "../scene/space";
import { claimIn, type PathName, type Story } from "./story";

export interface Line {
  title: string;
  kind: PathName | "limit";
  /** One for each frame. */
  values: (number | null)[];
}

export interface Graph {
  title: string;
  unit: string;
  lines: Line[];
  range: [number, number];
  /** The greatest value, if it is off the scale. */
  peak: number | undefined;
}

/** The top of the speed chart is at most this many times the limit, or one teleport would flatten the rest. */
const MOST_TIMES_THE_LIMIT = 4;

export function graphs({ replay, origin, rule }: Story): Graph[] {
  const { frames } = replay;
  const line = (
    title: string,
    kind: Line["kind"],
    value: (frame: Frame) => number | undefined,
  ): Line => ({
    title,
    kind,
    values: frames
      .map(value)
      .map((number) => (number !== undefined && Math.abs(number) < 1e12 ? number : null)),
  });
  const height = (point: Point | undefined) => (isPlace(point) ? point.z - origin.z : undefined);
  const speedLimit = line("Limit", "limit", (frame) => frame.stride?.speedLimit);
  const heights = [
    line("Claimed", "claimed", (frame) => height(claimIn(replay, frame))),
    line("Server", "server", (frame) => height(frame.move?.outcome?.location)),
    line("Reference", "reference", (frame) => height(frame.reference)),
  ];
  const heightLimit = line(
    "Limit",
    "limit",
    (frame) => frame.stride && frame.stride.heightLimit - origin.z,
  );
  const all = [
    graph(
      "Speed",
      "cm/s",
      [line("Claimed", "claimed", (frame) => frame.stride?.speed), speedLimit],
      100,
      MOST_TIMES_THE_LIMIT * greatest([speedLimit]),
    ),
    graph("Height", "cm", [...heights, heightLimit], 50, greatest(heights) + 500),
  ];
  if (rule === "clock" || rule === "timestamp") {
    const first = frames.find((frame) => frame.serverTime > 0);
    const lead = (frame: Frame) =>
      first && frame.serverTime > 0
        ? frame.time - first.time - (frame.serverTime - first.serverTime)
        : undefined;
    all.unshift(graph("Clock gain", "s", [line("Client", "claimed", lead)], 0.2));
  } else if (rule === "creep") {
    const gap = ({ claimed, reference }: Frame) =>
      isPlace(claimed) && isPlace(reference) ? distance(claimed, reference) : undefined;
    all.unshift(graph("From the reference", "cm", [line("Claimed", "claimed", gap)], 10));
  }
  return all.filter(({ lines }) => lines.length > 0);
}

function numbers(lines: Line[]): number[] {
  return lines.flatMap(({ values }) => values.filter((value) => value !== null));
}

function greatest(lines: Line[]): number {
  return numbers(lines).reduce((a, b) => Math.max(a, b), 0);
}

/** The scale takes in 0, spans at least `leastSpan`, and stops at `cap` if that is above 0. */
function graph(title: string, unit: string, all: Line[], leastSpan: number, cap = 0): Graph {
  const lines = all.filter(({ values }) => values.some((value) => value !== null));
  const low = numbers(lines).reduce((a, b) => Math.min(a, b), 0);
  const high = Math.max(Math.min(greatest(lines), cap || Infinity), low + leastSpan);
  const peak = greatest(lines.filter(({ kind }) => kind !== "limit"));
  const margin = (high - low) * 0.1;
  return {
    title,
    unit,
    lines,
    range: [low - margin / 2, high + margin],
    peak: peak > high ? peak : undefined,
  };
}
