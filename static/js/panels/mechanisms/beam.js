// A lesson's view of the beam: a map of all the steps, and one step's hypotheses.

import { h } from "../../dom.js";
import { _ } from "../../i18n.js";

/**
 * The fields come from agent/lessons/mechanisms/beam_steps.py.
 * @typedef {import("../../log/entries.js").Hypothesis & {right: boolean}} Row
 * @typedef {{stage: string, likelier: string, other: string, scored: number, kept: number, pruned: number, hypotheses: Row[]}} Step
 */

const ROW = 22; // in the map's pixels

/**
 * Each column is a step, with its hypotheses from the best down. A line joins each to the one it grew from.
 * @param {Step[]} steps so far
 * @param {number} count in the whole search
 * @param {number} picked
 */
export function beamMap(steps, count, picked) {
  const x = (/** @type {number} */ place) => `${(100 * (place + 0.5)) / count}%`;
  const rowsOf = steps.map(({ hypotheses }) => hypotheses.length);
  const height = ROW * Math.max(4, ...rowsOf);
  const y = (/** @type {number} */ row) => ROW * (row + 0.5);
  const marks = steps.flatMap(({ hypotheses, kept }, place) =>
    hypotheses.map(({ rank, was, right }, row) => {
      const kind = `${rank < kept ? "kept" : "pruned"}${right ? " right" : ""}`;
      const from = place ? { x1: x(place - 1), y1: y(was) } : { x1: 0, y1: y(0) };
      return {
        line: h("line", { class: kind, ...from, x2: x(place), y2: y(row) }),
        dot:
          rank < kept
            ? h("circle", { class: kind, cx: x(place), cy: y(row), r: 6 })
            : h("text", { class: kind, x: x(place), y: y(row) }, "×"),
      };
    }),
  );
  const band = h("rect", { x: `${(100 * picked) / count}%`, width: `${100 / count}%`, height: "100%" });
  const heads = Array.from({ length: count }, (_unused, place) =>
    steps[place] ? stepButton(steps[place], place, place === picked) : h("span"),
  );
  return [
    h("div", { class: "heads", role: "group", "aria-label": _("Steps of the search") }, ...heads),
    h(
      "svg",
      { height, "aria-hidden": "true" },
      band,
      ...marks.map(({ line }) => line),
      ...marks.map(({ dot }) => dot),
    ),
  ];
}

/**
 * @param {Step} step
 * @param {number} place
 * @param {boolean} picked
 */
function stepButton({ stage, likelier, other, scored }, place, picked) {
  const attributes = { type: "button", "data-step": place, "aria-pressed": String(picked) };
  const name = stage === "sound" ? `${likelier}/${other}` : stage === "end" ? "∎" : "";
  return h(
    "button",
    { ...attributes, class: scored ? "scored" : null },
    name,
    scored > 0 && h("b", {}, "LM"),
  );
}

/** @param {Step} step */
export function stepTable({ hypotheses, kept, pruned }) {
  const names = [_("Hypothesis"), _("Sound score"), `+ ${_("Language score")}`, `= ${_("Sum")}`];
  const rows = hypotheses.map(({ text, acoustic, fused, rank, right }) => {
    const words = h(rank < kept ? "span" : "del", { lang: "en" }, text.replace(/ $/, "␣"));
    return h(
      "tr",
      { class: `${rank < kept ? "kept" : "pruned"}${right ? " right" : ""}` },
      h("th", { scope: "row" }, h("small", {}, String(rank + 1)), words, right && " ✓"),
      ...[acoustic, fused, acoustic + fused].map((score) => h("td", {}, score.toFixed(2).replace("-", "−"))),
    );
  });
  const more = kept + pruned - hypotheses.length;
  return [
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, ...names.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, ...rows),
    ),
    h("small", {}, more > 0 && _("More that were pruned: %(count)s", { count: more })),
  ];
}
