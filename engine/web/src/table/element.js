// Defines <parlor-table>. docs/backend/embedding.md describes it.

import { Api } from "../api/api.js";
import { html, stylesheet } from "../shared/dom.js";
import { notice } from "./controls.js";
import { Table } from "./table.js";

const SETTINGS = ["session", "token", "engine", "actions"];
/** This file is at assets/VERSION/table/element.js. */
const OWN_ENGINE = new URL("../../../", import.meta.url);

/** @type {Set<ParlorTable>} */
const onPage = new Set();

export class ParlorTable extends HTMLElement {
  static observedAttributes = SETTINGS;

  #frame = html("div", { class: "frame", lang: "en-GB", hidden: true });
  /** @type {{key: string, closed: AbortController} | undefined} */
  #open;

  constructor() {
    super();
    const links = ["../shared/theme.css", "table.css", "players.css", "panel.css", "history.css"].map(
      (path) => stylesheet(new URL(path, import.meta.url)),
    );
    const loads = links.map((link) => new Promise((resolve) => (link.onload = link.onerror = resolve)));
    void Promise.all(loads).then(() => (this.#frame.hidden = false));
    this.attachShadow({ mode: "open" }).append(...links, this.#frame);
  }

  get session() {
    return this.getAttribute("session") ?? "";
  }

  set session(value) {
    this.#set("session", value);
  }

  get token() {
    return this.getAttribute("token") ?? "";
  }

  set token(value) {
    this.#set("token", value);
  }

  get engine() {
    return this.getAttribute("engine") ?? "";
  }

  set engine(value) {
    this.#set("engine", value);
  }

  get actions() {
    return this.getAttribute("actions") ?? "";
  }

  set actions(value) {
    this.#set("actions", value);
  }

  connectedCallback() {
    // A property that was set before the element was defined hides the accessor.
    for (const name of SETTINGS.filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      this.#set(name, value);
    }
    onPage.add(this);
    this.attributeChangedCallback();
  }

  disconnectedCallback() {
    onPage.delete(this);
    this.attributeChangedCallback();
  }

  attributeChangedCallback() {
    // A session and its token are set one after the other, and must not be tried apart.
    queueMicrotask(() => this.#reopen());
  }

  /** @param {string} name @param {unknown} value */
  #set(name, value) {
    if (value === null || value === undefined) this.removeAttribute(name);
    else this.setAttribute(name, Array.isArray(value) ? value.join(" ") : String(value));
  }

  /** @param {string} [reason] Why the same session must be opened afresh. */
  #reopen(reason) {
    const sessionId = this.session.trim();
    const tokens = [...new Set(this.token.split(/[\s,]+/).filter(Boolean))];
    const key = JSON.stringify([this.isConnected, sessionId, tokens, this.engine, this.actions]);
    if (key === this.#open?.key && !reason) return;
    this.#open?.closed.abort();
    const closed = new AbortController();
    const { signal } = closed;
    this.#open = { key, closed };
    this.#frame.replaceChildren();
    this.#reflect();
    if (!this.isConnected || !sessionId) return;

    /** @param {string} type @param {object} original */
    const raise = (type, original, cancelable = false) => {
      if (signal.aborted) return false;
      // Later steps are merged into the table's session, so a page must not be able to change it.
      const detail = structuredClone(original);
      return this.dispatchEvent(new CustomEvent(type, { detail, cancelable, bubbles: true, composed: true }));
    };
    const address = this.engine.trim() || OWN_ENGINE.href;
    if (
      !URL.canParse(address, document.baseURI) ||
      !/^https?:$/.test(new URL(address, document.baseURI).protocol)
    ) {
      const message = "The engine attribute must be an address that begins with http:// or https://.";
      this.#frame.append(
        notice({ headline: "The game cannot be shown", detail: message }, html("slot", { name: "failed" })),
      );
      this.#reflect("failed");
      return void raise("parlor-error", { reason: "INVALID_FIELD", message });
    }
    const table = new Table(
      new Api(address),
      sessionId,
      tokens,
      {
        raise,
        handles: (action) => this.actions.split(/[\s,]+/).includes(action),
        reflect: (status, version) => this.#reflect(status, version),
        reopen: (message) => this.#reopen(message),
        rematch: (seats) => {
          if (!raise("parlor-rematch", seats, true)) return;
          this.session = seats.sessionId;
          this.token = seats.tokens.join(" ");
        },
      },
      signal,
    );
    this.#frame.append(table.element);
    if (reason) table.report(reason);
    document.addEventListener("keydown", (event) => this.#isForTable(event) && table.handleKey(event), {
      signal,
    });
  }

  /**
   * Keys work from within the table, or from nowhere if the page has no other table.
   * @param {KeyboardEvent} event
   */
  #isForTable(event) {
    const path = event.composedPath();
    const [target] = path;
    if (!(target instanceof Element) || target.closest("input, textarea, select, dialog")) return false;
    if (path.includes(this)) return target.getRootNode() === this.shadowRoot;
    return onPage.size === 1 && target.matches("body, main") && !["Home", "End"].includes(event.key);
  }

  /** @param {string} [status] @param {string} [version] */
  #reflect(status, version) {
    if (this.dataset.status !== status) this.#set("data-status", status);
    if (this.dataset.version !== version) this.#set("data-version", version);
  }
}

if (!customElements.get("parlor-table")) customElements.define("parlor-table", ParlorTable);
