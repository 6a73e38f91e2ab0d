import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { browserTest, saved, tabTo, type Visit } from "./harness";
import { CHEAT_AT, finish, play, type Script, uploadVault } from "./incident-matches";
import { apart, isSeen, keepPictures, pictureWhere } from "./incident-pixels";

let vault: Promise<void> | undefined;

async function show({ service, page, open }: Visit, script: Script): Promise<void> {
  await (vault ??= uploadVault(service));
  await keepPictures(page);
  await open("incident", await play(service, script));
}

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const slider = (page: Page) => page.getByRole("slider", { name: "Time" });
const currentRow = (page: Page) => page.locator("tr[aria-current=true]");
const rowOf = (page: Page, move: number) =>
  page.locator(`tr[aria-current=true][aria-rowindex="${move + 2}"]`);
const playerSeen = (page: Page) =>
  pictureWhere(page, "the player is drawn", ({ claimed }) => isSeen(claimed));

browserTest("one cursor moves the replay, the charts and the raw moves", async (visit) => {
  const { page } = visit;
  await show(visit, { matchId: "replay-cursor" });
  await button(page, "First violation").click();
  await rowOf(page, CHEAT_AT).filter({ hasText: "violation: teleport" }).waitFor();
  // 300 cm in a sixtieth of a second.
  await page.getByRole("group", { name: "Speed" }).getByText("18,000", { exact: true }).waitFor();
  await page.getByRole("checkbox", { name: "Claimed" }).uncheck();
  const after = await pictureWhere(
    page,
    "the server's pawn is left behind",
    ({ claimed, server }) => isSeen(claimed) && server.pixels > 100 && apart(claimed, server) > 50,
  );

  await tabTo(slider(page));
  await page.keyboard.press("ArrowLeft");
  await rowOf(page, CHEAT_AT - 1)
    .filter({ hasText: "clean" })
    .waitFor();
  const before = await pictureWhere(
    page,
    "the player has moved",
    ({ claimed }) => isSeen(claimed) && apart(claimed, after.claimed) > 50,
  );
  assert(apart(before.claimed, after.server) < 15, "the player was where the server kept them");

  await page.locator(".timeline-overlay").click({ position: { x: 0, y: 60 } });
  await rowOf(page, 0).waitFor();
  assert(
    (await page.locator(".moves tbody tr").count()) < CHEAT_AT / 2,
    "only rows in sight exist",
  );
  await button(page, "Play").click();
  await rowOf(page, 2 * CHEAT_AT - 1).waitFor();
  await button(page, "Play").waitFor();
});

browserTest("no wall or roof hides the player, or what stands beside them", async (visit) => {
  const { page } = visit;
  await show(visit, { matchId: "replay-walls" });
  await page.getByRole("checkbox", { name: "Claimed" }).uncheck();
  // The crate is ordinary scenery, so it shows only if the room has really been cut open.
  const inSight = () =>
    pictureWhere(page, "both show", ({ claimed, crate }) => isSeen(claimed) && isSeen(crate));
  let last = await inSight();
  await tabTo(page.getByRole("application"));
  for (let quarter = 0; quarter < 4; quarter++) {
    for (let presses = 0; presses < 12; presses++) await page.keyboard.press("ArrowRight");
    const now = await inSight();
    assert(apart(now.crate, last.crate) > 20, "the camera has gone round");
    last = now;
  }
  await button(page, "Top-down").click();
  await inSight();
});

browserTest("the picture is not mirrored", async (visit) => {
  const { page } = visit;
  await show(visit, { matchId: "replay-hands" });
  await page.getByRole("checkbox", { name: "Claimed" }).uncheck();
  for (const view of ["3D", "Top-down"]) {
    await button(page, view).click();
    const { claimed, server, crate } = await pictureWhere(
      page,
      "all three show",
      (picture) => isSeen(picture.claimed) && isSeen(picture.crate) && picture.server.pixels > 100,
    );
    const ahead = { x: crate.x - server.x, y: crate.y - server.y };
    const right = { x: claimed.x - server.x, y: claimed.y - server.y };
    // In Unreal, +Y is to the right of one who faces +X: clockwise from above. Pixels count downward.
    assert(ahead.x * right.y - ahead.y * right.x > 0, view);
    if (view === "Top-down")
      assert(
        -ahead.y > 3 * Math.abs(ahead.x) && right.x > 3 * Math.abs(right.y),
        "X is up and Y is right",
      );
  }
});

