import { useLayoutEffect, useState } from "preact/hooks";
import type { Clock } from "./clock";

/** One reading of the clock. The component is drawn again only when that reading changes. */
export function useClock<Key extends "time" | "index" | "playing" | "rate">(
  clock: Clock,
  key: Key,
): Clock[Key] {
  const [, setReading] = useState(clock[key]);
  useLayoutEffect(() => clock.listen(() => setReading(clock[key])), [clock, key]);
  return clock[key];
}
