/** @import { Table, Tester, Tests } from "../../javascript/parlor.js" */

/**
 * With no shuffling, the table runs from "anchor" to "clock", and its first two words are the secret.
 * @type {(t: Tester) => Table}
 */
function deal(t) {
  const table = t.start({ seats: 3, options: { lives: 2 } });
  table.chance([]);
  table.chance([]);
  return table;
}

/** @type {Tests} */
export default {
  "only the teller sees the secret words"(t) {
    const table = deal(t);
    t.equal([0, 1, 2, null].map((viewer) => table.view(viewer).secret), [["anchor", "apple"], null, null, null]);
  },

  "a clue may not name a word on the table"(t) {
    const table = deal(t);
    t.refuses(() => table.play(0, "Two ANCHORS!"), "anchor");
    t.refuses(() => table.play(0, "not-a-bee"), "bee");
    table.play(0, "beef");
  },

  "a clue is kept as it was written"(t) {
    const table = deal(t);
    const clue = `<b>"__proto__"</b> $& \\n {} 船 🍏`;
    table.play(0, clue);
    t.equal([table.view(2).clue, table.told(null).at(-1)], [clue, clue]);
  },

  "everyone wins with eight words, and shorter clues score more"(t) {
    const table = deal(t);
    for (const teller of [0, 1, 2, 0]) {
      table.play(teller, "three whole words");
      for (const word of table.view(teller).secret) table.play((teller + 1) % 3, word);
      if (table.turn().shuffle) table.chance([]);
    }
    t.equal([table.turn().winners, table.turn().points], [[0, 1, 2], [18, 18, 18]]);
  },

  "everyone loses with the last life, and sees the secret"(t) {
    const table = deal(t);
    table.play(0, "ships and cider");
    table.play(1, "bee");
    t.refuses(() => table.play(1, "bee"), "not tried");
    table.play(1, "bell");
    t.equal([table.turn().allLost, table.view(1).secret], [true, ["anchor", "apple"]]);
  },
};
