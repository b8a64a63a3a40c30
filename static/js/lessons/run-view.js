// One run of a lesson: its caption, its timeline and its player.

import { find, h, patch } from "../dom.js";
import { TechniquePanels } from "../panels/techniques.js";
import { Player } from "../replay/player.js";
import { Timeline } from "../timeline/timeline.js";
import { withEarlySound } from "./early-sound.js";
import { stepOf, timeOf } from "./steps.js";
import { Voice } from "./voice.js";

/**
 * @import { Entry, Model } from "../log/model.js"
 * @typedef {{atMs: number, isBug: boolean, lines: {text: string, is_figure: boolean}[][]}} Step
 * @typedef {{label: string, entries: Entry[], steps: Step[]}} LessonRun
 */

const MARGIN = 0.02; // of the window, at each end
const LONGEST_WINDOW_MS = 12_000; // a longer run scrolls, as a conversation does
const WHOLE = "whole"; // the step after a slider has moved: the run's end, with the caption that matters most

export class RunView {
  /** @type {((step: string, atMs: number) => void) | null} */
  onMove = null;
  /** @type {Step[]} */
  #steps = [];
  #root;
  #timeline;
  #techniques;
  #player;
  #voice;

  /**
   * @param {HTMLElement} root
   * @param {(direction: number) => void} onLeave gets 1 for a step past the end, -1 for one before the start
   */
  constructor(root, onLeave) {
    this.#root = root;
    this.#techniques = new TechniquePanels(root);
    this.#timeline = new Timeline(find(root, ".timeline", HTMLElement), (number) => {
      const { draft } = this.#player.cursor.model.drafts[number - 1];
      this.#player.seek(draft.toMs ?? draft.fromMs); // where the caption says what became of it
    });
    this.#player = new Player(find(root, ".player", HTMLElement), (model, moment) =>
      this.#draw(model, moment),
    );
    this.#player.takeKeys();
    this.#player.onOverrun = onLeave;
    this.#voice = new Voice(root, this.#player);
    find(root, "#onward", HTMLElement).addEventListener("click", () => onLeave(1));
  }

  /**
   * @param {LessonRun[]} runs
   * @param {number} index
   * @param {number} atMs
   */
  show(runs, index, atMs) {
    const { entries, steps } = runs[index];
    this.#steps = steps;
    this.#fit(runs);
    this.#player.load(entries, atMs);
    this.#player.cursor.stopsMs = this.#stopsMs;
    this.#voice.prepare(entries, JSON.parse(this.#root.dataset.said ?? "")[index]);
  }

  /**
   * Called after a slider has moved. It shows the whole run, since the change may be anywhere in it.
   * @param {LessonRun[]} runs
   * @param {number} index
   */
  showAgain(runs, index) {
    const { steps } = runs[index];
    this.show(runs, index, Infinity);
    this.#showCaption(steps.find(({ isBug }) => isBug) ?? this.#stepAt(firstSoundMs(runs[index])));
    this.onMove?.(WHOLE, this.#player.cursor.nowMs);
  }

  /**
   * Goes where `onMove` said that another copy of the lesson was.
   * @param {LessonRun[]} runs
   * @param {number} index
   * @param {{step: string | null, atMs: number}} place the time counts only if there is no step
   */
  seek(runs, index, { step, atMs }) {
    if (step === WHOLE) this.showAgain(runs, index);
    else this.#player.seek(step ? timeOf(Number(step) || 0, this.#stopsMs) : atMs);
  }

  get #stopsMs() {
    return [...this.#steps.map((step) => step.atMs), this.#player.cursor.endMs];
  }

  pause() {
    this.#player.pause();
  }

  /** @param {LessonRun[]} runs all get the same scale, so that they can be compared */
  #fit(runs) {
    const lengthMs = Math.max(...runs.map(({ entries }) => entries.at(-1)?.t_ms ?? 0));
    const spanMs = Math.ceil(lengthMs / 1000) * 1000 * (1 + 2 * MARGIN);
    const still = { following: false, fromMs: -MARGIN * spanMs, spanMs };
    Object.assign(this.#timeline.viewport, lengthMs > LONGEST_WINDOW_MS ? { following: true } : still);
  }

  /**
   * @param {Model} model
   * @param {import("../replay/player.js").Moment} moment
   */
  #draw(model, moment) {
    this.#timeline.show(withEarlySound(model), moment);
    this.#techniques.show(model);
    this.#showCaption(this.#stepAt(moment.nowMs));
    find(this.#root, "#onward", HTMLElement).hidden = moment.running;
    this.#voice.follow(moment.nowMs);
    this.onMove?.(String(stepOf(moment.nowMs, this.#stopsMs)), moment.nowMs);
  }

  /** @param {number} ms */
  #stepAt(ms) {
    return this.#steps.findLast(({ atMs }) => atMs <= ms);
  }

  /** @param {Step | undefined} step */
  #showCaption(step) {
    const caption = find(this.#root, "#caption", HTMLElement);
    const lines = (step?.lines ?? []).map((line) =>
      h("span", {}, ...line.map(({ text, is_figure }) => (is_figure ? h("b", {}, text) : text)), " "),
    );
    caption.classList.toggle("bug", Boolean(step?.isBug));
    patch(caption, lines);
  }
}

/**
 * When the last reply starts to play.
 * @param {LessonRun} run
 */
function firstSoundMs({ entries }) {
  const sounds = entries.filter((entry) => entry.type === "chunk_started");
  return sounds.find(({ reply }) => reply === sounds.at(-1)?.reply)?.t_ms ?? Infinity;
}
