// Unreal's space is left-handed with Z up, and three.js's is right-handed with Y up. Exchanging
// Y and Z changes both at once, so the picture is not mirrored.
import { BufferAttribute, BufferGeometry, Quaternion, Vector3 } from "three";

/** A place in Unreal's space, in cm. */
export interface Point {
  x: number;
  y: number;
  z: number;
}

export const WORLD_ORIGIN: Point = { x: 0, y: 0, z: 0 };

/** In cm. A client can claim any number, and one beyond this is no place. */
const FARTHEST = 1e11;
const TRIANGLE_BYTES = 36;

export function isPlace(point: Point | undefined): point is Point {
  return (
    point !== undefined && [point.x, point.y, point.z].every((part) => Math.abs(part) < FARTHEST)
  );
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

/** The scene is built around `origin`, since a GPU's f32 is too coarse far out in a large world. */
export function toScene(point: Point, origin: Point): Vector3 {
  return new Vector3(point.x - origin.x, point.z - origin.z, point.y - origin.y);
}

export function rotationToScene(rotation: (Point & { w: number }) | undefined): Quaternion {
  return rotation
    ? new Quaternion(-rotation.x, -rotation.z, -rotation.y, rotation.w).normalize()
    : new Quaternion();
}

export function trianglesToScene(
  triangles: { origin?: Point | undefined; corners: Uint8Array },
  origin: Point,
): BufferGeometry {
  const { corners } = triangles;
  const shift = toScene(triangles.origin ?? WORLD_ORIGIN, origin);
  // The bytes lie anywhere in their message, so they cannot be viewed as a Float32Array.
  const bytes = new DataView(corners.buffer, corners.byteOffset, corners.byteLength);
  const positions = new Float32Array(Math.floor(corners.byteLength / TRIANGLE_BYTES) * 9);
  for (let at = 0; at < positions.length; at += 3) {
    positions[at] = bytes.getFloat32(at * 4, true) + shift.x;
    positions[at + 1] = bytes.getFloat32(at * 4 + 8, true) + shift.y;
    positions[at + 2] = bytes.getFloat32(at * 4 + 4, true) + shift.z;
  }
  return new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
}
