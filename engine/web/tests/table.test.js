// <parlor-table> in a backend's page, on another origin and under the policy that the manual gives.

import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { assertAccessible, DESKTOP, launchBrowser, PHONE, withPage } from "./support/browser.js";
import { ROOT, startEngine } from "./support/engine.js";
import { examplePlugins } from "./support/examples.js";
import { control, press, says } from "./support/table.js";

const MANUAL = readFileSync(join(ROOT, "docs/backend/embedding.md"), "utf8");
const examples = (language) =>
  [...MANUAL.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map((it) => it[1]);
const [SHORT_PAGE, THEMED_PAGE] = examples("html");
const [COMMAND, POLICY] = examples("text");
const EVENTS = [...MANUAL.matchAll(/^\| `(parlor-[\w-]+)`/gm)].map((match) => match[1]);
const NOUGHTS = { gameId: "noughts-and-crosses", seats: [{ name: "Ann" }, { name: "<b>Bob</b>" }] };

let engine, browser, site, siteUrl;
const pages = [];

before(async () => {
  site = createServer((request, response) => {
    const { body = "", policy } = pages[request.url.slice("/page/".length)] ?? {};
    const headers = {
      "Content-Type": "text/html; charset=utf-8",
      ...(policy && { "Content-Security-Policy": policy }),
    };
    const head =
      '<!doctype html><html lang="en"><title>Club</title><meta name="viewport" content="width=device-width">';
    response.writeHead(200, headers).end(head + body);
  }).listen(0, "127.0.0.1");
  await once(site, "listening");
  siteUrl = `http://127.0.0.1:${site.address().port}`;
  const flags = COMMAND.trim().replace("https://club.example.com", siteUrl).split(" ").slice(1);
  [engine, browser] = await Promise.all([
    startEngine([...flags, "--plugins", examplePlugins()]),
    launchBrowser(),
  ]);
});

after(async () => {
  await browser?.close();
  await engine?.stop();
  site.close();
});

// A session, with a way to make calls as each of its seats.
async function create(request) {
  const created = await engine.call("CreateSession", request);
  const sessionId = created.session.id;
  const as = (seat, name, fields) =>
    engine.call(name, { sessionId, seatToken: created.seatTokens[seat] ?? created.ownerToken, ...fields });
  return { ...created, sessionId, as, move: (seat, move) => as(seat, "SubmitMove", { move }) };
}

// Opens one of the manual's pages, and records the table's events and the notes that it plays.
async function open(page, game, token = game.seatTokens[0], { html = SHORT_PAGE, origin = siteUrl } = {}) {
  const local = (text) =>
    text.replaceAll(/(http|ws)s:\/\/games\.example\.com/g, (_, scheme) => engine.url.replace("http", scheme));
  const body = local(html).replace("SESSION_ID", game.sessionId).replace("SEAT_TOKEN", token);
  const strict = `default-src 'none'; require-trusted-types-for 'script'; ${local(POLICY).replaceAll("\n", " ")}`;
  await page.addInitScript((types) => {
    if (window.raised) return;
    Object.assign(window, { raised: [], notes: 0 });
    for (const type of types) addEventListener(type, ({ detail }) => window.raised.push({ type, ...detail }));
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (time) {
      window.notes++;
      start.call(this, time);
    };
  }, EVENTS);
  await page.goto(`${origin}/page/${pages.push({ body, policy: html === SHORT_PAGE && strict }) - 1}`);
}

const pick = (page, cell) => page.locator(`[data-cell="${cell}"][data-pickable]`).click();
const raised = (page, type) => page.evaluate((type) => window.raised.filter((it) => it.type === type), type);
const reaches = (page, attribute) => page.locator(`parlor-table[${attribute}]`).waitFor();

test("the manual lists the theme's variables", () => {
  const names = (text) => [...new Set(text.match(/--parlor-[a-z][a-z-]*/g))].sort();
  assert.deepEqual(names(MANUAL), names(readFileSync(join(ROOT, "engine/web/src/shared/theme.css"), "utf8")));
});

test("the manual's page plays a game, replays it, and goes on to a rematch after a reload", async () => {
  const game = await create(NOUGHTS);
  await withPage(browser, DESKTOP, async (page) => {
    const ownStyles = "<style>html { font-size: 62.5% } * { text-transform: uppercase }</style>";
    await open(page, game, undefined, { html: THEMED_PAGE + ownStyles });
    await page.waitForFunction(() => document.title === "Your turn!");
    const look = await page.locator(".headline").evaluate((it) => {
      const { color, fontSize, textTransform } = getComputedStyle(it);
      return [color, parseFloat(fontSize) >= 16, textTransform];
    });
    assert.deepEqual(look, ["rgb(107, 63, 160)", true, "none"]);
    const box = await page.locator(".board").boundingBox();
    await pick(page, "a1");
    await says(page, "Waiting for <b>Bob</b>");
    assert.equal(await page.evaluate(() => window.notes), 0);
    await game.move(1, "b1");
    await says(page, /<b>Bob<\/b> plays b1\s*Your turn/, '[role="status"][aria-atomic]');
    assert.ok(await page.evaluate(() => window.notes));
    await press(page, "sound");
    await page.evaluate(() => (window.notes = 0));
    await pick(page, "a2");
    await says(page, "Waiting for");
    await game.move(1, "b2");
    assert.equal(await page.getByText("Back to the lobby").isVisible(), false);
    await pick(page, "a3");
    await reaches(page, 'data-status="finished"');
    await says(page, /You win\s*Three in a row/);
    await page.getByText("Back to the lobby").waitFor();
    assert.deepEqual(await page.locator(".board").boundingBox(), box);
    assert.equal(await page.evaluate(() => window.notes), 0);
    assert.deepEqual(
      (await raised(page, "parlor-move")).map((it) => it.move),
      ["a1", "b1", "a2", "b2", "a3"],
    );
    assert.equal((await raised(page, "parlor-end")).length, 1);
    await assertAccessible(page);

    await page.locator(".sheet .turn", { hasText: "b1" }).click();
    await says(page, "Replay: 2 of 5");
    await page.keyboard.press("ArrowLeft");
    await reaches(page, 'data-version="3"');
    await press(page, "autoplay");
    await says(page, "Replay: 3 of 5");
    await press(page, "present");
    await says(page, "You win");
    assert.equal(await control(page, "dice-check").count(), 0);

    await press(page, "rematch");
    await control(page, "rematch-cancel").waitFor();
    await page.reload();
    await control(page, "rematch-cancel").waitFor();
    assert.equal(await control(page, "sound").getAttribute("aria-label"), "Unmute");
    const { session, seatToken } = await game.as(1, "Rematch", { requestId: "a secret of some length" });
    await reaches(page, `session="${session.id}"`);
    await engine.call("SubmitMove", { sessionId: session.id, seatToken, move: "c3" });
    await pick(page, "a1");
    await says(page, "Waiting for");
  });
});

test("offers are made, withdrawn and answered on a phone, where nothing moves the board", async () => {
  const game = await create({ ...NOUGHTS, clock: { initial: "600s" } });
  await game.move(0, "a1");
  await game.move(1, "b1");
  await withPage(browser, PHONE, async (page) => {
    await open(page, game);
    await press(page, "draw");
    const box = await page.locator(".board").boundingBox();
    await pick(page, "c3");
    await says(page, /Waiting for.*You offer a draw/);
    await press(page, "withdraw");
    await press(page, "takeback");
    await says(page, "You ask to take a move back");
    const { offer } = (await game.as(1, "GetSession")).session;
    await game.as(1, "AnswerOffer", { offerVersion: offer.version, accept: true });
    await says(page, "c3", ".undone");
    await press(page, "hint");
    await says(page, "which leads to a win", ".hint-panel");
    await game.as("owner", "PauseSession");
    await says(page, "Paused");
    assert.equal(await page.locator("[data-pickable], [data-running]").count(), 0);
    await game.as("owner", "ResumeSession");
    await game.as(1, "MakeOffer", { kind: "OFFER_KIND_DRAW" });
    await says(page, "offers a draw");
    await assertAccessible(page);
    assert.deepEqual(await page.locator(".board").boundingBox(), box);
    await press(page, "accept");
    await says(page, /Draw\s*By agreement/);
    await game.as(1, "Rematch", { requestId: "another secret of some length" });
    await press(page, "rematch-decline");
    await says(page, "declined", ".actions");
  });
});

test("a match shows the price of resigning, each game's result, the dice check and its file", async () => {
  const policy = { noHints: true, noOffers: ["OFFER_KIND_DRAW"] };
  const game = await create({
    gameId: "backgammon",
    seats: [{}, { name: "Bob" }],
    match: { points: 5 },
    policy,
  });
  await withPage(browser, { ...DESKTOP, colorScheme: "dark" }, async (page) => {
    await open(page, game);
    await press(page, "rules");
    await says(page, /fifteen checkers.*Not allowed\s*hints, draw offers/s, "dialog");
    await page.keyboard.press("Escape");
    assert.equal(await page.locator('[data-action="hint"], [data-action="draw"]').count(), 0);
    await press(page, "resign");
    await says(page, /Bob gets 2 points.*Offer 1 point \(single\)/, "dialog");
    await assertAccessible(page);
    await press(page, "resign-game");
    await says(page, /Bob wins 2 points\s*Game 1/);
    await press(page, "next-game");
    await says(page, "Game 2 · Match to 5", ".title");
    await game.as(1, "Resign", { wholeMatch: true });
    await says(page, "You win the match");
    await says(page, "The dice check out", ".extras");
    await press(page, "first");
    await says(page, "Game 1", ".title");
    await press(page, "later-game");
    await says(page, "Game 2", ".title");
    await press(page, "export");
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.locator('[data-format="mat"]').click(),
    ]);
    assert.match(readFileSync(await file.path(), "utf8"), /5 point match/);
  });
});

