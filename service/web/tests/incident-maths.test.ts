import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock } from "../src/incident/clock";
import { Track } from "../src/incident/track";
import { fixed, modeName } from "../src/incident/words";
import { rotationToScene, toScene, trianglesToScene, WORLD_ORIGIN } from "../src/scene/space";

const along = (x: number) => ({ x, y: 0, z: 0 });

test("a body turns in the scene as it does in Unreal", () => {
  // A third of a turn about (1, 1, 1) takes X to Y, Y to Z and Z to X.
  const turn = rotationToScene({ x: 0.5, y: 0.5, z: 0.5, w: 0.5 });
  const turned = toScene({ x: 1, y: 2, z: 3 }, WORLD_ORIGIN).applyQuaternion(turn);
  assert(turned.distanceTo(toScene({ x: 3, y: 1, z: 2 }, WORLD_ORIGIN)) < 1e-9);
});

test("triangles far from the origin keep their fractions, wherever their bytes lie", () => {
  const corners = new Uint8Array(37).subarray(1);
  corners.set(new Uint8Array(new Float32Array([0.25, 0.5, 0.75]).buffer));
  const geometry = trianglesToScene({ origin: along(1e9 + 1), corners }, along(1e9));
  assert.deepEqual([...geometry.getAttribute("position").array].slice(0, 3), [1.25, 0.75, 0.5]);
});

test("a track glides over moves with no claim, but not along a teleport", () => {
  const track = new Track(
    [0, 0.1, 0.2, 0.3, 0.4],
    [along(0), undefined, along(NaN), along(90), along(9000)],
  );
  assert(Math.abs((track.at({ time: 0.2, index: 2 })?.x ?? 0) - 60) < 1e-9);
  assert.deepEqual(track.at({ time: 0.39, index: 3 }), along(90));
  assert.deepEqual(track.at({ time: 0.4, index: 4 }), along(9000));
});

test("a spawn explains one leap, and not a cheat's that follows it", () => {
  const track = new Track([0, 0.1, 0.2, 0.3], [0, 9000, 9010, 20_000].map(along), [0.05]);
  assert.deepEqual(
    track.samples.map(({ relocated }) => relocated),
    [false, true, false, false],
  );
});

test("stepping visits each of the moves that share a time", () => {
  const clock = new Clock([-1, 0, 0, 0, 1], -5);
  const visited = Array.from({ length: 5 }, () => {
    clock.step(1);
    return clock.index;
  });
  assert.deepEqual(visited, [1, 2, 3, 4, 4]);
});

test("whatever number or mode a client sends can be written", () => {
  const written = [NaN, -Infinity, 3e38, -0.01, -2.5].map((value) => fixed(value, 1));
  assert.deepEqual(written, ["NaN", "−∞", "3.00e+38", "0.0", "−2.5"]);
  assert.deepEqual([10, 11, 17, 7].map(modeName), ["nav walking", "falling", "custom:1", "mode 7"]);
});
