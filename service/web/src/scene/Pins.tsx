import { useEffect, useState } from "preact/hooks";
import type { Vector3 } from "three";
import type { Stage } from "./stage";

/** A label that keeps to a place in the scene. */
export interface Pin {
  /** Sets its colour, and no two pins share it. */
  kind: string;
  text: string;
  at: Vector3;
  /** How far it stands off that place, in cm. */
  clear: number;
  below?: boolean;
}

/** In CSS pixels: about a label's height, and a letter's width. */
const LINE = 24;
const LETTER = 6.5;

interface Placed extends Pin {
  left: number;
  top: number;
}

export function Pins({ stage, pins }: { stage: Stage; pins: () => Pin[] }) {
  const [placed, setPlaced] = useState<Placed[]>([]);
  useEffect(() => {
    const update = () => setPlaced(place(stage, pins()));
    stage.beforeDraw.add(update);
    stage.redraw();
    return () => stage.beforeDraw.delete(update);
  }, [stage, pins]);
  return (
    <div class="scene-pins" aria-hidden="true">
      {placed.map(({ kind, text, left, top }) => (
        <span
          key={kind}
          class="scene-pin"
          data-kind={kind}
          style={{ left: `${left}px`, top: `${top}px` }}
        >
          {text}
        </span>
      ))}
    </div>
  );
}

/** A label that would cover an earlier one moves outward. */
function place(stage: Stage, pins: Pin[]): Placed[] {
  const placed: Placed[] = [];
  for (const pin of pins) {
    const spot = stage.project(pin.at);
    if (!spot) continue;
    const outward = pin.below ? 1 : -1;
    let top = spot.y + outward * (0.7 * LINE + (pin.clear * stage.size.y) / (2 * stage.rig.reach));
    const covers = (other: Placed) =>
      Math.abs(other.top - top) < LINE &&
      Math.abs(other.left - spot.x) < ((other.text.length + pin.text.length) * LETTER) / 2 + LINE;
    while (placed.some(covers)) top += outward * 4;
    placed.push({ ...pin, left: Math.round(spot.x), top: Math.round(top) });
  }
  return placed;
}
