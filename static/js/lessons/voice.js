// Says a run aloud: with the server's voice or an export's recordings, else with the browser's offline voice.

import { find } from "../dom.js";
import { _ } from "../i18n.js";
import { Problem } from "../problem.js";
import { decodeSound } from "../replay/soundtrack.js";
import { fetchBlob, postForm } from "../requests.js";
import { fitted, spokenLines } from "./spoken.js";

/**
 * @import { Spoken } from "./spoken.js"
 * @typedef {(text: string, language: string) => Promise<Blob>} SoundSource
 */

const USER_PITCH = 1.35; // so that one browser voice can sound like two speakers
const LATE_MS = 250; // a line that began longer ago is not started

export class Voice {
  /** @type {Spoken[]} */
  #lines = [];
  /** @type {Map<string, Promise<AudioBuffer>>} */
  #sounds = new Map();
  /** @type {Set<Spoken>} lines that the browser has started since Play was pressed */
  #begun = new Set();
  #language = "en";
  #fetchSound;
  #hasSounds = false;
  /** @type {string | null} after a failure, the server's reason if it gave one */
  #failure = null;
  #on = true;
  #player;
  #note;

  /**
   * @param {HTMLElement} root
   * @param {import("../replay/player.js").Player} player
   */
  constructor(root, player) {
    this.#player = player;
    this.#fetchSound = soundSource(root);
    this.#note = find(root, "#voice-note", HTMLElement);
    const button = find(root, "#aloud", HTMLElement);
    button.addEventListener("click", () => {
      this.#on = !this.#on;
      button.ariaPressed = String(this.#on);
      void this.#loadSounds();
    });
    globalThis.speechSynthesis?.addEventListener("voiceschanged", () => this.#updateNote());
  }

  /**
   * @param {import("../log/model.js").Entry[]} entries
   * @param {string[]} said
   */
  prepare(entries, said) {
    this.#language = entries.find((entry) => entry.type === "ready")?.language ?? "en";
    this.#lines = spokenLines(entries, said);
    void this.#loadSounds();
  }

  /**
   * The browser's voice cannot be scheduled, so each line is started when the player reaches it.
   * @param {number} nowMs
   */
  follow(nowMs) {
    const voice = this.#on && !this.#hasSounds && this.#player.audible && this.#browserVoice;
    if (!voice) {
      if (this.#begun.size) speechSynthesis.cancel();
      this.#begun.clear();
      return;
    }
    for (const line of this.#lines) {
      if (this.#begun.has(line) || nowMs < line.fromMs || nowMs > line.fromMs + LATE_MS) continue;
      this.#begun.add(line);
      const pitch = line.byUser ? USER_PITCH : 1;
      speechSynthesis.cancel(); // or the line would be queued, and the gap would sound longer than it is
      speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(line.text), { voice, pitch }));
    }
  }

  get #browserVoice() {
    const voices = globalThis.speechSynthesis?.getVoices() ?? [];
    return voices.find(({ lang, localService }) => localService && lang.startsWith(this.#language));
  }

  async #loadSounds() {
    const lines = this.#lines;
    const fetchSound = this.#fetchSound;
    this.#hasSounds = false;
    this.#player.setSound([]);
    this.#updateNote();
    if (!this.#on || !fetchSound) return;
    try {
      const cues = [];
      for (const line of lines.filter(({ text }) => text))
        cues.push(fitted(line, await this.#sound(line.text, fetchSound)));
      if (lines !== this.#lines || !this.#on) return;
      [this.#hasSounds, this.#failure] = [true, null];
      this.#player.setSound(cues);
    } catch (error) {
      this.#failure = error instanceof Problem ? error.message : ""; // it may name a voice to download
      this.#sounds.clear();
    }
    this.#updateNote();
  }

  /**
   * @param {string} text
   * @param {SoundSource} fetchSound
   */
  #sound(text, fetchSound) {
    const sound = this.#sounds.get(text) ?? fetchSound(text, this.#language).then(decodeSound);
    this.#sounds.set(text, sound);
    return sound;
  }

  #updateNote() {
    const silent = this.#on && (!this.#fetchSound || this.#failure !== null) && !this.#browserVoice;
    const note = _("No voice is available, so this lesson plays without sound.");
    this.#note.textContent = silent ? `${note} ${this.#failure ?? ""}`.trim() : "";
  }
}

/**
 * @param {HTMLElement} root in an export, it lists the file of each line
 * @returns {SoundSource | null}
 */
function soundSource(root) {
  const form = document.querySelector("form#say");
  if (form instanceof HTMLFormElement) return (text, language) => postForm(form, { text, language });
  const files = new Map(Object.entries(JSON.parse(root.dataset.sounds ?? "{}")));
  if (!files.size) return null;
  return async (text) => {
    if (!files.has(text)) throw new Error(`No recording of: ${text}`);
    return fetchBlob(files.get(text));
  };
}
