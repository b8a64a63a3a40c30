// Shows a draft that plays before its turn is confirmed. That happens only when a lesson breaks a safeguard.

/** @import { Model, Reply } from "../log/model.js" */

/**
 * A gap opens at confirmation, so an earlier voice lacks one. This adds it, unless the voice talks over the user.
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
  const lastSpeech = [...model.stretches.values()].findLast(({ fromMs }) => fromMs <= soundMs);
  const speechEndMs = reply.gap?.fromMs ?? lastSpeech?.toMs ?? Infinity;
  const gap = speechEndMs <= soundMs ? { fromMs: speechEndMs, toMs: soundMs } : null;
  // With no gap, the timeline takes the turn's reply for a later one.
  if (!draft.discard) return { ...reply, gap, turn: gap ? turn : { ...turn, reply: null } };
  // The turn's figures are those of the reply that came after it.
  const cut = voice.map((span) => ({ ...span, toMs: span.toMs ?? draft.toMs }));
  return { ...reply, gap, voice: cut, turn: { ...turn, figures: null } };
}
