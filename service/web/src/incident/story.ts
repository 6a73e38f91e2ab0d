// A replay, worked into the form that the scene and the timeline draw from.
import { type Incident, Verdict } from "../gen/surefoot/v1/common_pb";
import type { Frame, Replay } from "../gen/surefoot/v1/evidence_pb";
import { MoveKind } from "../gen/surefoot/v1/moves_pb";
import { distance, isPlace, type Point, WORLD_ORIGIN } from "../scene/space";
import { Track } from "./track";

export const PATHS = ["claimed", "server", "reference", "seen"] as const;
export type PathName = (typeof PATHS)[number];

export const PATH_TITLES: Record<PathName, string> = {
  claimed: "Claimed",
  server: "Server",
  reference: "Reference",
  seen: "Others saw",
};

/** The engine's default, in cm, for a replay that never has a pawn. */
const STOCK_CAPSULE = { radius: 34, halfHeight: 88 };
/** The screen opens no later than this after the first violation, in seconds, so that both are in one picture. */
const LATEST_OPENING = 1.5;

export interface Story {
  replay: Replay;
  rule: string;
  times: number[];
  tracks: Record<PathName, Track>;
  /** The path that stands for the player: their claims, if they made any that can be drawn. */
  lead: PathName | undefined;
  /** Where the incident began. Heights are measured from here. */
  origin: Point;
  /** In cm. */
  radius: number;
  /** For each frame, in cm. */
  halfHeights: number[];
  /** The frame of the incident's first violation. */
  firstViolation: number;
  /** The time at which the screen opens: when the claims are far from the reference. */
  opening: number;
}

export function tell(replay: Replay, incident: Incident): Story {
  const { frames } = replay;
  const times = frames.map((frame) => frame.time);
  const relocations = replay.events
    .filter(({ kind }) => kind === "spawn" || kind === "teleport")
    .map(({ time }) => time);
  const track = (place: (frame: Frame) => Point | undefined) =>
    new Track(times, frames.map(place), relocations);
  const tracks = {
    claimed: track((frame) => claimIn(replay, frame)),
    server: track((frame) => frame.move?.outcome?.location),
    reference: track((frame) => frame.reference),
    seen: track((frame) => frame.seen),
  };
  const lead = PATHS.find((name) => tracks[name].samples.length > 0);
  const violation = frames.findIndex(
    (frame) => frame.time >= 0 && frame.verdict === Verdict.VIOLATION,
  );
  const zero = times.findIndex((time) => time >= 0);
  const firstViolation = times[violation] === 0 ? violation : Math.max(zero, 0);
  const beginning = {
    time: replay.beginTime,
    index: times.findIndex((time) => time >= replay.beginTime),
  };
  let halfHeight =
    frames.find((frame) => frame.capsuleHalfHeight > 0)?.capsuleHalfHeight ??
    STOCK_CAPSULE.halfHeight;
  return {
    replay,
    rule: incident.rule,
    times,
    tracks,
    lead,
    origin: [incident.location, lead && tracks[lead].at(beginning)].find(isPlace) ?? WORLD_ORIGIN,
    radius: replay.capsuleRadius || STOCK_CAPSULE.radius,
    halfHeights: frames.map((frame) => (halfHeight = frame.capsuleHalfHeight || halfHeight)),
    firstViolation,
    opening: widestGap(frames, Math.min(replay.endTime, LATEST_OPENING)),
  };
}

/** With no level no claim is checked, but one in world space can be drawn all the same. */
export function claimIn({ collision }: Replay, { claimed, move }: Frame): Point | undefined {
  const isPlain =
    !collision && !move?.base && move?.kind !== MoveKind.OLD && move?.kind !== MoveKind.PENDING;
  return claimed ?? (isPlain ? move?.location : undefined);
}

function widestGap(frames: Frame[], until: number): number {
  let widest = { time: 0, gap: 0 };
  for (const { time, claimed, reference } of frames) {
    if (time < 0 || time > until || !isPlace(claimed) || !isPlace(reference)) continue;
    const gap = distance(claimed, reference);
    if (gap > widest.gap) widest = { time, gap };
  }
  return widest.time;
}
