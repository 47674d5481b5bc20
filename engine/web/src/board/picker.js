/** @import { Action, PreviewPicks, Scene, View } from "./types.js" */

import { isEqual } from "../api/changes.js";
import { MissingScene, PickRules, isFinal } from "./picks.js";
import { PreviewCache } from "./previews.js";

const MAX_QUEUED = 16;

/**
 * Builds a move from picks and sends it. It has no DOM. An action whose scene has not arrived waits in a
 * queue, so a slow network changes when things happen, but not what happens.
 */
export class Picker {
  /** Whether a complete move always waits for `confirm`. */
  confirmMoves = false;
  /** @type {View} */
  view = {};
  /** @type {string[]} */
  picks = [];
  /** The scene to show, which is empty if the game has none. @type {Scene} */
  scene = {};
  /** @type {"watching" | "picking" | "sending" | "sent"} */
  state = "watching";
  /** Why the last pick or move failed, or is held up. */
  problem = "";
  /** Counts the turns shown and the moves sent, so that input begun in one is kept out of the next. */
  turn = 0;
  /** A listed move that waits for `confirm`. */
  proposal = "";

  /** @type {unknown} */
  #turnKey;
  /** @type {Action[]} */
  #queue = [];
  #isInteractive = false;
  /** The view that the cache belongs to. It is older than `view` only while a move is being sent. */
  #cachedView = this.view;
  #cache;
  #rules;
  #options;

  /**
   * @param {{previewPicks: PreviewPicks, onMove: (text: string) => Promise<unknown>, onChange: () => void}}
   *   options `onChange` is called after every change but those made by `show`.
   */
  constructor(options) {
    this.#options = options;
    this.#cache = this.#newCache();
    this.#rules = new PickRules(this.#cache);
  }

  /** The move that `confirm` would send, if any. */
  get move() {
    return this.#queue.length ? "" : this.proposal || (this.scene.move ?? "");
  }

  get isBusy() {
    return this.state === "sending" || this.state === "sent" || this.#queue.length > 0;
  }

