// The games that this browser has saved. Each has a key of its own, so tabs never overwrite each other's.

import * as storage from "../shared/storage.js";

/** @import { FindSessionRequest, SessionSummary } from "../api/types.js" */
/**
 * One way into a session. A browser has several if its tabs take different seats.
 * @typedef {object} Saved
 * @property {string} id The session's id.
 * @property {number} place Which of this session's it is, from 1.
 * @property {string[]} tokens The seats' tokens. A watcher has none.
 * @property {number[]} [seats] The seat of each token, once it is known.
 * @property {string} [spectatorToken]
 * @property {string} [ownerToken]
 * @property {string} [inviteCode]
 * @property {FindSessionRequest} [search] The request that found the seat.
 * @property {string[]} [warnings] What the engine said of an imported file.
 * @property {SessionSummary} [summary] The session as it was last seen.
 */

/**
 * What localStorage refused. It outlives a reload in sessionStorage, or else in the history's entry.
 * @type {Record<string, unknown>}
 */
const unsaved = { ...history.state?.unsaved };
try {
  Object.assign(unsaved, JSON.parse(sessionStorage.getItem("parlor/unsaved") ?? "{}"));
} catch {
  // Then the history's entry has it all.
}

export function keepUnsaved() {
  try {
    if (Object.keys(unsaved).length) sessionStorage.setItem("parlor/unsaved", JSON.stringify(unsaved));
    else sessionStorage.removeItem("parlor/unsaved");
  } catch {
    history.replaceState({ ...history.state, unsaved }, "");
  }
}

/**
 * @param {string} key
 * @returns {any}
 */
export const read = (key) => unsaved[key] ?? storage.load(key);

/**
 * @param {string} key
 * @param {unknown} value Undefined removes the key.
 */
export function write(key, value) {
  delete unsaved[key];
  if (value === undefined) storage.remove(key);
  else if (!storage.save(key, value)) unsaved[key] = value;
  keepUnsaved();
}

/** @param {string} prefix */
export function keys(prefix) {
  return [...new Set([...storage.keys(prefix), ...Object.keys(unsaved)])].filter((k) => k.startsWith(prefix));
}

/** @param {Saved} saved */
const keyOf = ({ id, place }) => `game/${id}/${place}`;

/** @param {Saved} saved */
export const lastsBeyondTab = (saved) => !(keyOf(saved) in unsaved);

/** @param {Saved} saved */
export const routeOf = ({ id, place }) => `#/game/${encodeURIComponent(id)}${place > 1 ? `/${place}` : ""}`;

/** @param {Saved} [saved] */
export const tokenOf = (saved) => saved?.tokens[0] ?? saved?.spectatorToken ?? saved?.ownerToken;

/**
 * Every saved game, or those of one session.
 * @param {string} [id]
 * @returns {Saved[]}
 */
export function savedGames(id) {
  const isWhole = (/** @type {any} */ saved) =>
    typeof saved?.id === "string" &&
    [saved.tokens, saved.seats ?? [], saved.summary?.seats ?? []].every(Array.isArray);
  const all = keys(id === undefined ? "game/" : `game/${id}/`).map(read);
  return all.filter(isWhole).sort((a, b) => a.place - b.place);
}

/**
 * Saves a way into a session, or finds it if it is saved already.
 * @param {Omit<Saved, "place">} fields
 */
export function saveGame(fields) {
  const others = savedGames(fields.id);
  const known = others.find((saved) => String(saved.tokens) === String(fields.tokens));
  const saved = { ...known, ...fields, place: known?.place ?? (others.at(-1)?.place ?? 0) + 1 };
  write(keyOf(saved), saved);
  return saved;
}

/**
 * Changes a saved game, unless another tab has forgotten it.
 * @param {Saved} saved
 * @param {Partial<Saved>} changes
 */
export function updateGame(saved, changes) {
  const stored = read(keyOf(saved));
  if (stored) write(keyOf(saved), { ...stored, ...changes });
  Object.assign(saved, changes);
}

/** @param {Saved} saved */
export function forgetGame(saved) {
  write(keyOf(saved), undefined);
  if (!savedGames(saved.id).length) storage.forgetSession(saved.id);
}

/**
 * What a list shows of a session.
 * @param {import("../api/types.js").Session} session
 * @returns {SessionSummary}
 */
export function summarise(session) {
  const { id, gameId, status, winners, allLost, match, clock, offer, imported, updateTime, view } = session;
  const seats = session.seats?.map(({ name, bot, open, score }) => ({ name, bot, open, score }));
  const toMove = view?.toMove;
  return { id, gameId, status, winners, allLost, match, clock, offer, imported, updateTime, seats, toMove };
}
