// Shows a draft that plays before its turn is confirmed. That happens only when a lesson breaks a safeguard.

/** @import { Model, Reply } from "../log/model.js" */

/**
 * The timeline draws a voice only after a gap, and a gap opens at confirmation. This adds the missing gap.
 * @param {Model} model
 * @returns {Model}
 */
export function withEarlySound(model) {
  const replies = new Map([...model.replies].map(([id, reply]) => [id, withGap(model, reply)]));
  return { ...model, replies };
}

/**
 * @param {Model} model
 * @param {Reply} reply
 * @returns {Reply}
 */
function withGap(model, reply) {
  const { draft, voice, confirmedMs, turn } = reply;
  if (!draft || !voice.length || voice[0].fromMs > (confirmedMs ?? Infinity)) return reply;
  const soundMs = voice[0].fromMs;
  const ends = [...model.stretches.values()].map(({ toMs }) => toMs ?? Infinity);
  const gap = { fromMs: ends.findLast((ms) => ms <= soundMs) ?? soundMs, toMs: soundMs };
  if (!draft.discard) return { ...reply, gap };
  // The turn's figures are those of the reply that came after it.
  const cut = voice.map((span) => ({ ...span, toMs: span.toMs ?? draft.toMs }));
  return { ...reply, gap, voice: cut, turn: { ...turn, figures: null } };
}
