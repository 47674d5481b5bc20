// A game for the fixtures, with each ability that changes what a session stores.
//
// Two cards are shuffled. Then each seat says something, or passes once the phase's time is up.
// The lower card wins, unless the seats play together, when both lose. Points are penalties.
export default {
  id: "all-abilities",
  options: { seconds: { default: 600, min: 1, max: 600 }, together: { default: false } },
  lowestWins: true,
  start: ({ options }) => ({ ...options, cards: null, waiting: [0, 1], isOver: false }),
  turn(state) {
    if (state.cards === null) return { shuffle: 2 };
    if (!state.isOver) return { seats: state.waiting };
    return state.together ? { allLost: true } : { winners: [state.cards.indexOf(0)] };
  },
  chance(state, order) {
    state.cards = order;
  },
  freeText: true,
  moves: () => ["pass"],
  defaultMove: () => "pass",
  play(state, seat) {
    state.waiting = state.waiting.filter((other) => other !== seat);
  },
  phase: (state) => ({ name: "Talk", seconds: state.seconds }),
  expire(state) {
    state.isOver = true;
  },
  roles: (state) => ["first", "second"].map((role) => ({ role, team: state.together ? "all" : role })),
};
