import { useEffect, useState } from "preact/hooks";
import { Box2, Vector2, type Vector3 } from "three";
import type { Stage } from "./stage";

/** A label that keeps beside a thing in the scene. */
export interface Pin {
  /** Sets its colour, and no two pins share it. */
  kind: string;
  text: string;
  at: Vector3;
  /** Of the thing, which no label covers. In cm. */
  radius: number;
  halfHeight: number;
}

/** In CSS pixels: about a label's size, and how far it stands off. */
const LABEL = { height: 22, letter: 6.6, padding: 20, gap: 6 };
/** Above, below, right and left, best first. */
const SIDES = [new Vector2(0, -1), new Vector2(0, 1), new Vector2(1, 0), new Vector2(-1, 0)];

interface Placed extends Pin {
  spot: Vector2;
  centre: Vector2;
}

export function Pins({ stage, pins }: { stage: Stage; pins: () => Pin[] }) {
  const [placed, setPlaced] = useState<Placed[]>([]);
  useEffect(() => {
    const update = () => setPlaced(place(stage, pins()));
    stage.beforeDraw.add(update);
    stage.redraw();
    return () => void stage.beforeDraw.delete(update);
  }, [stage, pins]);
  const position = ({ x, y }: Vector2) => ({
    left: `${Math.round(x)}px`,
    top: `${Math.round(y)}px`,
  });
  return (
    <div class="scene-pins" aria-hidden="true">
      {placed.map(({ kind, text, spot, centre }) => (
        <div key={kind} data-kind={kind}>
          <i class="scene-spot" style={position(spot)} />
          <span class="scene-pin" style={position(centre)}>
            {text}
          </span>
        </div>
      ))}
    </div>
  );
}

/** Each label takes the first side that is free, and is left out if none is. */
function place(stage: Stage, pins: Pin[]): Placed[] {
  const { camera, controls, reach, view } = stage.rig;
  const things = pins.flatMap((pin) => {
    const spot = stage.project(pin.at);
    const pixelsPerCm =
      (stage.size.y / (2 * reach)) * (controls.getDistance() / camera.position.distanceTo(pin.at));
    const size = new Vector2(pin.radius, view === "top" ? pin.radius : pin.halfHeight)
      .multiplyScalar(2 * pixelsPerCm)
      .addScalar(LABEL.gap);
    return spot ? [{ pin, spot, size }] : [];
  });
  const picture = new Box2(new Vector2(), stage.size);
  const taken = things.map(({ spot, size }) => new Box2().setFromCenterAndSize(spot, size));
  return things.flatMap(({ pin, spot, size }) => {
    const label = new Vector2(pin.text.length * LABEL.letter + LABEL.padding, LABEL.height);
    const offset = size.clone().add(label).addScalar(LABEL.gap).divideScalar(2);
    const box = SIDES.map((side) =>
      new Box2().setFromCenterAndSize(side.clone().multiply(offset).add(spot), label),
    ).find(
      (choice) =>
        picture.containsBox(choice) && !taken.some((other) => other.intersectsBox(choice)),
    );
    if (!box) return [];
    taken.push(box);
    return [{ ...pin, spot, centre: box.getCenter(new Vector2()) }];
  });
}
