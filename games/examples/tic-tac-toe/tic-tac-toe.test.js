/** @import { Table, Tester, Tests } from "../../javascript/parlor.js" */

/** @type {(t: Tester, squares: string) => Table} */
function after(t, squares) {
  const table = t.start();
  squares.split(" ").forEach((square, index) => table.play(index % 2, square));
  return table;
}

/** @type {Tests} */
export default {
  "three in a row win"(t) {
    const table = after(t, "a1 b1 b2 c1 c3");
    t.equal(table.board(null).trimEnd().split("\n"), [
      "3 . . X",
      "2 . X .",
      "1 X O O",
      "  a b c",
    ]);
    t.equal(table.turn().winners, [0]);
  },

  "a full board with no line is a draw"(t) {
    t.equal(after(t, "b2 a1 c1 a3 a2 c2 b1 b3 c3").turn().winners, []);
  },

  "a line that fills the board still wins"(t) {
    t.equal(after(t, "a1 b1 c1 a2 b2 c2 b3 a3 c3").turn().winners, [0]);
  },

  "a square is taken only once"(t) {
    t.refuses(() => after(t, "b2 b2"));
  },

  "O begins the second game of a match"(t) {
    t.equal(t.start({ match: { gameNumber: 2 } }).turn().seats, [1]);
  },
};
