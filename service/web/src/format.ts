import { timestampDate, type Timestamp } from "@bufbuild/protobuf/wkt";
import type { Vector } from "./gen/surefoot/v1/common_pb";

export const NONE = "–";

/** Shows control characters, and those that reorder text, as escapes. Keeps line breaks. */
export function visible(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u{${character.charCodeAt(0).toString(16)}}`;
  });
}

/** "packet_loss" becomes "Packet loss". */
export function label(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function count(value: number | bigint): string {
  return value.toLocaleString("en");
}

export function plural(value: number | bigint, one: string, many = `${one}s`): string {
  return `${count(value)} ${Number(value) === 1 ? one : many}`;
}

export function decimal(value: number, digits = 1): string {
  return value.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/** With about three significant digits, and all those before the point. */
export function quantity(value: number, unit = ""): string {
  const size = Math.abs(value);
  const digits = size >= 100 ? 0 : size >= 10 ? 1 : 2;
  return `${value.toLocaleString("en", { maximumFractionDigits: digits })}\u00a0${unit}`.trim();
}

/** Takes a share from 0 to 1. Only all is shown as 100%, and only none as 0%. */
export function percent(share: number): string {
  if (!Number.isFinite(share)) return NONE;
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share < 0.0001) return "<0.01%";
  if (share > 0.9999 && share < 1) return ">99.99%";
  return `${decimal(share * 100, share < 0.01 || share > 0.99 ? 2 : 1)}%`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${count(Math.floor(whole / 3600))} h ${Math.floor((whole % 3600) / 60)} min`;
}

export function milliseconds(seconds: number): string {
  return `${count(Math.round(seconds * 1000))}\u00a0ms`;
}

export function bytes(size: bigint): string {
  const value = Number(size);
  if (value < 1e3) return quantity(value, "B");
  return value < 1e6 ? quantity(value / 1e3, "kB") : quantity(value / 1e6, "MB");
}

const DATE_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** In the browser's time zone. */
export function dateTime(time: Timestamp | undefined): string {
  return time ? DATE_TIME.format(timestampDate(time)) : NONE;
}

export function ago(time: Timestamp): string {
  const minutes = Math.floor((Date.now() - timestampDate(time).getTime()) / 60_000);
  if (minutes < -1 || minutes >= 7 * 1440) return dateTime(time);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)} h ago`;
  return `${plural(Math.floor(minutes / 1440), "day")} ago`;
}

export const shortHash = (hash: string): string => hash.slice(0, 12) || NONE;

/** To the nearest cm. */
export function place(at: Vector | undefined): string {
  return at ? [at.x, at.y, at.z].map((cm) => Math.round(cm)).join(", ") : NONE;
}
