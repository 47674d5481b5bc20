// Leads from a table's position to its analysis, or to a new game that begins there.

import { requestId } from "../api/api.js";
import { ONLY_CHANGES } from "../api/changes.js";
import { ask, go } from "./app.js";
import { positionLink } from "./position-links.js";
import { routeOf } from "./saved.js";
import { takeSeat } from "./seats.js";

/** @import { CreateSessionRequest, Game, Session } from "../api/types.js" */

let isStarting = false;

/**
 * A session's position, and its settings where they differ from the game's usual ones.
 * @param {Session} session
 * @param {Game} game
 */
function setupOf({ view, options = {}, seats = [] }, game) {
  const isUsual = (/** @type {string} */ name) =>
    game.options?.some((it) => it.name === name && (it.defaultValue ?? "") === options[name]);
  return {
    position: view?.position,
    options: Object.fromEntries(Object.entries(options).filter(([name]) => !isUsual(name))),
    seatCount: seats.length === game.minSeats ? undefined : seats.length,
  };
}

/**
 * It has a tab of its own, so that the game or its review stays open.
 * @param {Session} session
 * @param {Game} game
 */
export function openAnalysis(session, game) {
  const link = positionLink("analyse", { ...setupOf(session, game), gameId: game.id });
  if (!open(link)) go(link);
}

/**
 * Starts at once if the same players are at hand, and otherwise asks who is to play.
 * @param {{session: Session, replay?: {position: string, moves: string[]}}} from
 * @param {Game} game
 * @param {number[]} mine The seats that this browser held.
 * @param {AbortSignal} signal
 */
export async function carryOn({ session, replay }, game, mine, signal) {
  const { seats = [], view, options, clock, policy } = session;
  if (!mine.length || seats.some(({ bot }, seat) => !bot && !mine.includes(seat))) {
    const side = mine[0] ?? view?.toMove?.[0];
    return go(positionLink(`new/${game.id}`, { ...setupOf(session, game), side }));
  }
  if (isStarting) return;
  isStarting = true;
  /** @type {CreateSessionRequest} */
  const request = {
    gameId: game.id,
    options,
    position: replay?.position ?? view?.position,
    seats: seats.map(({ name, bot }) => ({ name, bot })),
    clock,
    policy: policy && { noHints: policy.noHints, noOffers: policy.noOffers },
  };
  try {
    const saved = await takeSeat(requestId(), { call: "CreateSession", request }, signal);
    const seat = { sessionId: saved.id, seatToken: saved.tokens[0] };
    for (const move of replay?.moves ?? []) {
      await ask("SubmitMove", { ...seat, ...ONLY_CHANGES, move, requestId: requestId() }, signal);
    }
    go(routeOf(saved));
  } finally {
    isStarting = false;
  }
}
