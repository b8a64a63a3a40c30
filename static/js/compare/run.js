// One run's card: its timeline, which grows while the run lasts, and then its player.

import { dataAt, find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { inspector } from "../panels/inspector.js";
import { Player } from "../replay/player.js";
import { sayAloud } from "../requests.js";
import { plotEdges, xAt } from "../timeline/pen.js";
import { rulerFor } from "../timeline/ruler.js";
import { scene } from "../timeline/scene.js";
import { Take } from "./take.js";

const LAST_WORDS_MS = 1500; // heard before the gap

export class Run {
  take = new Take();
  /** @type {number | null} known once the run has finished */
  speechEndMs = null;
  /** @type {number | null} */
  #picked = null;
  #shown = { model: this.take.model, nowMs: 0, running: false };
  #plotLeft = 0;
  #svg;
  #onChange;

  /**
   * @param {HTMLElement} root
   * @param {(run: Run) => void} onChange
   */
  constructor(root, onChange) {
    this.root = root;
    this.surface = find(root, ".surface", HTMLElement);
    this.#svg = find(root, "svg", SVGSVGElement);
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
      if (text) void explainFailure(() => sayAloud(text, this.take.model.language));
      this.#pick(event);
    });
    this.#svg.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && this.#pick(event));
  }

  reset() {
    this.player.load([]);
    [this.take, this.speechEndMs, this.#picked] = [new Take(), null, null];
    this.root.hidden = true;
    this.#setPlayable(false);
  }

  /** @param {import("../log/model.js").Entry} entry */
  add(entry) {
    this.root.hidden = false;
    this.take.add(entry);
    this.#show(this.take.model, { nowMs: entry.t_ms, running: true });
  }

  /**
   * @param {AudioBuffer} utterance
   * @param {number | null} speechEndMs
   */
  finish(utterance, speechEndMs) {
    this.speechEndMs = speechEndMs;
    this.player.load(this.take.entries, Infinity);
    this.player.setSound([{ atMs: 0, buffer: utterance }, ...this.take.cues()]);
    this.#setPlayable(true);
  }

  /** @param {{fromMs: number, spanMs: number}} window in this run's own time */
  draw(window) {
    const { model, ...moment } = this.#shown;
    const { width } = this.#svg.getBoundingClientRect();
    const view = { ...moment, ...window, ...rulerFor(this.#svg), id: `run-${this.root.dataset.mode}` };
    const { height, shapes, plotLeft } = scene(model, { ...view, width, selected: this.#picked });
    const x = xAt({ ...view, ...plotEdges(plotLeft, width) }, this.speechEndMs ?? -Infinity);
    if (x >= plotLeft) shapes.push(h("path", { class: "speech-end", d: `M${x} 0V${height}` }));
    this.#plotLeft = plotLeft;
    this.#svg.setAttribute("height", String(Math.ceil(height)));
    patch(this.#svg, shapes);
    const draft = this.#picked && model.drafts[this.#picked - 1];
    patch(find(this.root, ".inspector", HTMLElement), draft ? inspector(model, draft) : []);
  }

  /** @param {number} clientX */
  placeOf(clientX) {
    const { left, width } = this.#svg.getBoundingClientRect();
    return (clientX - left - this.#plotLeft) / Math.max(1, width - this.#plotLeft);
  }

  /**
   * @param {import("../log/model.js").Model} model
   * @param {{nowMs: number, running: boolean}} moment
   */
  #show(model, moment) {
    this.#shown = { model, ...moment };
    this.#onChange(this);
  }

  /** @param {Event} event */
  #pick(event) {
    const draft = Number(dataAt(event, "draft"));
    if (!draft) return;
    event.preventDefault();
    this.#picked = draft === this.#picked ? null : draft;
    this.#onChange(this);
  }

  /** @param {boolean} playable */
  #setPlayable(playable) {
    find(this.root, ".player", HTMLElement).inert = !playable;
    find(this.root, ".hear-gap", HTMLButtonElement).disabled = !playable;
  }
}
