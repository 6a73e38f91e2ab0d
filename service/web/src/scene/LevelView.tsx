import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Box3, type BufferGeometry, Vector3 } from "three";
import type { Triangles } from "../gen/surefoot/v1/geometry_pb";
import type { View } from "./rig";
import { emptyCutaway, NO_CEILING, Solid } from "./solid";
import { type Point, trianglesToScene } from "./space";
import type { Stage } from "./stage";
import { ViewButtons, Viewport } from "./Viewport";

interface Props {
  label: string;
  fallback: string;
  triangles: Triangles | undefined;
  /** The scene is built around this. */
  origin: Point;
  /** What to take in if there are no triangles, in the scene's space. */
  extent?: Box3;
  openingView: View;
  stage: Stage | undefined;
  onStage: (stage: Stage) => void;
  children?: ComponentChildren;
}

/** From Unreal's −X, turned a little so that two sides of a box show. In radians. */
const STANCE = { azimuth: -Math.PI / 2 + 0.5, polar: 0.95 };
const WHOLE = 100;
/** The camera is fitted to at most this many corners. */
const FITTED_CORNERS = 20_000;

/** A whole level, whose upper storeys can be taken off. */
export function LevelView({
  label,
  fallback,
  triangles,
  origin,
  extent,
  openingView,
  stage,
  onStage,
  children,
}: Props) {
  const [camera, setCamera] = useState({ view: openingView });
  const [percentShown, setPercentShown] = useState(WHOLE);
  const cutaway = useMemo(emptyCutaway, []);
  const geometry = useMemo(
    () => (triangles?.corners.length ? trianglesToScene(triangles, origin) : undefined),
    [triangles, origin],
  );
  const bounds = useMemo(() => {
    geometry?.computeBoundingBox();
    return geometry?.boundingBox ?? extent ?? new Box3(new Vector3(), new Vector3());
  }, [geometry, extent]);
  const ceiling = bounds.min.y + ((bounds.max.y - bounds.min.y) * percentShown) / WHOLE;

  useEffect(
    () => geometry && stage?.show(new Solid(geometry, stage.palette, cutaway)),
    [stage, geometry, cutaway],
  );
  useEffect(() => {
    const points = geometry ? someCorners(geometry) : cornersOf(bounds);
    stage?.rig.frame(
      { ...STANCE, points, margin: 200 + bounds.min.distanceTo(bounds.max) / 25 },
      camera.view,
    );
  }, [stage, geometry, bounds, camera]);
  useEffect(() => {
    cutaway.ceiling.value = percentShown === WHOLE ? NO_CEILING : ceiling;
    cutaway.remnant.value = 0.04;
    stage?.redraw();
  }, [stage, cutaway, percentShown, ceiling]);

  const cutAt = percentShown === WHOLE ? "off" : `Z ${((origin.z + ceiling) / 100).toFixed(1)} m`;
  return (
    <Viewport label={label} fallback={fallback} onStage={onStage}>
      {children}
      <ViewButtons view={camera.view} onView={(view) => setCamera({ view })} />
      {geometry && (
        <label class="scene-panel scene-section">
          Cut above
          <input
            type="range"
            min={1}
            max={WHOLE}
            value={percentShown}
            aria-valuetext={cutAt}
            onInput={(event) => setPercentShown(event.currentTarget.valueAsNumber)}
          />
          <span aria-hidden="true">{cutAt}</span>
        </label>
      )}
    </Viewport>
  );
}

function someCorners(geometry: BufferGeometry): Vector3[] {
  const corners = geometry.getAttribute("position");
  const count = Math.min(corners.count, FITTED_CORNERS);
  return Array.from({ length: count }, (_, at) =>
    new Vector3().fromBufferAttribute(corners, Math.floor((at * corners.count) / count)),
  );
}

function cornersOf({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
  );
}
