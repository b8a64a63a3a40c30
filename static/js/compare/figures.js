// The table of runs. The server computes every figure.

import { h } from "../dom.js";
import { _, figure, milliseconds } from "../i18n.js";
import { MODES, quoted } from "../log/wording.js";
import { WASTE_ROWS, money } from "../panels/ledger.js";

/**
 * @typedef {object} Outcome
 * @property {string} mode
 * @property {number} wait_ms
 * @property {string} text
 * @property {string} reply
 * @property {number | null} speech_end_ms
 * @property {number | null} gap_ms
 * @property {number | null} saved_ms
 * @property {number} talk_overs
 * @property {import("../log/model.js").Figures} total
 * @property {string[]} errors
 *
 * @typedef {[id: string, name: string, read: (run: Outcome) => import("../dom.js").Child]} Column
 */

/** @type {Record<string, string>} */
export const VERDICTS = {
  same: _("The reply is the same in all three modes."),
  different: _(
    "The replies differ, though the same words were heard. Random sampling in the model can cause this, and so can drafting on interim transcripts.",
  ),
  heard_differently: _("The replies differ, because the recogniser heard different words."),
  talked_over: _(
    "The replies differ, because the agent spoke before the utterance was over. Try a longer wait.",
  ),
  unanswered: _("Not every run was answered without an error, so the replies cannot be compared."),
};

/** @type {Column[]} */
const COLUMNS = [
  ["wait", _("Wait"), (run) => milliseconds(run.wait_ms)],
  ["gap", _("Gap"), (run) => milliseconds(run.gap_ms)],
  ["saved", _("Saved compared with Off"), (run) => milliseconds(run.saved_ms)],
  ...WASTE_ROWS.map(/** @returns {Column} */ ([id, name, read]) => [id, name, (run) => read(run.total)]),
  [
    "cost",
    _("Cost of the waste"),
    ({ total }) => `${total.wasted_cost_estimated ? "≈ " : ""}${money.format(total.wasted_cost ?? 0)}`,
  ],
  ["talk-overs", _("Interruptions by the agent"), (run) => figure(run.talk_overs)],
  ["reply", _("Reply"), replyOf],
];

/** @param {Outcome} run */
function replyOf({ reply, errors }) {
  return h("span", {}, quoted(reply), ...errors.map((error) => h("small", { class: "problem" }, error)));
}

/**
 * @param {Outcome[]} runs
 * @param {{sweep: boolean}} kind a sweep cuts its replies short, so it shows only their errors
 */
export function figures(runs, { sweep }) {
  if (!runs.length) return [];
  /** @type {Record<string, boolean>} */
  const needed = {
    wait: sweep,
    cost: runs.some(({ total }) => total.wasted_cost !== null),
    "talk-overs": sweep || runs.some((run) => run.talk_overs),
    reply: !sweep || runs.some((run) => run.errors.length),
  };
  const columns = COLUMNS.filter(([id]) => needed[id] ?? true);
  const heads = [["mode", _("Speculation")], ...columns].map(([id, name]) =>
    h("th", { scope: "col", class: id }, name),
  );
  const rows = runs.map((run) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", class: "mode" }, MODES[run.mode]),
      ...columns.map(([id, , read]) => h("td", { class: id }, read(sweep ? { ...run, reply: "" } : run))),
    ),
  );
  return [h("table", {}, h("thead", {}, h("tr", {}, ...heads)), h("tbody", {}, ...rows))];
}
