// One session on screen: the board with the players, the status, the actions and the history around it.

import { hasEnded } from "../session/live-session.js";
import { html } from "../shared/dom.js";
import { Actions } from "./actions.js";
import { iconButton, notice, onAction, pressShortcut, redraw } from "./controls.js";
import { Follower } from "./follower.js";
import { History } from "./history.js";
import { load } from "./load.js";
import { MOST_STEPS_TOLD } from "./pacing.js";
import { Players } from "./players.js";
import { allowSound, changeSetting, play, prepareSound, setting } from "./preferences.js";
import { Stage } from "./stage.js";
import { describeTrouble, StatusLine } from "./status.js";
import { describeFailure, matchName, statusName } from "./words.js";

/** @import { Api } from "../api/api.js" */
/** @import { Session } from "../api/types.js" */
/** @import { Step } from "../session/past-steps.js" */
/** @import { Frame } from "./pacing.js" */
/** @import { ReplayTools } from "./replay-tools.js" */

/**
 * What a table tells its element.
 * @typedef {object} Host
 * @property {(type: string, detail: object) => void} raise
 * @property {(action: "analyse" | "carry-on") => boolean} handles Whether the page acts on that event.
 * @property {(status?: string, version?: string) => void} reflect
 * @property {(seats: import("./rematch.js").Seats) => void} rematch
 * @property {(message: string) => void} reopen Replaces the table with a new one, which says why.
 */

export class Table {
  element = html("div", { class: "table", tabindex: -1 });

  #header = html("header", { class: "heading" });
  #title = html("div", { class: "title" });
  #tools = html("div", { class: "tools" });
  #notice = html("div", { class: "instead" });
  #ended = html("slot", { name: "ended" });
  /** @type {Step | undefined} The step that the player has gone back to. */
  #past;
  /** @type {Session} What the board shows. */
  #shown = {};
  /** @type {ReplayTools | undefined} */
  #replay;
  #wantsReplay = false;
  /** @type {boolean | undefined} */
  #wasTurn;
  /** Whether anyone but this screen's players has acted since one of them last moved. */
  #othersActed = false;
  #stopped = new AbortController();
  #host;
  #signal;
  #follower;
  #stage;
  #players;
  #status;
  #actions;
  #history;

  /**
   * @param {Api} api
   * @param {string} sessionId
   * @param {string[]} tokens
   * @param {Host} host
   * @param {AbortSignal} closed Closes the table.
   */
  constructor(api, sessionId, tokens, host, closed) {
    const signal = AbortSignal.any([closed, this.#stopped.signal]);
    this.#host = host;
    this.#signal = signal;
    const onChange = () => this.#update([]);
    const follower = new Follower(api, sessionId, tokens, (frames) => this.#update(frames), signal);
    this.#follower = follower;
    this.#stage = new Stage(follower, (message) => this.report(message));
    this.#players = new Players(follower, signal);
    this.#status = new StatusLine(follower, onChange);
    this.#history = new History(() => this.#seek(), signal);
    this.#actions = new Actions(
      follower,
      {
        onChange,
        onProblem: (message) => this.#status.report(message),
        onNews: (text) => this.#status.announce(text),
        onHint: (move) => this.#stage.board.showHint(move),
        shown: () => follower.names(this.#shown),
        host,
        onRematch: host.rematch,
        onLeft: () => {
          this.#stop({ headline: "You have left the table" }, "aborted");
          host.raise("parlor-leave", {});
        },
      },
      signal,
    );
    onAction(this.element, {
      ...this.#actions.handlers(this.element),
      "next-game": () => this.#thenPlay(() => follower.nextGame()),
      skip: () => follower.skipToEnd(),
      reveal: () => this.#thenPlay(() => follower.uncover()),
      present: () => this.#thenPlay(() => this.#history.seek(undefined)),
      sound: () => {
        changeSetting("sound", !setting("sound"));
        play("turn");
        onChange();
      },
    });
    // This runs while the table waits for the engine.
    setTimeout(prepareSound);
    this.element.addEventListener("click", allowSound);
    addEventListener("storage", onChange, { signal });
    this.#header.append(this.#title, this.#players.phase, this.#tools);
    this.element.append(this.#notice, this.#status.announcer);
    this.#update([]);
  }

  /** Shows a message for a while. @param {string} message */
  report(message) {
    this.#status.report(message);
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    if (!pressShortcut(this.element, event)) this.#history.handleKey(event);
  }

  async #loadReplayTools() {
    this.#wantsReplay = true;
    try {
      /** @type {typeof import("./replay-tools.js")} */
      const { ReplayTools } = await load("./replay-tools.js");
      this.#replay = new ReplayTools({
        element: this.element,
        stage: this.#stage.element,
        follower: this.#follower,
        history: this.#history,
        status: this.#status,
        host: this.#host,
        signal: this.#signal,
        onChange: () => this.#update([]),
      });
      this.#update([]);
    } catch {
      // The table says that the server is away, and its next change tries again.
      this.#wantsReplay = false;
    }
  }

  /** @param {() => void} action Its button goes, so the focus goes to the board. */
  #thenPlay(action) {
    action();
    this.#stage.board.focus();
  }

  /** Lays the table out, once there is a session to show. */
  #build() {
    this.#notice.remove();
    const more = html("div", { class: "more" }, this.#actions.extras, this.#ended);
    const { others, own } = this.#players;
    this.element.prepend(
      html(
        "div",
        { class: "layout" },
        html("div", { class: "panel card" }),
        this.#header,
        others,
        this.#stage.element,
        own,
        this.#status.element,
        this.#actions.bar,
        more,
        this.#history.element,
      ),
    );
  }

