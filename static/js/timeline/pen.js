// Draws the bars, badges and labels of one lane. It turns times into pixels, and skips what is out of view.

import { h } from "../dom.js";
import { LEVEL_STEP_MS } from "../log/model.js";
import { placeLabels } from "./labels.js";

/**
 * @import { Shape } from "../dom.js"
 * @import { Span, State } from "../log/model.js"
 * @import { Label, Measure } from "./labels.js"
 *
 * @typedef {object} Frame where and when a timeline is drawn
 * @property {string} id unique on the page, for its patterns
 * @property {number} left pixels
 * @property {number} right
 * @property {number} em the font size, which sets every other size
 * @property {Measure} measure
 * @property {number} fromMs
 * @property {number} spanMs
 * @property {number} nowMs
 * @property {boolean} running whether time is passing
 */

// A lane is a row of captions over a row of bars.
export const CAPTION_EM = 1.3;
export const BARS_EM = 1.42;
export const DIAL_EM = 1.5;
const CAPTION_BASELINE_EM = 1.02;
const BAR_EM = 1.2;
const BADGE_EM = 1.3;
const PATTERNED = ["hidden", "kept", "discarded"];
const RIPPLE_MS = 700;

/**
 * @param {Frame} frame
 * @param {number} ms
 */
export function xAt({ left, right, fromMs, spanMs }, ms) {
  return Math.round((left + ((ms - fromMs) / spanMs) * (right - left)) * 10) / 10;
}

/**
 * @param {Frame} frame
 * @param {Span} span
 */
export function inView(frame, { fromMs, toMs }) {
  return fromMs <= frame.fromMs + frame.spanMs && (toMs ?? frame.nowMs) >= frame.fromMs;
}

export class Pen {
  /** @type {Shape[]} */ #marks = [];
  /** @type {Shape[]} */ #badges = [];
  /** @type {Label[]} */ #captions = [];
  /** @type {Label[]} */ #notes = [];
  #top;
  #middle;

  /**
   * @param {Frame} frame
   * @param {number} top
   * @param {number} captionEm the height of the row of captions
   */
  constructor(frame, top, captionEm = CAPTION_EM) {
    this.frame = frame;
    this.#top = top;
    this.#middle = top + (captionEm + BARS_EM / 2 - 0.04) * frame.em;
  }

  /** @param {number | null} ms null is now */
  x(ms) {
    return xAt(this.frame, ms ?? this.frame.nowMs);
  }

  /** @param {Span} span */
  inView(span) {
    return inView(this.frame, span);
  }

  /**
   * @param {string} key
   * @param {Span} span
   * @param {string} kind
   */
  bar(key, span, kind, thickness = 1) {
    if (!this.inView(span)) return;
    const { em, id } = this.frame;
    const [x, end] = this.#ends(span);
    const height = thickness * BAR_EM * em;
    const box = { x, y: this.#middle - height / 2, width: Math.max(end - x, 0.2 * em), height, rx: 0.2 * em };
    const pattern = PATTERNED.includes(kind) && h("rect", { ...box, fill: `url(#${id}-${kind})` });
    this.#marks.push(h("g", { key, class: `bar ${kind}` }, h("rect", { ...box, class: "body" }), pattern));
  }

  /**
   * A dot for an interim transcript, or a square for a final one. Its title shows as a tooltip.
   * @param {string} key
   * @param {number} atMs
   * @param {string} kind
   * @param {string} title
   */
  point(key, atMs, kind, title) {
    if (!this.inView({ fromMs: atMs, toMs: atMs })) return;
    const transform = `translate(${this.x(atMs)} ${this.#middle}) scale(${this.frame.em / 20})`;
    const interim = kind === "interim";
    // A screen reader skips the interims, which repeat each other.
    const role = interim ? { "aria-hidden": "true" } : { role: "img" };
    const shape = interim
      ? h("circle", { r: 4.5 })
      : h("rect", { x: -6, y: -10, width: 12, height: 20, rx: 2 });
    this.#badges.push(
      h("g", { key, class: `point ${kind}`, transform, ...role }, h("title", {}, title), shape),
    );
  }

