// The board of a game that draws none: its view, a member on each line.

/** @param {unknown} value */
const isSimple = (value) => typeof value !== "object" || value === null;

/** @param {unknown} value */
const isRow = (value) => Array.isArray(value) && value.every(isSimple);

/**
 * A player's text stays on its line, so that it cannot pass for another member.
 * @param {unknown} value
 */
const word = (value) => String(value ?? "").replace(/\s/g, " ").trim() || ".";

/**
 * @param {unknown[][]} rows
 * @returns {string[]} Short items in columns, and others with commas between.
 */
function table(rows) {
  const words = rows.map((row) => row.map(word));
  const width = words.flat().reduce((widest, text) => Math.max(widest, text.length), 0);
  if (width > 4) return words.map((row) => row.join(", ") || "(none)");
  return words.map((row) => row.map((text) => text.padStart(rows.length > 1 ? width : 0)).join(" ") || "(none)");
}

/**
 * @param {any} value
 * @returns {string[]}
 */
function lines(value) {
  if (isSimple(value)) return [word(value)];
  if (isRow(value)) return table([value]);
  if (Array.isArray(value) && value.every(isRow)) return table(value);
  return Object.entries(value).flatMap(([key, member]) => {
    if (member === undefined) return [];
    const inner = lines(member);
    if (isSimple(member) || isRow(member)) return [`${word(key)}: ${inner[0]}`];
    return [`${word(key)}:`, ...inner.map((line) => `  ${line}`)];
  });
}

/** @param {unknown} view */
export default function board(view) {
  return lines(view).join("\n");
}
