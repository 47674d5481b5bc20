// A session's past steps with their boards, fetched a block at a time as a replay needs them.

import { wholeSessions } from "../api/changes.js";
import { unreachable } from "../api/errors.js";

/** @import { Api } from "../api/api.js" */
/** @import { Event, Session, WatchSessionRequest } from "../api/types.js" */

/** @typedef {{event?: Event, session: Session}} Step */

const BLOCK = 64;
const MAX_KEPT = 1024;

export class PastSteps {
  /** @type {Map<number, Step>} */
  #steps = new Map();
  /** @type {Map<number, Promise<void>>} */
  #loading = new Map();
  #api;
  #request;
  #signal;

  /**
   * @param {Api} api
   * @param {WatchSessionRequest} request
   * @param {AbortSignal} signal
   */
  constructor(api, request, signal) {
    this.#api = api;
    this.#request = request;
    this.#signal = signal;
  }

  /** @param {Step} step */
  add(step) {
    const version = Number(step.session.version);
    this.#steps.delete(version);
    this.#steps.set(version, step);
    const [oldest] = this.#steps.keys();
    if (this.#steps.size > MAX_KEPT) this.#steps.delete(oldest);
  }

  /**
   * @param {number} version From 1 to `latest`.
   * @param {number} latest The session's version, beyond which a read would wait.
   * @returns {Promise<Step>}
   */
  async get(version, latest) {
    if (!this.#steps.has(version)) {
      const after = Math.floor((version - 1) / BLOCK) * BLOCK;
      const loading = this.#loading.get(after) ?? this.#load(after, Math.min(after + BLOCK, latest));
      this.#loading.set(after, loading);
      await loading.finally(() => this.#loading.delete(after));
    }
    const step = this.#steps.get(version);
    if (!step) throw unreachable();
    return step;
  }

  /**
   * @param {number} after
   * @param {number} last
   */
  async #load(after, last) {
    const request = { ...this.#request, afterVersion: String(after) };
    const steps = wholeSessions((sent) => this.#api.readLog(sent, this.#signal), request);
    for await (const { event, session } of steps) {
      if (session) this.add({ event, session });
      if (Number(session?.version) >= last) return;
    }
  }
}
