import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { ReportService } from "../src/gen/surefoot/v1/reports_pb";
import { button, coloursIn, heading, link, settled, table } from "./checks";
import { browserTest, saved } from "./harness";
import { playTeleports } from "./seed";
import { eventually } from "./service";

const figure = (page: Page, name: string) =>
  page
    .locator(".stat", { has: page.getByText(name, { exact: true }) })
    .getByRole("definition")
    .first();

browserTest(
  "the overview fills by itself when play begins",
  async ({ page, open, service }) => {
    for (const [screen, words] of Object.entries({
      queue: "No case is open",
      corrections: "No level was played",
      matches: "No matches yet",
      levels: "No level has been uploaded",
      faults: "No faults",
      nowhere: "This address leads nowhere",
      "": "There are none yet",
    })) {
      await open(screen);
      await page.getByText(words).waitFor();
      await settled(page);
    }

    await playTeleports(service, { matchId: "first", level: "hall", players: ["ann", "bob"] });

    await link(table(page, "Latest incidents"), "ann").waitFor();
    await figure(page, "Open cases").getByText("2", { exact: true }).waitFor();
    // Two players made 96 moves each.
    await page.getByText("192 in the period").waitFor();
    assert((await coloursIn(page.locator(".plot canvas"))) > 1);
  },
  "serve",
);

browserTest(
  "a screen says why it has nothing to show, and can try again",
  async ({ page, open, complaints }) => {
    for (const screen of ["player", "match"]) {
      await open(screen, { id: `no-such-${screen}` });
      await heading(page, `no-such-${screen}`).waitFor();
      await page.getByRole("alert").filter({ hasText: "Not found" }).waitFor();
    }

    await page.context().setOffline(true);
    await link(page, "Levels").click();
    await page.getByRole("alert").filter({ hasText: "cannot be reached" }).waitFor();
    await page.context().setOffline(false);
    await button(page, "Try again").click();
    await table(page, "Levels").waitFor();
    assert(complaints.splice(0).every((it) => it.includes("ERR_INTERNET_DISCONNECTED")));
  },
);

browserTest(
  "corrections are mapped, and one build is set against another",
  async ({ page, open, service }) => {
    const reports = service.client(ReportService);
    const [level = ""] = (await reports.getCorrectionStatistics({})).byLevel.map((it) => it.label);
    const [build = "", against = ""] = await eventually("two builds have been played", async () => {
      const { byBuild } = await reports.getCorrectionStatistics({ level });
      return byBuild.length > 1 ? byBuild.map((it) => it.label) : undefined;
    });
    await open("corrections");
    await table(page, "Causes").getByText("Packet loss").waitFor();
    await settled(page);
    assert((await coloursIn(page.locator("canvas"))) > 20, "the heat map is blank");

    await page.getByLabel("Build", { exact: true }).selectOption(build);
    await page.getByLabel("Compare with").selectOption(against);
    await table(page, "Comparison").getByText(`Change from ${against}`).waitFor();
    for (const name of [build, against]) {
      await page
        .getByRole("region", { name: `Heat map of ${name}`, exact: true })
        .locator("canvas")
        .waitFor();
    }
  },
);

browserTest("a match leads to its level and its profile", async ({ page, open }) => {
  await open("matches", { search: "demo" });
  await table(page, "Matches").getByRole("link").first().click();
  const setting = page.getByRole("region", { name: "Setting" });
  await setting.getByRole("link").first().click();
  await figure(page, "Placed shapes").waitFor();
  await settled(page);
  assert((await coloursIn(page.locator("canvas"))) > 20, "the level is blank");

  await link(page, "Profiles").click();
  await table(page, "Profiles").getByRole("link").first().click();
  const { bytes } = await saved(button(page, "Download"));
  assert.match(bytes.toString(), /^version = 1$/m);
  assert.equal((await page.locator("pre").innerText()).trim(), bytes.toString().trim());
});

browserTest("the theme follows the system until one is chosen", async ({ page, open }) => {
  const isDark = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  await open("levels");
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  await button(page, "Light theme").waitFor();
  assert.equal(await isDark(), true);

  await button(page, "Light theme").click();
  await page.reload();
  await button(page, "Dark theme").waitFor();
  assert.equal(await isDark(), false);
});
