// What speculation gained. The gaps and the estimates are the ledger's: this only picks and groups them.

/**
 * @import { Turn } from "./model.js"
 *
 * @typedef {object} Gain a turn's gap, and the gap that it would have had with the switch the other way
 * @property {boolean} speculated
 * @property {number} fromMs the end of the user's words
 * @property {number} gapMs
 * @property {number} otherGapMs an estimate
 */

/**
 * Null until the reply is heard, and if the switch would have made no difference.
 * @param {Turn} turn
 * @returns {Gain | null}
 */
export function gainOf({ reply, figures }) {
  if (!reply?.gap || figures?.gap_ms == null) return null;
  const { gap_ms: gapMs, saved_ms, missed_ms } = figures;
  // An older recording has no `missed_ms`, and an imported one may have anything there.
  const missedMs = typeof missed_ms === "number" && missed_ms > 0 && missed_ms <= gapMs ? missed_ms : 0;
  const speculated = reply.draft !== null || saved_ms > 0; // a reply with no draft can repair work ahead
  const otherGapMs = speculated ? gapMs + saved_ms : gapMs - missedMs;
  return otherGapMs === gapMs ? null : { speculated, fromMs: reply.gap.fromMs, gapMs, otherGapMs };
}

/** @param {Turn} turn */
export const wasTyped = ({ stretches }) => stretches.some(({ typed }) => typed);

/** @param {Turn} turn */
export const wasAnswered = ({ figures }) => figures?.gap_ms != null;

/**
 * The median gap with speculation off and on, and the waste. Only turns with the setup of `latest` count,
 * or a change of the wait or the model would pass for a gain.
 * @param {Turn[]} turns
 * @param {Turn} latest
 */
export function scoreOf(turns, latest) {
  const alike = turns.filter((turn) => turn.setup === latest.setup && wasTyped(turn) === wasTyped(latest));
  const gaps = (/** @type {boolean} */ off) =>
    alike.flatMap(({ mode, figures }) => ((mode === "off") === off ? (figures?.gap_ms ?? []) : []));
  return {
    offMs: median(gaps(true)),
    onMs: median(gaps(false)),
    wastedTokens: alike.reduce((sum, { figures }) => sum + (figures?.wasted_tokens ?? 0), 0),
  };
}

/** @param {number[]} values */
function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}
