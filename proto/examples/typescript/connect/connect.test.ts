// The official Connect clients against a real engine. `npm test` runs it, and needs buf.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { after, describe, test } from "node:test";

import { Code, ConnectError, createClient, type Transport } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import * as node from "@connectrpc/connect-node";
import * as web from "@connectrpc/connect-web";

import { ErrorInfoSchema } from "../generated/connect/error_details_pb.js";
import { GameService } from "../generated/connect/parlor/v1/game_service_pb.js";
import { SessionService } from "../generated/connect/parlor/v1/session_service_pb.js";

const PROGRAM = process.env.TEST_ENGINE ?? "../../../target/debug/parlor-engine";
const GAME = "noughts-and-crosses";
const QUICK_WIN = ["a1", "b1", "a2", "b2", "a3"];

async function startEngine(): Promise<string> {
  const engine = spawn(PROGRAM, ["--store=memory", "--listen=0"], { stdio: "pipe" });
  after(() => engine.kill());
  for await (const line of createInterface(engine.stderr)) {
    const address = /listening on (\S+)/.exec(line)?.[1];
    if (address) return `http://${address}`;
  }
  throw new Error("the engine did not start");
}

function refusedWith(code: Code, reason: string): (error: unknown) => boolean {
  return (caught) => {
    const error = ConnectError.from(caught);
    assert.deepEqual([error.code, error.findDetails(ErrorInfoSchema)[0]?.reason], [code, reason]);
    return true;
  };
}

async function all<T>(stream: AsyncIterable<T>): Promise<T[]> {
  const items: T[] = [];
  for await (const item of stream) items.push(item);
  return items;
}

function testTransport(transport: Transport, canUpload: boolean): void {
  const sessions = createClient(SessionService, transport);

  void test("plays a game while it watches, and downloads it", async () => {
    const { session, seatTokens, ownerToken } = await sessions.createSession({ gameId: GAME });
    const owner = { sessionId: session?.id, seatToken: ownerToken };
    const watch = sessions.watchSession(owner)[Symbol.asyncIterator]();
    let latest = session;
    for (const [turn, move] of QUICK_WIN.entries()) {
      const seen = await watch.next();
      assert.equal(seen.done ? undefined : seen.value.session?.version, latest?.version);
      const seatToken = seatTokens[turn % 2];
      latest = (await sessions.submitMove({ ...owner, seatToken, move })).session;
    }
    const rest = await all({ [Symbol.asyncIterator]: () => watch });
    assert.deepEqual(rest.at(-1)?.session?.winners, [0]);
    assert.deepEqual((await sessions.getSession(owner)).session, rest.at(-1)?.session);

    const chunks = await all(sessions.downloadSession({ request: owner }));
    const file = Buffer.concat(chunks.map((chunk) => chunk.data));
    assert.deepEqual(file, Buffer.from((await sessions.exportSession(owner)).data));
    if (!canUpload) return;
    const messages = [
      { request: {}, size: BigInt(file.length), data: file.subarray(0, 100) },
      { data: file.subarray(100) },
    ];
    const { response } = await sessions.uploadSession(createAsyncIterable(messages));
    assert.deepEqual(response?.session?.winners, [0]);
  });

  void test("reads the code and reason of each refusal", async () => {
    const games = createClient(GameService, transport);
    const noGame = refusedWith(Code.NotFound, "GAME_NOT_FOUND");
    await assert.rejects(games.getGame({ gameId: "?" }), noGame);
    const headers = { authorization: "Bearer wrong" };
    const badKey = refusedWith(Code.Unauthenticated, "BAD_API_KEY");
    await assert.rejects(games.listGames({}, { headers }), badKey);

    const { session, seatTokens } = await sessions.createSession({ gameId: GAME });
    const seat = { sessionId: session?.id, seatToken: seatTokens[1] };
    const notYourTurn = refusedWith(Code.FailedPrecondition, "NOT_YOUR_TURN");
    await assert.rejects(sessions.submitMove({ ...seat, move: "a1" }), notYourTurn);
    const badToken = refusedWith(Code.PermissionDenied, "BAD_TOKEN");
    await assert.rejects(all(sessions.watchSession({ ...seat, seatToken: "wrong" })), badToken);
    // The header alone, since the client would end the call itself at a deadline that it knew of.
    const brief = sessions.watchSession(seat, { headers: { "connect-timeout-ms": "50" } });
    await assert.rejects(all(brief), refusedWith(Code.DeadlineExceeded, "DEADLINE_EXCEEDED"));
  });
}

const baseUrl = await startEngine();
for (const useBinaryFormat of [false, true]) {
  for (const useHttpGet of [false, true]) {
    const options = { baseUrl, useBinaryFormat, useHttpGet };
    const form = `${useBinaryFormat ? "protobuf" : "JSON"}${useHttpGet ? " with GET" : ""}`;
    void describe(`connect-web in ${form}`, () => {
      testTransport(web.createConnectTransport(options), false);
    });
    for (const httpVersion of ["1.1", "2"] as const) {
      void describe(`connect-node in ${form}, with gzip over HTTP/${httpVersion}`, () => {
        const gzip = { sendCompression: node.compressionGzip, compressMinBytes: 1 };
        testTransport(node.createConnectTransport({ ...options, ...gzip, httpVersion }), true);
      });
    }
  }
}
