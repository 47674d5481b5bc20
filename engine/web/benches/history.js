// Measures what the pages are sent for each step of a game, and how long a finished match takes to open.
//
//     node engine/web/benches/history.js [NOUGHTS_GAMES] [BACKGAMMON_GAMES] [RUNS]
//
// Random bots play the matches. Each is opened by a watcher, with the pages' files already in the cache.

import { setTimeout as sleep } from "node:timers/promises";

import { DESKTOP, launchBrowser, withPage } from "../tests/support/browser.js";
import { startEngine } from "../tests/support/engine.js";

const [noughtsGames = 1000, backgammonGames = 25, runs = 5] = process.argv.slice(2).map(Number);
const STILL = { ...DESKTOP, reducedMotion: "reduce" };
const LIVE_MOVES = 50;
const POLL_MS = 200;

const median = (figures) => figures.toSorted((one, other) => one - other)[figures.length >> 1];
const mean = (figures) => figures.reduce((sum, figure) => sum + figure) / figures.length;

async function finishedMatch(request) {
  const seats = [{ bot: "random" }, { bot: "random" }];
  let { session } = await engine.call("CreateSession", { ...request, seats, public: true });
  while (session.status !== "SESSION_STATUS_FINISHED") {
    await sleep(POLL_MS);
    ({ session } = await engine.call("GetSession", { sessionId: session.id }));
  }
  return session;
}

// From the start of a load until the score sheet has all its moves. The bytes are those of the history.
async function timeOpening(page, network, session) {
  await page.goto("about:blank");
  const watches = new Set();
  let bytes = 0;
  network.removeAllListeners();
  network.on("Network.requestWillBeSent", ({ requestId, request }) => {
    if (request.url.endsWith("/WatchSession")) watches.add(requestId);
  });
  network.on("Network.dataReceived", ({ requestId, dataLength }) => {
    if (watches.has(requestId)) bytes += dataLength;
  });
  await page.goto(`${engine.url}/#/game/${session.id}`);
  const shown = await page.waitForFunction(
    () =>
      document.querySelector("parlor-table")?.shadowRoot?.querySelector(".sheet .turn") && performance.now(),
  );
  return { ms: await shown.jsonValue(), bytes };
}

async function measureOpening(gameId, games, options) {
  const session = await finishedMatch({ gameId, match: { games }, options });
  await withPage(browser, STILL, async (page, context) => {
    const network = await context.newCDPSession(page);
    await network.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
    const openings = [];
    for (let run = 0; run <= runs; run++) openings.push(await timeOpening(page, network, session));
    // The first run fills the cache.
    const [ms, bytes] = ["ms", "bytes"].map((name) => median(openings.slice(1).map((it) => it[name])));
    const figures = `${(bytes / 1e6).toFixed(2)} MB, ${(ms / 1000).toFixed(2)} s`;
    console.log(`${gameId}, ${games} games, ${session.version} events: ${figures}`);
  });
}

// The mean size of the messages with an event, in the watch of one seat while both play their first moves.
async function measureSteps(gameId) {
  const created = await engine.call("CreateSession", { gameId, match: { games: 100 } });
  const as = async (seat, name, fields) => {
    const request = { sessionId: created.session.id, seatToken: created.seatTokens[seat], ...fields };
    return (await engine.call(name, request)).session;
  };
  await withPage(browser, STILL, async (page) => {
    const sizes = [];
    page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => {
        if (JSON.parse(payload).event) sizes.push(Buffer.byteLength(payload));
      }),
    );
    await page.goto(engine.seatLink(created));
    await page.locator('parlor-table[data-status="active"]').waitFor();
    let { session } = created;
    for (let count = 0; count < LIVE_MOVES; count++) {
      const [seat] = session.view.toMove;
      const { legalMoves } = (await as(seat, "GetSession")).view;
      session = await as(seat, "SubmitMove", { move: legalMoves.includes("roll") ? "roll" : legalMoves[0] });
    }
    await page.locator(`parlor-table[data-version="${session.version}"]`).waitFor();
    console.log(`${gameId}, ${sizes.length} steps of play: ${Math.round(mean(sizes))} bytes for each`);
  });
}

const [engine, browser] = await Promise.all([startEngine(), launchBrowser()]);
try {
  await measureSteps("backgammon");
  await measureOpening("noughts-and-crosses", noughtsGames);
  // With a cube, random bots would drop most games within a few moves.
  await measureOpening("backgammon", backgammonGames, { cube: "false" });
} finally {
  await Promise.all([browser.close(), engine.stop()]);
}
