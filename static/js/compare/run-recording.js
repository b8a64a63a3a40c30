// The log of one run and the audio of its replies, kept for playback.

import { SPEAKING_RATE } from "../audio/playback-queue.js";
import { add } from "../log/fold.js";
import { emptyModel } from "../log/model.js";

/**
 * @import { Entry } from "../log/model.js"
 * @import { Cue } from "../replay/soundtrack.js"
 */

export class RunRecording {
  /** @type {Entry[]} */
  entries = [];
  model = emptyModel();
  /** @type {Map<number, Int16Array[]>} by reply */
  #frames = new Map();
  /** @type {Int16Array[]} */
  #playing = [];

  /** @param {Entry} entry */
  add(entry) {
    this.entries.push(entry);
    add(this.model, entry);
    if (entry.type === "playback" && entry.action === "start") {
      this.#frames.set(entry.reply, (this.#playing = []));
    }
  }

  /** @param {ArrayBuffer} pcm */
  addAudio(pcm) {
    this.#playing.push(new Int16Array(pcm));
  }

  /**
   * Each reply's audio, placed at the times when it was played, so that stalls and pauses are replayed too.
   * @returns {Cue[]}
   */
  cues() {
    return [...this.model.replies.values()].flatMap(({ id, voice, end }) => {
      const pcm = (this.#frames.get(id) ?? []).flatMap((frame) => [...frame]);
      let used = 0;
      return voice.flatMap(({ fromMs, toMs }, index) => {
        const toItsEnd = index === voice.length - 1 && end?.outcome === "played";
        const length = toItsEnd || toMs === null ? Infinity : ((toMs - fromMs) * SPEAKING_RATE) / 1000;
        const samples = Float32Array.from(pcm.slice(used, (used += length)), (sample) => sample / 32768);
        if (!samples.length) return [];
        const buffer = new AudioBuffer({ length: samples.length, sampleRate: SPEAKING_RATE });
        buffer.copyToChannel(samples, 0);
        return [{ atMs: fromMs, buffer }];
      });
    });
  }
}
