// Tells the server what the teacher's lesson page shows, so that the phones can follow.

import { find } from "../dom.js";
import { slideIn } from "./tally.js";

const SLIDER_RESTS_MS = 400; // every position that is sent makes each phone load a run
const MOMENT_EVERY_MS = 250;

export class Announcer {
  lesson = find(document, "#predict", HTMLElement).dataset.lesson;
  choices = [...document.querySelectorAll("#predict .choices button")];
  /** @type {string | null} null until the lesson has opened */
  #query = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #sliderTimer;
  #place = { step: "0", atMs: 0 };
  #isMomentDue = false;
  #send;

  /**
   * @param {(message: object) => void} send
   * @param {() => void} onSlide
   */
  constructor(send, onSlide) {
    this.#send = send;
    document.addEventListener("lesson-state", (event) => {
      const { query } = /** @type {CustomEvent<{query: string}>} */ (event).detail;
      const settle = () => {
        this.#query = query;
        this.announce();
        onSlide();
      };
      clearTimeout(this.#sliderTimer);
      if (slideIn(query) === this.slide) this.#sliderTimer = setTimeout(settle, SLIDER_RESTS_MS);
      else settle();
    });
    document.addEventListener("lesson-step", (event) => {
      this.#place = /** @type {CustomEvent<{step: string, atMs: number}>} */ (event).detail;
      if (this.#isMomentDue) return;
      this.#isMomentDue = true;
      setTimeout(() => {
        this.#isMomentDue = false;
        this.announce();
      }, MOMENT_EVERY_MS);
    });
    // With several tabs open, the phones follow the one that the teacher is using.
    addEventListener("focus", () => this.announce());
    document.addEventListener("visibilitychange", () => this.announce());
  }

  get slide() {
    return this.#query === null ? null : slideIn(this.#query);
  }

  announce() {
    if (this.#query === null || document.hidden) return;
    const query = new URLSearchParams(this.#query);
    if (this.slide !== "predict" && this.slide !== "result") query.set("step", this.#place.step);
    const right = this.choices.findIndex((choice) => choice.hasAttribute("data-right"));
    this.#send({
      type: "show",
      lesson: this.lesson,
      query: String(query),
      at_ms: Math.round(this.#place.atMs),
      choices: this.choices.length,
      right: right < 0 ? null : right,
    });
  }
}
