// One viewer's connection to a session. It resumes its watch and repeats its calls, so that a reload, a lost
// connection or a restart of the engine loses nothing.

import { requestId } from "../api/api.js";
import { ONLY_CHANGES, wholeSessions } from "../api/changes.js";
import { ApiError, backOff } from "../api/errors.js";
import { keys, load, noteOpened, remove, save } from "../shared/storage.js";
import { newEntropy, saveAcceptedEntropy, saveCommitment } from "./entropy.js";
import { PastSteps } from "./past-steps.js";

/** @import { Api } from "../api/api.js" */
/** @import { Event as LogEvent, ReplyOf, RequestOf, Session, WatchSessionResponse } from "../api/types.js" */
/** @import { Step } from "./past-steps.js" */

/** @typedef {"connecting" | "live" | "reconnecting" | "ended" | "failed"} Connection */
/** @typedef {"SubmitMove" | "Resign" | "MakeOffer" | "AnswerOffer" | "LeaveSession" | "Rematch"} Action */
/** @typedef {Step & {catchingUp: boolean}} StepDetail */

/**
 * The calls that are sent again after a reload. The others have replies that their callers need.
 * @type {Action[]}
 */
const SAVED_ACTIONS = ["SubmitMove", "Resign", "MakeOffer", "AnswerOffer"];
/** How long the watch may lag behind a call's reply before it is taken for dead. */
const LAG_TIMEOUT_MS = 3000;
/** A step that arrives later than this was missed, and is not happening now. */
const CATCHING_UP_MS = 5000;
const REWOUND = { reason: "VERSION_AHEAD", message: "The server has gone back to an earlier point." };

/**
 * @param {Session | undefined} session
 * @returns {boolean}
 */
export function hasEnded(session) {
  return session?.status === "SESSION_STATUS_FINISHED" || session?.status === "SESSION_STATUS_ABORTED";
}

/**
 * Raises these events:
 * - `step`, with a `StepDetail`. The first has the current state and no event. Each later version follows.
 * - `history`, once, when `events` has the whole log.
 * - `presence`, when `connected` changes.
 * - `connection`, when `connection` or `retrying` changes.
 */
export class LiveSession extends EventTarget {
  /** @type {Session | undefined} */
  session;
  /**
   * The log, in order, up to the session's version. It lacks its beginning until `hasHistory`.
   * @type {LogEvent[]}
   */
  events = [];
  hasHistory = false;
  /**
   * Whether each seat is connected. Empty while that is not known.
   * @type {boolean[]}
   */
  connected = [];
  /** @type {Connection} */
  connection = "connecting";
  /**
   * Why the connection is "reconnecting" or "failed".
   * @type {ApiError | undefined}
   */
  error;
  /** How many calls have failed, and are being sent again. */
  retrying = 0;

  #closed = new AbortController();
  #watch = new AbortController();
  #caller;
  #past;

