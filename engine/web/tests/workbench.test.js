// The authors' workbench, against an engine whose plugins folder the tests edit.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { diffJson } from "../src/workbench/json-diff.js";
import { DESKTOP, PHONE, assertAccessible, launchBrowser, withPage } from "./support/browser.js";
import { ROOT, startEngine } from "./support/engine.js";
import { says } from "./support/table.js";

// The engine tries each build with the default options, so a fault that needs `stones` to be 20 gets past it.
const STONES = `export default {
  id: "stones",
  options: { stones: { default: 10, min: 1, max: 99 } },
  start: ({ options }) => ({ stones: options.stones, mover: 0 }),
  turn: (state) => (state.stones > 0 ? { seats: [state.mover] } : { winners: [1 - state.mover] }),
  moves: (state) => ["1", "2", "3"].slice(0, state.stones),
  play(state, seat, move) { state.stones -= Number(move); state.mover = 1 - seat; },
  board: (state) => state.stones + " stones",
};`;
const HIGH_CARD = readFileSync(join(ROOT, "docs/authors/javascript.md"), "utf8")
  .split("```js\n")
  .find((block) => block.includes('id: "high-card"'))
  .split("```")[0];

const folder = mkdtempSync(join(tmpdir(), "parlor-workbench-"));
let engine, browser;

before(async () => {
  [engine, browser] = await Promise.all([startEngine(["--dev", "--plugins", folder]), launchBrowser()]);
});

after(async () => {
  await Promise.all([engine?.stop(), browser?.close()]);
  rmSync(folder, { recursive: true });
});

function saveStones(from = "", to = "") {
  assert.ok(STONES.includes(from));
  writeFileSync(join(folder, "stones.js"), STONES.replace(from, to));
}

const viewer = (page, who) => page.locator(`[data-viewer="${who}"]`);
const button = (page, name) => page.getByRole("button", { name, exact: true });
const atStep = (page, step) => page.locator(`.workbench[data-step="${step}"]`).waitFor();
const shows = (locator, text) => locator.filter({ hasText: text }).waitFor();
const problem = (page, text) => shows(page.locator(".wb-problem"), text);
const noProblem = (page) => page.locator(".wb-problem").first().waitFor({ state: "detached" });

test("the JSON's changes are marked, and the rest of it is still JSON", () => {
  const marked = (now, before) => {
    const tokens = diffJson(JSON.stringify(now), JSON.stringify(before));
    const text = (wanted) => tokens.flatMap((token) => (wanted(token.change) ? token.text : [])).join("");
    assert.deepEqual(JSON.parse(text((change) => change !== "removed")), now);
    return ["removed", "added"].map((kind) => text((change) => change === kind));
  };
  assert.deepEqual(marked({ a: [1, { b: null }], c: "x".repeat(50) }), ["", ""]);
  assert.deepEqual(marked({ hand: [1, 3, 4] }, { hand: [1, 2, 3, 4] }), ["2", ""]);
  assert.deepEqual(marked([0, "X", 0, "O"], [0, 0, 0, 0]), ["00", '"X""O"']);
  assert.deepEqual(marked({ a: [1], b: 1 }, { a: null, c: 2 }), ['null"c": 2', '[1]"b": 1']);
  assert.deepEqual(diffJson("{oops"), [{ text: "{oops", kind: "punctuation" }]);
});

