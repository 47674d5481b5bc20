// What this browser keeps so that it can check a session's dice: the commitment, and its own entropy.

import { load, save } from "../shared/storage.js";

/** @import { Session } from "../api/types.js" */

/**
 * Both are in base64, as in the API.
 * @typedef {object} DiceRecord
 * @property {string} commitment As it was first seen, before the session ended.
 * @property {string[]} entropy What the engine has accepted from this browser.
 */

/**
 * @param {string} sessionId
 * @returns {DiceRecord | undefined}
 */
export function diceRecord(sessionId) {
  const record = load(`dice/${sessionId}`);
  return typeof record?.commitment === "string" && Array.isArray(record.entropy) ? record : undefined;
}

/**
 * Saves the commitment, unless one is saved already. Call it before sending any entropy.
 * @param {Session} session
 */
export function saveCommitment({ id = "", diceCommitment, diceSeed }) {
  if (diceCommitment && !diceSeed && !diceRecord(id)) {
    save(`dice/${id}`, { commitment: diceCommitment, entropy: [] });
  }
}

/**
 * Random bytes for the `entropy` of a join or a first move.
 * @returns {string}
 */
export function newEntropy() {
  return btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))));
}

/**
 * Notes that the engine accepted a call with this entropy, so that the log must show it.
 * @param {string} sessionId
 * @param {string} entropy
 */
export function saveAcceptedEntropy(sessionId, entropy) {
  const record = diceRecord(sessionId);
  if (record && !record.entropy.includes(entropy)) {
    save(`dice/${sessionId}`, { ...record, entropy: [...record.entropy, entropy] });
  }
}