  get canUndo() {
    return this.state === "picking" && Boolean(this.picks.length || this.#queue.length || this.proposal);
  }

  /** The cells whose picks are waiting for their scenes. */
  get pressed() {
    return this.#queue.flatMap((action) => {
      if (action.type === "repeat") return [];
      return action.type === "drag" ? [...action.from, ...action.ids] : action.ids;
    });
  }

  get movable() {
    return this.state === "picking" ? this.#rules.movable(this.picks) : [];
  }

  /** @param {View} view @param {unknown} turnKey @param {boolean} isInteractive */
  show(view, turnKey, isInteractive) {
    const isNewTurn = turnKey !== this.#turnKey;
    this.view = view;
    this.#turnKey = turnKey;
    this.#isInteractive = isInteractive;
    if (isNewTurn) this.#startTurn();
    else if (this.state === "sending") return;
    else if (this.state !== "sent") this.#refresh();
    else if (view !== this.#cachedView) this.#startTurn();
  }

  /** @param {Action} action */
  act(action) {
    if (this.state !== "picking" || this.#queue.length >= MAX_QUEUED) return;
    if (!this.#queue.length) this.problem = "";
    this.#queue.push(action);
    this.#advance();
    this.#options.onChange();
  }

  /**
   * The picks that an action would lead to, if that is known now.
   * @param {Action} action
   */
  foresee(action) {
    if (this.state !== "picking" || this.#queue.length) return;
    const picks = this.#resolve(action);
    return picks instanceof MissingScene ? undefined : picks;
  }

  /** Works ahead from a cell that the player is pointing at. @param {string[]} ids */
  expect(ids) {
    if (this.state !== "picking" || this.#queue.length) return;
    const picks = this.#resolve({ type: "click", ids });
    if (picks instanceof MissingScene) this.#cache.fillAfter(picks.picks);
    else if (picks.length > this.picks.length) this.#cache.fillAfter(picks);
  }

  /** Takes back the picks that are still waiting, or else the last step. */
  undo() {
    this.#goBack(this.#queue.length ? this.#rules.putBack(this.picks) : this.#rules.undo(this.picks));
  }

  /** Puts back what is held. */
  putBack() {
    this.#goBack(this.#rules.putBack(this.picks));
  }

  undoAll() {
    this.#goBack([]);
  }

  confirm() {
    if (this.move) void this.send(this.move);
  }

  /** Plays a move from a list, after asking if `confirmMoves` is set. @param {string} move */
  choose(move) {
    if (!this.confirmMoves) return void this.send(move);
    this.proposal = move;
    this.#options.onChange();
  }

  /** Resolves to whether the move was accepted. @param {string} move */
  async send(move) {
    if (this.state !== "picking") return false;
    const turn = ++this.turn;
    this.state = "sending";
    this.problem = "";
    this.#queue = [];
    this.#cache.stop();
    this.#options.onChange();
    /** @type {string | undefined} */
    let refusal;
    try {
      await this.#options.onMove(move);
    } catch (error) {
      refusal = (error instanceof Error && error.message) || "The move could not be played.";
    }
    if (turn === this.turn) {
      // The picks that led to a form stay, so that what was typed can be corrected.
      if (refusal && this.scene.moveForm) this.#refresh();
      else if (refusal || this.view !== this.#cachedView) this.#startTurn();
      else this.state = "sent";
    }
    if (refusal) this.problem = refusal;
    this.#options.onChange();
    return !refusal;
  }

  #startTurn() {
    this.turn++;
    this.picks = [];
    this.#queue = [];
    this.problem = this.proposal = "";
    this.#replaceCache();
    this.#refresh();
  }

  /** Follows a change of view within a turn. The old scene stays until the picks have been tried again. */
  #refresh() {
    const [now, then] = [this.view, this.#cachedView];
    const facts = (/** @type {View} */ view) => [view.scene, view.stateJson, view.legalMoves];
    if (!isEqual(facts(now), facts(then))) {
      if (this.picks.length) this.#queue.unshift({ type: "repeat", ids: this.picks });
      if (!now.legalMoves?.includes(this.proposal)) this.proposal = "";
      this.picks = [];
      this.#replaceCache();
    }
    this.#cachedView = now;
    this.state = this.#isInteractive ? "picking" : "watching";
    if (!this.#isInteractive) this.#queue = [];
    this.#advance();
  }

  #replaceCache() {
    this.#cache.stop();
    this.#cachedView = this.view;
    this.#cache = this.#newCache();
    this.#rules = new PickRules(this.#cache);
  }

  #newCache() {
    return new PreviewCache(this.view.scene ?? {}, this.#options.previewPicks, (failure) => {
      if (!this.#queue.length) return;
      this.problem = failure?.willRetry ? "No answer yet. Trying again…" : (failure?.error.message ?? "");
      if (failure && !failure.willRetry) this.#queue = [];
      this.#advance();
      this.#options.onChange();
    });
  }

  /** @param {string[]} picks */
  #goBack(picks) {
    if (this.state !== "picking") return;
    this.picks = picks;
    this.#queue = [];
    this.problem = this.proposal = "";
    this.#advance();
    this.#options.onChange();
  }

  /** Applies the queued actions, as far as their scenes are known. */
  #advance() {
    for (let action; (action = this.#queue[0]);) {
      const picks = this.#resolve(action);
      if (picks instanceof MissingScene) return this.#cache.need(picks.picks);
      const named = action.type === "drag" ? [...action.from, ...action.ids] : action.ids;
      const isPick = action.type !== "repeat" && picks !== this.picks && named.includes(picks.at(-1) ?? "");
      // A button that ends a move which was already complete is itself the confirmation.
      const isConfirmation =
        picks.length > this.picks.length && this.scene.move === this.#cache.get(picks)?.move;
      this.#queue.shift();
      this.picks = picks;
      this.scene = this.#cache.get(picks) ?? {};
      if (isPick && isFinal(this.scene) && (isConfirmation || !this.confirmMoves))
        return void this.send(this.scene.move ?? "");
    }
    this.scene = this.#cache.get(this.picks) ?? {};
    if (this.state === "picking") this.#cache.fillAfter(this.picks);
    else this.#cache.stop();
  }

  /** @param {Action} action */
  #resolve(action) {
    try {
      const picks = this.#rules.apply(this.picks, action);
      return this.#cache.get(picks) ? picks : new MissingScene(picks);
    } catch (error) {
      if (error instanceof MissingScene) return error;
      throw error;
    }
  }
}
