// Typing in place of talking. The box holds the open turn, and every keystroke goes to the agent.

import { find } from "../dom.js";

/** @import { Call, Choices } from "./call.js" */

const SLOWER = 4; // typing is slower than speech, so waits are this many times longer; the page says so
const LONGEST_WAIT_MS = 10_000;
const INPUT_METHOD_KEY = 229;

/**
 * @param {Choices} choices
 * @returns {Choices}
 */
export function forTyping(choices) {
  const slower = (/** @type {string} */ name) =>
    Math.min(SLOWER * Number(choices.settings[name]), LONGEST_WAIT_MS);
  const settings = { ...choices.settings, wait_ms: slower("wait_ms"), max_wait_ms: slower("max_wait_ms") };
  return { ...choices, settings, typed: true };
}

export class TypingBox {
  #box = find(document, "#typing", HTMLInputElement);
  /** @type {string[]} the characters sent to the agent */
  #sent = [];
  #settled = 0; // how many had been sent at the last pause

  /** @param {(use: (call: Call) => Promise<void>) => void} withCall */
  constructor(withCall) {
    const send = (/** @type {Event} */ event) => withCall((call) => this.#send(call, event));
    this.#box.addEventListener("input", send);
    this.#box.addEventListener("compositionend", send);
    this.#box.addEventListener("keydown", ({ key, isComposing, keyCode }) => {
      // Safari ends a composition before the Enter that confirms it. Only the key code tells that Enter apart.
      const composing = isComposing || keyCode === INPUT_METHOD_KEY;
      if (key === "Enter" && !composing && this.#sent.length) withCall((call) => call.stopTyping());
    });
  }

  /** The call has ended. What is in the box goes to the next one, at the next key. */
  forget() {
    [this.#sent, this.#settled] = [[], 0];
  }

  /** @param {import("../log/model.js").Entry} entry */
  follow(entry) {
    if (entry.type === "transcript" && entry.final) this.#settled = this.#sent.length;
    if (entry.type !== "turn_confirmed" || !this.#settled) return;
    this.#box.value = [...this.#box.value].slice(this.#settled).join("");
    [this.#sent, this.#settled] = [this.#sent.slice(this.#settled), 0];
  }

  /**
   * @param {Call} call
   * @param {Event} event
   */
  #send(call, event) {
    // While an input method is composing (pinyin, for example), report activity but no text.
    if (event instanceof InputEvent && event.isComposing) return call.type(0, "");
    const [before, after] = [this.#sent, [...this.#box.value]];
    let same = 0;
    while (same < after.length && before[same] === after[same]) same++;
    this.#sent = after;
    return call.type(before.length - same, after.slice(same).join(""));
  }
}
