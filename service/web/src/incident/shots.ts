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
/** In seconds. */
const LEAD_IN = 0.6;

function pointsBetween({ tracks, origin }: Story, from: number, to: number): Vector3[] {
  return [tracks.claimed, tracks.server, tracks.reference].flatMap(({ samples }) =>
    samples
      .filter(({ time }) => time >= from && time <= to)
      .map(({ point }) => toScene(point, origin)),
  );
}

/** The incident from the side, and from whichever side has the least in the way. */
export function closeShot(story: Story, player: Vector3, level: Mesh | undefined): Shot {
  const from = Math.max(story.replay.beginTime, -2) - LEAD_IN;
  const near = pointsBetween(story, from, story.opening + LEAD_IN / 2).filter(
    (point) => point.distanceTo(player) < FARTHEST_IN_SHOT,
  );
  const start = near[0] ?? player;
  const squareOn = Math.atan2(start.z - player.z, player.x - start.x);
  const hidden = (azimuth: number) =>
    [player, start, start.clone().lerp(player, 0.5)].filter((point) => {
      const toCamera = new Raycaster(
        point,
        new Vector3().setFromSphericalCoords(1, POLAR, azimuth),
        0,
        2000,
      );
      return level && toCamera.intersectObject(level).length > 0;
    }).length;
  const [best] = TURNS.map((turn) => ({
    azimuth: squareOn + turn,
    hidden: hidden(squareOn + turn),
  })).sort((a, b) => a.hidden - b.hidden);
  return {
    points: [player, ...near],
    azimuth: best?.azimuth ?? 0,
    polar: POLAR,
    margin: 4.5 * (story.halfHeights[0] ?? 0),
  };
}

export function wholeShot(story: Story, close: Shot): Shot {
  return { ...close, points: [...close.points, ...pointsBetween(story, -Infinity, Infinity)] };
}
