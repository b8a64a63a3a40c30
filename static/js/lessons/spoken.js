// What is said aloud in a simulated log, and when.

/**
 * @import { Entry } from "../log/model.js"
 * @typedef {{text: string, fromMs: number, toMs: number, byUser: boolean, cutShort: boolean}} Spoken
 */

const USER_SPEED = 1.12; // higher as well as faster, so that one voice can sound like two speakers
const FASTEST = 1.35;

/**
 * @param {Entry[]} entries
 * @param {string[]} said the user's words in each stretch. The log has only what the recogniser heard
 * @returns {Spoken[]}
 */
export function spokenLines(entries, said) {
  return entries.flatMap(
    /** @returns {Spoken[]} */ (entry, index) => {
      const fromMs = entry.t_ms;
      if (entry.type === "speech_started") {
        const own = entries.filter((other) => "stretch" in other && other.stretch === entry.stretch);
        const text = said[entry.stretch - 1];
        const toMs = own.find((other) => other.type === "speech_ended")?.t_ms ?? fromMs;
        return text ? [{ text, fromMs, toMs, byUser: true, cutShort: false }] : [];
      }
      if (entry.type !== "chunk_started") return [];
      const requests = entries.filter((other) => other.type === "tts_requested");
      const text = requests.find(({ request }) => request === entry.request)?.text ?? "";
      const end = entries
        .slice(index)
        .filter((other) => other.type === "chunk_finished" || other.type === "playback")
        .find(
          (other) => other.reply === entry.reply && (other.type !== "playback" || other.action === "flush"),
        );
      return [{ text, fromMs, toMs: end?.t_ms ?? fromMs, byUser: false, cutShort: end?.type === "playback" }];
    },
  );
}

/**
 * Real speech never has exactly the scripted length. So the user's words end on time and the agent's
 * start on time, and the gap sounds as long as it is drawn.
 * @param {Spoken} line
 * @param {AudioBuffer} sound
 * @returns {import("../replay/soundtrack.js").Cue}
 */
export function fitted({ fromMs, toMs, byUser, cutShort }, sound) {
  const needed = cutShort ? 1 : (1000 * sound.duration) / (toMs - fromMs);
  const speed = Math.min(FASTEST, Math.max(needed, byUser ? USER_SPEED : 1));
  const buffer = new AudioBuffer({ length: sound.length, sampleRate: speed * sound.sampleRate });
  buffer.copyToChannel(sound.getChannelData(0), 0);
  if (byUser) return { atMs: toMs - 1000 * buffer.duration, buffer };
  return { atMs: fromMs, buffer, untilMs: cutShort ? toMs : undefined };
}