browserTest("what others saw is drawn on request, and called a model", async (visit) => {
  const { page } = visit;
  await show(visit, { matchId: "replay-seen" });
  assert((await playerSeen(page)).seen.pixels < 20);
  await page.getByRole("checkbox", { name: "What others saw (a model)" }).check();
  await pictureWhere(page, "the model is drawn", ({ seen }) => seen.pixels > 50);
});

browserTest("a teleport of 100 km keeps the player in the picture", async (visit) => {
  const { page } = visit;
  await show(visit, { matchId: "replay-far", leap: 1e7 });
  await page.getByRole("checkbox", { name: "Claimed" }).uncheck();
  await button(page, "First violation").click();
  await pictureWhere(
    page,
    "the player is alone",
    ({ claimed, crate }) => isSeen(claimed) && !isSeen(crate),
  );
  await button(page, "Previous move").click();
  await pictureWhere(
    page,
    "they are back by the crate",
    ({ claimed, crate }) => isSeen(claimed) && isSeen(crate),
  );
});

browserTest("NaN is shown as sent, in a match with no level and no outcomes", async (visit) => {
  const { page } = visit;
  const player = `<img src=x> "=1'; $(id)`;
  await show(visit, { matchId: "replay-bare", player, leap: NaN, bare: true });
  await playerSeen(page);
  await button(page, "First violation").click();
  assert.match(await currentRow(page).innerText(), /violation: input.*NaN/s);
  await page.getByText("The match had no level, so").waitFor();
  assert(await page.getByRole("checkbox", { name: "Server" }).isDisabled());
  await page.getByRole("link", { name: player }).first().waitFor();
  assert.match(await page.getByText("surefoot verify").innerText(), /^[\w .-]+$/);
});

browserTest("a replay that is still to come appears by itself", async (visit) => {
  const { page, service } = visit;
  await show(visit, { matchId: "replay-pending", open: true });
  const waiting = page
    .getByText("appear here by itself")
    .or(page.getByText("will appear by itself"));
  await waiting.waitFor();
  await finish(service, "replay-pending");
  await waiting.waitFor({ state: "detached" });
  await playerSeen(page);
});

browserTest("without WebGL the charts and the moves still work", async (visit) => {
  const { page } = visit;
  await page.addInitScript(`{
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? getContext.call(this, kind) : null;
    };
  }`);
  await show(visit, { matchId: "replay-flat" });
  await page.getByText("This browser has no WebGL 2").waitFor();
  await button(page, "First violation").click();
  await button(page, "Next move").click();
  await rowOf(page, CHEAT_AT + 1).waitFor();
  await page.getByRole("img", { name: "Speed over time" }).waitFor();
});

browserTest("the command on the screen verifies the exported bundle", async (visit) => {
  const { page, service } = visit;
  await show(visit, { matchId: "replay-export" });
  const { name, bytes } = await saved(button(page, "Export the bundle"));
  const [, ...words] = (await page.getByText("surefoot verify").innerText()).split(" ");
  assert(words.includes(name));
  const file = join(service.scratch, name);
  await writeFile(file, bytes);
  const verifying = service.command(...words.map((word) => (word === name ? file : word)));
  // Exit status 1 means that the incident was found again.
  await assert.rejects(verifying, { code: 1, stdout: /teleport/ });
});

browserTest("leaving the screen gives its WebGL context back", async (visit) => {
  const { page, open } = visit;
  await show(visit, { matchId: "replay-leave" });
  await playerSeen(page);
  const canvas = await page
    .getByRole("application")
    .evaluateHandle((element: HTMLCanvasElement) => element);
  await open("queue");
  await page.getByRole("application").waitFor({ state: "detached" });
  assert(await canvas.evaluate((element) => element.getContext("webgl2")?.isContextLost()));
});
