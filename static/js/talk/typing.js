// Typing, alone or between spoken words. The box holds the open turn's typed text, and every key goes to the agent.

import { find } from "../dom.js";

/** @import { Call } from "./call.js" */

const INPUT_METHOD_KEY = 229;

export class TypingBox {
  #box = find(document, "#typing", HTMLInputElement);
  /** @type {string[]} the characters sent to the agent */
  #sent = [];
  /** @type {Map<number, string>} the open turn's typed stretches, as the agent has them */
  #stretches = new Map();
  /** The wait has emptied the box, but Enter can still keep the next message from continuing that turn. */
  #justConfirmed = false;

  /** @param {(use: (call: Call) => Promise<void>) => void} withCall starts a call if there is none */
  constructor(withCall) {
    const send = (/** @type {Event} */ event) =>
      withCall((call) =>
        // While an input method is composing (pinyin, for example), report activity but no text.
        event instanceof InputEvent && event.isComposing ? call.type(0, "") : this.#send(call),
      );
    this.#box.addEventListener("input", send);
    this.#box.addEventListener("compositionend", send);
    this.#box.addEventListener("keydown", ({ key, isComposing, keyCode }) => {
      // Safari ends a composition before the Enter that confirms it. Only the key code tells that Enter apart.
      const composing = isComposing || keyCode === INPUT_METHOD_KEY;
      if (key === "Enter" && !composing && (this.#box.value || this.#justConfirmed))
        withCall((call) => this.#enter(call));
    });
  }

  /** @param {string} sentence typed with no Enter after it, so that there is a wait to draft in */
  add(sentence) {
    this.#box.value = `${this.#box.value} ${sentence}`.trim();
    this.#box.dispatchEvent(new Event("input"));
  }

  /** The call has ended. What is in the box goes to the next one, at the next key. */
  forget() {
    [this.#sent, this.#justConfirmed] = [[], false];
    this.#stretches.clear();
  }

  /** @param {import("../log/model.js").Entry} entry */
  follow(entry) {
    if (entry.type === "speech_started" && entry.typed) this.#stretches.set(entry.stretch, "");
    if (entry.type === "transcript" && this.#stretches.has(entry.stretch))
      this.#stretches.set(entry.stretch, entry.text);
    if (entry.type !== "turn_confirmed") return;
    const confirmed = [...this.#stretches.values()].join("");
    this.#stretches.clear();
    if (!confirmed || !this.#box.value.startsWith(confirmed)) return; // Enter has taken it out already
    this.#box.value = this.#box.value.slice(confirmed.length);
    [this.#sent, this.#justConfirmed] = [this.#sent.slice([...confirmed].length), true];
  }

  /** @param {Call} call */
  async #send(call) {
    const [before, after] = [this.#sent, [...this.#box.value]];
    let same = 0;
    while (same < after.length && before[same] === after[same]) same++;
    this.#sent = after;
    await call.type(before.length - same, after.slice(same).join(""));
  }

  /** @param {Call} call */
  async #enter(call) {
    const message = this.#box.value;
    const sending = this.#sent.join("") === message ? null : this.#send(call);
    this.#box.value = "";
    this.forget();
    try {
      await Promise.all([sending, call.endTurn(/[\p{L}\p{N}]/u.test(message))]);
    } finally {
      if (call.ended) this.#box.value = `${message} ${this.#box.value}`.trim(); // it never arrived
    }
  }
}
