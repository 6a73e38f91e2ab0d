import {
  type BufferGeometry,
  type Material,
  type Object3D,
  Scene,
  Vector2,
  type Vector3,
  WebGLRenderer,
} from "three";
import { emptyPalette, readPalette } from "./palette";
import { Rig } from "./rig";

/** A canvas with a scene and a camera. It draws only when something has changed. */
export class Stage {
  readonly scene = new Scene();
  readonly palette = emptyPalette();
  readonly rig: Rig;
  /** In CSS pixels. */
  readonly size = new Vector2(1, 1);
  /** Each is called before a picture is drawn, once the camera is in place. */
  readonly beforeDraw = new Set<() => void>();
  private readonly renderer: WebGLRenderer;
  private readonly resizes = new ResizeObserver(() => this.resize());
  private request: number | undefined;
  private disposed = false;

  /** Undefined if the browser has no WebGL 2. */
  static open(canvas: HTMLCanvasElement): Stage | undefined {
    const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
    return context ? new Stage(canvas, context) : undefined;
  }

  private constructor(
    readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.rig = new Rig(canvas, this.redraw);
    this.scene.background = this.palette.sky;
    canvas.addEventListener("webglcontextrestored", this.redraw);
    this.resize();
    this.resizes.observe(canvas);
  }

  readonly redraw = (): void => {
    if (this.disposed) return;
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      this.draw();
    });
  };

  takeThemeColours(): void {
    readPalette(this.palette);
    this.redraw();
  }

  /** Returns the way to take `object` off again, which frees what it holds on the GPU. */
  show(object: Object3D): () => void {
    this.scene.add(object);
    this.redraw();
    return () => {
      this.scene.remove(object);
      free(object);
      this.redraw();
    };
  }

  /** In CSS pixels from the top left. Undefined if the point is out of the picture. */
  project(point: Vector3): Vector2 | undefined {
    const { x, y, z } = point.clone().project(this.rig.camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
    return new Vector2((1 + x) / 2, (1 - y) / 2).multiply(this.size);
  }

  dispose(): void {
    this.disposed = true;
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.resizes.disconnect();
    this.rig.controls.dispose();
    free(this.scene);
    this.renderer.dispose();
    // A page may have only a few contexts, and the collector is slow to give one back.
    this.renderer.forceContextLoss();
  }

  private draw(): void {
    this.rig.camera.updateMatrixWorld();
    for (const prepare of this.beforeDraw) prepare();
    this.renderer.render(this.scene, this.rig.camera);
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0 || (width === this.size.x && height === this.size.y)) return;
    this.size.set(width, height);
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.rig.camera.aspect = width / height;
    this.rig.camera.updateProjectionMatrix();
    this.redraw();
  }
}

function free(root: Object3D): void {
  root.traverse((object: Object3D & { geometry?: BufferGeometry; material?: Material }) => {
    object.geometry?.dispose();
    object.material?.dispose();
    object.dispose();
  });
}
