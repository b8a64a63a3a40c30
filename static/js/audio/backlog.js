// Holds the microphone's frames until the socket is ready, so that the first words are not lost.

const FRAMES_A_SECOND = 50;
const MOST_SECONDS = 10; // the server takes 15 at once
const QUIET = 1000; // of 32,768

export class Backlog {
  /** Whether sound had to be dropped, because the wait was too long. */
  overflowed = false;
  /** @type {{frames: ArrayBuffer[], peak: number}[]} */
  #seconds = [];

  /** @param {ArrayBuffer} pcm */
  add(pcm) {
    if ((this.#seconds.at(-1)?.frames.length ?? FRAMES_A_SECOND) === FRAMES_A_SECOND) {
      if (this.#seconds.length === MOST_SECONDS) this.#dropQuietest();
      this.#seconds.push({ frames: [], peak: 0 });
    }
    const second = this.#seconds[this.#seconds.length - 1];
    second.frames.push(pcm);
    second.peak = Math.max(second.peak, ...new Int16Array(pcm));
  }

  /** Empties it. After an overflow it gives nothing, since part of a request can mean something else. */
  take() {
    const frames = this.#seconds.splice(0).flatMap(({ frames }) => frames);
    return this.overflowed ? [] : frames;
  }

  #dropQuietest() {
    const peaks = this.#seconds.map(({ peak }) => peak);
    const lowest = Math.min(...peaks);
    this.#seconds.splice(peaks.indexOf(lowest), 1);
    this.overflowed ||= lowest > QUIET;
  }
}
