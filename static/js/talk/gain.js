// The score under the switch, and the button that replays the last turn both ways: templates/talk/gain.html.

import { find } from "../dom.js";
import { _, figure, milliseconds } from "../i18n.js";
import { gainOf, scoreOf, wasAnswered } from "../log/gain.js";
import { explainFailure } from "../notice.js";
import { Soundtrack } from "../replay/soundtrack.js";
import { takesOf } from "./takes.js";

/**
 * @import { Model, Turn } from "../log/model.js"
 * @import { Call } from "./call.js"
 */

/** @param {number | null} ms */
const scored = (ms) => (ms === null ? _("not tried") : milliseconds(ms));

export class GainView {
  #root = find(document, "#gain", HTMLElement);
  #score = find(document, "#score", HTMLElement);
  #button = find(document, "#hear-other", HTMLButtonElement);
  #caption = find(document, "#now-hearing", HTMLElement);
  #soundtrack = new Soundtrack();
  /** @type {Map<Call, Model>} the score outlasts a conversation, so that Stop does not lose it */
  #models = new Map();
  /** @type {{call: Call, turn: Turn} | null} */
  #latest = null;
  /** @type {AbortController | null} */
  #replay = null;
  #mute;

  /** @param {() => (() => void) | undefined} mute silences the microphone until its result is called */
  constructor(mute) {
    this.#mute = mute;
    // Any button ends a replay, since it may start a sound of its own.
    document.addEventListener("click", ({ target }) => {
      if (this.#replay && target instanceof Element && target.closest("button")) this.#replay.abort();
      else if (target === this.#button) void explainFailure(() => this.#play());
    });
  }

  /**
   * @param {Call | null} call the one on the board
   * @param {Model} model its conversation
   */
  show(call, model) {
    const turn = model.turns.findLast(wasAnswered);
    const replying = !call?.ended && model.turns.at(-2)?.reply?.end === null;
    if (replying || turn !== this.#latest?.turn) this.#replay?.abort();
    this.#latest = call && turn ? { call, turn } : null;
    this.#button.disabled = !turn || !gainOf(turn) || replying;
    if (!call || !turn) return;

    this.#models.set(call, model);
    const turns = [...this.#models.values()].flatMap((each) => each.turns);
    const { offMs, onMs, wastedTokens } = scoreOf(turns, turn);
    this.#score.textContent = _("Median gap off: %(off)s · on: %(on)s · tokens wasted: %(tokens)s", {
      off: scored(offMs),
      on: scored(onMs),
      tokens: figure(wastedTokens),
    });
    this.#button.textContent = turn.mode === "off" ? _("Hear it with") : _("Hear it without");
    this.#root.hidden = false;
  }

  async #play() {
    const gain = this.#latest && gainOf(this.#latest.turn);
    if (!this.#latest || !gain) return;
    const { signal } = (this.#replay = new AbortController());
    const unmute = this.#mute(); // the agent must not take the replay for the next turn
    this.#button.ariaPressed = "true";
    try {
      for (const take of await takesOf(this.#latest.call.recorder, this.#latest.turn, gain)) {
        if (signal.aborted) break;
        this.#caption.textContent = take.caption;
        this.#soundtrack.cues = take.cues;
        this.#soundtrack.play(0);
        await new Promise((done) => {
          setTimeout(done, take.lengthMs);
          signal.addEventListener("abort", done);
        });
      }
    } finally {
      this.#soundtrack.stop();
      this.#replay = null;
      this.#button.ariaPressed = "false";
      this.#caption.textContent = "";
      unmute?.();
    }
  }
}
