/** @import { Preview, PreviewPicks, Scene } from "./types.js" */

import { mergeCells } from "../api/changes.js";

/** How many picks ahead of the player scenes are wanted, and how many calls each pick may spend on that. */
const DEPTH = 3;
const CALLS_AHEAD = 3;
const RETRY_MS = [250, 1000, 2000, 4000];

/** @param {string[]} picks */
const keyOf = (picks) => JSON.stringify(picks);

/** @param {Scene} scene */
export const pickableCells = (scene) => (scene.cells ?? []).filter((cell) => cell.pickable);

/**
 * The scenes that picks lead to in one position. At most two calls are under way: one for a scene that
 * the player is waiting for, and one that works ahead.
 */
export class PreviewCache {
  /** @type {Map<string, Scene>} */
  #scenes = new Map();
  /** The picks that were asked for ahead, which are not worth asking for twice. */
  #asked = new Set();
  /** @type {{key: string, abort: AbortController} | undefined} */
  #needed;
  /** @type {{key: string, abort: AbortController} | undefined} */
  #ahead;
  /** @type {string[]} */
  #from = [];
  #callsLeft = 0;
  #failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #fetch;
  #onChange;

  /**
   * @param {Scene} root The scene before any pick.
   * @param {PreviewPicks} fetch
   * @param {(failure?: {error: Error, willRetry: boolean}) => void} onChange Called when scenes have
   *   arrived, or when the call for a needed one has failed.
   */
  constructor(root, fetch, onChange) {
    this.#scenes.set(keyOf([]), root);
    this.#fetch = fetch;
    this.#onChange = onChange;
  }

  /** @param {string[]} picks */
  get(picks) {
    return this.#scenes.get(keyOf(picks));
  }

  /**
   * Fetches a scene that the player is waiting for, in place of any needed before.
   * @param {string[]} picks
   */
  need(picks) {
    const key = keyOf(picks);
    if (this.#needed?.key === key) return;
    this.#dropNeeded();
    const call = (this.#needed = { key, abort: new AbortController() });
    this.#load(picks, call.abort.signal).then((error) => {
      if (this.#needed !== call) return;
      if (!error) {
        this.#needed = undefined;
        this.#failures = 0;
        return this.#onChange();
      }
      const willRetry = "transient" in error && Boolean(error.transient);
      if (willRetry) {
        const again = () => (this.#dropNeeded(), this.need(picks));
        this.#retry = setTimeout(again, RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
      }
      this.#onChange({ error, willRetry });
    });
  }

  /**
   * Fills the cache with what may follow these picks. Nothing is being waited for any more.
   * @param {string[]} picks
   */
  fillAfter(picks) {
    this.#dropNeeded();
    this.#from = picks;
    this.#callsLeft = CALLS_AHEAD;
    this.#fillNext();
  }

  /** Ends the calls under way, whose replies are then ignored. */
  stop() {
    this.#dropNeeded();
    this.#asked.delete(this.#ahead?.key);
    this.#ahead?.abort.abort();
    this.#ahead = undefined;
  }

  #dropNeeded() {
    clearTimeout(this.#retry);
    this.#needed?.abort.abort();
    this.#needed = undefined;
  }

  #fillNext() {
    const picks = !this.#ahead && this.#callsLeft > 0 && this.#firstGap();
    if (!picks) return;
    const call = (this.#ahead = { key: keyOf(picks), abort: new AbortController() });
    this.#callsLeft--;
    this.#asked.add(call.key);
    this.#load(picks, call.abort.signal).then((error) => {
      if (this.#ahead !== call) return;
      this.#ahead = undefined;
      // Nobody is waiting, so after a failure the next pick or hover tries again.
      if (error) return void this.#asked.delete(call.key);
      this.#onChange();
      this.#fillNext();
    });
  }

  /** Finds the shortest picks that were not asked for, and under which a wanted scene is missing. */
  #firstGap() {
    let level = [this.#from];
    for (let depth = 0; depth <= DEPTH; depth++) {
      const gap = level.find((picks) => !this.get(picks));
      for (let length = this.#from.length; gap && length <= gap.length; length++) {
        if (!this.#asked.has(keyOf(gap.slice(0, length)))) return gap.slice(0, length);
      }
      level = level.flatMap((picks) =>
        pickableCells(this.get(picks) ?? {}).map((cell) => [...picks, cell.id ?? ""]),
      );
    }
  }

  /**
   * Resolves to the error, if there was one.
   * @param {string[]} picks
   * @param {AbortSignal} signal
   */
  async #load(picks, signal) {
    try {
      const reply = await this.#fetch({ picks }, signal);
      if (!signal.aborted) this.#store(reply.previews ?? []);
      return this.get(picks) ? undefined : new Error("The game could not show that move.");
    } catch (error) {
      return /** @type {Error} */ (error);
    }
  }

  /**
   * Each preview after the first has only the cells that differ from its parent's in the same reply.
   * @param {Preview[]} previews
   */
  #store(previews) {
    /** @type {Map<string, Scene>} */
    const whole = new Map();
    for (const { picks = [], scene = {}, ...places } of previews) {
      const parent = whole.get(keyOf(picks.slice(0, -1)));
      const cells = whole.size
        ? parent && mergeCells(parent.cells, scene.cells, places)
        : (scene.cells ?? []);
      if (cells) whole.set(keyOf(picks), { ...scene, cells });
    }
    // A scene that is known stays as it is, since it may be on show.
    for (const [key, scene] of whole) if (!this.#scenes.has(key)) this.#scenes.set(key, scene);
  }
}
