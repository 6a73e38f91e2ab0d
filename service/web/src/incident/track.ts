import { distance, isPlace, type Point } from "../scene/space";
import { lastUpTo } from "./clock";

/** A step that is both this long (cm) and this fast (cm/s) was not travelled, so nothing glides along it. */
const LEAP = { length: 250, speed: 5000 };
/** In seconds. A client acts on a spawn or a teleport within this. */
const NEWS = 0.6;
/** In seconds. Over a longer silence, nobody knows the way that was taken. */
const LONGEST_GAP = 1;

export interface Sample {
  /** Of its frame. */
  index: number;
  time: number;
  point: Point;
  /** Whether the way from the sample before is only a straight line for want of better. */
  leap: boolean;
  /** Whether that leap was the server's doing, and so no part of the path. */
  relocated: boolean;
}

/** One path through a replay. */
export class Track {
  readonly samples: Sample[] = [];
  private readonly indices: number[];

  /**
   * There is a point for each time. One that is absent, or no place at all, is left out.
   * `relocations` are the times at which the server put the pawn somewhere else.
   */
  constructor(
    times: readonly number[],
    points: readonly (Point | undefined)[],
    relocations: readonly number[] = [],
  ) {
    const unspent = new Set(relocations);
    points.forEach((point, index) => {
      if (!isPlace(point)) return;
      const time = times[index] ?? 0;
      const before = this.samples.at(-1);
      const [length, seconds] = before
        ? [distance(before.point, point), time - before.time]
        : [0, 0];
      const leap = seconds > LONGEST_GAP || (length > LEAP.length && length > LEAP.speed * seconds);
      // Each explains only the first leap after it.
      const causes = leap
        ? [...unspent].filter((cause) => cause <= time && cause >= time - seconds - NEWS)
        : [];
      for (const cause of causes) unspent.delete(cause);
      this.samples.push({ index, time, point, leap, relocated: causes.length > 0 });
    });
    this.indices = this.samples.map((sample) => sample.index);
  }

  /** How many samples lie at or before a frame. */
  countUpTo(index: number): number {
    return lastUpTo(this.indices, index) + 1;
  }

  /** Before its first sample and after its last, it is there. */
  at({ time, index }: { time: number; index: number }): Point | undefined {
    const count = this.countUpTo(index);
    const [from, to] = [this.samples[count - 1], this.samples[count]];
    if (!from || !to || to.leap || to.time <= from.time) return (from ?? to)?.point;
    const share = (time - from.time) / (to.time - from.time);
    const between = (axis: keyof Point) =>
      from.point[axis] + (to.point[axis] - from.point[axis]) * share;
    return { x: between("x"), y: between("y"), z: between("z") };
  }
}
