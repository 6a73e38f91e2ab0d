import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { button, heading, link, settled } from "./checks";
import { browserTest } from "./harness";

async function paste(page: Page, token: string): Promise<void> {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

const stored = (page: Page) => page.evaluate(() => [sessionStorage.length, localStorage.length]);

browserTest(
  "a link signs in, and leaves its token in neither address nor history",
  async ({ page, origin, service }) => {
    await page.goto(`${origin}/#token=${service.token}`);
    await heading(page, "Overview").waitFor();

    const devtools = await page.context().newCDPSession(page);
    const { entries } = await devtools.send("Page.getNavigationHistory");
    assert.deepEqual(
      entries.map((entry) => entry.url),
      ["about:blank", `${origin}/#/`],
    );
    assert.deepEqual(await stored(page), [1, 0]);
  },
);

browserTest(
  "a new tab shares the sign-in, and signing out ends it in both",
  async ({ page, origin, open }) => {
    await open("levels");
    const tab = await page.context().newPage();
    await tab.goto(`${origin}/#/profiles`);
    await heading(tab, "Profiles").waitFor();

    await button(tab, "Sign out").click();

    for (const each of [page, tab]) {
      await heading(each, "Sign in").waitFor();
      assert.deepEqual(await stored(each), [0, 0]);
    }
  },
);

browserTest(
  "a token that cannot be used is refused with the reason",
  async ({ page, origin, service }) => {
    const ingest = await service.command("token", "create", "fleet", "--role", "ingest");
    await page.goto(origin);

    for (const [token, reason] of [
      ["nonsense", "mistyped"],
      [ingest, "ingest token"],
      ["“quoted”", "not a token"],
    ] as const) {
      await paste(page, token);
      await page.getByRole("alert").filter({ hasText: reason }).waitFor();
      assert.deepEqual(await stored(page), [0, 0]);
    }
  },
);

browserTest(
  "a remembered token outlasts its tab, until it is revoked",
  async ({ page, origin, service }) => {
    const token = await service.command("token", "create", "leaver", "--role", "analyst");
    await page.goto(`${origin}/#/levels`);
    await page.getByLabel("Stay signed in").check();
    await paste(page, ` ${token} `);
    await heading(page, "Levels").waitFor();
    await page.close();
    const tab = await page.context().newPage();
    await tab.goto(`${origin}/#/levels`);
    await heading(tab, "Levels").waitFor();
    await settled(tab);

    await service.command("token", "revoke", "leaver");
    await link(tab, "Overview").click();

    await tab.getByRole("alert").filter({ hasText: "revoked" }).waitFor();
    assert.deepEqual(await stored(tab), [0, 0]);
  },
);
