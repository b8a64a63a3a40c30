// The parts of each turn's gap, as the ledger gives them: a bar, and a numbered list that names its pieces.

import { h } from "../dom.js";
import { _, milliseconds } from "../i18n.js";
import { MODES } from "../log/wording.js";
import { MOST_TURNS } from "./ledger.js";

/** @import { Model, TurnFigures } from "../log/model.js" */
/** @typedef {{stage: string, ms: number}} GapPart */

const MOST_PARTS = 100;
const NARROWEST_NUMBERED = 4; // percent of the bar
const STAGES = new Map([
  ["pause", _("Detecting the pause")],
  ["transcript", _("Final transcript")],
  ["idle", _("Waiting, no draft")],
  ["first_token", _("First token")],
  ["first_chunk", _("First phrase")],
  ["voice", _("Making the audio")],
  ["ready_early", _("Waiting, draft ready")],
  ["tool", _("Running a tool")],
  ["failed", _("Failed request")],
  ["held", _("Held by a sound")],
  ["playback", _("Starting playback")],
]);
const WAITS = new Set(["idle", "ready_early", "held"]);

/**
 * An old recording has no parts, and an imported one may hold anything there.
 * @param {TurnFigures} figures
 * @returns {GapPart[]}
 */
function partsOf({ gap_parts: parts, gap_ms }) {
  const valid =
    Array.isArray(parts) &&
    parts.length <= MOST_PARTS &&
    parts.every((part) => STAGES.has(part?.stage) && Number.isFinite(part.ms) && part.ms > 0) &&
    parts.reduce((sum, part) => sum + part.ms, 0) === gap_ms;
  return valid ? /** @type {GapPart[]} */ (parts) : [];
}

/**
 * @param {GapPart[]} parts
 * @param {number} gapMs
 */
function bar(parts, gapMs) {
  let left = 0;
  const pieces = parts.map(({ stage, ms }, index) => {
    const [x, width] = [left, (100 * ms) / gapMs];
    left += width;
    return h(
      "g",
      { class: WAITS.has(stage) ? "waits" : "works" },
      h("rect", { x: `${x}%`, width: `${width}%`, height: "100%" }),
      width >= NARROWEST_NUMBERED && h("text", { x: `${x + width / 2}%`, y: "50%" }, `${index + 1}`),
    );
  });
  return h("svg", { "aria-hidden": "true" }, ...pieces);
}

/** @param {Model} model */
export function gapParts({ turns }) {
  return turns
    .slice(-MOST_TURNS)
    .toReversed()
    .flatMap(({ number, mode, figures }) => {
      const parts = figures ? partsOf(figures) : [];
      if (!figures?.gap_ms || !parts.length) return [];
      const name = _("Turn %(number)s", { number });
      const items = parts.map(({ stage, ms }) =>
        h("li", {}, `${STAGES.get(stage)} `, h("strong", {}, milliseconds(ms))),
      );
      return h(
        "div",
        { key: number },
        h("p", {}, `${name} `, h("small", {}, MODES[mode]), h("strong", {}, milliseconds(figures.gap_ms))),
        bar(parts, figures.gap_ms),
        h("ol", {}, ...items),
      );
    });
}
