// The things in a replay that move with its clock.
import {
  CapsuleGeometry,
  type Color,
  ConeGeometry,
  Group,
  Mesh,
  ShaderMaterial,
  type Vector3,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { BodyTrack } from "../gen/surefoot/v1/evidence_pb";
import type { Palette } from "../scene/palette";
import { type Cutaway, Solid } from "../scene/solid";
import {
  isPlace,
  type Point,
  rotationToScene,
  toScene,
  trianglesToScene,
  WORLD_ORIGIN,
} from "../scene/space";
import { lastUpTo } from "./clock";
import type { Sample, Track } from "./track";

export interface Pen {
  colour: Color;
  /** In CSS pixels. */
  width: number;
  /** The length of a dash and of a gap, in cm. */
  dash?: number;
  /** Higher is drawn later, and so on top. */
  order: number;
}

/** Nothing here is tested against depth, so the level hides none of it. */
const OVER_ALL = { transparent: true, depthTest: false, depthWrite: false };

/** Separate lines, each between two of `ends`. */
export function strokes(ends: Vector3[], { colour, width, dash, order }: Pen): LineSegments2 {
  const material = new LineMaterial({
    ...OVER_ALL,
    linewidth: width,
    dashed: dash !== undefined,
    dashSize: dash ?? 1,
    gapSize: dash ?? 1,
  });
  material.color = colour;
  const lines = new LineSegments2(
    new LineSegmentsGeometry().setPositions(ends.flatMap((end) => end.toArray())),
    material,
  );
  lines.renderOrder = order;
  lines.frustumCulled = false;
  lines.visible = ends.length > 0;
  return lines.computeLineDistances();
}

/** A path: bold as far as the cursor, fine beyond it, and dotted where it leaps. */
export class Trail extends Group {
  private readonly past: LineSegments2;
  /** The frame at which each of `past`'s lines ends. */
  private readonly arrivals: number[] = [];

  /** With `only`, just the ways to those samples are drawn, and leaps among them as any other. */
  constructor({ samples }: Track, origin: Point, pen: Pen, only?: (sample: Sample) => boolean) {
    super();
    const travelled: Vector3[] = [];
    const leapt: Vector3[] = [];
    samples.forEach((sample, at) => {
      const [from, to] = [
        toScene((samples[at - 1] ?? sample).point, origin),
        toScene(sample.point, origin),
      ];
      // A line of no length has no direction to be widened across.
      if (from.equals(to) || !(only ? only(sample) : !sample.relocated)) return;
      const dotted = sample.leap && !only;
      (dotted ? leapt : travelled).push(from, to);
      if (!dotted) this.arrivals.push(sample.index);
    });
    this.past = strokes(travelled, pen);
    // Fine lines would blur into one colour, so there the widest covers the rest.
    this.add(
      this.past,
      strokes(travelled, {
        ...pen,
        width: Math.max(pen.width * 0.45, 1),
        order: 10 + pen.width / 10,
      }),
      strokes(leapt, { ...pen, width: Math.max(pen.width * 0.6, 1), dash: 25 }),
    );
  }

  showUpTo(index: number): void {
    this.past.geometry.instanceCount = lastUpTo(this.arrivals, index) + 1;
  }
}

const CAPSULE_VERTEX = /* glsl */ `
  uniform float stretch;
  varying vec3 facing, toEye;
  void main() {
    vec4 seenAt = modelViewMatrix * vec4(position + vec3(0.0, sign(position.y) * stretch, 0.0), 1.0);
    facing = normalMatrix * normal;
    toEye = -seenAt.xyz;
    gl_Position = projectionMatrix * seenAt;
  }`;

const CAPSULE_FRAGMENT = /* glsl */ `
  uniform vec3 colour, outline;
  uniform float fill, shade;
  varying vec3 facing, toEye;
  void main() {
    vec3 normal = normalize(facing);
    float rim = 1.0 - smoothstep(0.3, 0.55, abs(dot(normal, normalize(toEye))));
    float light = 0.78 + 0.32 * dot(normal, normalize(vec3(-0.4, 0.6, 0.7)));
    gl_FragColor = vec4(mix(colour * light * shade, outline, rim), mix(fill, 1.0, rim));
    #include <colorspace_fragment>
  }`;

/** The player, filled, or one of their doubles, as an outline. */
export class Capsule extends Group {
  readonly outline: { value: Color };
  /** Half the length of its straight part, in cm. */
  private readonly stretch = { value: 0 };

  constructor(
    private readonly radius: number,
    { colour, order }: Pen,
    filled: boolean,
  ) {
    super();
    this.outline = { value: colour };
    const part = (
      geometry: CapsuleGeometry | ConeGeometry,
      stretch: { value: number },
      shade: number,
    ) => {
      const uniforms = {
        stretch,
        outline: this.outline,
        colour: { value: colour },
        fill: { value: filled ? 1 : 0.14 },
        shade: { value: shade },
      };
      const mesh = new Mesh(
        geometry,
        new ShaderMaterial({
          ...OVER_ALL,
          uniforms,
          vertexShader: CAPSULE_VERTEX,
          fragmentShader: CAPSULE_FRAGMENT,
        }),
      );
      // The player covers a double that agrees with them.
      mesh.renderOrder = order + (filled ? 20 : 10) + shade;
      mesh.frustumCulled = false;
      this.add(mesh);
    };
    part(new CapsuleGeometry(radius, 0.01, 10, 28), this.stretch, 1);
    if (filled)
      part(
        new ConeGeometry(radius * 0.4, radius * 0.8, 16)
          .rotateZ(-Math.PI / 2)
          .translate(radius * 1.35, radius, 0),
        { value: 0 },
        0.55,
      );
  }

  /** `yaw` is in degrees, from Unreal's +X towards its +Y. */
  pose(centre: Vector3, halfHeight: number, yaw: number): void {
    this.position.copy(centre);
    this.stretch.value = Math.max(halfHeight - this.radius, 0);
    if (Number.isFinite(yaw)) this.rotation.y = (-yaw * Math.PI) / 180;
  }
}

/** A moving part of the level, or another pawn. */
export class Body extends Group {
  /** For casting rays at. */
  readonly faces: Mesh | undefined;
  private readonly times: number[];

  constructor(
    private readonly track: BodyTrack,
    private readonly origin: Point,
    palette: Palette,
    cutaway: Cutaway,
  ) {
    super();
    this.times = track.poses.map((pose) => pose.time);
    if (!track.shape) return;
    const solid = new Solid(
      trianglesToScene(track.shape, WORLD_ORIGIN),
      palette,
      cutaway,
      track.pawn ? palette.pawn : palette.body,
    );
    this.faces = solid.faces;
    this.add(solid);
  }

  moveTo(time: number): void {
    const pose = this.track.poses[lastUpTo(this.times, time)];
    this.visible = isPlace(pose?.location);
    if (!isPlace(pose?.location)) return;
    this.position.copy(toScene(pose.location, this.origin));
    this.quaternion.copy(rotationToScene(pose.rotation));
    this.updateMatrixWorld();
  }
}
