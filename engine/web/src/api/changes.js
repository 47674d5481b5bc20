// Merges messages that hold only what changed. Nothing is altered in place, so each step keeps its own
// session, and shares with the step before it whatever did not change.

/** @import { Cell, Changes, Session, View, WatchSessionRequest, WatchSessionResponse } from "./types.js" */

/** Makes a request ask for only what changed. */
export const ONLY_CHANGES = /** @type {const} */ ({ detail: "DETAIL_CHANGES" });

/**
 * Watches for changes, and yields whole sessions. If a message does not fit, it and all later ones are read
 * whole, so that the same fault cannot come again.
 * @param {(request: WatchSessionRequest) => AsyncIterable<WatchSessionResponse>} open
 * @param {WatchSessionRequest} request
 * @returns {AsyncGenerator<WatchSessionResponse>}
 */
export async function* wholeSessions(open, request) {
  let { afterVersion } = request;
  /** @type {Session | undefined} */
  let session = {};
  for await (const message of open({ ...request, ...ONLY_CHANGES })) {
    session = merge(session, message);
    if (!session) break;
    afterVersion = session.version;
    yield { ...message, session };
  }
  if (!session) yield* open({ ...request, afterVersion });
}

/**
 * @param {Session} held
 * @param {WatchSessionResponse} message
 * @returns {Session | undefined} The whole session, or undefined if the changes do not fit the held one.
 */
export function merge(held, { event, session = {} }) {
  const { changes, view, results, ...replaced } = session;
  if (!changes) return session;
  if (!held.version || changes.sinceVersion !== held.version) return undefined;
  const merged = { ...held };
  delete merged.offer;
  delete merged.paused;
  if (event) merged.updateTime = event.time;
  if (results) merged.results = [...(held.results ?? []), ...results];
  if (view) merged.view = mergeView(held.view ?? {}, view, changes);
  return view && !merged.view ? undefined : Object.assign(merged, replaced);
}

/**
 * @param {View} held
 * @param {View} view
 * @param {Changes} changes
 * @returns {View | undefined}
 */
function mergeView(held, view, changes) {
  const merged = { ...view };
  if (changes.stateJson) {
    const { start = 0, length = 0, text = "" } = changes.stateJson;
    const { stateJson = "" } = held;
    if (start + length > stateJson.length) return undefined;
    merged.stateJson = stateJson.slice(0, start) + text + stateJson.slice(start + length);
  }
  if (changes.cellCount !== undefined) {
    const cells = mergeCells(held.scene?.cells, view.scene?.cells, changes);
    if (!cells) return undefined;
    merged.scene = { ...view.scene, cells };
  }
  return merged;
}

/**
 * @param {Cell[] | undefined} earlier
 * @param {Cell[] | undefined} changed
 * @param {{cellCount?: number, cellIndexes?: number[]}} places A session's `changes`, or a preview.
 * @returns {Cell[] | undefined} All the cells, or undefined if one is missing or has no place.
 */
export function mergeCells(earlier = [], changed = [], { cellCount = 0, cellIndexes = [] }) {
  if (cellIndexes.length !== changed.length) return undefined;
  const cells = earlier.slice(0, cellCount);
  for (const [nth, index] of cellIndexes.entries()) {
    if (index > cells.length) return undefined;
    cells[index] = changed[nth];
  }
  return cells.length === cellCount ? cells : undefined;
}

/**
 * Compares messages, or parts of them. Their JSON texts would not do, since merging reorders their fields.
 * @param {any} one
 * @param {any} other
 * @returns {boolean}
 */
export function isEqual(one, other) {
  if (one === other || !(one instanceof Object && other instanceof Object)) return one === other;
  return Object.keys({ ...one, ...other }).every((key) => isEqual(one[key], other[key]));
}
