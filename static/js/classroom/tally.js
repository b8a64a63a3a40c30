// The bars of a revealed poll, on the projector and on the phones.

import { h, patch } from "../dom.js";
import { _, percent } from "../i18n.js";

/**
 * @typedef {object} Poll
 * @property {string} key
 * @property {"open" | "closed" | "revealed"} state
 * @property {number[] | null} counts
 * @property {number | null} right
 * @property {number | null} [mine] sent to a phone
 * @property {number} [voted] sent to the teacher
 * @typedef {{type: "state", on: boolean, lesson: string, query: string, at_ms: number, poll: Poll | null}} State
 * @typedef {State | {type: "error", message: string}} Frame
 */

/** @param {string} query of a lesson's address */
export const slideIn = (query) => new URLSearchParams(query).get("slide") ?? "predict";

/**
 * Gives each choice its bar, count and share, or takes them away if the votes are not revealed.
 * @param {Iterable<Element>} choices
 * @param {Poll | null} poll
 */
export function showTally(choices, poll) {
  const total = poll?.counts?.reduce((sum, count) => sum + count, 0) ?? 0;
  [...choices].forEach((choice, index) => {
    const tally =
      choice.querySelector(".tally") ??
      choice.appendChild(Object.assign(document.createElement("small"), { className: "tally" }));
    const count = poll?.counts?.[index];
    const parts = count === undefined ? [] : bar(count, count / (total || 1));
    patch(tally, poll?.right === index ? [...parts, h("em", {}, `✓ ${_("Right answer")}`)] : parts);
  });
}

/**
 * @param {number} count
 * @param {number} share
 */
function bar(count, share) {
  const votes = count === 1 ? _("1 vote") : _("%(count)s votes", { count });
  return [
    h("svg", { "aria-hidden": "true" }, h("rect", { width: `${100 * share}%`, height: "100%" })),
    h("strong", {}, `${votes} · ${percent(share)}`),
  ];
}
