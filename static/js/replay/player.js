// Plays a finished log: templates/parts/player.html. It chooses the moment to show; its owner draws it.

import { dataAt, find } from "../dom.js";
import { _, clockTime, milliseconds } from "../i18n.js";
import { isPageKey } from "./keys.js";
import { LogCursor } from "./cursor.js";
import { Soundtrack } from "./soundtrack.js";

/** @import { Entry, Model } from "../log/model.js" */
/** @typedef {{nowMs: number, running: boolean}} Moment `running` is false once the log has ended */

const SLOW_SPEED = 0.25;
const MOST_DRIFT_MS = 30; // between the picture and a streamed sound
/** @type {Record<string, string>} */
const KEYS = {
  " ": "toggle",
  ArrowLeft: "previous",
  ArrowRight: "next",
  Home: "start",
  End: "end",
  PageUp: "previous", // a presenter's clicker sends these
  PageDown: "next",
};

export class Player {
  cursor = new LogCursor([]);
  playing = false;
  /** @type {((direction: number) => void) | null} called for a step past the end (1) or the start (-1) */
  onOverrun = null;
  #soundtrack = new Soundtrack();
  /** @type {import("./soundtrack.js").StreamedSound | null} */
  #stream = null;
  #untilMs = Infinity;
  #speed = 1;
  #started = { clockMs: 0, logMs: 0 };
  #frame = 0;
  #root;
  #scrubber;
  #onMove;

  /** @type {Record<string, () => void>} */
  #actions = {
    toggle: () => (this.playing ? this.pause() : this.play()),
    previous: () => this.#step(this.cursor.previousStopMs, -1),
    next: () => this.#step(this.cursor.nextStopMs, 1),
    start: () => this.seek(0),
    end: () => this.seek(Infinity),
    slow: () => {
      this.#speed = this.#speed === 1 ? SLOW_SPEED : 1;
      if (this.playing) this.play(this.#untilMs);
      else this.#show();
    },
  };

  /**
   * @param {HTMLElement} root
   * @param {(model: Model, moment: Moment) => void} onMove
   */
  constructor(root, onMove) {
    this.#root = root;
    this.#onMove = onMove;
    this.#scrubber = find(root, "input", HTMLInputElement);
    this.#scrubber.addEventListener("input", () => this.seek(this.#scrubber.valueAsNumber));
    root.addEventListener("click", (event) => this.#actions[dataAt(event, "play") ?? ""]?.());
  }

  get audible() {
    return this.playing && this.#speed === 1;
  }

  /** Handles the page's keys before the timeline does, unless a focused control needs them. */
  takeKeys() {
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      if (!KEYS[event.key] || !isPageKey(event) || !this.#root.offsetParent) return;
      event.preventDefault();
      this.#actions[KEYS[event.key]]();
    };
    addEventListener("keydown", onKey, { capture: true });
  }

  /**
   * @param {Entry[]} entries
   * @param {number} [atMs] Infinity for the end
   */
  load(entries, atMs = 0) {
    this.cursor = new LogCursor(entries);
    this.#soundtrack.cues = [];
    this.seek(atMs);
  }

  /** @param {import("./soundtrack.js").Cue[]} cues heard at full speed only */
  setSound(cues) {
    this.#soundtrack.cues = cues;
    if (this.playing) this.play();
  }

  /** @param {import("./soundtrack.js").StreamedSound} stream heard at full speed only */
  streamSound(stream) {
    this.#stream = stream;
    if (this.playing) this.play(this.#untilMs);
  }

  /** @param {number} ms */
  seek(ms) {
    this.cursor.moveTo(ms);
    this.pause();
  }

  play(untilMs = Infinity) {
    this.#halt();
    this.#untilMs = untilMs;
    if (this.cursor.nowMs >= this.cursor.endMs) this.cursor.moveTo(0);
    this.playing = true;
    this.#started = { clockMs: performance.now(), logMs: this.cursor.nowMs };
    if (this.audible) (this.#stream ?? this.#soundtrack).play(this.cursor.nowMs);
    this.#advance();
  }

  pause() {
    this.#halt();
    this.#show();
  }

  /**
   * @param {number} ms
   * @param {number} direction
   */
  #step(ms, direction) {
    if (ms === this.cursor.nowMs && this.onOverrun) this.onOverrun(direction);
    else this.seek(ms);
  }

  #halt() {
    this.playing = false;
    cancelAnimationFrame(this.#frame);
    this.#soundtrack.stop();
    this.#stream?.stop();
  }

  #advance() {
    const dueMs = this.#started.logMs + this.#speed * (performance.now() - this.#started.clockMs);
    const driftMs = (this.#stream?.nowMs ?? dueMs) - dueMs;
    if (Math.abs(driftMs) > MOST_DRIFT_MS) this.#started.logMs += driftMs;
    this.cursor.moveTo(Math.max(this.cursor.nowMs, Math.min(dueMs, this.#untilMs)));
    this.playing = this.cursor.nowMs < Math.min(this.cursor.endMs, this.#untilMs);
    if (this.playing) this.#frame = requestAnimationFrame(() => this.#advance());
    else this.#stream?.stop();
    this.#show();
  }

  #show() {
    const { model, nowMs, endMs } = this.cursor;
    const position = nowMs < 60_000 ? milliseconds(Math.round(nowMs)) : clockTime(nowMs, 3);
    Object.assign(this.#scrubber, { max: endMs, value: nowMs, ariaValueText: position });
    find(this.#root, "output", HTMLElement).textContent = position;
    find(this.#root, "[data-play=toggle]", HTMLElement).textContent = this.playing ? _("Pause") : _("Play");
    find(this.#root, "[data-play=slow]", HTMLElement).ariaPressed = String(this.#speed !== 1);
    this.#onMove(model, { nowMs, running: nowMs < endMs });
  }
}
