// On the audio thread: plays the queue at the device's rate, and reports the position.

import { PlaybackQueue, SPEAKING_RATE } from "./playback-queue.js";
import { Resampler } from "./resampler.js";

const REPORT_EVERY = 0.04 * SPEAKING_RATE;

class Playback extends AudioWorkletProcessor {
  #queue = new PlaybackQueue();
  #resampler = new Resampler(SPEAKING_RATE, sampleRate);
  #block = new Float32Array(64);
  #unreported = 0;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) this.#queue.add(data);
      else this.#queue.control(data.action, data.reply);
    };
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[output]]) {
    this.#resampler.pull(output, this.#read);
    return true;
  }

  // Silence goes through the resampler too, so that it sees one unbroken stream and makes no clicks.
  #read = () => {
    const block = this.#block.fill(0);
    const count = this.#queue.fill(block);
    const { reply, played } = this.#queue;
    this.#unreported += count;
    // The first sound ends the gap and the last one ends the reply, so both are reported at once.
    const atEdge = played === count || count < block.length;
    if (this.#unreported >= (atEdge ? 1 : REPORT_EVERY) && played) {
      this.port.postMessage({ reply, positionMs: Math.ceil((1000 * played) / SPEAKING_RATE) });
      this.#unreported = 0;
    }
    return block;
  };
}

registerProcessor("playback", Playback);
