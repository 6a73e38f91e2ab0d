// One browser and one demo, which all the tests of a process share.
//
// SUREFOOT_TEST_BINARY names the binary, and CHROMIUM the browser. With SUREFOOT_TEST_SOURCES=1,
// Vite serves the sources in place of the binary's copy, and so with no content security policy.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { env } from "node:process";
import { after, test } from "node:test";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";
import { createServer } from "vite";
import { DEADLINE, startService, type Service } from "./service";

const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  // WebGL with no graphics card.
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];

const cleanups: (() => Promise<void>)[] = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

async function launch(): Promise<Browser> {
  const onPath = (env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => join(directory, name)),
    );
  const executablePath = env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert(executablePath, "put chromium on PATH, or name it in CHROMIUM");
  const launched = await chromium.launch({ executablePath, args: FLAGS });
  cleanups.push(() => launched.close());
  return launched;
}

interface Site {
  service: Service;
  /** Where the dashboard is, with no slash at the end. */
  origin: string;
}

async function host(mode: "demo" | "serve"): Promise<Site> {
  const service = await startService(mode);
  cleanups.push(service.stop);
  if (!env.SUREFOOT_TEST_SOURCES) return { service, origin: service.url };
  const server = { host: "127.0.0.1", hmr: false, proxy: { "/surefoot.v1.": service.url } };
  const vite = await (await createServer({ server })).listen();
  cleanups.push(() => vite.close());
  return { service, origin: new URL(vite.resolvedUrls?.local[0] ?? "").origin };
}

let browser: Promise<Browser> | undefined;
const sites: { demo?: Promise<Site>; serve?: Promise<Site> } = {};

export interface Visit extends Site {
  /** Blank at first. */
  page: Page;
  /** Signs in by link, if need be, and goes to a screen. */
  open: (screen: string, params?: Record<string, string>) => Promise<void>;
  /** What the console has complained of. The test fails unless this ends up empty. */
  complaints: string[];
}

/** A test with a browser profile of its own. "serve" gives it a service that holds nothing. */
export function browserTest(
  name: string,
  body: (visit: Visit) => Promise<void>,
  mode: "demo" | "serve" = "demo",
): void {
  test(name, async () => {
    const { service, origin } = await (sites[mode] ??= host(mode));
    const context = await (
      await (browser ??= launch())
    ).newContext({
      viewport: { width: 1360, height: 900 },
    });
    context.setDefaultTimeout(DEADLINE / 3);
    const complaints: string[] = [];
    context.on("weberror", (error) => complaints.push(String(error.error().stack)));
    context.on("console", (message) => {
      // Chromium reports violations of the content security policy in this way too.
      if (message.type() === "error") complaints.push(message.text());
    });
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== origin) complaints.push(`loaded ${request.url()}`);
    });
    const page = await context.newPage();

    async function open(screen: string, params: Record<string, string> = {}) {
      if (page.url() === "about:blank") {
        await page.goto(`${origin}/#token=${service.token}`);
        await page.getByRole("button", { name: "Sign out" }).waitFor();
      }
      await page.goto(`${origin}/#/${screen}?${new URLSearchParams(params).toString()}`);
    }

    try {
      await body({ service, origin, page, open, complaints });
      assert.deepEqual(complaints, []);
    } finally {
      await context.close();
    }
  });
}

/** Presses a button, and gives the file that the browser then saves. */
export async function saved(button: Locator): Promise<{ name: string; bytes: Buffer }> {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** Presses Tab until `target` has the focus. */
export async function tabTo(target: Locator): Promise<void> {
  await target.waitFor();
  for (let presses = 0; presses < 200; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press("Tab");
  }
  assert.fail("the keyboard cannot reach it");
}
