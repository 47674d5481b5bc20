// The score sheet, and the controls that step through it.

import { html } from "../shared/dom.js";
import { iconButton, onAction, redraw } from "./controls.js";
import { scoreSheet } from "./score-sheet.js";
import { describeEvent, describeResult } from "./words.js";

/** @import { Event } from "../api/types.js" */
/** @import { Names } from "./names.js" */
/** @import { Line, Turn } from "./score-sheet.js" */
/** @typedef {(turn: Turn) => HTMLElement[]} Marks */

/** Lines are drawn a page at a time, and only near where the reader is. */
const PAGE_LINES = 40;
const AUTOPLAY_MS = 900;
/** @type {Record<string, string>} */
const KEYS = { ArrowLeft: "previous", ArrowRight: "next", Home: "first", End: "last" };

export class History {
  /** @type {number | undefined} The past version that was asked for. Undefined while following play. */
  version;

  #list = html("div", { class: "sheet", tabindex: 0, role: "group", "aria-label": "Moves" });
  #controls = html("div", { class: "replay", role: "group", "aria-label": "Step through the game" });
  element = html("section", { class: "history", "aria-label": "History" }, this.#controls, this.#list);

  /** @type {Line[]} */
  #lines = [];
  /** @type {number[]} */
  #stops = [];
  /** @type {Names | undefined} */
  #names;
  /** @type {Set<Element>} */
  #nearPages = new Set();
  #observer = new IntersectionObserver((entries) => this.#scrolled(entries), {
    root: this.#list,
    rootMargin: "400px",
  });
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #autoplay;
  /** @type {Marks | undefined} */
  #marks;
  #drawn = "";
  /** Whether the reader has left the list at its end, where it then stays as it grows. */
  #isAtEnd = true;
  #onSeek;

  /** @type {Record<string, (data: DOMStringMap) => void>} */
  #moves = {
    first: () => this.seek(this.#stops[0]),
    previous: () => this.seek(this.#stops.findLast((stop) => stop < this.place) ?? this.#stops[0]),
    next: () => this.seek(this.#nextStop()),
    last: () => this.seek(undefined),
    "earlier-game": () =>
      this.seek(this.gameStarts().findLast((stop) => stop < this.place) ?? this.#stops[0]),
    "later-game": () => this.seek(this.gameStarts().find((stop) => stop > this.place)),
    "go-to": ({ step }) => {
      this.#list.focus({ preventScroll: true });
      this.seek(Number(step));
    },
    autoplay: () => this.#toggleAutoplay(),
  };

  /** @param {() => void} onSeek Called when `version` changes. @param {AbortSignal} signal */
  constructor(onSeek, signal) {
    this.#onSeek = onSeek;
    onAction(this.element, this.#moves);
    const list = this.#list;
    let lastTop = 0;
    list.addEventListener("scroll", () => {
      const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 20;
      if (isAtEnd || list.scrollTop < lastTop) this.#isAtEnd = isAtEnd;
      lastTop = list.scrollTop;
    });
    const resizes = new ResizeObserver(() => this.#keepToEnd());
    resizes.observe(list);
    signal.addEventListener("abort", () => {
      resizes.disconnect();
      clearInterval(this.#autoplay);
      this.#observer.disconnect();
    });
  }

  /** Where the step on show is among all, such as "12 of 40". */
  get progress() {
    return `${this.#stops.findLastIndex((stop) => stop <= this.place)} of ${this.#stops.length - 1}`;
  }

  /** The version at which the history stands. */
  get place() {
    return this.version ?? this.#stops.at(-1) ?? 0;
  }

  /** The versions at which a replay halts. */
  get stops() {
    return this.#stops;
  }

  /** The first stop of each game. */
  gameStarts() {
    const starts = this.#lines.filter((line) => line.kind === "game");
    // Both lists rise, so one pass is enough.
    let nth = 0;
    return starts.flatMap(({ version }) => {
      while (this.#stops[nth] < version) nth++;
      return this.#stops[nth] ?? [];
    });
  }

  /** Redraws the turns, each with what `marks` adds to it. @param {Marks | undefined} marks */
  annotate(marks) {
    this.#marks = marks;
    this.#draw();
  }

  /** @param {Event[]} events @param {Names} names Of the last of them. */
  show(events, names) {
    const { session, game, seats } = names;
    const drawn = [events.length, session.version, session.viewerSeat].join();
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#names = names;
    const secrets = Boolean(game.hidden);
    const paired = seats.length === 2 && !secrets;
    const { lines, stops } = scoreSheet(events, { secrets, paired, toMove: session.view?.toMove?.[0] });
    this.#lines = lines.filter((line) => line.kind !== "game" || session.match || paired);
    this.#stops = stops;
    this.#list.classList.toggle("paired", paired);
    this.#draw();
    this.#keepToEnd();
  }

  /** @param {number | undefined} version */
  seek(version, byAutoplay = false) {
    this.version = version !== undefined && version < (this.#stops.at(-1) ?? 0) ? version : undefined;
    if (!byAutoplay || this.version === undefined) this.#autoplay = void clearInterval(this.#autoplay);
    this.#draw();
    const list = this.#list;
    const current = /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"));
    // scrollIntoView would scroll the page as well.
    const middle = current && current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
    list.scrollTop = this.version === undefined ? list.scrollHeight : (middle ?? 0);
    this.#onSeek();
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    const { key, altKey, ctrlKey, metaKey, shiftKey, defaultPrevented } = event;
    if (defaultPrevented || altKey || ctrlKey || metaKey || !KEYS[key] || !this.#stops.length) return;
    const byGame = shiftKey && { ArrowLeft: "earlier-game", ArrowRight: "later-game" }[key];
    event.preventDefault();
    this.#moves[byGame || KEYS[key]]({});
  }

  #keepToEnd() {
    if (this.#isAtEnd && this.version === undefined) this.#list.scrollTop = this.#list.scrollHeight;
  }

  #nextStop() {
    return this.#stops.find((stop) => stop > this.place);
  }

  #toggleAutoplay() {
    if (this.#autoplay) return this.seek(this.version);
    this.#autoplay = setInterval(() => this.seek(this.#nextStop(), true), AUTOPLAY_MS);
    this.seek(this.version === undefined ? this.#stops[0] : this.#nextStop(), true);
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #scrolled(entries) {
    for (const { target, isIntersecting } of entries)
      this.#nearPages[isIntersecting ? "add" : "delete"](target);
    this.#draw();
  }

  #draw() {
    const [atStart, atEnd] = [this.place <= (this.#stops[0] ?? 0), this.version === undefined];
    const isMatch = this.#names?.session.match;
    const playing = Boolean(this.#autoplay);
    redraw(
      this.#controls,
      iconButton("first", "Start", "first", atStart),
      isMatch && iconButton("earlier-game", "Previous game", "rewind", atStart),
      iconButton("previous", "Previous move", "previous", atStart),
      iconButton(
        "autoplay",
        playing ? "Pause" : "Replay",
        playing ? "pause" : "play",
        this.#stops.length < 2,
      ),
      iconButton("next", "Next move", "next", atEnd),
      isMatch && iconButton("later-game", "Next game", "forward", atEnd),
      iconButton("last", "Latest position", "last", atEnd),
    );

    const count = Math.ceil(this.#lines.length / PAGE_LINES);
    const pages = /** @type {HTMLCollectionOf<HTMLElement>} */ (this.#list.children);
    while (pages.length > count) pages[count].remove();
    while (pages.length < count)
      this.#observer.observe(this.#list.appendChild(html("div", { class: "page" })));
    const current = Math.floor(this.#lines.findLastIndex((line) => line.version <= this.place) / PAGE_LINES);
    for (const [index, page] of [...pages].entries()) {
      const isWanted = index >= count - 2 || Math.abs(index - current) <= 1 || this.#nearPages.has(page);
      const lines = isWanted ? this.#lines.slice(index * PAGE_LINES, (index + 1) * PAGE_LINES) : [];
      if (!isWanted && !page.firstChild) continue;
      // An emptied page keeps its height, so that nothing moves under the reader.
      page.style.setProperty("height", isWanted ? null : `${page.offsetHeight}px`);
      redraw(
        page,
        lines.map((line) => this.#line(line)),
      );
    }
  }

  /** @param {Line} line */
  #line(line) {
    const names = /** @type {Names} */ (this.#names);
    if (line.kind === "turns") {
      const turns = line.turns.map((turn) =>
        turn ? this.#turn(turn, names) : html("span", { class: "gap" }, "…"),
      );
      return html("div", { class: "line" }, html("span", { class: "number" }, line.number), turns);
    }
    if (line.kind === "note") {
      return this.#entry("note", line.version, line.version, describeEvent(line.event, names, line.offerer));
    }
    if (line.kind === "game") {
      const { opener = names.session.view?.toMove?.[0] ?? 0 } = line;
      const columns = this.#list.classList.contains("paired") ? [opener, 1 - opener] : [];
      const title = names.session.match && html("b", {}, `Game ${line.number} `);
      const heads = columns.map((seat) => html("span", {}, `${names.short(seat)} `));
      return this.#entry("game", line.version, line.version, [title, ...heads]);
    }
    const { headline, detail } = describeResult(line.result, names, line.number === names.session.gameNumber);
    const content = [html("b", {}, headline), html("small", {}, detail)];
    return this.#entry("result", line.version, line.version, content);
  }

  /** @param {Turn} turn @param {Names} names */
  #turn(turn, names) {
    const { from, version, seat, roll, move, timedOut, undone } = turn;
    const isPaired = this.#list.classList.contains("paired") || names.seats.length === 1;
    const content = [
      seat !== undefined &&
        html("span", { class: isPaired ? "visually-hidden" : "mover" }, `${names.short(seat)} `),
      roll && html("bdi", { class: "roll" }, `${roll} `),
      html(
        "span",
        {},
        move && html(undone ? "s" : "span", { class: "move", dir: "auto" }, move),
        this.#marks?.(turn),
      ),
      timedOut && html("small", {}, " (out of time)"),
      undone && html("span", { class: "visually-hidden" }, " (taken back)"),
    ];
    return this.#entry(undone ? "turn undone" : "turn", undone ? version : from, version, content);
  }

  /**
   * The list is one stop for the tab key, and its arrow keys move between the entries.
   * @param {string} kind
   * @param {number} from
   * @param {number} version
   * @param {import("../shared/dom.js").Child | import("../shared/dom.js").Child[]} content
   */
  #entry(kind, from, version, content) {
    const isCurrent = from <= this.place && this.place <= version;
    const attributes = { "data-action": "go-to", "data-step": version, "aria-current": isCurrent && "step" };
    return html("button", { type: "button", class: kind, tabindex: -1, ...attributes }, content);
  }
}
