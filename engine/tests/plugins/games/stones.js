// Seats take turns to take stones. The move "boom" throws, and "say" prints.
const PILE = 10;

/** @type {import("../../../../games/javascript/parlor").Game<{stones: number, mover: number}>} */
export default {
  id: "stones",
  rules: "Whoever takes the last stone wins.",
  notation: "A move is 1 or 2.",
  rulesVersions: [1],
  freeText: true,
  start: ({ position }) => ({ stones: position ? Number(position) : PILE, mover: 0 }),
  turn: (state) =>
    state.stones > 0 ? { seats: [state.mover] } : { winners: [1 - state.mover], reason: "none left" },
  moves: (state) => ["1", "2"].slice(0, state.stones),
  play(state, seat, move) {
    if (move === "boom") throw new Error("a secret");
    if (move === "say") console.log("a secret");
    else if (move !== "1" && move !== "2") return { refuse: "take 1 or 2" };
    state.stones -= move === "2" ? 2 : 1;
    state.mover = 1 - seat;
  },
  position: (state) => String(state.stones),
};
