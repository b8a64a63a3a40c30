// The conversations of this visit. One is on the board, and the others can be brought back and saved.

import { find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { Saving } from "../recordings/save.js";

/** @import { Call } from "./call.js" */

export class Conversations {
  /** @type {Call | null} it may have ended */
  shown = null;
  /** @type {Call[]} oldest first */
  #calls = [];
  #saving = new Saving(() => this.shown?.recorder ?? null);
  #list = find(document, "#conversations", HTMLSelectElement);
  #latestWords = ""; // of the live call
  #view;
  #onChange;

  /**
   * @param {import("../conversation-view.js").ConversationView} view
   * @param {() => void} onChange
   */
  constructor(view, onChange) {
    this.#view = view;
    this.#onChange = onChange;
    this.#list.addEventListener("change", () => this.#show(this.#calls[this.#list.selectedIndex]));
    addEventListener("beforeunload", (event) => {
      if (this.#calls.some((call) => call.hasOwnWords && !this.#saving.isKept(call.recorder)))
        event.preventDefault();
    });
  }

  /**
   * @param {Call} call
   * @param {import("../log/model.js").Entry} entry its latest
   * @param {boolean} automatic the user did not start the call, so it is shown only once they say something
   */
  add(call, entry, automatic) {
    const words = entry.type === "transcript" ? call.recorder.words.join() : this.#latestWords;
    const saidMore = words !== this.#latestWords;
    this.#latestWords = entry.type === "ready" ? "" : words;
    if (call === this.shown) this.#view.add(entry);
    else if (saidMore || (entry.type === "ready" && !(automatic && this.shown))) this.#show(call);
    if (saidMore) this.#describe();
  }

  /** @param {Call} call */
  #show(call) {
    this.shown = call;
    this.#calls = [...new Set([...this.#calls, call])].filter(
      (each) => each === call || !each.ended || each.recorder.words.length,
    );
    this.#view.reset();
    for (const entry of call.recorder.entries) this.#view.add(entry);
    this.#view.draw({ nowMs: this.#view.model.lastMs, running: false });
    this.#describe();
    this.#onChange();
  }

  #describe() {
    const titles = this.#calls.map(({ recorder }) => recorder.words[0] ?? _("New conversation"));
    patch(
      this.#list,
      titles.map((title, index) => h("option", {}, `${index + 1}. ${title}`)),
    );
    this.#list.selectedIndex = this.#calls.findIndex((call) => call === this.shown);
    this.#list.hidden = titles.length < 2;
    this.#saving.showStatus();
  }
}