test("people at one screen see each other's secrets only when the device has been passed", async () => {
  const game = await create({ gameId: "liars-dice", seats: [{ name: "Ann" }, { name: "Bob" }] });
  const lowestBid = async (seat) => (await game.as(seat, "GetSession")).session.view.legalMoves[0];
  await withPage(browser, PHONE, async (page) => {
    await open(page, game, game.seatTokens.join(" "));
    await says(page, "Pass the device to Ann", ".notice");
    await press(page, "reveal");
    await says(page, /Rolled \d{5}/, ".sheet");
    await game.move(0, await lowestBid(0));
    await says(page, "Pass the device to Bob", ".notice");
    assert.equal(await page.locator("[data-cell], .sheet button").count(), 0);
    await assertAccessible(page);
    await page.locator('[data-action="seat"]', { hasText: "Ann" }).click();
    await says(page, "Pass the device to Ann", ".notice");
    await press(page, "reveal");
    await game.as("owner", "ResetSeatToken", { requestId: "a secret of some length" });
    await says(page, "Pass the device to Bob", ".notice");
  });
});

test("an open game at one screen follows the turn, and takes back at once", async () => {
  const game = await create(NOUGHTS);
  await withPage(browser, DESKTOP, async (page) => {
    await open(page, game, game.seatTokens.join(" "));
    await pick(page, "a1");
    await pick(page, "b1");
    await says(page, "Ann to move");
    await press(page, "takeback");
    await says(page, "b1", ".undone");
    await pick(page, "c1");
    await says(page, "c1", ".turn:not(.undone)");
    assert.equal(await page.evaluate(() => window.notes), 0);
  });
});

