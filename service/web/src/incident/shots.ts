// Where the camera stands to show an incident.
import { type Mesh, Raycaster, Vector3 } from "three";
import type { Shot } from "../scene/rig";
import { toScene } from "../scene/space";
import type { Story } from "./story";

/** In radians down from overhead. */
const POLAR = 1.08;
/** Turns from square on to the path, in radians, best first. A little off square gives depth. */
const TURNS = [-0.45, 0.45, Math.PI + 0.45, Math.PI - 0.45];
/** In cm. What is farther from the player than this is left out, or the player would be a speck. */
const FARTHEST_IN_SHOT = 4000;
/** Shown on every side of a player who hardly moves, in cm. */
const ELBOW_ROOM = 250;
/** In seconds. */
const LEAD_IN = 0.6;
const PROBES = 9;

function pointsBetween({ tracks, origin }: Story, from: number, to: number): Vector3[] {
  return [tracks.claimed, tracks.server, tracks.reference].flatMap(({ samples }) =>
    samples
      .filter(({ time }) => time >= from && time <= to)
      .map(({ point }) => toScene(point, origin)),
  );
}

/** The incident from the side, and from whichever side has the least in the way. */
export function closeShot(story: Story, player: Vector3, level: Mesh | undefined): Shot {
  const arrival = story.tracks.claimed.samples.findLast(
    ({ relocated, time }) => relocated && time <= story.opening,
  );
  const from = Math.max(Math.max(story.replay.beginTime, -2) - LEAD_IN, arrival?.time ?? -Infinity);
  const near = pointsBetween(story, from, story.opening + LEAD_IN / 2).filter(
    (point) => point.distanceTo(player) < FARTHEST_IN_SHOT,
  );
  const start = near[0] ?? player;
  const squareOn = Math.atan2(start.z - player.z, player.x - start.x);
  const room = [0, 1, 2, 3].map((quarter) =>
    new Vector3().setFromCylindricalCoords(ELBOW_ROOM, (quarter * Math.PI) / 2, 0).add(player),
  );
  const hidden = (azimuth: number) =>
    [player, start, start.clone().lerp(player, 0.5)].filter((point) =>
      isBlocked(level, point, POLAR, azimuth),
    ).length;
  const [best] = TURNS.map((turn) => ({
    azimuth: squareOn + turn,
    hidden: hidden(squareOn + turn),
  })).sort((a, b) => a.hidden - b.hidden);
  return {
    points: [player, ...near, ...room],
    azimuth: best?.azimuth ?? 0,
    polar: POLAR,
    margin: 2.8 * (story.halfHeights[0] ?? 0),
  };
}

/** Whether a good part of the incident is under a roof, or else behind something. */
export function isIndoors({ points, azimuth }: Shot, level: Mesh | undefined): boolean {
  const probes = points.filter((_, at) => at % Math.ceil(points.length / PROBES) === 0);
  const covered = probes.filter(
    (point) => isBlocked(level, point, 0, 0) || isBlocked(level, point, POLAR, azimuth),
  );
  return covered.length > probes.length / 2;
}

function isBlocked(
  level: Mesh | undefined,
  from: Vector3,
  polar: number,
  azimuth: number,
): boolean {
  const ray = new Raycaster(from, new Vector3().setFromSphericalCoords(1, polar, azimuth));
  return level !== undefined && ray.intersectObject(level).length > 0;
}

export function wholeShot(story: Story, close: Shot): Shot {
  return { ...close, points: [...close.points, ...pointsBetween(story, -Infinity, Infinity)] };
}
