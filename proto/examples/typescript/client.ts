// Plays noughts and crosses on a Parlor engine, with one move on each line of input.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { ProtoGrpcType as Details } from "./generated/error_details.js";
import type { CreateSessionResponse__Output as Created } from "./generated/parlor/v1/CreateSessionResponse.js";
import type { SubmitMoveResponse__Output as Moved } from "./generated/parlor/v1/SubmitMoveResponse.js";
import type { WatchSessionResponse__Output as Step } from "./generated/parlor/v1/WatchSessionResponse.js";
import type { ProtoGrpcType as Sessions } from "./generated/session_service.js";
import type { ProtoGrpcType as Statuses } from "./generated/status.js";

// The options are those with which package.json generates the types.
const definitions = loadSync(
  ["parlor/v1/session_service.proto", "google/rpc/status.proto", "google/rpc/error_details.proto"],
  {
    includeDirs: ["../..", "node_modules/google-proto-files"],
    longs: Number,
    enums: String,
    defaults: true,
  },
);
const { parlor, google } = grpc.loadPackageDefinition(definitions) as unknown as Sessions &
  Statuses &
  Details;

const client = new parlor.v1.SessionService(
  process.env.PARLOR_SERVER ?? "127.0.0.1:50051",
  grpc.credentials.createInsecure(),
  {
    "grpc.service_config": readFileSync("../../service-config.json", "utf8"),
    "grpc.keepalive_time_ms": 30_000,
  },
);
// grpc-js takes waitForReady from here, and not from the service config.
const metadata = new grpc.Metadata({ waitForReady: true });
if (process.env.PARLOR_KEY) metadata.set("authorization", `Bearer ${process.env.PARLOR_KEY}`);

function call<Reply>(start: (done: grpc.requestCallback<Reply>) => void): Promise<Reply> {
  return new Promise((resolve, reject) => {
    start((error, reply) => (error ? reject(error) : resolve(reply!)));
  });
}

/** Prints every event once, however often the stream breaks. */
async function watch(sessionId: string, seatToken: string): Promise<void> {
  let afterVersion = 0;
  for (;;) {
    try {
      const steps = client.watchSession({ sessionId, seatToken, afterVersion }, metadata);
      for await (const { session } of steps as AsyncIterable<Step>) {
        afterVersion = session!.version;
        console.log(`event ${afterVersion}: ${session!.view?.position ?? ""}`);
      }
      return;
    } catch (error) {
      if ((error as grpc.ServiceError).code !== grpc.status.UNAVAILABLE) throw error;
      await sleep(250);
    }
  }
}

async function play(created: Created): Promise<void> {
  let session = created.session!;
  for await (const move of createInterface(process.stdin)) {
    const request = {
      sessionId: session.id,
      seatToken: created.seatTokens[session.view!.toMove[0]],
      move,
      expectedVersion: session.version,
      // The channel retries by itself, and this makes the move count once.
      requestId: randomUUID(),
    };
    try {
      session = (await call<Moved>((done) => client.submitMove(request, metadata, done))).session!;
    } catch (error) {
      const reason = reasonOf(error as grpc.ServiceError);
      if (reason !== "ILLEGAL_MOVE" && reason !== "UNREADABLE_MOVE") throw error;
      console.log(`refused ${reason}: ${(error as grpc.ServiceError).details}`);
    }
    if (session.status !== "SESSION_STATUS_ACTIVE") return;
  }
  throw new Error("the input ended before the game");
}

function reasonOf(error: grpc.ServiceError): string | undefined {
  const [bytes] = error.metadata.get("grpc-status-details-bin");
  if (!Buffer.isBuffer(bytes)) return undefined;
  const { details } = google.rpc.Status.deserialize(bytes);
  const info = details.find((detail) => detail.type_url.endsWith("/google.rpc.ErrorInfo"));
  return info && google.rpc.ErrorInfo.deserialize(Buffer.from(info.value)).reason;
}

const table = { gameId: "noughts-and-crosses", requestId: randomUUID() };
const created = await call<Created>((done) => client.createSession(table, metadata, done));
console.log(`session ${created.session!.id}`);
await Promise.all([watch(created.session!.id, created.ownerToken), play(created)]);
client.close();
process.stdin.destroy();
