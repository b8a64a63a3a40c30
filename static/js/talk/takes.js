// A turn's own sound, arranged twice: with the gap that it would have had, and with the gap that it had.

import { _, milliseconds } from "../i18n.js";
import { wasTyped } from "../log/gain.js";
import { decodeSound } from "../replay/soundtrack.js";

const WORDS_MS = 1500; // how much of the end of the user's words is replayed
const REPLY_MS = 2000; // and of the start of the reply
const MARGIN_MS = 150; // the page records a sound at not quite the time that the log gives it
const REST_MS = 900; // after a take

/**
 * @param {import("./recorder.js").Recorder} recorder
 * @param {import("../log/model.js").Turn} turn
 * @param {import("../log/gain.js").Gain} gain
 */
export async function takesOf(recorder, turn, { speculated, fromMs: endMs, gapMs, otherGapMs }) {
  const fromMs = Math.max(endMs - WORDS_MS, Math.min(endMs, turn.stretches[0].fromMs) - MARGIN_MS);
  const soundMs = endMs + gapMs;
  const toMs = Math.min(soundMs + REPLY_MS, (turn.reply?.end?.atMs ?? Infinity) + MARGIN_MS);
  const words = wasTyped(turn)
    ? { atMs: endMs - fromMs, buffer: keyClick() }
    : {
        atMs: 0,
        buffer: await decodeSound(recorder.sound({ fromMs, toMs: endMs + MARGIN_MS, agent: false })),
      };
  const reply = await decodeSound(recorder.sound({ fromMs: soundMs - MARGIN_MS, toMs, user: false }));

  /**
   * @param {number} ms the gap
   * @param {string} caption
   */
  function take(ms, caption) {
    const atMs = endMs - fromMs + ms - MARGIN_MS;
    const lengthMs = atMs + 1000 * reply.duration + REST_MS;
    return { caption, cues: [words, { atMs, buffer: reply }], lengthMs };
  }

  const length = milliseconds(otherGapMs);
  const other = speculated
    ? _("Without speculation (estimate): gap ≈ %(length)s", { length })
    : _("With speculation (estimate): gap ≈ %(length)s", { length });
  return [
    take(otherGapMs, other),
    take(gapMs, _("As it was: gap %(length)s", { length: milliseconds(gapMs) })),
  ];
}

/** Typing has no recorded sound, so a click marks the last key. */
function keyClick() {
  const buffer = new AudioBuffer({ length: 480, sampleRate: 24_000 });
  buffer.copyToChannel(
    Float32Array.from({ length: buffer.length }, (_zero, n) => 0.3 * Math.sin(n / 3) * Math.exp(-n / 80)),
    0,
  );
  return buffer;
}
