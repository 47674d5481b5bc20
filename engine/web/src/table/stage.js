// The board, or what takes its place: the wait for players, or a cover while the device changes hands.

import { isEqual } from "../api/changes.js";
import { Board } from "../board/board.js";
import { hasEnded } from "../session/live-session.js";
import { html } from "../shared/dom.js";
import { seatChoice } from "./actions.js";
import { button, notice, redraw } from "./controls.js";
import { MOST_STEPS_TOLD } from "./pacing.js";
import { setting } from "./preferences.js";
import { describeStatus } from "./words.js";

/** @import { Event, PreviewPicksRequest, Session } from "../api/types.js" */
/** @import { Follower } from "./follower.js" */
/** @import { Names } from "./names.js" */

export class Stage {
  #notice = html("div", { class: "instead", tabindex: -1 });
  /** @type {{key?: unknown[], session?: Session}} What the board was last given. */
  #drawn = {};
  /** Whether the engine has been asked why there is no scene, since there last was one. */
  #hasAskedWhy = false;
  #follower;
  #onProblem;

  /** @param {Follower} follower @param {(message: string) => void} onProblem */
  constructor(follower, onProblem) {
    this.#follower = follower;
    this.#onProblem = onProblem;
    const { api } = follower;
    this.board = new Board({
      loadPictures: (digest) => api.pictures(digest),
      previewPicks: (picks, signal) => this.#previewPicks(picks, signal),
      onMove: (move) => follower.live.move(move, follower.frame?.session.version),
    });
    this.element = html("div", { class: "stage" }, this.board.element, this.#notice);
  }

  /**
   * @param {Names} names Of the step on show.
   * @param {Event | undefined} event What led to it.
   * @param {boolean} isPast
   */
  show(names, event, isPast) {
    const { covered, game, mayMove } = this.#follower;
    const { board } = this;
    const session = covered ? {} : names.session;
    const { view } = session;
    const hadFocus = board.element.matches(":focus-within");
    this.#notice.hidden = Boolean(view);
    board.element.hidden = !view;
    redraw(this.#notice, !view && (covered ? this.#cover(names) : this.#beforePlay(names)));
    if (hadFocus && !view) this.#notice.focus({ preventScroll: true });
    board.confirmMoves = setting("confirmMoves");

    const turnKey = isPast ? `past ${session.version}` : this.#follower.turnKey;
    const interactive = mayMove && !isPast;
    // An offer or a change of clock brings the same view again, which must not disturb a move in the making.
    const key = [turnKey, interactive, view];
    const before = this.#drawn.session;
    const isSame = isEqual(key, this.#drawn.key);
    this.#drawn = { key, session };
    if (isSame) return;
    const steps = Number(session.version) - Number(before?.version);
    const isSameBoard =
      before?.viewerSeat === session.viewerSeat && before?.gameNumber === session.gameNumber;
    void board.show(view ?? {}, {
      turnKey,
      interactive,
      animate: isSameBoard && Math.abs(steps) <= MOST_STEPS_TOLD,
      rolled: steps > 0 && Boolean(event?.chance),
      names: names.seats.map((_, seat) => names.short(seat)),
      notation: game.notation,
    });
    if (view?.scene) this.element.parentElement?.style.setProperty("--aspect", String(board.aspect));
    if (view?.scene) this.#hasAskedWhy = false;
    else if (view && !isPast && !this.#hasAskedWhy) this.#explainTextBoard();
  }

  /** @param {PreviewPicksRequest} picks @param {AbortSignal} [signal] */
  #previewPicks(picks, signal) {
    const { api, live } = this.#follower;
    return api.call(
      "PreviewPicks",
      { sessionId: live.sessionId, seatToken: live.token, ...picks },
      { signal },
    );
  }

  /** A view does not say whether its game has no scene or failed to draw it, but a preview does. */
  #explainTextBoard() {
    this.#hasAskedWhy = true;
    this.#previewPicks({}).catch((error) => {
      if (error.reason === "PLUGIN_FAULT")
        this.#onProblem(`The board is shown as text, because ${error.message}`);
    });
  }

  /** @param {Names} names */
  #cover(names) {
    const name = names.short(names.session.viewerSeat ?? 0);
    const message = { headline: `Pass the device to ${name}`, detail: "Nobody else should look." };
    const reveal = button("reveal", `I am ${name}`, { icon: "eye", look: "primary" });
    return notice(message, reveal, seatChoice(this.#follower, names));
  }

  /** @param {Names} names */
  #beforePlay(names) {
    const status = describeStatus(names);
    if (hasEnded(names.session)) return notice(status);
    const leave = this.#follower.seats.length > 0 && button("leave", "Leave the table");
    return notice(status, html("slot", { name: "waiting" }), leave);
  }
}