  /**
   * A hollow mark on the lower edge of the bars. Its title shows as a tooltip.
   * @param {string} key
   * @param {number} atMs
   * @param {string} title
   */
  diamond(key, atMs, title) {
    const { em } = this.frame;
    const transform = `translate(${this.x(atMs)} ${this.#middle + (BAR_EM / 2) * em}) scale(${em / 20})`;
    const shape = h("rect", { x: -4, y: -4, width: 8, height: 8, transform: "rotate(45)" });
    this.#badges.push(
      h("g", { key, class: "inferred", transform, role: "img" }, h("title", {}, title), shape),
    );
  }

  /**
   * A triangle that points at the lower edge of a bar. Its title shows as a tooltip.
   * @param {string} key
   * @param {number} atMs
   * @param {string} title
   */
  notch(key, atMs, title) {
    if (!this.inView({ fromMs: atMs, toMs: atMs })) return;
    const { em } = this.frame;
    const transform = `translate(${this.x(atMs)} ${this.#middle + (BAR_EM / 2) * em}) scale(${em / 20})`;
    const shape = h("path", { d: "M0-6 6 3H-6z" });
    this.#badges.push(h("g", { key, class: "notch", transform, role: "img" }, h("title", {}, title), shape));
  }

  /**
   * A cross just before the moment of a discard, or a tick just after a draft is kept.
   * Neither covers the kept work, which can start at the one moment and end at the other.
   * @param {string} key
   * @param {number} atMs
   * @param {State} state
   */
  badge(key, atMs, state) {
    if (!this.inView({ fromMs: atMs, toMs: atMs })) return;
    const { em, nowMs, running } = this.frame;
    const age = (nowMs - atMs) / RIPPLE_MS;
    const x = this.x(atMs) + (state === "discarded" ? -0.5 : 0.5) * BADGE_EM * em;
    const transform = `translate(${x} ${this.#middle}) scale(${(BADGE_EM * em) / 28})`;
    this.#badges.push(
      h(
        "g",
        { key: `${key} badge`, class: `badge ${state}`, transform },
        h("circle", { r: 14 }),
        h("path", { d: state === "discarded" ? "M-5-5 5 5M5-5-5 5" : "M-6 0-2 5 6-5" }),
        running && age < 1 && h("circle", { class: "ripple", r: 14 + 30 * age, opacity: 1 - age }),
      ),
    );
  }

  /**
   * A circle just before a moment, filled clockwise to show a chance.
   * @param {string} key
   * @param {number} atMs
   * @param {number} chance from 0 to 1
   */
  dial(key, atMs, chance) {
    if (!this.inView({ fromMs: atMs, toMs: atMs })) return;
    const { em } = this.frame;
    const transform = `translate(${this.x(atMs) - (DIAL_EM / 2) * em} ${this.#middle}) scale(${em / 20})`;
    const angle = 2 * Math.PI * Math.min(chance, 0.999); // an arc that ends at its start is not drawn
    const d = `M0 0V-11A11 11 0 ${Number(chance > 0.5)} 1 ${11 * Math.sin(angle)} ${-11 * Math.cos(angle)}z`;
    this.#badges.push(h("g", { key, class: "dial", transform }, h("circle", { r: 11 }), h("path", { d })));
  }

  /**
   * @param {string} key
   * @param {Span} span
   */
  arrow(key, span) {
    if (!this.inView(span)) return;
    const [x, end] = this.#ends(span);
    const tip = Math.min(0.45 * this.frame.em, (end - x) / 3);
    const y = this.#middle;
    const tips = `M${x + tip} ${y - tip}L${x} ${y}l${tip} ${tip}M${end - tip} ${y - tip}L${end} ${y}l${-tip} ${tip}`;
    this.#marks.push(h("path", { key, class: "arrow", d: `M${x} ${y}H${end}${tips}` }));
  }

  /**
   * @param {string} key
   * @param {Span} span
   * @param {number[]} levels
   * @param {string} kind
   */
  waveform(key, span, levels, kind) {
    if (!levels.length || !this.inView(span)) return;
    const { em, left, right, fromMs, spanMs, nowMs } = this.frame;
    // Strokes are at fixed times, so that they do not flicker as the view moves.
    const stride = Math.ceil((0.22 * em * spanMs) / (right - left) / LEVEL_STEP_MS);
    const first = Math.ceil(Math.max(span.fromMs, fromMs) / LEVEL_STEP_MS / stride) * stride;
    const last = Math.min(span.toMs ?? nowMs, fromMs + spanMs) / LEVEL_STEP_MS;
    let d = "";
    for (let step = first; step + stride / 2 < last; step += stride) {
      const level = levels.slice(step, step + stride).reduce((one, other) => Math.max(one, other), -1);
      const height = Math.round((level / 100) ** 2 * BAR_EM * em * 0.9);
      const x = this.x((step + stride / 2) * LEVEL_STEP_MS);
      if (level >= 0) d += `M${x} ${this.#middle - height / 2}v${height}`;
    }
    this.#marks.push(h("path", { key, class: `waveform ${kind}`, d }));
  }

  /**
   * Words above the bars. They stay at the left edge while any of their span is in view.
   * @param {Span} span
   * @param {Omit<Label, "x"> & {x?: number}} label
   */
  caption(span, label) {
    if (this.inView(span)) this.#captions.push({ x: this.x(span.fromMs), ...label });
  }

  /**
   * Words in line with the bars.
   * @param {number} atMs
   * @param {Omit<Label, "x"> & {x?: number}} label
   */
  note(atMs, label) {
    if (this.inView({ fromMs: atMs, toMs: atMs }))
      this.#notes.push({ x: this.x(atMs) + 0.55 * this.frame.em, ...label });
  }

  shapes() {
    const { em } = this.frame;
    return [
      ...this.#marks,
      ...this.#badges,
      ...this.#write(this.#captions, this.#top + CAPTION_BASELINE_EM * em),
      ...this.#write(this.#notes, this.#middle + 0.35 * em),
    ];
  }

  /**
   * @param {Label[]} labels
   * @param {number} y
   */
  #write(labels, y) {
    return placeLabels(labels, this.frame).map(
      ({ key, x, textX, head, text, ending, endingX, kind, draft }) =>
        h(
          "text",
          { key, y, class: `label ${kind}`, "data-draft": draft },
          head && h("tspan", { key: "head", x, class: "head" }, head),
          text && h("tspan", { key: "words", x: textX, class: "words" }, text),
          ending?.text &&
            h(
              "tspan",
              {
                key: "ending",
                x: endingX,
                class: `ending ${ending.state}`,
                // An attribute, so that an exported picture has it too.
                "text-decoration": ending.state === "discarded" ? "line-through" : null,
              },
              ending.text,
            ),
        ),
    );
  }

  /**
   * A span's ends in pixels. They are clipped just outside the view, since a span can be many screens long.
   * @param {Span} span
   */
  #ends(span) {
    const { left, right, em } = this.frame;
    return [Math.max(this.x(span.fromMs), left - 2 * em), Math.min(this.x(span.toMs), right + 2 * em)];
  }
}
