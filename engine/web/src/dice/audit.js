// Checks a log's draws by the scheme in docs/backend/dice.md. It knows no game's rules, so it cannot tell
// which roll a drawn number stands for.

import { hmac, sha256 } from "./sha256.js";

/** @import { Chance, Event } from "../api/types.js" */
/** @import { DiceRecord } from "../session/entropy.js" */

/**
 * @typedef {object} Audit
 * @property {number} draws
 * @property {number} secret Draws whose values the game hides from this viewer.
 * @property {number} beforeOwnEntropy Draws that the engine could have chosen.
 */

/** The most things that a game may shuffle. */
const MAX_SHUFFLE = 1024;

export class AuditFailure extends Error {}

/**
 * @param {string} sessionId
 * @param {number} seatCount
 * @param {Event[]} log The whole log of a session that has ended.
 * @param {DiceRecord} record
 * @returns {Audit}
 * @throws {AuditFailure}
 */
export function audit(sessionId, seatCount, log, record) {
  const last = log.at(-1);
  const seed = decode((last?.finished ?? last?.aborted)?.diceSeed);
  check(seed.length > 0, "the server did not reveal its seed");
  const commitment = sha256(framed("dice-commit/1"), framed(sessionId), seed);
  check(commitment.join() === decode(record.commitment).join(), "the seed is not the one that was promised");

  const entropy = Array.from({ length: seatCount }, () => "");
  const hasMoved = new Set();
  const unseen = new Set(record.entropy);
  const counts = { draws: 0, secret: 0, beforeOwnEntropy: 0 };
  /** @type {Uint8Array | undefined} The same for every draw until a seat's entropy changes. */
  let context;
  log.forEach(({ version, joined, left, moved, chance }, index) => {
    const event = `event ${index + 1}`;
    check(Number(version) === index + 1, `${event} is missing`);
    const { seat = 0, entropy: added = "" } = /** @type {Event["moved"]} */ (joined ?? left ?? moved) ?? {};
    check(seat < seatCount, `${event} names no player`);
    // Entropy that could come or go after play began would let the engine steer the draws.
    if (joined || left) {
      check(counts.draws === 0 && hasMoved.size === 0, `${event} changes a player after play began`);
      entropy[seat] = "";
    }
    if (added) {
      check(!entropy[seat] && !hasMoved.has(seat), `${event} adds randomness too late`);
      entropy[seat] = added;
      unseen.delete(added);
    }
    if (joined || left || added) context = undefined;
    if (moved) hasMoved.add(seat);
    if (chance) {
      context ??= sha256(framed("dice-context/1"), framed(sessionId), ...entropy.map(decode).map(framed));
      const { count, isSecret } = checkChance(chance, counts.draws, seed, context, event);
      counts.draws += count;
      if (isSecret) counts.secret += count;
      if (!entropy.some((it) => record.entropy.includes(it))) counts.beforeOwnEntropy += count;
    }
  });
  check(unseen.size === 0, "the randomness that this browser added is missing");
  return counts;
}

/**
 * @param {Chance} chance
 * @param {number} due The number of the next draw.
 * @param {Uint8Array} seed
 * @param {Uint8Array} context
 * @param {string} event
 * @returns {{count: number, isSecret: boolean}}
 */
function checkChance({ draw, shuffle }, due, seed, context, event) {
  check(!draw !== !shuffle, `${event} is not one draw or one shuffle`);
  check(Number((draw ?? shuffle)?.number ?? 0) === due, `${event} is not the draw that was due`);
  if (draw) {
    const range = BigInt(draw.range ?? 0);
    check(range > 0n, `${event} draws from nothing`);
    const isSecret = draw.value === undefined;
    const fits = isSecret || draw.value === String(drawn(seed, context, due, range));
    check(fits, `${event} is not what the seed gives`);
    return { count: 1, isSecret };
  }
  const { count = 0, order = [] } = shuffle ?? {};
  check(count >= 1 && count <= MAX_SHUFFLE, `${event} shuffles ${count} things`);
  if (order.length > 0) {
    const expected = Array.from({ length: count }, (_, place) => place);
    for (let place = count - 1; place > 0; place--) {
      const other = Number(drawn(seed, context, due + count - 1 - place, BigInt(place + 1)));
      [expected[place], expected[other]] = [expected[other], expected[place]];
    }
    check(expected.join() === order.join(), `${event} is not the order that the seed gives`);
  }
  return { count: count - 1, isSecret: order.length === 0 };
}

/**
 * @param {Uint8Array} seed
 * @param {Uint8Array} context
 * @param {number} number
 * @param {bigint} range
 * @returns {bigint}
 */
function drawn(seed, context, number, range) {
  const suffix = new DataView(new ArrayBuffer(12));
  suffix.setBigUint64(0, BigInt(number));
  for (let attempt = 0; ; attempt++) {
    suffix.setUint32(8, attempt);
    const value = new DataView(hmac(seed, context, new Uint8Array(suffix.buffer)).buffer).getBigUint64(0);
    if (value < 2n ** 64n - (2n ** 64n % range)) return value % range;
  }
}

/**
 * The bytes, after their length in four bytes.
 * @param {string | Uint8Array} value
 */
function framed(value) {
  const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
  const result = new Uint8Array([0, 0, 0, 0, ...bytes]);
  new DataView(result.buffer).setUint32(0, bytes.length);
  return result;
}

/** @param {string} [base64] */
function decode(base64 = "") {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

/**
 * @param {boolean} condition
 * @param {string} failure
 */
function check(condition, failure) {
  if (!condition) throw new AuditFailure(failure);
}
