// Reports how much of a reply has been heard. What has left the worklet is heard only after the device's latency.

/** @typedef {{reply: number, positionMs: number}} Position */

export class PositionReports {
  /** @type {Position[]} still in the device, oldest first */
  #unheard = [];
  /** @type {number | null} the reply that was heard last */
  #audible = null;
  /** @type {number | null} */
  #paused = null;
  #send;

  /** @param {(reply: number, positionMs: number) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * @param {Position} position
   * @param {number} latencyMs
   */
  add(position, latencyMs) {
    this.#unheard.push(position);
    setTimeout(() => this.#sendUpTo(position), latencyMs);
    if (position.reply === this.#paused) this.sendEarly();
  }

  /** @param {number | null} reply the one that is paused now, if any */
  set paused(reply) {
    this.#paused = reply;
    if (reply !== null) this.sendEarly();
  }

  /**
   * What is in the device will be heard even if the reply ends now, so the server must know it before then.
   * A reply's first sound is never reported early, because it ends the gap.
   */
  sendEarly() {
    const last = this.#unheard.at(-1);
    if (last?.reply === this.#audible) this.#sendUpTo(last);
  }

  /** @param {Position} position nothing is sent if a later one has overtaken it */
  #sendUpTo(position) {
    if (!this.#unheard.splice(0, this.#unheard.indexOf(position) + 1).length) return;
    this.#audible = position.reply;
    this.#send(position.reply, position.positionMs);
    if (position.reply === this.#paused) this.sendEarly();
  }
}
