import { useEffect, useState } from "preact/hooks";
import { Quaternion } from "three";
import { toScene, WORLD_ORIGIN } from "./space";
import type { Stage } from "./stage";

const AXES = ["x", "y", "z"] as const;

/** Which way Unreal's axes run in the picture. */
export function Compass({ stage }: { stage: Stage }) {
  const [turn, setTurn] = useState(() => new Quaternion());
  useEffect(() => {
    const update = () => {
      const now = stage.rig.camera.quaternion.clone().invert();
      setTurn((before) => (before.angleTo(now) < 1e-3 ? before : now));
    };
    stage.beforeDraw.add(update);
    stage.redraw();
    return () => stage.beforeDraw.delete(update);
  }, [stage]);
  return (
    <svg class="scene-compass" viewBox="-32 -32 64 64" aria-hidden="true">
      {AXES.map((axis) => {
        const { x, y } = toScene({ ...WORLD_ORIGIN, [axis]: 1 }, WORLD_ORIGIN).applyQuaternion(
          turn,
        );
        const pointsAtViewer = Math.hypot(x, y) < 0.25;
        return pointsAtViewer ? null : (
          <g key={axis}>
            <line x2={17 * x} y2={-17 * y} />
            <text x={25 * x} y={-25 * y}>
              {axis.toUpperCase()}
            </text>
          </g>
        );
      })}
    </svg>
  );
}
