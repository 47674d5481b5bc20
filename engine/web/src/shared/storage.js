// JSON values in localStorage. The browser may refuse it or run out of room, and play must go on without it.

/** Keeps clear of the keys of a backend's own page. */
const PREFIX = "parlor/";
/** The keys that belong to one session are one of these, a slash, and then its id. */
const SESSION_KINDS = ["call", "dice", "opened", "rematch"];
/** Each takes a few hundred bytes, of the few megabytes that a site has. */
export const MAX_SESSIONS = 200;

/**
 * The saved value, or undefined if there is none that can be read. The caller must check its shape.
 * @param {string} key
 * @returns {any}
 */
export function load(key) {
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + key) ?? ""));
}

/**
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} Whether the value was saved.
 */
export function save(key, value) {
  const write = () => {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  };
  return attempt(write) ?? false;
}

/** @param {string} key */
export function remove(key) {
  attempt(() => localStorage.removeItem(PREFIX + key));
}

/**
 * The whole keys that begin with `prefix`.
 * @param {string} prefix
 * @returns {string[]}
 */
export function keys(prefix) {
  const all = attempt(() => Object.keys(localStorage)) ?? [];
  return all.filter((key) => key.startsWith(PREFIX + prefix)).map((key) => key.slice(PREFIX.length));
}

/**
 * Notes that a table has opened a session, and forgets those that were opened longest ago. A game that the
 * engine's own pages have saved stays until the player forgets it.
 * @param {string} sessionId
 */
export function noteOpened(sessionId) {
  save(`opened/${sessionId}`, Date.now());
  const ids = (/** @type {string} */ prefix) => keys(prefix).map((key) => key.split("/")[1]);
  const kept = new Set([sessionId, ...ids("game/")]);
  const others = ids("opened/").filter((id) => !kept.has(id));
  const opened = others.map((id) => ({ id, time: Number(load(`opened/${id}`)) || 0 }));
  opened.sort((one, other) => other.time - one.time);
  for (const { id } of opened.slice(MAX_SESSIONS - 1)) forgetSession(id);
}

/** @param {string} sessionId */
export function forgetSession(sessionId) {
  for (const key of keys("")) {
    const [kind, id] = key.split("/");
    if (id === sessionId && SESSION_KINDS.includes(kind)) remove(key);
  }
}

/**
 * @template Value
 * @param {() => Value} action
 * @returns {Value | undefined}
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