test("a table reviews its game, and leaves analysis and new sessions to a page that asks for them", async () => {
  const game = await create(NOUGHTS);
  for (const [nth, move] of ["a1", "b1", "a2", "b2", "a3"].entries()) await game.move(nth % 2, move);
  await withPage(browser, DESKTOP, async (page) => {
    await open(page, game);
    await press(page, "review");
    await press(page, "review-next");
    await says(page, "Blunder by <b>Bob</b>", ".review");
    assert.equal(await control(page, "carry-on").count(), 0);

    await page.locator("parlor-table").evaluate((table) => void (table.actions = "analyse carry-on"));
    await page.locator(".turn", { hasText: "b1" }).click();
    await press(page, "carry-on");
    await press(page, "position");
    await press(page, "analyse");
    const position = await engine.call("ExplorePosition", { gameId: NOUGHTS.gameId, moves: ["a1", "b1"] });
    for (const type of ["parlor-carry-on", "parlor-analyse"]) {
      const [{ session }] = await raised(page, type);
      assert.equal(session.view.position, position.view.position);
    }
  });
});

test("a table says why it cannot go on", async () => {
  const game = await create(NOUGHTS);
  await withPage(browser, DESKTOP, async (page) => {
    const fails = async (text, reason) => {
      await says(page, text, ".notice");
      await reaches(page, 'data-status="failed"');
      assert.equal((await raised(page, "parlor-error")).at(-1).reason, reason);
    };
    const set = (properties) =>
      page.locator("parlor-table").evaluate((it, to) => void Object.assign(it, to), properties);
    await open(page, game, undefined, { origin: siteUrl.replace("127.0.0.1", "localhost") });
    await fails("cors_origins", "ORIGIN_NOT_ALLOWED");
    await open(page, game, "wrong");
    await fails("This link does not open the game", "BAD_TOKEN");
    await assertAccessible(page);
    await set({ token: game.seatTokens[0] });
    await says(page, "Your turn");
    await game.as("owner", "ResetSeatToken", { requestId: "a secret of some length" });
    await fails("You no longer have this seat", "BAD_TOKEN");
    await game.as("owner", "AbortSession");
    await game.as("owner", "DeleteSession");
    await set({ token: game.seatTokens[1] });
    await fails("There is no such game", "SESSION_NOT_FOUND");
    await set({ engine: "ftp://nowhere" });
    await fails("engine attribute", "INVALID_FIELD");
  });
});