  /** @param {Frame[]} frames The steps that have come on show since the last call. */
  #update(frames) {
    if (this.#signal.aborted) return;
    const follower = this.#follower;
    const { frame, live } = follower;
    if (this.#actions.isLeaving) return;
    if (follower.lives.some(({ isRewound }) => isRewound)) {
      return this.#host.reopen("The server went back to an earlier point in the game.");
    }
    if (live.connection === "failed" && live.error) {
      this.#stop(describeFailure(live.error, Boolean(frame)), "failed");
      return this.#host.raise("parlor-error", { reason: live.error.reason, message: live.error.message });
    }
    if (!frame)
      return redraw(this.#notice, notice(describeTrouble(follower) ?? { headline: "Opening the game…" }));
    if (!this.#header.parentNode) this.#build();

    // A past step belongs to one seat's view.
    if (this.#past && (follower.covered || this.#past.session.viewerSeat !== frame.session.viewerSeat)) {
      this.#past = undefined;
      this.#history.seek(undefined);
    }
    const names = follower.names(frame.session);
    if (!this.#wantsReplay && (this.#past || hasEnded(frame.session))) void this.#loadReplayTools();
    this.#history.show(live.hasHistory && !follower.covered ? follower.events : [], names);
    this.#history.element.ariaBusy = String(!live.hasHistory);
    const step = this.#replay?.show(this.#past ?? frame, names) ?? this.#past ?? frame;
    const shown = (this.#shown = step.session);
    const mayMove = follower.mayMove && step === frame;
    // What was read out to the last person may have been secret.
    if (follower.covered && frames.length > 0) this.#status.announcer.replaceChildren();
    if (frames.length <= MOST_STEPS_TOLD) this.#status.announceSteps(frames, names);
    this.#drawHeader(shown);
    this.#stage.show(follower.names(shown), step.event, step !== frame);
    this.#players.show(follower.names(shown));
    this.#actions.show(names, mayMove, this.#replay?.buttons ?? []);
    this.#status.show(names, this.#past && { event: this.#past.event, progress: this.#history.progress });
    this.#ended.hidden = !hasEnded(frame.session);
    this.element.toggleAttribute("data-past", Boolean(this.#past));
    this.element.toggleAttribute("data-unstarted", !frame.session.view);
    this.element.dataset.status = statusName(frame.session);
    this.#host.reflect(statusName(frame.session), shown.version);
    if (frames.length > 0) this.#tell(frames, frame.session);
  }

  /** @param {{headline: string, detail?: string}} message @param {string} status */
  #stop(message, status) {
    this.#stopped.abort();
    redraw(this.#notice, notice(message, html("slot", { name: status === "failed" ? "failed" : "ended" })));

    this.element.replaceChildren(this.#notice, this.#status.announcer);
    this.#status.announce(message.headline);
    this.#host.reflect(status);
    if (this.#wasTurn) this.#host.raise("parlor-turn", { yourTurn: false });
  }

  async #seek() {
    const { version } = this.#history;
    const { live } = this.#follower;
    try {
      const step = version === undefined ? undefined : await live.stepAt(version);
      if (version !== this.#history.version || live !== this.#follower.live) return;
      this.#past = step;
      this.#update([]);
    } catch (error) {
      this.#status.report(/** @type {Error} */ (error).message);
    }
  }

  /** @param {Session} session */
  #drawHeader(session) {
    const { game, seats, covered } = this.#follower;
    const { match, gameNumber } = session;
    const about = [
      match && gameNumber && `Game ${gameNumber}`,
      matchName(session),
      !seats.length && "Watching",
    ];
    redraw(this.#title, html("h2", {}, game.title), html("p", {}, about.filter(Boolean).join(" · ")));
    redraw(
      this.#tools,
      iconButton("rules", "Rules", "book"),
      !covered && session.view?.position && iconButton("position", "Position ID", "hash"),
      iconButton("export", "Download the game", "download", covered || !session.view),
      setting("sound") ? iconButton("sound", "Mute", "sound") : iconButton("sound", "Unmute", "muted"),
      iconButton("settings", "Settings", "settings"),
    );
  }

  /** Makes the sounds, and raises the events. @param {Frame[]} frames @param {Session} session */
  #tell(frames, session) {
    const { seats } = this.#follower;
    const { raise } = this.#host;
    const isTurn = seats.some((seat) => session.view?.toMove?.includes(seat));
    for (const { event = {} } of frames) {
      const { moved, offered, finished, gameStarted, resumed, phaseEnded } = event;
      if (moved) this.#othersActed = !seats.includes(moved.seat ?? 0);
      if (gameStarted || resumed || phaseEnded || event.resigned || event.timedOut) this.#othersActed = true;
      if (moved)
        raise("parlor-move", { seat: moved.seat ?? 0, move: moved.move, version: Number(event.version) });
      if (offered?.offer && !seats.includes(offered.offer.seat ?? 0) && seats.length > 0) play("offer");
      if (finished && seats.length > 0) play("end");
    }
    // Whoever has waited for the table to fill wants to hear that it has, even if another moves first.
    const hasBegun = seats.length > 0 && frames.some(({ event }) => event?.gameStarted?.gameNumber === 1);
    if (hasBegun || (isTurn && !this.#wasTurn && this.#othersActed)) play("turn");
    raise("parlor-change", { session });
    if (isTurn !== this.#wasTurn) raise("parlor-turn", { yourTurn: isTurn });
    this.#wasTurn = isTurn;
    if (hasEnded(session)) raise("parlor-end", { session });
  }
}
