// Keeps a script from carrying anything from one call to the next, and so between sessions.

const CHANGERS = ["add", "set", "delete", "clear", "getOrInsert", "getOrInsertComputed"];

function refuseChange() {
  throw new TypeError("this Map or Set is frozen");
}

const REFUSALS = Object.fromEntries(CHANGERS.map((name) => [name, { value: refuseChange }]));

/**
 * Assigning to a member that a frozen prototype has would fail, as `counts[word] = 1` would for the
 * word "constructor". A setter gives the object a member of its own instead.
 * @param {any} prototype
 * @param {boolean} includesMethods A getter slows each call of a method.
 * @returns {unknown[]} The values that are now behind getters.
 */
function allowShadowing(prototype, includesMethods) {
  const values = [];
  for (const key of Object.getOwnPropertyNames(prototype)) {
    const member = Object.getOwnPropertyDescriptor(prototype, key);
    if (!member?.writable || !member.configurable) continue;
    if (typeof member.value === "function" && !includesMethods) continue;
    values.push(member.value);
    Object.defineProperty(prototype, key, {
      get: () => member.value,
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
  return values;
}

/**
 * Readies a function or a built-in kind of object to be frozen.
 * @param {any} value
 * @param {RegExp[]} expressions Collects those that remember a place, which do not work when frozen.
 * @returns {unknown[] | undefined} What it holds besides its members, unless it cannot be frozen.
 */
function prepare(value, expressions) {
  if (value instanceof Map || value instanceof Set || value instanceof WeakMap || value instanceof WeakSet) {
    if (Object.isExtensible(value)) Object.defineProperties(value, REFUSALS);
    if (value instanceof Map) return [...value.keys(), ...value.values()];
    return value instanceof Set ? [...value] : [];
  }
  if (typeof value === "function") {
    const prototype = value.prototype;
    return Object(prototype) === prototype ? [prototype, ...allowShadowing(prototype, false)] : [];
  }
  if (value instanceof RegExp && (value.global || value.sticky)) {
    expressions.push(value);
    return undefined;
  }
  return ArrayBuffer.isView(value) ? undefined : [];
}

/**
 * Freezes all that a script can reach once its top level has run.
 * @param {object} game
 * @param {(code: string) => any} evaluate Runs code in the script's top-level scope.
 * @param {string[]} words Among them are the names of its top-level variables.
 * @param {(roots: unknown[], prepare: (value: any) => unknown[] | undefined) => void} freezeAll
 * @returns {(() => string | undefined) | undefined} For after each call, unless nothing can change:
 *   names a variable that has changed.
 */
export default function lock(game, evaluate, words, freezeAll) {
  /** @type {Map<string, unknown>} */
  const values = new Map();
  for (const word of words) {
    try {
      values.set(word, evaluate(word));
    } catch {
      // The word is not a variable.
    }
  }
  [Object, Error, TypeError, RangeError, SyntaxError].forEach((kind) => allowShadowing(kind.prototype, true));
  const globals = Object.values(Object.getOwnPropertyDescriptors(globalThis)).map((it) => it.value);
  /** @type {RegExp[]} */
  const expressions = [];
  freezeAll([game, globalThis, ...globals, ...values.values()], (value) => prepare(value, expressions));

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
