// Keeps a script from carrying anything from one call to the next, and so between sessions.

const CHANGERS = ["add", "set", "delete", "clear", "getOrInsert", "getOrInsertComputed"];

function refuseChange() {
  throw new TypeError("this Map or Set is frozen");
}

/**
 * Assigning to a member that a frozen prototype has would fail, as `counts[word] = 1` would for the
 * word "constructor". A setter gives the object a member of its own instead.
 * @param {any} prototype
 */
function allowShadowing(prototype) {
  for (const key of Object.getOwnPropertyNames(prototype)) {
    const member = Object.getOwnPropertyDescriptor(prototype, key);
    if (!member?.writable || !member.configurable) continue;
    Object.defineProperty(prototype, key, {
      get: () => member.value,
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

/**
 * Freezes the roots and all that they hold.
 * @param {unknown[]} roots
 * @returns {RegExp[]} The expressions that remember a place, which do not work when frozen.
 */
function freezeAll(roots) {
  /** @type {Set<any>} */
  const found = new Set();
  /** @param {unknown} value */
  const add = (value) => {
    if (typeof value === "function" || (typeof value === "object" && value !== null)) found.add(value);
  };
  roots.forEach(add);
  const expressions = [];
  for (const value of found) {
    if (ArrayBuffer.isView(value)) continue;
    if (value instanceof RegExp && (value.global || value.sticky)) {
      expressions.push(value);
      continue;
    }
    add(Object.getPrototypeOf(value));
    if (typeof value === "function") add(value.prototype);
    if (Array.isArray(value)) value.forEach(add);
    else for (const key of Object.keys(value)) add(Object.getOwnPropertyDescriptor(value, key)?.value);
    if (value instanceof Map) for (const key of value.keys()) add(key);
    if (value instanceof Map || value instanceof Set) value.forEach(add);
    if ([Map, Set, WeakMap, WeakSet].some((kind) => value instanceof kind)) {
      for (const name of CHANGERS) Reflect.defineProperty(value, name, { value: refuseChange });
    }
    Object.freeze(value);
  }
  return expressions;
}

/**
 * Freezes all that a script can reach once its top level has run.
 * @param {object} game
 * @param {(code: string) => any} evaluate Runs code in the script's top-level scope.
 * @param {string[]} words Among them are the names of its top-level variables.
 * @returns {(() => string | undefined) | undefined} For after each call, unless nothing can change:
 *   names a variable that has changed.
 */
export default function lock(game, evaluate, words) {
  /** @type {Map<string, unknown>} */
  const values = new Map();
  for (const word of words) {
    try {
      values.set(word, evaluate(word));
    } catch {
      // The word is not a variable.
    }
  }
  [Object, Error, TypeError, RangeError, SyntaxError].forEach((kind) => allowShadowing(kind.prototype));
  const globals = Object.values(Object.getOwnPropertyDescriptors(globalThis)).map((it) => it.value);
  const expressions = freezeAll([game, globalThis, ...globals, ...values.values()]);

  /** @param {string} name */
  const isVariable = (name) => {
    try {
      evaluate(`${name} = ${name}`);
      return true;
    } catch {
      return false;
    }
  };
  // A declared function could be assigned to as well, but watching them all would slow every call.
  const names = [...values]
    .filter(([name, value]) => !(typeof value === "function" && value.name === name) && isVariable(name))
    .map(([name]) => name);
  if (names.length + expressions.length === 0) return undefined;
  /** @type {() => unknown[]} */
  const read = evaluate(`() => [${names}]`);
  const before = read();
  return () => {
    for (const expression of expressions) expression.lastIndex = 0;
    const now = read();
    for (let i = 0; i < now.length; i++) if (!Object.is(now[i], before[i])) return names[i];
    return undefined;
  };
}
