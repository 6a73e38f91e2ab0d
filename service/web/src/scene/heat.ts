// Correction cells as tiles in a scene.
import {
  Color,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  Plane,
  PlaneGeometry,
  type Ray,
  Vector3,
} from "three";
import type { CorrectionCell } from "../gen/surefoot/v1/overview_pb";
import { colour } from "../theme";
import { type Point, toScene, WORLD_ORIGIN } from "./space";
import type { Stage } from "./stage";

/** The `--scene-heat-*` colours, from few episodes to many. */
const STOPS = 5;
/** Episodes are placed at the capsule's centre, which is about this far above the floor, in cm. */
const CENTRE_HEIGHT = 85;
/** In CSS pixels. On a large level a true-sized tile would be too small to see. */
const SMALLEST_TILE = 5;
const UP = new Vector3(0, 1, 0);

/** From 0 to 1. A square root, since a few busy cells would otherwise leave the rest one colour. */
export function heat(episodes: number, max: number): number {
  return Math.min(Math.sqrt(episodes / max), 1);
}

function colourOf(share: number, ramp: string[]): Color {
  const along = share * (STOPS - 1);
  const stop = (index: number) => new Color(ramp[index]).convertLinearToSRGB();
  // Mixed as CSS mixes the legend's.
  const mixed = stop(Math.floor(along)).lerp(stop(Math.ceil(along)), along % 1);
  return mixed.convertSRGBToLinear();
}

export function tileCentres(cells: CorrectionCell[], origin: Point): Vector3[] {
  return cells.map((cell) =>
    toScene(cell.centre ?? WORLD_ORIGIN, origin).addScaledVector(UP, -CENTRE_HEIGHT),
  );
}

/** Drawn through the level, so that a roof hides none, and the busiest last. */
export class Tiles extends InstancedMesh {
  /** As drawn, in cm. */
  private side = 0;

  constructor(
    private readonly stage: Stage,
    private readonly centres: Vector3[],
    heats: number[],
    private readonly cellSize: number,
  ) {
    const material = new MeshBasicMaterial({
      transparent: true,
      opacity: 0.92,
      depthTest: false,
      depthWrite: false,
    });
    super(new PlaneGeometry(0.94, 0.94).rotateX(-Math.PI / 2), material, centres.length);
    this.frustumCulled = false;
    // Before the level's edges, which then show through.
    this.renderOrder = -1;
    const ramp = Array.from({ length: STOPS }, (_, stop) => colour(`scene-heat-${stop}`));
    heats.forEach((share, index) =>
      this.setColorAt(centres.length - 1 - index, colourOf(share, ramp)),
    );
  }

  readonly fitToCamera = (): void => {
    const side = Math.max(
      this.cellSize,
      (SMALLEST_TILE * 2 * this.stage.rig.reach) / this.stage.size.y,
    );
    if (Math.abs(side - this.side) < side / 20) return;
    this.side = side;
    const pose = new Matrix4().makeScale(side, 1, side);
    this.centres.forEach((centre, index) =>
      this.setMatrixAt(this.count - 1 - index, pose.setPosition(centre)),
    );
    this.instanceMatrix.needsUpdate = true;
  };

  /** The index of the busiest cell on the ray, or −1. */
  pick(ray: Ray): number {
    const [plane, hit] = [new Plane(), new Vector3()];
    return this.centres.findIndex(
      (centre) =>
        ray.intersectPlane(plane.set(UP, -centre.y), hit) &&
        Math.max(Math.abs(hit.x - centre.x), Math.abs(hit.z - centre.z)) <= this.side / 2,
    );
  }
}
