// Plays sounds at their times in a log.

import { setAudioSession } from "../audio/session.js";

/** @typedef {{atMs: number, buffer: AudioBuffer, untilMs?: number}} Cue `untilMs` cuts it short */

export class Soundtrack {
  /** @type {Cue[]} */
  cues = [];
  /** @type {AudioContext | null} */
  #context = null;
  /** @type {AudioBufferSourceNode[]} */
  #sources = [];

  /** @param {number} fromMs */
  play(fromMs) {
    this.stop();
    if (!this.cues.length) return;
    setAudioSession("playback");
    const context = (this.#context ??= new AudioContext()); // created late, since it needs a click first
    void context.resume();
    const now = context.currentTime; // read once, or it would move between the cues
    for (const { atMs, buffer, untilMs = atMs + 1000 * buffer.duration } of this.cues) {
      const startMs = Math.max(atMs, fromMs);
      if (untilMs <= startMs) continue;
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      const when = now + (startMs - fromMs) / 1000;
      source.start(when, (startMs - atMs) / 1000, (untilMs - startMs) / 1000);
      this.#sources.push(source);
    }
  }

  stop() {
    for (const source of this.#sources.splice(0)) source.stop();
  }
}

/** One sound from the start of a log, decoded as it plays. Decoded whole, an hour would fill 350 MB. */
export class StreamedSound {
  #audio;

  /** @param {Blob} sound */
  constructor(sound) {
    this.#audio = new Audio(URL.createObjectURL(sound));
  }

  /** @param {number} fromMs */
  play(fromMs) {
    if (fromMs / 1000 >= this.#audio.duration) return; // it would start again from the beginning
    setAudioSession("playback");
    this.#audio.currentTime = fromMs / 1000;
    this.#audio.play().catch((error) => {
      if (error.name !== "AbortError") throw error; // stopped before it began
    });
  }

  stop() {
    this.#audio.pause();
  }

  /** Where it is, while it plays. It starts a little late, so the picture follows it. */
  get nowMs() {
    return this.#audio.paused || this.#audio.error ? null : 1000 * this.#audio.currentTime;
  }
}

/** @param {Blob} sound */
export async function decodeSound(sound) {
  return new OfflineAudioContext(1, 1, 24_000).decodeAudioData(await sound.arrayBuffer());
}
