import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { button, cellsOf, heading, link, settled, table } from "./checks";
import { browserTest, saved } from "./harness";
import { playTeleports } from "./seed";

const MARKUP = `<img src=x onerror="alert('x')"><marquee>`;
const FORMULA = `=HYPERLINK("x","y"),1`;
const ESCAPES = "\x1b[2Jred\u202egnp.exe";
const ESCAPES_SHOWN = String.raw`\u{1b}[2Jred\u{202e}gnp.exe`;

async function assertPlain(page: Page): Promise<void> {
  assert.equal(await page.locator("marquee, img[src=x]").count(), 0);
  const text = (await page.title()) + (await page.locator("body").innerText());
  assert(!text.includes("\x1b") && !text.includes("\u202e"), page.url());
}

browserTest("names stay plain text in pages and in reports", async ({ page, open, service }) => {
  const players = [MARKUP, FORMULA, ESCAPES];
  await playTeleports(service, { matchId: FORMULA, level: MARKUP, build: ESCAPES, players });

  for (const [screen, params, shown] of [
    ["queue", { search: "<img" }, [MARKUP]],
    ["matches", { search: "=hyper" }, [FORMULA, MARKUP, ESCAPES_SHOWN]],
    ["match", { id: FORMULA }, [FORMULA, MARKUP, ESCAPES_SHOWN]],
    ["levels", {}, [MARKUP]],
    ["corrections", { level: MARKUP, build: ESCAPES }, [ESCAPES_SHOWN]],
    ["incident", { match: FORMULA, player: ESCAPES, number: "0" }, [ESCAPES_SHOWN]],
    ["player", { id: ESCAPES }, [FORMULA, MARKUP, ESCAPES_SHOWN]],
  ] as const) {
    await open(screen, params);
    await settled(page);
    const text = await page.locator("main").innerText();
    for (const name of shown) assert(text.includes(name), `${screen} lacks ${name}`);
    await assertPlain(page);
  }

  await page.getByLabel("Reason").fill(MARKUP);
  await button(page, "Start review").click();
  await page.getByLabel("Case log").getByText(MARKUP).waitFor();
  await assertPlain(page);

  const csv = (await saved(button(page, "Download as CSV"))).bytes.toString();
  assert(!csv.includes("\x1b"));
  assert(
    cellsOf(csv).some((cell) => cell.endsWith(FORMULA)),
    csv,
  );
  assert.deepEqual(
    cellsOf(csv).filter((cell) => /^[=+@\t]/.test(cell)),
    [],
  );

  const html = (await saved(button(page, "Download as HTML"))).bytes.toString();
  const report = await page.context().newPage();
  await report.setContent(html);
  await report.getByText(MARKUP).first().waitFor();
  await assertPlain(report);
});

browserTest("any id survives the address", async ({ page, open, service }) => {
  const [matchId, players] = ["..", ["..", "a/b%2F%#?x=1&y+z é", "token=1"]];
  await playTeleports(service, { matchId, level: "hall", players });

  for (const player of players) {
    await open("match", { id: matchId });
    await link(table(page, "Players"), player).click();
    await page.reload();
    await heading(page, player).waitFor();
    await link(table(page, "Incidents"), "Teleport").waitFor();
    await link(table(page, "Matches"), matchId).click();
    await heading(page, matchId).waitFor();
  }
});
