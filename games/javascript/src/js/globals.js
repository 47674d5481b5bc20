// Takes away what a game must not have, and adds `console` and `structuredClone`.

/**
 * @param {unknown} value
 * @returns {string}
 */
function show(value) {
  if (value instanceof Map || value instanceof Set) return show([...value]);
  if (typeof value !== "object" || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return String(value);
  }
}

/**
 * @param {any} value
 * @returns {any}
 */
function clone(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(clone);
  if (value instanceof Map) return new Map(clone([...value]));
  if (value instanceof Set) return new Set(clone([...value]));
  if (ArrayBuffer.isView(value)) return /** @type {Uint8Array} */ (value).slice();
  const copy = { ...value };
  for (const key of Object.keys(copy)) copy[key] = clone(copy[key]);
  return copy;
}

/**
 * @param {() => boolean} mayLog
 * @param {(line: string) => void} write
 */
export default function install(mayLog, write) {
  for (const name of ["Promise", "queueMicrotask", "SharedArrayBuffer", "Atomics"]) {
    Reflect.deleteProperty(globalThis, name);
  }
  // So that a player's word is an ordinary key, even if it is this one.
  Reflect.deleteProperty(Object.prototype, "__proto__");
  Math.random = () => {
    throw new Error("a game has no Math.random(): return { chance: n } or { shuffle: n } from turn()");
  };
  /** @param {unknown[]} values */
  const log = (...values) => {
    if (mayLog()) write(values.map(show).join(" ").replace(/\p{Surrogate}/gu, "\ufffd"));
  };
  const console = { log, info: log, debug: log, warn: log, error: log };
  Object.assign(globalThis, { console, structuredClone: clone });
}
