// Following a session through failures that a real engine cannot be made to produce on cue.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { Api } from "../src/api/api.js";
import { unreachable } from "../src/api/errors.js";
import { LiveSession } from "../src/session/live-session.js";
import { keys, MAX_SESSIONS, noteOpened, save } from "../src/shared/storage.js";

const ENGINE = "http://engine.test";
Object.assign(globalThis, {
  addEventListener() {},
  document: { baseURI: ENGINE },
  location: new URL(ENGINE),
});

const step = (version, updateTime) => ({ event: { version }, session: { version, updateTime } });

// Follows a session whose watches give these messages, and are each cut off after them.
async function follow(...watches) {
  const api = {
    async *watch() {
      if (watches.length === 0) live.dispatchEvent(new Event("done"));
      yield* watches.shift() ?? [];
      throw unreachable();
    },
    readLog: () => [step("1"), step("2")],
    noteTime() {},
    now: Date.now,
  };
  const live = new LiveSession(api, "id");
  const versions = [];
  live.addEventListener("step", () => versions.push(live.version));
  live.addEventListener("connection", () => live.isRewound && live.dispatchEvent(new Event("done")));
  await once(live, "done");
  live.close();
  return { versions, isRewound: live.isRewound };
}

test("a resumed watch gives each step once, and notices a log that has changed", async () => {
  const first = [{ session: step("2", "noon").session }];
  const [same, changed] = await Promise.all([
    follow(first, [step("2", "noon"), step("3", "one")]),
    follow(first, [step("2", "one"), step("3", "one")]),
  ]);
  assert.deepEqual(same, { versions: [2, 3], isRewound: false });
  assert.deepEqual(changed, { versions: [2], isRewound: true });
});

test("a proxy's 404 is an outage only once the engine has answered", async (t) => {
  const statuses = [404, 200, 404];
  t.mock.method(globalThis, "fetch", async () => new Response("{}", { status: statuses.shift() }));
  const api = new Api(ENGINE);
  await assert.rejects(api.call("GetSession", {}), { transient: false });
  await api.call("GetSession", {});
  await assert.rejects(api.call("GetSession", {}), { transient: true });
});

test("an outage that ends just after a socket has failed does not leave the watch on HTTP", async (t) => {
  const outcomes = ["onopen", "onerror", "onopen"];
  globalThis.WebSocket = class {
    constructor() {
      setImmediate(() => this[outcomes.shift()]());
    }
    send() {
      this.onmessage({ data: '{"by": "socket"}' });
      this.onclose({ code: 1000 });
    }
    close() {}
  };
  t.mock.method(globalThis, "fetch", async () => new Response('{"by": "http"}\n'));
  const api = new Api(ENGINE);
  const messages = [];
  for (let count = 0; count < 2; count++) {
    for await (const { by } of api.watch({}, new AbortController().signal)) messages.push(by);
  }
  assert.deepEqual(messages, ["socket", "socket"]);
});

test("the sessions that were opened longest ago are forgotten, unless they are saved games", (t) => {
  const stored = (globalThis.localStorage = Object.create({
    getItem: (key) => stored[key],
    setItem: (key, value) => (stored[key] = value),
    removeItem: (key) => delete stored[key],
  }));
  t.after(() => delete globalThis.localStorage);
  let now = 0;
  t.mock.method(Date, "now", () => ++now);
  const ids = ["saved", "old", "reopened"];
  for (const id of ids) {
    noteOpened(id);
    for (const key of [`dice/${id}`, `call/${id}/0/request`, `rematch/${id}/0`]) save(key, {});
  }
  save("game/saved/1", {});
  noteOpened("reopened");
  const counts = () => ids.map((id) => keys("").filter((key) => key.includes(`/${id}`)).length);
  for (let count = 2; count < MAX_SESSIONS; count++) noteOpened(`other${count}`);
  assert.deepEqual(counts(), [5, 4, 4]);
  noteOpened("newest");
  assert.deepEqual(counts(), [5, 0, 4]);
});
