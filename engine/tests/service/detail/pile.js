// Two seats put words on a pile, or take them off. Some words are not ASCII, and only the seat that
// put a word there can read it. The scene has a cell for each word, so it grows, shrinks and empties.
const WORDS = ["oak", "elm", "ash", "épée", "♠", "𝄞"];

export default {
  id: "pile",
  start: () => ({ pile: [], turns: 0 }),
  turn: ({ turns }) => (turns < 12 ? { seats: [turns % 2] } : { winners: [0], reason: "déjà fini" }),
  moves: () => [...WORDS, "top", "bottom", "all"],
  play(state, seat, move) {
    if (move === "top") state.pile.pop();
    else if (move === "bottom") state.pile.shift();
    else if (move === "all") state.pile = [];
    else state.pile.push({ seat, word: move });
    state.turns++;
  },
  view: ({ pile }, viewer) => ({ wordsOnThePile: pile.map(({ seat, word }) => (seat === viewer ? word : "?")) }),
  board: ({ wordsOnThePile }) => `[${wordsOnThePile.join(" ")}]`,
  scene: ({ wordsOnThePile }) => ({
    width: 60,
    height: 1,
    cells: wordsOnThePile.map((text, index) => ({ id: `word${index}`, text, at: [5 * index, 0, 5, 1] })),
  }),
};
