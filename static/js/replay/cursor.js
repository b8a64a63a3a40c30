// A position in a finished log, and the model at that position. It uses no DOM and no clock.

import { add } from "../log/fold.js";
import { emptyModel } from "../log/model.js";

/** @import { Entry } from "../log/model.js" */

// Too frequent or too small to stop at when stepping.
const MINOR = new Set(["ready", "levels", "llm_token", "word_played", "trace", "ledger", "chunk_finished"]);

export class LogCursor {
  model = emptyModel();
  nowMs = 0;
  #entries;
  #folded = 0;

  /** @param {Entry[]} entries */
  constructor(entries) {
    this.#entries = entries;
    this.endMs = entries.at(-1)?.t_ms ?? 0;
    const times = entries.filter(({ type }) => !MINOR.has(type)).map(({ t_ms }) => t_ms);
    /** Where a step can stop. */
    this.stopsMs = [...new Set([0, ...times, this.endMs])];
    this.moveTo(0);
  }

  /** @param {number} ms */
  moveTo(ms) {
    this.nowMs = Math.max(0, Math.min(ms, this.endMs));
    if (this.nowMs < this.model.lastMs) [this.model, this.#folded] = [emptyModel(), 0];
    while (this.#entries[this.#folded]?.t_ms <= this.nowMs) add(this.model, this.#entries[this.#folded++]);
  }

  get nextStopMs() {
    return this.stopsMs.find((ms) => ms > this.nowMs) ?? this.endMs;
  }

  get previousStopMs() {
    return this.stopsMs.findLast((ms) => ms < this.nowMs) ?? 0;
  }
}
