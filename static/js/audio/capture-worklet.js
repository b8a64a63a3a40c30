// On the audio thread: turns sound at the device's rate into 20 ms frames of 16-bit PCM at 16 kHz.

import { Resampler } from "./resampler.js";

const HEARING_RATE = 16_000;
const FRAME_BYTES = 2 * HEARING_RATE * 0.02;
const SILENCE = new Float32Array(128);

class Capture extends AudioWorkletProcessor {
  #resampler = new Resampler(sampleRate, HEARING_RATE);
  #frame = new DataView(new ArrayBuffer(FRAME_BYTES));
  #filled = 0;

  /** @param {Float32Array[][]} inputs */
  process([[samples = SILENCE]]) {
    this.#resampler.push(samples, this.#write);
    return true;
  }

  /** @param {number} sample */
  #write = (sample) => {
    this.#frame.setInt16(this.#filled, Math.round(Math.max(-1, Math.min(sample, 1)) * 32767), true);
    this.#filled = (this.#filled + 2) % FRAME_BYTES;
    if (this.#filled === 0) this.port.postMessage(this.#frame.buffer);
  };
}

registerProcessor("capture", Capture);
