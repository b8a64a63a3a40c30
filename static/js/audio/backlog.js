// Holds the microphone's frames until the socket is ready, so that the first words are not lost.
// They then go out at their own pace, or the timeline would squeeze them, and their transcripts would come late.

const A_SECOND = 50; // frames
const MOST_FRAMES = 10 * A_SECOND; // the server takes 15 s at once
const LEAD_IN = A_SECOND / 2;
const QUIET = 1000; // of 32,768

export class Backlog {
  /** Whether sound had to be dropped, because the wait was too long. */
  overflowed = false;
  /** Set once a turn has begun. The server counts its wait in audio, so catching up would cut the wait short. */
  keepsPace = false;
  /** @type {{pcm: ArrayBuffer, peak: number}[]} */
  #frames = [];

  /** @param {ArrayBuffer} pcm */
  hold(pcm) {
    if (this.#frames.length > MOST_FRAMES) this.#dropQuietestSecond();
    this.#frames.push({ pcm, peak: Math.max(...new Int16Array(pcm)) });
  }

  /** What to send when the socket is ready: the quiet before the first sound. */
  start() {
    if (this.overflowed) this.#frames = []; // part of a request can mean something else
    return this.#take(this.#frames.findIndex(({ peak }) => peak > QUIET) - LEAD_IN);
  }

  /**
   * What to send in place of a new frame: the oldest one, or all of them once they are quiet.
   * @param {ArrayBuffer} pcm
   */
  exchange(pcm) {
    this.hold(pcm);
    return this.keepsPace || this.#frames.some(({ peak }) => peak > QUIET) ? this.#take(1) : this.takeAll();
  }

  takeAll() {
    return this.#take(Infinity);
  }

  /** @param {number} count */
  #take(count) {
    return this.#frames.splice(0, count).map(({ pcm }) => pcm);
  }

  #dropQuietestSecond() {
    const peaks = Array.from({ length: MOST_FRAMES / A_SECOND }, (_unused, second) =>
      Math.max(...this.#frames.slice(second * A_SECOND, (second + 1) * A_SECOND).map(({ peak }) => peak)),
    );
    const lowest = Math.min(...peaks);
    this.#frames.splice(peaks.indexOf(lowest) * A_SECOND, A_SECOND);
    this.overflowed ||= lowest > QUIET;
  }
}
