// What the pages fetch and send, and how they cope with the network.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { DESKTOP, launchBrowser, withPage } from "./support/browser.js";
import { startEngine } from "./support/engine.js";

const engine = await startEngine(["--log", "debug"]);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), engine.stop()]));

const MAX_FIRST_LOAD = 150_000;
const STILL = { ...DESKTOP, reducedMotion: "reduce" };

const create = (gameId, seats) => engine.call("CreateSession", { gameId, seats });
const pickable = (page, id) => page.locator(`[aria-busy="false"] [data-cell="${id}"][data-pickable]`);

function move(created, seat, text) {
  const request = { sessionId: created.session.id, seatToken: created.seatTokens[seat], move: text };
  return engine.call("SubmitMove", request);
}

// The bytes of all HTTP replies, headers included, until `isReady` resolves and the network is quiet.
function firstLoad(url, isReady) {
  return withPage(browser, STILL, async (page, context) => {
    const network = await context.newCDPSession(page);
    const [origins, sizes] = [new Set(), []];
    network.on("Network.requestWillBeSent", ({ request }) => {
      if (!request.url.startsWith("data:")) origins.add(new URL(request.url).origin);
    });
    network.on("Network.loadingFinished", ({ encodedDataLength }) => sizes.push(encodedDataLength));
    await network.send("Network.enable");
    await page.goto(url);
    await isReady(page);
    await page.waitForLoadState("networkidle");
    assert.deepEqual([...origins], [engine.url]);
    return sizes.reduce((sum, size) => sum + size);
  });
}

test(
  "a first load is small, and fetches nothing from another site",
  { skip: process.env.TEST_FROM_DISK },
  async (t) => {
    const home = await firstLoad(engine.url, (page) => page.locator(".scene svg").nth(3).waitFor());
    const created = await create("backgammon", [{}, { bot: "casual" }]);
    const table = await firstLoad(engine.seatLink(created), (page) =>
      page.locator("[data-pickable]").first().waitFor(),
    );
    t.diagnostic(`the home page takes ${home} bytes, and a backgammon table ${table}`);
    assert.ok(home < MAX_FIRST_LOAD && table < MAX_FIRST_LOAD);
  },
);

test("ten tabs all hear of their moves, and all can answer", () =>
  withPage(browser, STILL, async (first, context) => {
    const tabs = [];
    for (let count = 0; count < 10; count++) {
      const [page, created] = [count ? await context.newPage() : first, await create("noughts-and-crosses")];
      await page.goto(engine.seatLink(created, 1));
      await page.locator('parlor-table[data-status="active"]').waitFor();
      tabs.push({ page, created });
    }
    for (const { created } of tabs) await move(created, 0, "b2");
    for (const { page } of tabs) {
      await pickable(page, "a1").click();
      await page.locator('parlor-table[data-version="4"]').waitFor();
    }
  }));

test("a whole game is played by keyboard where no WebSocket gets through, and its token stays out of sight", () =>
  withPage(browser, STILL, async (page) => {
    const created = await create("noughts-and-crosses");
    const seen = [];
    page.on("request", (request) => seen.push(request.url(), request.headers().referer));
    page.on("console", (message) => seen.push(message.text()));
    await page.addInitScript(() => {
      window.WebSocket = class extends WebSocket {
        constructor(url) {
          super(url.replace("WatchSession", "Refused"));
        }
      };
    });
    await page.goto(engine.seatLink(created));
    await pickable(page, "a1").waitFor();
    for (let presses = 0; !(await page.locator("[data-cell]:focus").count()); presses++) {
      assert.ok(presses < 30, "Tab never reaches the board");
      await page.keyboard.press("Tab");
    }
    // Home goes to the first free square, so X fills the top row.
    for (const [version, answer] of [[3, "a1"], [5, "b1"], [9]]) {
      await pickable(page, "c3").waitFor();
      await page.keyboard.press("Home");
      await page.keyboard.press("Enter");
      await page.locator(`parlor-table[data-version="${version}"]`).waitFor();
      if (answer) await move(created, 1, answer);
    }
    await page.locator('parlor-table[data-status="finished"]').waitFor();
    seen.push(page.url(), await page.title(), engine.log);
    assert.ok(!seen.join().includes(created.seatTokens[0]));
  }));

test("a move that got no answer before a reload is played once", () =>
  withPage(browser, STILL, async (page) => {
    const created = await create("noughts-and-crosses");
    await page.goto(engine.seatLink(created));
    await page.route("**/SubmitMove", (route) => route.abort());
    const failed = page.waitForEvent("requestfailed", (request) => request.url().endsWith("SubmitMove"));
    await pickable(page, "b2").click();
    await failed;
    const address = page.url();
    await page.goto("about:blank");
    await page.unrouteAll();
    await page.goto(address);
    await page.locator('parlor-table[data-version="3"]').waitFor();
    const request = { sessionId: created.session.id, seatToken: created.ownerToken };
    assert.deepEqual((await engine.call("GetSession", request)).session.view.toMove, [1]);
  }));

test("a table asks only for changes, and reads the session whole when one is lost", () =>
  withPage(browser, STILL, async (page) => {
    const created = await create("noughts-and-crosses");
    const [sockets, calls] = [[], []];
    page.on("request", (request) => /WatchSession|SubmitMove/.test(request.url()) && calls.push(request));
    await page.routeWebSocket(/WatchSession/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((text) => (sockets.push(JSON.parse(text).detail), server.send(text)));
      server.onMessage((text) => {
        const { event, session } = JSON.parse(text);
        if (!(session?.changes && event?.moved?.move === "b1")) socket.send(text);
      });
    });
    await page.goto(engine.seatLink(created));
    await pickable(page, "a1").click();
    await page.locator('parlor-table[data-version="3"]').waitFor();
    await move(created, 1, "b1");
    await move(created, 0, "c1");
    await move(created, 1, "b2");
    await page.locator('parlor-table[data-version="6"]').waitFor();
    await pickable(page, "c3").waitFor();
    const free = await page.locator("[data-pickable]").evaluateAll((all) => all.map((it) => it.dataset.cell));
    assert.deepEqual(free.sort(), ["a2", "a3", "b3", "c2", "c3"]);
    assert.deepEqual(await page.locator(".sheet .move").allInnerTexts(), ["a1", "b1", "c1", "b2"]);
    assert.deepEqual(sockets, ["DETAIL_CHANGES", undefined]);
    assert.deepEqual(
      calls.map((request) => request.postDataJSON().detail),
      ["DETAIL_CHANGES", "DETAIL_CHANGES"],
    );
  }));
