// The `t` that an author's test is given.

/** @typedef {import("../../parlor").Tester} Tester */

/**
 * JSON with each object's members in order.
 * @param {unknown} value
 */
function canonical(value) {
  const json = JSON.stringify(value, (_, part) => {
    if (part instanceof Map || part instanceof Set) return [...part];
    if (typeof part === "number" && !Number.isFinite(part)) return String(part);
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return String(json);
}

/** @type {(what: string, message?: string) => never} */
const fail = (what, message) => {
  throw Object.assign(new Error(message ? `${message}: ${what}` : what), { name: "" });
};

/** @type {Tester["refuses"]} */
const refuses = (action, reason = "") => {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Error) || error.name !== "Refused") throw error;
    if (typeof reason === "string" ? error.message.includes(reason) : reason.test(error.message)) return;
    fail(`expected a refusal with "${reason}", but the reason is "${error.message}"`);
  }
  fail("expected a refusal, but the game accepted it");
};

/**
 * @param {(t: Tester) => unknown} test
 * @param {typeof import("./table.js").default} start
 * @param {(request: object) => any} request
 * @param {import("../../parlor").Random} random
 */
export default function run(test, start, request, random) {
  return test({
    start: (setup = {}) => start(request, random, setup),
    ok(condition, message) {
      if (!condition) fail(`expected something true, but got ${canonical(condition)}`, message);
    },
    equal(actual, expected, message) {
      const [got, wanted] = [canonical(actual), canonical(expected)];
      if (got !== wanted) fail(`expected ${wanted}, but got ${got}`, message);
    },
    refuses,
    random,
  });
}
