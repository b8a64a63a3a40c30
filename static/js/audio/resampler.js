// Changes the rate of a stream, with a windowed-sinc low-pass against aliasing.

const ZERO_CROSSINGS = 16; // on each side of the kernel
const PASSBAND = 0.9; // of the lower Nyquist frequency
const PHASES = 128; // kernels, for output samples that fall between input samples

export class Resampler {
  #step;
  #reach;
  #kernels;
  #held;
  #heldLength;
  #position;

  /**
   * @param {number} fromRate
   * @param {number} toRate
   */
  constructor(fromRate, toRate) {
    const cutoff = PASSBAND * Math.min(1, toRate / fromRate);
    this.#step = fromRate / toRate;
    this.#reach = Math.ceil(ZERO_CROSSINGS / cutoff);
    this.#kernels = Array.from({ length: PHASES }, (_unused, phase) =>
      kernel(cutoff, this.#reach, phase / PHASES),
    );
    this.#held = new Float32Array(4 * this.#reach);
    this.#heldLength = this.#position = this.#reach;
  }

  /**
   * Allocates only while its buffer grows, because it runs on the audio thread.
   * @param {Float32Array} samples
   * @param {(sample: number) => void} emit
   */
  push(samples, emit) {
    if (this.#heldLength + samples.length > this.#held.length) {
      const larger = new Float32Array(2 * (this.#heldLength + samples.length));
      larger.set(this.#held);
      this.#held = larger;
    }
    const held = this.#held;
    held.set(samples, this.#heldLength);
    this.#heldLength += samples.length;

    for (; this.#position + this.#reach < this.#heldLength; this.#position += this.#step) {
      const centre = Math.floor(this.#position);
      const weights = this.#kernels[Math.floor((this.#position - centre) * PHASES)];
      let sum = 0;
      for (let tap = 0; tap < weights.length; tap++) sum += weights[tap] * held[centre - this.#reach + tap];
      emit(sum);
    }

    const used = Math.floor(this.#position) - this.#reach;
    held.copyWithin(0, used, this.#heldLength);
    this.#heldLength -= used;
    this.#position -= used;
  }
}

/**
 * @param {number} cutoff as a share of the input's Nyquist frequency
 * @param {number} reach
 * @param {number} offset of the output sample from the middle tap
 */
function kernel(cutoff, reach, offset) {
  return Float32Array.from({ length: 2 * reach + 1 }, (_unused, tap) => {
    const distance = tap - reach - offset;
    const sinc = distance ? Math.sin(Math.PI * cutoff * distance) / (Math.PI * distance) : cutoff;
    const angle = (Math.PI * distance) / (reach + 1);
    const blackman = 0.42 + 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle);
    return sinc * blackman;
  });
}
