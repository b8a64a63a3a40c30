// One run's card: its timeline, which grows while the run lasts, and then its player.

import { dataAt, find, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { inspector } from "../panels/inspector.js";
import { Player } from "../replay/player.js";
import { sayAloud } from "../requests.js";
import { TimelineSvg } from "../timeline/svg.js";
import { RunRecording } from "./run-recording.js";

const LAST_WORDS_MS = 1500; // "Hear the gap" starts this long before the end of speech

export class Run {
  recording = new RunRecording();
  /** @type {number | null} known once the run has finished */
  speechEndMs = null;
  /** @type {number | null} */
  #picked = null;
  #shown = { model: this.recording.model, nowMs: 0, running: false };
  #onChange;

  /**
   * @param {HTMLElement} root
   * @param {(run: Run) => void} onChange
   */
  constructor(root, onChange) {
    this.root = root;
    this.surface = find(root, ".surface", HTMLElement);
    this.svg = new TimelineSvg(find(root, "svg", SVGSVGElement), (draft) => {
      this.#picked = draft === this.#picked ? null : draft;
      onChange(this);
    });
    this.#onChange = onChange;
    const controls = find(root, ".player", HTMLElement);
    controls.ariaLabel = _("Playback"); // three players cannot share the page's keys
    this.player = new Player(controls, (model, moment) => this.#show(model, moment));

    find(root, ".hear-gap", HTMLElement).addEventListener("click", () => {
      this.player.seek((this.speechEndMs ?? 0) - LAST_WORDS_MS);
      this.player.play();
    });
    root.addEventListener("click", (event) => {
      const text = dataAt(event, "hear");
      if (text) void explainFailure(() => sayAloud(text, this.recording.model.language));
    });
  }

  reset() {
    this.player.load([]);
    [this.recording, this.speechEndMs, this.#picked] = [new RunRecording(), null, null];
    this.root.hidden = true;
    this.#setPlayable(false);
  }

  /** @param {import("../log/model.js").Entry} entry */
  add(entry) {
    this.root.hidden = false;
    this.recording.add(entry);
    this.#show(this.recording.model, { nowMs: entry.t_ms, running: true });
  }

  /**
   * @param {AudioBuffer} utterance
   * @param {number | null} speechEndMs
   */
  finish(utterance, speechEndMs) {
    this.speechEndMs = speechEndMs;
    this.player.load(this.recording.entries, Infinity);
    this.player.setSound([{ atMs: 0, buffer: utterance }, ...this.recording.cues()]);
    this.#setPlayable(true);
  }

  /** @param {{fromMs: number, spanMs: number}} window in this run's own time */
  draw(window) {
    const { model, ...moment } = this.#shown;
    this.svg.draw(model, { ...moment, ...window, selected: this.#picked, speechEndMs: this.speechEndMs });
    const draft = this.#picked && model.drafts[this.#picked - 1];
    patch(find(this.root, ".inspector", HTMLElement), draft ? inspector(model, draft) : []);
  }

  /**
   * @param {import("../log/model.js").Model} model
   * @param {import("../replay/player.js").Moment} moment
   */
  #show(model, moment) {
    this.#shown = { model, ...moment };
    this.#onChange(this);
  }

  /** @param {boolean} playable */
  #setPlayable(playable) {
    find(this.root, ".player", HTMLElement).inert = !playable;
    find(this.root, ".hear-gap", HTMLButtonElement).disabled = !playable;
  }
}
