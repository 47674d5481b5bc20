/** @import { Table, Tester, Tests } from "../../javascript/parlor.js" */

// With the deck in its own order, these are the roles of eight seats. Seats 4 to 7 are villagers.
const [SEER, DOCTOR, WOLF, OTHER_WOLF] = [0, 1, 2, 3];

/** @type {(t: Tester, seats?: number) => Table} */
function deal(t, seats = 8) {
  const table = t.start({ seats, options: { remarks: 2 } });
  table.chance([]);
  return table;
}

/**
 * Plays these seats' moves, and lets the phase's time run out.
 * @type {(table: Table, moves?: Record<number, string>) => void}
 */
function playPhase(table, moves = {}) {
  for (const [seat, move] of Object.entries(moves)) table.play(Number(seat), move);
  table.expire();
}

/** @type {(table: Table, viewer: number | null) => string} */
const knownRoles = (table, viewer) => table.roles(viewer).map(({ role }) => role[0] ?? "?").join("");

/** @type {Tests} */
export default {
  "one seat in four is a werewolf"(t) {
    const wolves = (/** @type {number} */ seats) => knownRoles(deal(t, seats), WOLF).replaceAll("?", "");
    t.equal([5, 7, 8, 16].map(wolves), ["W", "W", "WW", "WWWW"]);
  },

  "only the werewolves know another's role at the start"(t) {
    const table = deal(t);
    const known = [SEER, WOLF, 4, null].map((viewer) => knownRoles(table, viewer));
    t.equal(known, ["S???????", "??WW????", "????V???", "????????"]);
  },

  "every seat's night move looks alike, except between werewolves"(t) {
    const table = deal(t);
    [SEER, DOCTOR, WOLF, 4].forEach((seat) => table.play(seat, "point 6"));
    table.play(5, "pass");
    t.equal(table.told(7).slice(1), ["point", "point", "point", "point", "point"]);
    t.equal(table.told(OTHER_WOLF).slice(1), ["point", "point", "point 6", "point", "point"]);
  },

  "a night goes on after everyone has moved"(t) {
    const table = deal(t, 5);
    [0, 1, 2, 3, 4].forEach((seat) => table.play(seat, "pass"));
    t.equal([table.turn().seats, table.phase().name], [[], "Night 1"]);
  },

  "the werewolves kill, and the seer learns a role"(t) {
    const table = deal(t);
    playPhase(table, { [WOLF]: "point 7", [SEER]: "point 3" });
    t.equal([knownRoles(table, SEER), knownRoles(table, null)], ["S??W???V", "???????V"]);
    t.equal(table.turn().seats, [0, 1, 2, 3, 4, 5, 6]);
  },

  "the first werewolf settles a quarrel"(t) {
    const table = deal(t);
    playPhase(table, { [WOLF]: "point 7", [OTHER_WOLF]: "point 6" });
    t.equal(table.turn().seats, [0, 1, 2, 3, 4, 5, 6]);
  },

  "a rescue looks the same as a night in which the werewolves pass"(t) {
    const [rescue, quiet] = [deal(t), deal(t)];
    playPhase(rescue, { [WOLF]: "point 7", [DOCTOR]: "point 7" });
    playPhase(quiet, { [WOLF]: "pass" });
    t.equal(rescue.view(7).news, "Nobody died in the night.");
    t.equal(rescue.view(7), quiet.view(7));
  },

  "talk is only by day, is limited, and may follow a vote"(t) {
    const table = deal(t);
    t.refuses(() => table.play(4, "say hello"), "at night");
    playPhase(table);
    table.play(4, "say It is 2!");
    table.play(4, "vote 2");
    t.equal(table.phase().optional, [4]);
    t.refuses(() => table.play(4, "vote 3"), "you have voted");
    table.play(4, "say Trust me.");
    t.equal([table.view(null).talk, table.phase().optional], [["4: It is 2!", "4: Trust me."], []]);
  },

  "the village wins, with its dead, by banishing the last werewolf"(t) {
    const table = deal(t, 5);
    playPhase(table, { [WOLF]: "point 4" });
    playPhase(table, { 0: "vote 2", 1: "vote 2", 2: "vote 0" });
    t.equal([table.turn().winners, knownRoles(table, null)], [[0, 1, 3, 4], "SDWVV"]);
  },

  "the werewolves win once they are half of the living"(t) {
    const table = deal(t, 5);
    playPhase(table, { [WOLF]: "point 4" });
    playPhase(table, { [WOLF]: "vote 3" });
    playPhase(table, { [WOLF]: "point 0" });
    t.equal(table.turn().winners, [WOLF]);
  },

  "a seat that resigns is out, and does not win with its team"(t) {
    const table = deal(t, 5);
    table.forfeit(4);
    t.equal(table.turn().seats, [0, 1, 2, 3]);
    table.forfeit(WOLF);
    t.equal(table.turn().winners, [0, 1, 3]);
  },

  "a seat whose clock runs out passes, and stays in the game"(t) {
    const table = deal(t, 5);
    table.timeOut(WOLF);
    playPhase(table);
    t.equal(table.turn().seats, [0, 1, 2, 3, 4]);
  },

  "a table at which nobody plays is drawn after three days"(t) {
    const table = deal(t);
    for (let phase = 0; phase < 6; phase++) playPhase(table);
    t.equal(table.turn().winners, []);
  },
};
