// Reads what the 3D view has really drawn, in the light theme.
import type { Page } from "playwright-core";
import { eventually } from "./service";

export interface Blob {
  pixels: number;
  /** Its middle, from the canvas's top left. */
  x: number;
  y: number;
}

export type Picture = Record<"claimed" | "server" | "seen" | "crate", Blob>;

/** Call it before the page loads. A canvas otherwise forgets its picture once that is on screen. */
export async function keepPictures(page: Page): Promise<void> {
  await page.addInitScript(`{
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
      return getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
    };
  }`);
}

function look(page: Page): Promise<Picture> {
  return page.getByRole("application").evaluate(async (canvas: HTMLCanvasElement) => {
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    if (!copy) throw new Error("no 2D canvas");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height);
    const none = { pixels: 0, x: 0, y: 0 };
    const picture = {
      claimed: { ...none },
      server: { ...none },
      seen: { ...none },
      crate: { ...none },
    };
    for (let at = 0; at < width * height; at++) {
      const [red = 0, green = 0, blue = 0] = data.subarray(4 * at, 4 * at + 3);
      let blob;
      if (red > 170 && green > 90 && blue < 30) blob = picture.claimed;
      else if (blue > red + 120) blob = picture.server;
      else if (red > green + 60 && blue > green + 40) blob = picture.seen;
      else if (red > green && green > blue + 12 && red < blue + 65) blob = picture.crate;
      else continue;
      blob.pixels++;
      blob.x += ((at % width) - blob.x) / blob.pixels;
      blob.y += (Math.floor(at / width) - blob.y) / blob.pixels;
    }
    return picture;
  });
}

/** Waits for a picture of which `holds` is true. */
export function pictureWhere(
  page: Page,
  what: string,
  holds: (picture: Picture) => boolean,
): Promise<Picture> {
  return eventually(what, async () => {
    const picture = await look(page);
    return holds(picture) ? picture : undefined;
  });
}

/** More pixels than a stray edge has, and fewer than a capsule or the crate. */
export const isSeen = ({ pixels }: Blob): boolean => pixels > 300;

export const apart = (a: Blob, b: Blob): number => Math.hypot(a.x - b.x, a.y - b.y);
