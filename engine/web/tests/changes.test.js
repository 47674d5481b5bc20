// Sessions that are merged from their changes are the same as those that the engine sends whole.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { pathOf } from "../src/api/api.js";
import { isEqual, merge, mergeCells, wholeSessions } from "../src/api/changes.js";
import { replyMessages } from "../src/api/streams.js";
import { startEngine } from "./support/engine.js";
import { examplePlugins } from "./support/examples.js";

const engine = await startEngine(["--plugins", examplePlugins()]);
after(() => engine.stop());

const DRAWN = { includeScene: true, includeText: true };
const MOVES = 30;
const SETUPS = [
  { gameId: "noughts-and-crosses", match: { games: 20 }, clock: { initial: "600s", increment: "1s" } },
  { gameId: "backgammon", match: { points: 5 } },
  { gameId: "liars-dice" },
  { gameId: "hearts" },
];

async function* watch(request) {
  const { signal } = new AbortController();
  const sent = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  };
  yield* replyMessages(await fetch(`${engine.url}/${pathOf("WatchSession")}`, sent), signal);
}

async function readAll(messages) {
  const all = [];
  for await (const message of messages) all.push(message);
  return all;
}

// Plays some moves, with a pause and an offer among them, and ends the session. Checks each move's reply.
async function play(setup) {
  const { session, seatTokens, ownerToken } = await engine.call("CreateSession", { ...setup, public: true });
  const call = async (name, seatToken, fields) =>
    (await engine.call(name, { sessionId: session.id, seatToken, ...fields })).session;
  let { view } = session;
  for (let count = 0; count < MOVES && view.toMove; count++) {
    const token = seatTokens[view.toMove[0]];
    if (count === 2) for (const name of ["PauseSession", "ResumeSession"]) await call(name, ownerToken);
    if (count === 3 && setup.clock) await call("MakeOffer", token, { kind: "OFFER_KIND_DRAW" });
    const before = await call("GetSession", token, DRAWN);
    const move = before.view.legalMoves[count % 2] ?? before.view.legalMoves[0];
    const reply = await call("SubmitMove", token, { ...DRAWN, move, detail: "DETAIL_CHANGES" });
    assert.ok(reply.changes);
    assert.deepEqual(merge(before, { session: reply }), await call("GetSession", token, DRAWN));
    ({ view } = reply);
  }
  if (view.toMove) await call("AdjudicateSession", ownerToken, { winners: [0], reason: "time is up" });
  return { sessionId: session.id, tokens: [seatTokens[0], seatTokens[1], ""] };
}

describe("merged steps are the whole ones, for each viewer", { concurrency: true }, () => {
  for (const setup of SETUPS) {
    test(setup.gameId, async () => {
      const { sessionId, tokens } = await play(setup);
      for (const [nth, seatToken] of tokens.entries()) {
        const request = { sessionId, seatToken, ...DRAWN, afterVersion: String(nth * 4) };
        const details = [];
        const open = (sent) => (details.push(sent.detail), watch(sent));
        assert.deepEqual(await readAll(wholeSessions(open, request)), await readAll(watch(request)));
        assert.deepEqual(details, ["DETAIL_CHANGES"]);
      }
    });
  }
});

test("after a message is lost or does not fit, the rest are read whole", async () => {
  const { sessionId } = await play(SETUPS[0]);
  const request = { sessionId, ...DRAWN, afterVersion: "0" };
  const whole = await readAll(watch(request));
  const changes = await readAll(watch({ ...request, detail: "DETAIL_CHANGES" }));
  const at = changes.findIndex(({ session }) => session.changes?.stateJson && session.changes.cellIndexes);
  const withChanges = (fields) => {
    const { event, session } = changes[at];
    return changes.with(at, { event, session: { ...session, changes: { ...session.changes, ...fields } } });
  };
  for (const damaged of [
    changes.slice(1),
    changes.toSpliced(at, 1),
    withChanges({ stateJson: { start: 10_000 } }),
    withChanges({ cellCount: 100 }),
    withChanges({ cellIndexes: [] }),
  ]) {
    const open = (sent) => (sent.detail ? damaged : watch(sent));
    assert.deepEqual(await readAll(wholeSessions(open, request)), whole);
  }
});

test("a step shares the results of the one before, until a game ends", () => {
  const held = { version: "7", results: [{ reason: "first" }] };
  const next = (fields) => merge(held, { session: { changes: { sinceVersion: "7" }, ...fields } });
  assert.equal(next({ version: "8" }).results, held.results);
  assert.deepEqual(next({ results: [{ reason: "second" }] }).results, [
    { reason: "first" },
    { reason: "second" },
  ]);
  assert.equal(held.results.length, 1);
});

test("cells are replaced, added and dropped, but never left out", () => {
  const merged = (changed, cellIndexes, cellCount) =>
    mergeCells([..."abc"], [...changed], { cellIndexes, cellCount });
  assert.deepEqual(merged("XY", [1, 3], 4), [..."aXcY"]);
  assert.deepEqual(merged("", [], 2), [..."ab"]);
  assert.equal(merged("X", [4], 5), undefined);
  assert.equal(merged("X", [2], 2), undefined);
});

test("the order of fields does not make two views differ", () => {
  const view = { scene: { cells: [{ id: "a1" }], width: 3 }, stateJson: "{}" };
  assert.ok(isEqual(view, { stateJson: "{}", scene: { width: 3, cells: [{ id: "a1" }] } }));
  assert.ok(!isEqual(view, { ...view, scene: { width: 3, cells: [{ id: "a1", held: true }] } }));
  assert.ok(!isEqual(view, { ...view, scene: undefined }));
});
