// The slowest turns of a finished log, and the part of the log that shows each. The gaps are the ledger's.

/**
 * @import { Model } from "../log/model.js"
 * @typedef {{number: number, gapMs: number, atMs: number, fromMs: number, toMs: number, draft: number | null}} SlowTurn
 *   its gap starts at `atMs`
 */

const LISTED = 5;
const OF_SPEECH_MS = 3000;
const OF_REPLY_MS = 2000;

/**
 * @param {Model} model
 * @returns {SlowTurn[]} the slowest first
 */
export function slowestTurns({ turns }) {
  return turns
    .flatMap(({ number, stretches, reply, figures }) => {
      if (!reply?.gap || figures?.gap_ms == null || figures.gap_ms < 0) return [];
      const [gapMs, atMs] = [figures.gap_ms, reply.gap.fromMs];
      const fromMs = Math.max(stretches[0]?.fromMs ?? 0, atMs - OF_SPEECH_MS);
      // It ends before the next turn, or the timeline would move on to that.
      const nextMs = turns[number]?.stretches[0]?.fromMs ?? Infinity;
      const soundMs = atMs + gapMs;
      const toMs = Math.max(soundMs, Math.min(soundMs + OF_REPLY_MS, nextMs - 1));
      return { number, gapMs, atMs, fromMs, toMs, draft: reply.draft?.number ?? null };
    })
    .toSorted((one, other) => other.gapMs - one.gapMs)
    .slice(0, LISTED);
}