test("an author saves, breaks and mends a game without reloading", () =>
  withPage(browser, DESKTOP, async (page) => {
    saveStones("mover: 0 })", "mover: 0 )");
    await page.goto(`${engine.url}/#/workbench`);
    await problem(page, /stones\.js did not load.*stones\.js:4/);
    await assertAccessible(page);

    saveStones();
    await page.getByLabel("stones", { exact: true }).fill("20");
    await page.keyboard.press("Enter");
    const board = viewer(page, "spectator");
    await shows(board, "20 stones");
    for (const [step, move] of ["1", "3", "2"].entries()) {
      await viewer(page, step % 2)
        .locator(`[data-move="${move}"]`)
        .click();
      await atStep(page, step + 1);
    }
    await shows(board, "14 stones");
    assert.deepEqual(await page.locator(".wb-state del").allTextContents(), ["16", "0"]);

    saveStones("-= Number(move);", "-= 1; console.log('<b>took</b>', move, state.stones);");
    await shows(board, "17 stones");
    await shows(page.getByRole("log"), "<b>took</b> 2 17");

    saveStones('"1", "2", "3"', '"1", "2"');
    await problem(page, "Step 2 can no longer be played: Seat 1 plays “3”");
    await shows(board, "19 stones");
    await assertAccessible(page);

    saveStones("state.mover = 1 - seat;", "state.mover = state.stones === 14 ? oops : 1 - seat;");
    await problem(page, /Step 3 fails.*stones\.js:7.*oops/);
    await shows(board, "16 stones");

    saveStones('state.stones + " stones"', 'state.stones === 14 ? oops : "fine"');
    await problem(page, /cannot draw.*stones\.js:8.*oops/);
    await shows(board, /Last good board.*16 stones/);

    saveStones("id:", "id");
    await problem(page, /stones\.js:2.*last good build/);

    saveStones();
    await shows(board, "14 stones");
    await noProblem(page);

    await engine.kill();
    await problem(page, "Waiting for the engine");
    saveStones('" stones"', '" pebbles"');
    await engine.start();
    await shows(board, "14 pebbles");
    await page.reload();
    await shows(board, "14 pebbles");
    await noProblem(page);

    saveStones('id: "stones"', 'id: "heap"');
    await shows(board, "10 stones");
    assert.match(page.url(), /#\/workbench\/heap$/);
  }));

test("an author steps through a game with secrets, branches, and lets bots play", () =>
  withPage(browser, DESKTOP, async (page) => {
    writeFileSync(join(folder, "high-card.js"), HIGH_CARD);
    await page.goto(`${engine.url}/#/workbench/high-card`);
    await page.getByLabel("Seats").selectOption("3");
    const cards = viewer(page, 2).locator("[data-pickable]");
    await cards.first().click();
    await atStep(page, 1);
    await shows(page.locator(".wb-log"), "Seats 0, 1 and spectators: plays a card");
    const state = page.locator(".wb-state pre");
    await shows(state, '"deck"');
    await page.getByLabel("as seen by").selectOption("Spectator");
    assert.doesNotMatch(await state.textContent(), /deck/);

    await page.getByLabel("Bot level").selectOption("random");
    await button(page, "Bot move for seat 1").click();
    await atStep(page, 2);
    await page.keyboard.press("p");
    await shows(page.getByRole("status"), "most tricks");
    await atStep(page, 9);
    await page.keyboard.press("ArrowLeft");
    await atStep(page, 8);
    await page.keyboard.press("Home");
    await atStep(page, 0);

    await cards.last().click();
    await shows(page.locator(".wb-count"), "Step 1 of 1");
    await button(page, "Restore steps").click();
    await atStep(page, 9);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize(PHONE.viewport);
    await assertAccessible(page);
  }));

test("a table says why it shows the text of a game whose scene fails", async () => {
  const scene = `scene(state) {
    if (state.stones === 19) throw new Error("no room for them");
    return { width: 9, height: 3, cells: [{ id: "1", text: "1", move: "1", at: [0, 0, 9, 3] }] };
  },`;
  writeFileSync(join(folder, "fragile.js"), STONES.replace('id: "stones",', `id: "fragile", ${scene}`));
  const create = () => engine.call("CreateSession", { gameId: "fragile", options: { stones: "20" } });
  await withPage(browser, DESKTOP, async (page) => {
    let created;
    while (!(created = await create().catch(() => undefined)))
      await page.evaluate(() => new Promise(requestAnimationFrame));
    await page.goto(engine.seatLink(created));
    await page.locator("[data-pickable]").click();
    await says(page, "19 stones", ".board-page");
    await says(page, /shown as text, because the rules of fragile failed.*no room for them/);
  });
});
