import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { eventually } from "./service";

export const heading = (page: Page, name: string): Locator =>
  page.getByRole("heading", { level: 1, name, exact: true });

export const button = (page: Page, name: string): Locator =>
  page.getByRole("button", { name, exact: true });

export const link = (within: Page | Locator, name: string): Locator =>
  within.getByRole("link", { name, exact: true });

export const table = (page: Page, name: string): Locator =>
  page.getByRole("table", { name, exact: true });

/** Waits until nothing is loading, and checks that nothing failed to. */
export async function settled(page: Page): Promise<void> {
  await page.getByRole("heading", { level: 1 }).waitFor();
  await eventually("nothing is loading", () =>
    page.evaluate(async () => {
      // One answer may lead to the next question, a frame later.
      for (let frames = 0; frames < 3; frames++) {
        if (document.querySelector("[aria-busy=true]")) return undefined;
        await new Promise(requestAnimationFrame);
      }
      return true;
    }),
  );
  assert.deepEqual(await page.getByRole("alert").allTextContents(), []);
}

/** How many colours a screenshot of the element has. An empty canvas has one. */
export async function coloursIn(element: Locator): Promise<number> {
  const png = (await element.screenshot()).toString("base64");
  return element.page().evaluate(async (png) => {
    const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    // The middle, clear of borders and controls.
    const [width, height] = [image.width / 2, image.height / 2];
    const pixels = context?.getImageData(width / 2, height / 2, width, height).data;
    return new Set(new Uint32Array(pixels?.buffer ?? new ArrayBuffer(0))).size;
  }, png);
}

/** The cells of a file in the form of RFC 4180. */
export function cellsOf(csv: string): string[] {
  return [...csv.matchAll(/"((?:[^"]|"")*)"|[^,\r\n]+/g)].map(
    ([whole, quoted]) => quoted?.replaceAll('""', '"') ?? whole,
  );
}
