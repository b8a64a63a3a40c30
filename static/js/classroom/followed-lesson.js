// The teacher's slide on a phone: the lesson's own page in a frame, silent and with its controls taken away.

import { slideIn } from "./tally.js";

/** @import { State } from "./tally.js" */

const RETRY_MS = 3000;

export class FollowedLesson {
  /** @type {{lesson: string, query: string, step: string | null, atMs: number} | null} */
  #wanted = null;
  /** @type {HTMLIFrameElement | null} */
  #frame = null;
  /** @type {Document | null} the frame's, once it has loaded */
  #page = null;
  /** @type {string | null} */
  #sentQuery = null;
  #shownQuery = "";
  #root;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    setInterval(() => this.#retry(), RETRY_MS * (1 + Math.random()));
  }

  /** @param {State} state */
  show({ lesson, query, at_ms }) {
    const address = new URLSearchParams(query);
    const step = address.get("step");
    address.delete("step");
    if (lesson !== this.#wanted?.lesson) this.#unload();
    this.#wanted = { lesson, query: String(address), step, atMs: at_ms };
    // The lesson's page has the answer in it, so it is not loaded while the class votes.
    this.#root.hidden = !lesson || slideIn(query) === "predict";
    this.#follow();
  }

  /** @param {string} lesson */
  #load(lesson) {
    const frame = (this.#frame = document.createElement("iframe"));
    frame.title = this.#root.dataset.title ?? "";
    frame.src = `/lessons/${encodeURIComponent(lesson)}/?embed=1`;
    frame.onload = () => {
      const page = frame.contentDocument;
      if (!page?.getElementById("slides")) return this.#unload(); // the server is busy, or cannot be reached
      page.documentElement.classList.add("followed");
      /** @type {HTMLElement | null} */ (page.querySelector("#aloud[aria-pressed=true]"))?.click();
      for (const controls of page.querySelectorAll("#slides, #knobs")) controls.setAttribute("inert", "");
      new ResizeObserver(() => (frame.height = String(page.body.offsetHeight + 1))).observe(page.body);
      page.addEventListener("lesson-state", (event) => {
        this.#shownQuery = /** @type {CustomEvent<{query: string}>} */ (event).detail.query;
        this.#follow();
      });
      this.#page = page;
      this.#follow();
    };
    this.#root.append(frame);
  }

  #unload() {
    this.#frame?.remove();
    [this.#frame, this.#page, this.#sentQuery, this.#shownQuery] = [null, null, null, ""];
  }

  #follow() {
    if (!this.#wanted || this.#root.hidden) return;
    const { lesson, query, step, atMs } = this.#wanted;
    if (!this.#frame) this.#load(lesson);
    if (!this.#page) return;
    if (query !== this.#sentQuery) {
      this.#sentQuery = query;
      this.#page.dispatchEvent(new CustomEvent("lesson-follow", { detail: { query } }));
    }
    if (query === this.#shownQuery) {
      this.#page.dispatchEvent(new CustomEvent("lesson-seek", { detail: { step, atMs } }));
    }
  }

  /** A request can fail on a crowded network. */
  #retry() {
    if (!this.#wanted || this.#wanted.query === this.#shownQuery) return;
    this.#sentQuery = null;
    this.#follow();
  }
}
