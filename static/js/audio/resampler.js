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
   * For a source that sets the pace, such as a microphone.
   * @param {Float32Array} samples
   * @param {(sample: number) => void} emit
   */
  push(samples, emit) {
    this.#hold(samples);
    while (this.#hasNext()) emit(this.#next());
  }

  /**
   * For an output that sets the pace, such as a speaker.
   * @param {Float32Array} output
   * @param {() => Float32Array} read gives the next samples, and at least one
   */
  pull(output, read) {
    for (let index = 0; index < output.length; index++) {
      while (!this.#hasNext()) this.#hold(read());
      output[index] = this.#next();
    }
  }

  /**
   * Allocates only while its buffer grows, because it runs on the audio thread.
   * @param {Float32Array} samples
   */
  #hold(samples) {
    const used = Math.floor(this.#position) - this.#reach;
    this.#held.copyWithin(0, used, this.#heldLength);
    this.#heldLength -= used;
    this.#position -= used;
    if (this.#heldLength + samples.length > this.#held.length) {
      const larger = new Float32Array(2 * (this.#heldLength + samples.length));
      larger.set(this.#held);
      this.#held = larger;
    }
    this.#held.set(samples, this.#heldLength);
    this.#heldLength += samples.length;
  }

  #hasNext() {
    return this.#position + this.#reach < this.#heldLength;
  }

  #next() {
    const held = this.#held;
    const centre = Math.floor(this.#position);
    const first = centre - this.#reach;
    const weights = this.#kernels[Math.floor((this.#position - centre) * PHASES)];
    let sum = 0;
    for (let tap = 0; tap < weights.length; tap++) sum += weights[tap] * held[first + tap];
    this.#position += this.#step;
    return sum;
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
