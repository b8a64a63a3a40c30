// The table of runs. The server computes every figure.

import { h } from "../dom.js";
import { _, figure, milliseconds } from "../i18n.js";
import { MODES, quoted } from "../log/wording.js";
import { WASTE_ROWS, money } from "../panels/ledger.js";

/**
 * @typedef {object} Summary the runs of one mode at one wait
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
 * @property {number} runs
 * @property {[number, number] | null} gap_range_ms
 * @property {[number, number] | null} saved_range_ms
 *
 * @typedef {[id: string, name: string, read: (run: Summary) => import("../dom.js").Child]} Column
 */

/** @type {Record<string, string>} */
export const VERDICTS = {
  same: _("The reply is the same in all three modes."),
  different: _(
    "The replies differ, though the same words were heard. Random sampling in the model can cause this, and so can drafting on interim transcripts.",
  ),
  heard_differently: _("The replies differ, because the recogniser heard different words."),
  talked_over: _(
    "The replies differ, because of a talk-over: the agent spoke before the utterance was over. Try a longer wait.",
  ),
  unanswered: _("Not every run was answered without an error, so the replies cannot be compared."),
};

/** @type {Column[]} */
const COLUMNS = [
  ["wait", _("Wait"), (run) => milliseconds(run.wait_ms)],
  ["runs", _("Runs"), (run) => figure(run.runs)],
  ["gap", _("Gap"), (run) => withRange(run.gap_ms, run.gap_range_ms)],
  ["saved", _("Saved compared with Off"), (run) => withRange(run.saved_ms, run.saved_range_ms)],
  ...WASTE_ROWS.map(/** @returns {Column} */ ([id, name, read]) => [id, name, (run) => read(run.total)]),
  [
    "cost",
    _("Cost of the waste"),
    ({ total }) => `${total.wasted_cost_estimated ? "≈ " : ""}${money.format(total.wasted_cost ?? 0)}`,
  ],
  [
    "talk-overs",
    _("Talk-overs"),
    (run) => `${figure(run.talk_overs)}${run.runs > 1 ? ` / ${run.runs}` : ""}`,
  ],
  ["reply", _("Reply"), replyOf],
];

/**
 * @param {number | null} ms
 * @param {[number, number] | null} range
 */
function withRange(ms, range) {
  if (!range) return milliseconds(ms);
  const [low, high] = range.map(figure);
  return h("span", {}, milliseconds(ms), h("small", {}, _("%(low)s to %(high)s", { low, high })));
}

/** @param {Summary} run */
function replyOf({ reply, errors }) {
  return h("span", {}, quoted(reply), ...errors.map((error) => h("small", { class: "problem" }, error)));
}

/**
 * @param {Summary[]} runs
 * @param {{sweep: boolean}} kind a sweep cuts its replies short, so it shows only their errors
 */
export function figures(runs, { sweep }) {
  if (!runs.length) return [];
  const repeated = runs.some((run) => run.runs > 1);
  /** @type {Record<string, boolean>} */
  const needed = {
    wait: sweep,
    runs: repeated,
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
  const table = h("table", {}, h("thead", {}, h("tr", {}, ...heads)), h("tbody", {}, ...rows));
  if (!repeated) return [table];
  const medians = _("Each figure is the median of the runs. Under it are the lowest and the highest.");
  const first = sweep ? "" : ` ${_("The replies and the timelines are those of the first runs.")}`;
  return [table, h("small", {}, medians + first)];
}
