import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { CaseService, CaseState } from "../src/gen/surefoot/v1/cases_pb";
import { button, coloursIn, heading, link, settled, table } from "./checks";
import { browserTest, saved, tabTo } from "./harness";
import { playTeleports } from "./seed";

async function press(target: Locator): Promise<void> {
  await tabTo(target);
  await target.page().keyboard.press("Enter");
}

browserTest(
  "a reviewer goes from sign-in to an exported report by keyboard alone",
  async ({ page, origin, service }) => {
    await playTeleports(service, { matchId: "final", level: "hall", players: ["blinker"] });
    const token = await service.command("token", "create", "rosa", "--role", "analyst");
    const type = async (field: Locator, text: string) => {
      await tabTo(field);
      await page.keyboard.insertText(text);
    };

    await page.goto(`${origin}/#/queue`);
    await type(page.getByLabel("Token"), token);
    await page.keyboard.press("Enter");
    await type(page.getByRole("searchbox"), "BLINK");
    await page.getByText("1 case", { exact: true }).waitFor();
    await press(link(page, "blinker"));
    await press(link(table(page, "Incidents"), "Teleport"));
    await settled(page);
    assert((await coloursIn(page.locator("canvas").first())) > 20, "the replay is blank");

    await type(page.getByLabel("Reason"), "Watching the replay");
    await press(button(page, "Start review"));
    await press(button(page, "Confirm"));
    await page.getByRole("alert").filter({ hasText: "Give a reason" }).waitFor();
    await page.keyboard.insertText("50 m in one move");
    await press(button(page, "Confirm"));
    await button(page, "Record an appeal").waitFor();
    const { steps } = await service.client(CaseService).getCase({ player: "blinker" });
    assert.deepEqual(
      steps.slice(1).map(({ state, author, reason }) => [state, author, reason]),
      [
        [CaseState.IN_REVIEW, "rosa", "Watching the replay"],
        [CaseState.CONFIRMED, "rosa", "50 m in one move"],
      ],
    );

    await page.goBack();
    await table(page, "Incidents").getByText("Confirmed").waitFor();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(button(page, "Download as HTML")),
    ]);
    assert.match(download.suggestedFilename(), /blinker.*\.html$/);
  },
);

browserTest(
  "a report comes in every format, for either reader and a period",
  async ({ page, open, service }) => {
    await playTeleports(service, { matchId: "semi-final", level: "hall", players: ["hopper"] });
    const cases = service.client(CaseService);
    await cases.advanceCase({ player: "hopper", state: CaseState.IN_REVIEW, reason: "Between us" });
    await open("player", { id: "hopper" });
    const text = async (format: string) =>
      (await saved(button(page, `Download as ${format}`))).bytes.toString();

    for (const [format, extension] of Object.entries({
      HTML: "html",
      Text: "txt",
      CSV: "csv",
      JSON: "json",
    })) {
      const { name, bytes } = await saved(button(page, `Download as ${format}`));
      assert(name.endsWith(`.${extension}`), name);
      assert.match(bytes.toString(), /teleport/i);
      assert.match(bytes.toString(), /semi-final/);
    }
    assert.match(await text("JSON"), /"limit"/);
    await button(page, "For the player").click();
    assert.doesNotMatch(await text("JSON"), /"limit"/);

    await page.getByLabel("To", { exact: true }).fill("2001-01-01");
    await page.getByText("No incident stands in this period").waitFor();
    await page.reload();
    assert.equal(await page.getByLabel("To", { exact: true }).inputValue(), "2001-01-01");
    assert.match(await text("JSON"), /"incident_count": ?0/);
  },
);

browserTest(
  "a decision is refused if somebody else has decided meanwhile",
  async ({ page, open, service }) => {
    const player = "contested";
    await playTeleports(service, { matchId: "derby", level: "hall", players: [player] });
    const cases = service.client(CaseService);
    await cases.advanceCase({ player, state: CaseState.IN_REVIEW, reason: "Looking" });
    await open("player", { id: player });
    await page.getByLabel("Reason").fill("Clearly a cheat");
    await cases.advanceCase({ player, state: CaseState.GAME_BUG, reason: "The lift did it" });

    await button(page, "Confirm").click();

    await page.getByRole("alert").filter({ hasText: "The case changed" }).waitFor();
    await page.getByText("The lift did it").waitFor();
    assert.equal((await cases.getCase({ player })).case?.state, CaseState.GAME_BUG);
    await link(page.getByLabel("Screens"), "Queue").click();
    await page
      .getByRole("listitem")
      .filter({ hasText: /^Teleport.*[1-9]\d* game bug/ })
      .waitFor();
  },
);

browserTest(
  "the queue loads a page at a time, and keeps its place in the address",
  async ({ page, open, service }) => {
    // Their risks are equal, so they are listed by id.
    const players = Array.from({ length: 30 }, (_, index) => `crowd-${index + 10}`);
    await playTeleports(service, { matchId: "crowded", level: "square", players });
    const listed = async (first: string) => {
      await link(page, first).waitFor();
      return table(page, "Cases").getByRole("link").allTextContents();
    };

    await open("queue", { search: "crowd-" });
    await page.getByText("30 cases").waitFor();
    assert.deepEqual(await listed("crowd-10"), players.slice(0, 25));
    await button(page, "Next").click();
    assert.deepEqual(await listed("crowd-35"), players.slice(25));
    await page.reload();
    assert.deepEqual(await listed("crowd-35"), players.slice(25));
    await page.goBack();
    assert.deepEqual(await listed("crowd-10"), players.slice(0, 25));

    for (const [filter, excluding] of [
      ["Rule", "Flight"],
      ["State", "Upheld"],
    ] as const) {
      await page.getByLabel(filter, { exact: true }).selectOption(excluding);
      await page.getByText("No case matches").waitFor();
      await link(page, "Look in every state and rule").click();
      await link(page, "crowd-10").waitFor();
    }
    await link(page, "crowd-10").press("ArrowDown");
    await page.keyboard.press("Enter");
    await heading(page, "crowd-11").waitFor();
  },
);
