// Marks on the Agent lane where each reply would have started with the switch the other way.

import { h } from "../dom.js";
import { _, milliseconds } from "../i18n.js";
import { gainOf } from "../log/gain.js";
import { inView, xAt } from "./pen.js";

/**
 * @import { Frame } from "./pen.js"
 * @typedef {{key: number, x: number, soundX: number, text: string, start: number, end: number}} Estimate
 */

const TEXT_EM = 0.8;

/**
 * A label follows its mark, or comes before it where a longer wording fits there.
 * @param {import("../log/model.js").Model} model
 * @param {Frame} frame
 * @returns {Estimate[]}
 */
export function placeEstimates(model, frame) {
  const { em, left, right, measure } = frame;
  const marks = model.turns.flatMap((turn) => {
    const gain = gainOf(turn);
    if (!gain) return [];
    const atMs = gain.fromMs + gain.otherGapMs;
    return inView(frame, { fromMs: atMs, toMs: atMs })
      ? [{ ...gain, key: turn.number, x: xAt(frame, atMs) }]
      : [];
  });
  let takenUntil = left;
  return marks.map(({ key, x, speculated, fromMs, gapMs, otherGapMs }, index) => {
    const limit = (marks[index + 1]?.x ?? right) - 0.3 * em;
    const label = wordings(speculated, milliseconds(otherGapMs))
      .flatMap((text) => {
        const width = TEXT_EM * measure(text, false);
        return [x + 0.3 * em, x - 0.3 * em - width].map((start) => ({ text, start, end: start + width }));
      })
      .find(({ start, end }) => start >= takenUntil && end <= limit) ?? { text: "", start: x, end: x };
    takenUntil = Math.max(x, label.end) + 0.3 * em;
    return { key, x, soundX: xAt(frame, fromMs + gapMs), ...label };
  });
}

/**
 * Longest first.
 * @param {boolean} speculated
 * @param {string} length
 */
const wordings = (speculated, length) =>
  speculated
    ? [_("without speculation ≈ %(length)s (estimate)", { length }), _("without ≈ %(length)s", { length })]
    : [_("with speculation ≈ %(length)s (estimate)", { length }), _("with ≈ %(length)s", { length })];

/**
 * The mark crosses the lane's bars, and its label is on the time axis below, clear of the reply's words.
 * @param {Estimate} estimate
 * @param {{top: number, bottom: number, em: number}} bars the lane's row of bars
 */
export function drawEstimate({ key, x, soundX, text, start }, { top, bottom, em }) {
  const d = `M${x} ${top}V${bottom + 0.9 * em}`;
  const difference = { x: Math.min(x, soundX), width: Math.abs(x - soundX), y: top, height: bottom - top };
  return h(
    "g",
    { key, class: "estimate" },
    h("rect", difference),
    h("path", { d }),
    h("text", { x: start, y: bottom + 0.85 * em, "font-size": TEXT_EM * em }, text),
  );
}
