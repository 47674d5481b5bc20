/**
 * Freezes parsed JSON, and returns it.
 * @param {any} value An object or an array.
 */
export default function freeze(value) {
  const parts = Array.isArray(value) ? value : Object.values(value);
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (typeof part === "object" && part !== null) freeze(part);
  }
  return Object.freeze(value);
}