  /**
   * @param {Api} api
   * @param {string} sessionId
   * @param {string} [token]
   */
  constructor(api, sessionId, token = "") {
    super();
    this.api = api;
    this.sessionId = sessionId;
    this.token = token;
    this.#caller = { sessionId, seatToken: token };
    const { signal } = this.#closed;
    this.#past = new PastSteps(api, { ...this.#caller, includeScene: true, includeText: true }, signal);
    // A socket can look open for a long time after the network has gone or changed.
    addEventListener("offline", () => this.#watch.abort(), { signal });
    void this.#follow();
  }

  get version() {
    return Number(this.session?.version ?? 0);
  }

  /** The token for a download or a review. A spectator's allows neither, but a public session needs none. */
  get readerToken() {
    return this.session?.viewerSeat === undefined && this.session?.public ? "" : this.token;
  }

  /** Whether the engine has lost steps that came here, as it does when it is restored from a backup. */
  get isRewound() {
    return this.error?.reason === REWOUND.reason;
  }

  close() {
    this.#closed.abort();
  }

  /**
   * Any step up to the session's version, with its board.
   * @param {number} version
   * @returns {Promise<Step>}
   */
  async stepAt(version) {
    const { session } = await this.#past.get(version, this.version);
    const first = Number(this.events[0]?.version);
    return { event: this.events[version - first], session };
  }

  /**
   * Plays a move. Its steps arrive through the watch.
   * @param {string} move
   * @param {string | number | undefined} seenVersion The version that the player was looking at.
   */
  move(move, seenVersion) {
    const seat = this.session?.seats?.[this.session.viewerSeat ?? -1];
    const expectedVersion = seenVersion?.toString();
    return this.act("SubmitMove", {
      move,
      expectedVersion,
      ...ONLY_CHANGES,
      ...(seat?.acceptsEntropy && { entropy: newEntropy() }),
    });
  }

  /**
   * Makes a call as this seat, until the engine answers. It adds the session, the token and a request id.
   * @template {Action} Name
   * @param {Name} name
   * @param {RequestOf<Name>} fields
   * @returns {Promise<ReplyOf<Name>>}
   */
  async act(name, fields) {
    /** @type {RequestOf<"SubmitMove">} */
    const request = { requestId: requestId(), ...fields };
    const key = this.#savedCalls() + request.requestId;
    if (SAVED_ACTIONS.includes(name)) save(key, { name, request });
    let isRetrying = false;
    const onRetry = () => {
      if (!isRetrying) this.#countRetries(1);
      isRetrying = true;
    };
    try {
      const options = { signal: this.#closed.signal, onRetry };
      const reply = await this.api.callWithRetries(
        /** @type {Action} */ (name),
        { ...request, ...this.#caller },
        options,
      );
      if (request.entropy) saveAcceptedEntropy(this.sessionId, request.entropy);
      // A rematch's reply is of another session.
      if (name !== "Rematch") this.#expect(Number(reply.session?.version));
      return /** @type {ReplyOf<Name>} */ (reply);
    } finally {
      // A call that was cut short by closing stays saved, for whoever opens this seat next.
      if (!this.#closed.signal.aborted) remove(key);
      if (isRetrying) this.#countRetries(-1);
    }
  }

  async #follow() {
    const closed = this.#closed.signal;
    for (let failures = 0; !closed.aborted; failures++) {
      this.#watch = new AbortController();
      // The last step comes again, to show whether the engine still has the same log.
      const afterVersion = this.session && String(this.version - 1);
      const request = {
        ...this.#caller,
        afterVersion,
        includeScene: true,
        includeText: true,
        includeConnected: true,
      };
      const signal = AbortSignal.any([closed, this.#watch.signal]);
      try {
        for await (const message of wholeSessions((sent) => this.api.watch(sent, signal), request)) {
          failures = 0;
          this.#receive(message);
          if (hasEnded(this.session)) return this.#setConnection("ended");
          this.#setConnection("live");
        }
      } catch (error) {
        if (error instanceof ApiError && !error.transient) return this.#setConnection("failed", error);
        this.#setConnection("reconnecting", error instanceof ApiError ? error : undefined);
      }
      await backOff(failures, closed).catch(() => {});
    }
  }

  /** @param {WatchSessionResponse} message */
  #receive({ event, session }) {
    if (!session) return;
    const isFirst = !this.session;
    if (!isFirst && Number(session.version) <= this.version) {
      // A step that came before, or news of who is connected.
      const isSame =
        session.version === this.session?.version && session.updateTime === this.session?.updateTime;
      if (!isSame) throw new ApiError(REWOUND);
    } else if (isFirst || event) {
      this.session = session;
      if (event) this.events.push(event);
      this.#past.add({ event, session });
      this.api.noteTime(session.updateTime);
      if (isFirst) this.#begin(session);
      const catchingUp = isFirst || this.api.now() - Date.parse(session.updateTime ?? "") > CATCHING_UP_MS;
      this.#raise("step", { event, session, catchingUp });
    }
    if (session.seats?.some((seat) => seat.connected !== undefined)) {
      this.connected = session.seats.map((seat) => seat.connected ?? false);
      this.#raise("presence");
    }
  }

  /** @param {Session} session */
  #begin(session) {
    noteOpened(this.sessionId);
    saveCommitment(session);
    void this.#loadHistory(this.version);
    for (const key of keys(this.#savedCalls())) {
      /** @type {{name: Action, request: RequestOf<Action>}} */
      const { name, request } = load(key) ?? {};
      remove(key);
      // A refusal means that play has gone on, which the watch shows.
      if (SAVED_ACTIONS.includes(name)) this.act(name, request).catch(() => {});
    }
  }

  /** @param {number} last */
  async #loadHistory(last) {
    const { signal } = this.#closed;
    /** @type {LogEvent[]} */
    const earlier = [];
    for (let failures = 0; earlier.length < last; failures++) {
      // Only the events are kept, so nothing needs merging.
      const request = { ...this.#caller, ...ONLY_CHANGES, afterVersion: String(earlier.length) };
      try {
        for await (const { event } of this.api.readLog(request, signal)) {
          if (event && earlier.push(event) >= last) break;
        }
      } catch (error) {
        if (signal.aborted || (error instanceof ApiError && !error.transient)) return;
      }
      if (earlier.length < last) await backOff(failures, signal).catch(() => {});
    }
    this.events = earlier.concat(this.events);
    this.hasHistory = true;
    this.#raise("history");
  }

  /**
   * Opens the watch again if it does not reach a version that a reply has shown.
   * @param {number} version
   */
  #expect(version) {
    const watch = this.#watch;
    setTimeout(() => this.version < version && watch.abort(), LAG_TIMEOUT_MS);
  }

  #savedCalls() {
    return `call/${this.sessionId}/${this.session?.viewerSeat}/`;
  }

  /** @param {number} change */
  #countRetries(change) {
    this.retrying += change;
    this.#raise("connection");
  }

  /**
   * @param {Connection} connection
   * @param {ApiError} [error]
   */
  #setConnection(connection, error) {
    if (connection === this.connection && error?.reason === this.error?.reason) return;
    this.connection = connection;
    this.error = error;
    this.#raise("connection");
  }

  /**
   * @param {string} type
   * @param {StepDetail} [detail]
   */
  #raise(type, detail) {
    if (!this.#closed.signal.aborted) this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
