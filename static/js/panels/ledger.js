// What speculation saved and wasted. The server computes every figure, and sends it in a `ledger` event.

import { h } from "../dom.js";
import { _, figure, milliseconds } from "../i18n.js";
import { MODES } from "../log/wording.js";

/** @import { Figures, Model } from "../log/model.js" */
/** @typedef {[id: string, name: string, read: (figures: Figures) => string]} Row */

export const MOST_TURNS = 20; // more columns would slow the drawing of a long conversation
export const money = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {Figures} figures */
function wastedCost({ wasted_cost, wasted_cost_estimated }) {
  if (wasted_cost === null) return "–";
  return `${wasted_cost && wasted_cost_estimated ? "≈ " : ""}${money.format(wasted_cost)}`;
}

/** @type {Row[]} the Compare page shows these too */
export const WASTE_ROWS = [
  [
    "requests",
    _("Requests used / wasted"),
    (all) => `${figure(all.used_requests)} / ${figure(all.wasted_requests)}`,
  ],
  ["tokens", _("Tokens wasted"), (all) => figure(all.wasted_tokens)],
  ["characters", _("TTS characters wasted"), (all) => figure(all.wasted_tts_characters)],
];

/** @type {Row[]} */
const ROWS = [
  ["gap", _("Gap"), ({ gap_ms }) => milliseconds(gap_ms)],
  ["saved", _("Saved (estimate)"), ({ saved_ms }) => (saved_ms ? `≈ ${milliseconds(saved_ms)}` : "0")],
  ["cost", _("Cost of the waste"), wastedCost],
  ...WASTE_ROWS,
];

/**
 * An imported recording may have anything in the figures of predictions, calls and reuse.
 * @param {unknown} value
 * @returns {value is number}
 */
const isCount = (value) => Number.isSafeInteger(value) && Number(value) >= 0;

/** @param {unknown} value */
const count = (value) => (isCount(value) ? figure(value) : "–");

/** @type {Row[]} */
const PREDICTION_ROWS = [
  [
    "hits",
    _("Predictions right / made"),
    (all) => `${count(all.prediction_hits)} / ${count(all.predictions)}`,
  ],
  [
    "prediction-saved",
    _("Saved by predictions"),
    ({ prediction_saved_ms: ms }) => (isCount(ms) && ms ? `≈ ${milliseconds(ms)}` : count(ms)),
  ],
  ["prediction-tokens", _("Tokens wasted on them"), (all) => count(all.prediction_wasted_tokens)],
];

/** @type {Row} */
const CALLS_ROW = ["calls", _("Tool calls wasted"), (all) => count(all.wasted_calls)];

/** @type {Row} */
const REUSED_ROW = [
  "reused",
  _("Tokens / TTS characters reused"),
  (all) => `${count(all.reused_tokens)} / ${count(all.reused_tts_characters)}`,
];

/** @param {Model} model */
export function ledger({ turns, total, calls, source }) {
  if (!total) return [];
  const newestFirst = turns
    .slice(-MOST_TURNS)
    .toReversed()
    .flatMap(({ number, mode, figures }) => {
      return figures ? [{ name: _("Turn %(number)s", { number }), detail: MODES[mode], figures }] : [];
    });
  const columns = [{ name: _("Total"), detail: _("median gap"), figures: total }, ...newestFirst];
  const heads = columns.map(({ name, detail }) =>
    h("th", { key: name, scope: "col" }, name, h("small", {}, detail)),
  );
  const predicted = isCount(total.predictions) && total.predictions > 0;
  const all = ROWS.toSpliced(2, 0, ...(predicted ? PREDICTION_ROWS : [])); // after the gap and the saving
  if ([total.reused_tokens, total.reused_tts_characters].some((n) => isCount(n) && n > 0))
    all.push(REUSED_ROW);
  const uncounted = source && !total.used_tokens && !total.wasted_tokens; // a framework may report no tokens
  const rows = [...all, ...(calls.size && isCount(total.wasted_calls) ? [CALLS_ROW] : [])]
    .filter(([id]) => id !== "cost" || total.wasted_cost !== null)
    .map(([id, name, read]) =>
      h(
        "tr",
        { class: id },
        h("th", { scope: "row" }, name),
        ...columns.map((column) =>
          h("td", { key: column.name }, id === "tokens" && uncounted ? "–" : read(column.figures)),
        ),
      ),
    );
  return [h("table", {}, h("thead", {}, h("tr", {}, h("td"), ...heads)), h("tbody", {}, ...rows))];
}
