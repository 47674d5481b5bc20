// A game under test. It does what the engine's referee would, with no clock.

/** @typedef {import("../../parlor").Table} Table */

/** The length of what comes before a state's JSON. */
const HEADER = 2;

/** @param {number} count */
const upTo = (count) => Array.from({ length: count }, (_, i) => i);

/**
 * @param {(request: object) => any} request Asks the game.
 * @param {import("../../parlor").Random} random
 * @param {object} setup
 * @returns {Table}
 */
export default function start(request, random, setup) {
  /** @type {[string, number]} */
  const [first, seats] = request({ action: "start", setup });
  let state = first;
  /** @type {ReturnType<Table["turn"]> | undefined} Set if the engine would have ended the game. */
  let ending;
  /** @type {string[][]} For each step, what the seats were told, and last a spectator. */
  const log = [];

  /** @type {(action: string, details?: object) => any} */
  const ask = (action, details) => request({ action, state, ...details });
  /** @type {Table["turn"]} */
  const turn = () => ending ?? ask("turn");
  const isOver = () => turn().reason !== undefined;
  const expectPlay = () => {
    if (isOver()) throw Object.assign(new Error("the game is over"), { name: "Refused" });
  };

  /** @type {(action: string, details: object) => void} */
  const take = (action, details) => {
    expectPlay();
    const [next, ...told] = ask(action, details);
    state = next;
    log.push(told.map((/** @type {string} */ text) => text || "shuffle"));
  };

  /** @type {(action: string, details?: object) => boolean} Whether the game took the action up. */
  const offer = (action, details) => {
    const next = ask(action, details);
    state = next || state;
    return next !== "";
  };

  /** @param {number} seat */
  const playDefault = (seat) => {
    const move = turn().seats?.includes(seat) && ask("defaultMove", { seat });
    if (move) take("play", { seat, move });
    return Boolean(move);
  };

  /** @type {(seat: number, reason: string) => void} */
  const giveUp = (seat, reason) => {
    if (offer("forfeit", { seat })) return;
    const teams = ask("teams").map((/** @type {string[]} */ [, team]) => team);
    const winners = upTo(seats).filter((it) => it !== seat && !(teams[seat] && teams[it] === teams[seat]));
    const points = upTo(seats).map((it) => Number(winners.includes(it) !== ask("lowestWins")));
    ending = winners.length > 0 ? { winners, reason, points } : { allLost: true, reason, points };
  };

  /** @type {Table} */
  const table = {
    get state() {
      return JSON.parse(state.slice(HEADER));
    },
    set state(value) {
      state = state.slice(0, HEADER) + JSON.stringify(value);
      ending = undefined;
    },
    turn,
    moves: (seat) => ask("moves", { seat }),
    play: (seat, move) => take("play", { seat, move }),
    chance(outcome) {
      if (!Array.isArray(outcome)) return take("chance", { outcome });
      const rest = upTo(turn().shuffle ?? 0).filter((it) => !outcome.includes(it));
      return take("shuffle", { outcome: [...outcome, ...rest] });
    },
    expire() {
      expectPlay();
      const { number, seconds } = ask("phase");
      if (seconds === 0) throw new Error("the phase has no length");
      const lasts = () => !isOver() && ask("phase").number === number;
      for (const seat of turn().seats ?? []) if (lasts()) playDefault(seat);
      if (!lasts() || offer("expire")) return;
      for (const seat of turn().seats ?? []) if (lasts()) table.timeOut(seat);
    },
    timeOut(seat) {
      expectPlay();
      if (!playDefault(seat) && !offer("timeOut", { seat })) giveUp(seat, "time ran out");
    },
    forfeit(seat) {
      expectPlay();
      giveUp(seat, "resignation");
    },
    step() {
      const { seats: waited, chance, shuffle } = turn();
      if (chance) table.chance(random.below(chance));
      else if (shuffle) table.chance(random.shuffle(upTo(shuffle)));
      else if (!waited) return false;
      else if (waited.length === 0 && ask("phase").seconds > 0) table.expire();
      else {
        const seat = waited[0] ?? ask("phase").optional[0];
        const proposed = ask("propose", { seat, noise: random.below(2 ** 32) });
        table.play(seat, random.pick(proposed.length > 0 ? proposed : table.moves(seat)));
      }
      return true;
    },
    view: (viewer) => JSON.parse(ask("view", { viewer })),
    board: (viewer) => ask("board", { viewer }),
    told: (viewer) => log.map((told) => told[viewer ?? seats]),
    roles: (viewer) => ask("roles", { viewer }).map((/** @type {string[]} */ [role, team]) => ({ role, team })),
    phase() {
      const { name, seconds, optional, midTurn } = ask("phase");
      return { name, seconds, optional, midTurn };
    },
    position: () => ask("position"),
  };
  return table;
}