test("tables share a page, take early properties, and close when removed", { timeout: 120_000 }, async () => {
  const [game, waiting] = await Promise.all([
    create(NOUGHTS),
    create({ ...NOUGHTS, seats: [{}, { open: true }] }),
  ]);
  const html = `<parlor-table id="early"></parlor-table>
    <parlor-table session="${waiting.sessionId}" token="${waiting.seatTokens[0]}"><p slot="waiting">Invite</p></parlor-table>
    <script>Object.assign(early, { session: "${game.sessionId}", token: "${game.seatTokens[1]}" })</script>
    ${SHORT_PAGE.split("\n")[0]}`;
  await withPage(browser, DESKTOP, async (page) => {
    await open(page, game, "", { html });
    await says(page, "Waiting for Ann", "#early .status");
    const { height } = await page.locator("#early").boundingBox();
    assert.ok(height > 480 && height <= 800);
    await page.getByText("Invite").waitFor();
    await press(page, "leave");
    await says(page, "You have left", ".notice");
    assert.equal((await waiting.as("owner", "GetSession")).session.endReason, "cancelled");
    const seat = async () => (await game.as(0, "GetSession", { includeConnected: true })).session.seats[1];
    assert.equal((await seat()).connected, true);
    await page.locator("#early").evaluate((table) => table.remove());
    while ((await seat()).connected) await page.evaluate(() => new Promise(requestAnimationFrame));
  });
});

test("a move is sent once the engine is back, and a table follows it back to a backup", async () => {
  const game = await create(NOUGHTS);
  const [store, backup] = ["parlor.db", "backup"].map((name) => join(engine.folder, name));
  await withPage(browser, DESKTOP, async (page) => {
    const previews = page.waitForResponse(/PreviewPicks/);
    await open(page, game);
    await (await previews).finished();
    await engine.kill();
    await says(page, "Reconnecting");
    await pick(page, "b2");
    await says(page, "will be sent");
    for (const suffix of ["", "-wal"]) copyFileSync(store + suffix, backup + suffix);
    await engine.start();
    await says(page, "Waiting for");
    await says(page, "b2", ".sheet");

    await engine.kill();
    for (const suffix of ["", "-wal"]) copyFileSync(backup + suffix, store + suffix);
    await engine.start();
    await says(page, /Your turn\s*The server went back/);
  });
});

test("a page cannot spoil the table by changing the session that it is given", async () => {
  const game = await create(NOUGHTS);
  await withPage(browser, DESKTOP, async (page) => {
    await page.addInitScript(() =>
      addEventListener("parlor-change", ({ detail }) => (detail.session.status = "SESSION_STATUS_ABORTED")),
    );
    await open(page, game);
    await pick(page, "a1");
    await says(page, "Waiting for <b>Bob</b>");
  });
});
