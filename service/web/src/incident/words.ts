// How a move's numbers are written. A client can send any number, so each of these takes NaN too.
import { Verdict } from "../gen/surefoot/v1/common_pb";
import type { Point } from "../scene/space";

const MODES = ["none", "walking", "nav walking", "falling", "swimming", "flying"];
const FIRST_CUSTOM_MODE = 16;
const FLAGS: Record<number, string> = { 0x01: "jump", 0x02: "crouch" };

export const FLAG_BITS = [0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80];

const VERDICTS: Partial<Record<Verdict, string>> = {
  [Verdict.CLEAN]: "clean",
  [Verdict.DESYNC]: "desync",
  [Verdict.VIOLATION]: "violation",
  [Verdict.UNVERIFIED]: "unverified",
};

export function verdictName(verdict: Verdict): string {
  return VERDICTS[verdict] ?? "unknown";
}

/** Unreal's packed byte. Below the custom modes, 0x08 only says which mode it will land in. */
export function modeName(packed: number): string {
  if (packed >= FIRST_CUSTOM_MODE) return `custom:${packed - FIRST_CUSTOM_MODE}`;
  return MODES[packed & 0x07] ?? `mode ${packed}`;
}

export function flagName(bit: number): string {
  return FLAGS[bit] ?? `0x${bit.toString(16).padStart(2, "0")}`;
}

export function flagNames(flags: number): string {
  return FLAG_BITS.filter((bit) => flags & bit)
    .map(flagName)
    .join(" ");
}

export function spaced(label: string): string {
  return label.replaceAll("_", " ");
}

export function fixed(value: number, digits: number): string {
  if (Number.isNaN(value)) return "NaN";
  const size = Math.abs(value);
  const text = size === Infinity ? "∞" : size >= 1e9 ? size.toExponential(2) : size.toFixed(digits);
  return value < 0 && Number(text) !== 0 ? `−${text}` : text;
}

/** To about three figures, for a reader. */
export function rounded(value: number): string {
  const size = Math.abs(value);
  if (!(size < 1e9)) return fixed(value, 0);
  return (value || 0)
    .toLocaleString(
      "en",
      size >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
    )
    .replace("-", "−");
}

export function length(cm: number): string {
  const size = Math.abs(cm);
  if (size < 100) return `${fixed(cm, 0)} cm`;
  return size < 100_000 ? `${fixed(cm / 100, 1)} m` : `${rounded(cm / 100_000)} km`;
}

/** A time in the replay. */
export function moment(seconds: number, digits = 2): string {
  const text = fixed(seconds, digits);
  return `${Number(text) > 0 ? "+" : ""}${text} s`;
}

export function triple({ x, y, z }: Point, digits: number): string {
  return [x, y, z].map((part) => fixed(part, digits)).join(", ");
}
