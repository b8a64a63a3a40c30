// The Tool lane. A call's bar is thick while its tool runs, and thin while it waits for the turn to end.

import { _ } from "../i18n.js";
import { callState, keptPartOf, wentAsExpected } from "../log/model.js";
import { fatesOf, quoted } from "../log/wording.js";

/**
 * @import { Call, Model } from "../log/model.js"
 * @import { Pen } from "./pen.js"
 */

const LONGEST_CAPTION_EM = 17; // a longer one is cut, to leave room for the results

/**
 * @param {Pen} pen
 * @param {Model} model
 */
export function drawCalls(pen, model) {
  const calls = [...model.calls.values()];
  calls.forEach((call, index) => {
    const { id, fromMs, toMs, run, text } = call;
    const { nowMs, em, measure } = pen.frame;
    const life = { fromMs, toMs: Math.max(toMs ?? nowMs, run ? (run.toMs ?? nowMs) : 0) };
    if (!pen.inView(life)) return;
    const heads = fatesOf(call);
    drawBars(pen, call);
    pen.caption(life, { key: `call ${id}`, heads, text, kind: callState(call) });
    const captionWidth = Math.min(
      measure(heads[0], true) + measure(text, false) + em,
      LONGEST_CAPTION_EM * em,
    );
    const limit = pen.x(calls[index + 1]?.fromMs ?? Infinity) - em;
    if (call.status === "kept" && call.result)
      pen.note(life.toMs, { ...resultLabel(call, [], "played"), x: pen.x(life.toMs) + 1.7 * em, limit });
    if (call.expected !== null && (call.status === "held" || call.status === "run"))
      drawResults(pen, call, life.toMs, pen.x(fromMs) + captionWidth, limit);
  });
}

/**
 * @param {Pen} pen
 * @param {Call} call
 */
function drawBars(pen, call) {
  const { id, reply, status, run, toMs } = call;
  const state = callState(call);
  const kept = status === "discarded" ? null : keptPartOf(reply, call);
  // A confirmed turn's call is still held while the user may go on.
  const held = { fromMs: kept?.toMs ?? call.fromMs, toMs };
  if (kept) pen.bar(`kept ${id}`, kept, "kept waiting", 0.4);
  if (held.fromMs !== held.toMs) pen.bar(`call ${id}`, held, status === "discarded" ? state : "hidden", 0.4);
  const early = run && state === "played" ? keptPartOf(reply, run) : null;
  if (early && run && early.toMs !== run.toMs)
    pen.bar(`rest ${id}`, { fromMs: early.toMs, toMs: run.toMs }, state);
  if (run) pen.bar(`run ${id}`, early ?? run, early ? "kept" : state);
  if (toMs !== null && (status === "kept" || status === "discarded")) pen.badge(`verdict ${id}`, toMs, state);
}

/**
 * The expected result, and the real one right under it.
 * @param {Pen} pen
 * @param {Call} call
 * @param {number} endMs of its bars
 * @param {number} captionEnd in pixels, as `limit` is
 * @param {number} limit
 */
function drawResults(pen, call, endMs, captionEnd, limit) {
  const { id, expected, result } = call;
  const x = Math.max(captionEnd, pen.x(endMs) + 0.55 * pen.frame.em);
  const kind = !result ? "hidden" : wentAsExpected(call) ? "played" : "discarded";
  const label = { key: `expected ${id}`, heads: [_("expected")], text: quoted(expected ?? ""), kind };
  pen.caption({ fromMs: endMs, toMs: endMs }, { ...label, x, limit });
  if (!result) return;
  const [sign, verdict] = kind === "played" ? ["=", _("real, the same")] : ["≠", _("real, different")];
  pen.note(endMs, { ...resultLabel(call, [`${sign} ${verdict}`, sign], "final"), x, limit });
}

/**
 * @param {Call} call
 * @param {string[]} heads
 * @param {string} kind
 */
function resultLabel({ id, result }, heads, kind) {
  return { key: `result ${id}`, heads, text: quoted(result?.text ?? ""), kind };
}
