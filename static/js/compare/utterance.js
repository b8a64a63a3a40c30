// What is to be compared: a sample, a file, or the turn that the Talk page handed over.

import { decodeClip } from "../audio/sources.js";
import { _ } from "../i18n.js";
import { Problem } from "../problem.js";

const HEARING_RATE = 16_000;
const HANDED_OVER = "turn-to-compare";

/**
 * The clip as the agent hears it. The same samples are played back, so nothing needs to be kept on the server.
 * @param {Blob} file
 * @param {number} longestS
 */
export async function readUtterance(file, longestS) {
  const tooLong = _("That file is too long to compare. Choose one utterance of at most %(seconds)s s.", {
    seconds: longestS,
  });
  const clip = await decodeClip(file).catch((error) => {
    throw error.cause ? error : new Problem(tooLong); // it would name the Talk page's larger limit
  });
  if (clip.duration > longestS) throw new Problem(tooLong);
  const context = new OfflineAudioContext(1, Math.ceil(clip.duration * HEARING_RATE), HEARING_RATE);
  const source = new AudioBufferSourceNode(context, { buffer: clip });
  source.connect(context.destination);
  source.start();
  return context.startRendering();
}

/** @param {AudioBuffer} utterance */
export function pcmOf(utterance) {
  return Int16Array.from(utterance.getChannelData(0), (x) => Math.max(-32768, Math.min(32768 * x, 32767)));
}

/** Takes the turn out of the tab's storage, so that it lasts no longer than this page. */
export function takeHandedOverTurn() {
  const stored = sessionStorage.getItem(HANDED_OVER);
  sessionStorage.removeItem(HANDED_OVER);
  if (!stored) return null;
  /** @type {{wav: string, persona: string, language: string}} */
  const { wav, persona, language } = JSON.parse(stored);
  const sound = new Blob([Uint8Array.from(atob(wav), (character) => character.charCodeAt(0))]);
  return { sound, persona, language };
}
