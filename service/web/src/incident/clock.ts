// The one cursor that the replay, the charts and the table share.

/** The index of the last of `times` that is at or before `time`, or −1. `times` never fall. */
export function lastUpTo(times: readonly number[], time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] ?? Infinity) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class Clock {
  /** In seconds from the incident's first violation. */
  time = 0;
  /** The move at that time. Several can share one time, and stepping visits each. */
  index = 0;
  playing = false;
  /** Seconds of the replay in one real second. */
  rate = 1;
  /** Whether it still rests where the screen opened. */
  private untouched = true;
  private request = 0;
  private readonly listeners = new Set<() => void>();

  constructor(
    private times: readonly number[],
    opening: number,
  ) {
    this.place(opening);
  }

  get start(): number {
    return this.times[0] ?? 0;
  }

  get end(): number {
    return this.times.at(-1) ?? 0;
  }

  /** Returns the way to stop listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** For a replay that has grown. */
  retime(times: readonly number[]): void {
    if (times === this.times) return;
    this.times = times;
    this.place(this.time);
  }

  seek(time: number): void {
    this.pause();
    this.place(time);
  }

  select(index: number): void {
    this.pause();
    this.index = Math.max(0, Math.min(index, this.times.length - 1));
    this.time = this.times[this.index] ?? 0;
    this.tell();
  }

  step(moves: number): void {
    this.select(this.index + moves);
  }

  setRate(rate: number): void {
    this.rate = rate;
    this.tell();
  }

  toggle(): void {
    if (this.playing) this.pause();
    else this.play();
    this.tell();
  }

  pause(): void {
    if (this.playing) cancelAnimationFrame(this.request);
    this.playing = false;
    this.untouched = false;
  }

  private play(): void {
    if (this.untouched || this.time >= this.end) this.seek(this.start);
    this.playing = true;
    let before: number | undefined;
    const advance = (now: number) => {
      // A hidden tab gets no frames, and must not leap ahead when it is shown again.
      const time = this.time + Math.min((now - (before ?? now)) / 1000, 0.25) * this.rate;
      before = now;
      this.playing = time < this.end;
      if (this.playing) this.request = requestAnimationFrame(advance);
      this.place(time);
    };
    this.request = requestAnimationFrame(advance);
  }

  private place(time: number): void {
    this.time = Math.max(this.start, Math.min(time, this.end));
    this.index = Math.max(0, lastUpTo(this.times, this.time));
    this.tell();
  }

  private tell(): void {
    for (const listener of this.listeners) listener();
  }
}
