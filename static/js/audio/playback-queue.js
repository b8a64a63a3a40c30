// Queues a reply's audio for the speaker. It plays without gaps, and can be ducked, paused or flushed at once.

export const SPEAKING_RATE = 24_000;
const DUCKED_GAIN = 0.3;
const GAIN_STEP = 1 / (0.008 * SPEAKING_RATE); // changes take 8 ms, or they would click

export class PlaybackQueue {
  /** @type {number | null} the reply whose audio is queued */
  reply = null;
  /** How many samples of that reply have been played. */
  played = 0;
  /** @type {DataView[]} */
  #frames = [];
  #offset = 0;
  #gain = 1;
  // The volume is stored with its reply's id, because a reply can be paused before it starts.
  #volume = { reply: /** @type {number | null} */ (null), gain: 1 };

  /**
   * @param {string} action
   * @param {number} reply
   */
  control(action, reply) {
    if (action === "start") {
      this.reply = reply;
      this.played = 0;
      this.#gain = this.#wantedGain();
    }
    if (action === "start" || (action === "flush" && reply === this.reply)) {
      this.#frames = [];
      this.#offset = 0;
    }
    const gain = { resume: 1, duck: DUCKED_GAIN, pause: 0 }[action];
    if (gain !== undefined) this.#volume = { reply, gain };
  }

  /** @param {ArrayBuffer} pcm 16-bit little-endian */
  add(pcm) {
    if (pcm.byteLength) this.#frames.push(new DataView(pcm));
  }

  /**
   * Returns how many samples it wrote: fewer than asked for if it is paused or is empty.
   * @param {Float32Array} output
   */
  fill(output) {
    const wanted = this.#wantedGain();
    let count = 0;
    while (count < output.length && this.#frames.length && (wanted || this.#gain)) {
      this.#gain += Math.max(-GAIN_STEP, Math.min(wanted - this.#gain, GAIN_STEP));
      output[count++] = (this.#gain * this.#frames[0].getInt16(this.#offset, true)) / 32768;
      this.#offset += 2;
      if (this.#offset === this.#frames[0].byteLength) {
        this.#frames.shift();
        this.#offset = 0;
      }
    }
    this.played += count;
    return count;
  }

  #wantedGain() {
    return this.#volume.reply === this.reply ? this.#volume.gain : 1;
  }
}
