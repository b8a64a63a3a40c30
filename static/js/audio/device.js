// The sound device of a call. The microphone and the speaker share one context, at the device's own rate:
// Firefox cancels the echo of no other context, and has refused a microphone at any other rate.

import { setAudioSession } from "./session.js";

const WORKLETS = ["capture-worklet.js", "playback-worklet.js"];
const GESTURES = ["click", "keydown"];
const START_MS = 700; // a context that has not started by then is probably blocked

export class Device {
  context = new AudioContext({ latencyHint: "interactive" });
  blocked = false;
  #closed = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #onBlocked;

  /**
   * Browsers block sound until a click or a key, and a dropped file is neither. Safari wants one for each
   * new context. No browser says that it has blocked a context: it only leaves it suspended.
   * @param {(blocked: boolean) => void} onBlocked
   */
  constructor(onBlocked) {
    this.#onBlocked = onBlocked;
    setAudioSession("playback");
    const { signal } = this.#closed;
    const resume = () => this.context.resume().catch(() => {}); // it fails if the context is closed first
    void resume();
    for (const gesture of GESTURES) addEventListener(gesture, resume, { signal, capture: true });
    this.context.addEventListener("statechange", () => this.#watchState(), { signal });
    this.#watchState();
  }

  async loadWorklets() {
    await Promise.all(
      WORKLETS.map((name) => this.context.audioWorklet.addModule(new URL(name, import.meta.url))),
    );
  }

  /** From a worklet to the ear. It changes when the user changes the speaker. Safari before 18.4 knows only a part. */
  get latencyMs() {
    return 1000 * (this.context.baseLatency + (this.context.outputLatency || 0));
  }

  close() {
    this.#closed.abort();
    this.#setBlocked(false);
    void this.context.close();
  }

  #watchState() {
    this.#setBlocked(false);
    if (this.context.state !== "running") this.#timer = setTimeout(() => this.#setBlocked(true), START_MS);
  }

  /** @param {boolean} blocked */
  #setBlocked(blocked) {
    clearTimeout(this.#timer);
    if (blocked !== this.blocked) this.#onBlocked((this.blocked = blocked));
  }
}
