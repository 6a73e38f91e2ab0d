import { MathUtils, MOUSE, PerspectiveCamera, Spherical, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export type View = "orbit" | "top";

/** What the camera is to take in. */
export interface Shot {
  points: Vector3[];
  /** Where the camera stands when it orbits, in radians from the scene's +Z towards its +X. */
  azimuth: number;
  /** In radians down from overhead. */
  polar: number;
  /** Kept clear around each point, in cm. */
  margin: number;
}

/** In degrees. The narrow one is nearly a plan, yet shows enough of a wall to see that it is there. */
const FIELD_OF_VIEW: Record<View, number> = { orbit: 30, top: 16 };
/** Unreal's +X is up the screen and its +Y to the right. */
const OVERHEAD = { polar: 1e-3, azimuth: -Math.PI / 2 };
const KEY_TURN = Math.PI / 24;
const KEY_ZOOM = 1.2;
/** As a share of the visible height. */
const KEY_PAN = 0.08;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** The camera, and the ways to move it. */
export class Rig {
  readonly camera = new PerspectiveCamera();
  readonly controls: OrbitControls;
  view: View = "orbit";

  constructor(canvas: HTMLElement, moved: () => void) {
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.minDistance = 150;
    this.controls.maxPolarAngle = Math.PI / 2 - 0.02;
    this.controls.addEventListener("change", () => {
      const range = this.controls.getDistance();
      this.camera.near = range / 50;
      this.camera.far = range * 200;
      this.camera.updateProjectionMatrix();
      moved();
    });
  }

  /** Half the height that is visible at the target, in cm. */
  get reach(): number {
    return this.controls.getDistance() * this.slope;
  }

  private get slope(): number {
    return Math.tan(MathUtils.degToRad(this.camera.fov / 2));
  }

  frame(shot: Shot, view: View): void {
    const { camera, controls } = this;
    const orbits = view === "orbit";
    this.view = view;
    camera.fov = FIELD_OF_VIEW[view];
    controls.enableRotate = orbits;
    controls.mouseButtons.LEFT = orbits ? MOUSE.ROTATE : MOUSE.PAN;
    controls.touches.ONE = orbits ? TOUCH.ROTATE : TOUCH.PAN;

    const { polar, azimuth } = orbits ? shot : OVERHEAD;
    const back = new Vector3().setFromSphericalCoords(1, polar, azimuth);
    const right = new Vector3(Math.cos(azimuth), 0, -Math.sin(azimuth));
    const up = back.clone().cross(right);
    const centre = new Vector3();
    for (const axis of [right, up, back]) {
      const along = shot.points.map((point) => point.dot(axis));
      centre.addScaledVector(axis, (Math.min(...along) + Math.max(...along)) / 2);
    }
    const ranges = shot.points.map((point) => {
      const offset = point.clone().sub(centre);
      const across = (Math.abs(offset.dot(right)) + shot.margin) / camera.aspect;
      return (
        offset.dot(back) + Math.max(across, Math.abs(offset.dot(up)) + shot.margin) / this.slope
      );
    });
    controls.target.copy(centre);
    camera.position.copy(centre).addScaledVector(back, Math.max(...ranges));
    this.settle();
  }

  /** Moves no more than keeps `point` well inside the picture, so that the level mostly holds still. */
  keepInView(point: Vector3): void {
    const offset = point
      .clone()
      .sub(this.controls.target)
      .applyQuaternion(this.camera.quaternion.clone().invert());
    const inside = offset.clone();
    inside.z = MathUtils.clamp(offset.z, -this.reach, this.reach);
    const room = (this.reach - inside.z * this.slope) * 0.7;
    inside.x = MathUtils.clamp(offset.x, -room * this.camera.aspect, room * this.camera.aspect);
    inside.y = MathUtils.clamp(offset.y, -room, room);
    this.shift(offset.sub(inside));
  }

  zoom(factor: number): void {
    this.camera.position.sub(this.controls.target).divideScalar(factor).add(this.controls.target);
    this.settle();
  }

  /** Whether the key is one of the camera's. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const arrow = ARROWS[key];
    if (arrow && (shiftKey || this.view === "top"))
      this.shift(new Vector3(...arrow, 0).multiplyScalar(2 * KEY_PAN * this.reach));
    else if (arrow) this.turn(...arrow);
    else if (key === "+" || key === "=") this.zoom(KEY_ZOOM);
    else if (key === "-") this.zoom(1 / KEY_ZOOM);
    else return false;
    return true;
  }

  private turn(right: number, up: number): void {
    const { position } = this.camera;
    const stance = new Spherical().setFromVector3(position.sub(this.controls.target));
    stance.theta += right * KEY_TURN;
    stance.phi -= up * KEY_TURN;
    position.setFromSpherical(stance.makeSafe()).add(this.controls.target);
    this.settle();
  }

  /** `step` is in the camera's own frame. */
  private shift(step: Vector3): void {
    step.applyQuaternion(this.camera.quaternion);
    this.camera.position.add(step);
    this.controls.target.add(step);
    this.settle();
  }

  private settle(): void {
    this.controls.update();
    this.controls.dispatchEvent({ type: "change" });
  }
}
