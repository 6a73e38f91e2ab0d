import { Color } from "three";
import { colour } from "../theme";

const NAMES = [
  "sky",
  "floor",
  "wall",
  "edge",
  "body",
  "pawn",
  "claimed",
  "server",
  "reference",
  "seen",
  "violation",
] as const;

/** The `--scene-*` colours. Materials share these objects, so a change of theme reaches them all. */
export type Palette = Record<(typeof NAMES)[number], Color>;

export function emptyPalette(): Palette {
  return Object.fromEntries(NAMES.map((name) => [name, new Color()])) as Palette;
}

export function readPalette(palette: Palette): void {
  for (const name of NAMES) palette[name].setStyle(colour(`scene-${name}`));
}
