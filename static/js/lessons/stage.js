// One run of a lesson: its caption, the timeline of a live conversation, and the player.

import { find, h, patch } from "../dom.js";
import { FusionPanel, latestBeam } from "../panels/fusion.js";
import { LookaheadPanel, latestWithPasses } from "../panels/lookahead.js";
import { RagPanel, latestWithFindings } from "../panels/rag.js";
import { Player } from "../replay/player.js";
import { Timeline } from "../timeline/timeline.js";
import { withEarlySound } from "./early-sound.js";
import { Voice } from "./voice.js";

/**
 * @import { Entry, Model } from "../log/model.js"
 * @typedef {{atMs: number, isBug: boolean, lines: {text: string, is_figure: boolean}[][]}} Step
 * @typedef {{label: string, entries: Entry[], steps: Step[]}} Scene
 */

const MARGIN = 0.02; // of the window, at each end
const LONGEST_WINDOW_MS = 12_000; // a longer run scrolls, as a conversation does

export class Stage {
  /** @type {Step[]} */
  #steps = [];
  #root;
  #timeline;
  #lookahead;
  #rag;
  #fusion;
  #player;
  #voice;

  /**
   * @param {HTMLElement} root
   * @param {(direction: number) => void} onLeave gets 1 for a step past the end, -1 for one before the start
   */
  constructor(root, onLeave) {
    this.#root = root;
    this.#lookahead = new LookaheadPanel(find(root, ".lookahead", HTMLDetailsElement));
    this.#rag = new RagPanel(find(root, ".rag", HTMLDetailsElement));
    this.#fusion = new FusionPanel(find(root, ".fusion", HTMLDetailsElement));
    this.#timeline = new Timeline(find(root, ".timeline", HTMLElement), (number) => {
      const { draft } = this.#player.cursor.model.drafts[number - 1];
      this.#player.seek(draft.toMs ?? draft.fromMs); // to the caption that tells its fate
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
   * @param {Scene[]} scenes
   * @param {number} index
   * @param {number} atMs
   */
  show(scenes, index, atMs) {
    const { entries, steps } = scenes[index];
    this.#steps = steps;
    this.#fit(scenes);
    this.#player.load(entries, atMs);
    this.#player.cursor.stopsMs = [...steps.map((step) => step.atMs), this.#player.cursor.endMs];
    this.#voice.prepare(entries);
  }

  /**
   * After a slider has moved. It shows the whole run, since the change may lie anywhere in it.
   * @param {Scene[]} scenes
   * @param {number} index
   */
  showAgain(scenes, index) {
    const { steps } = scenes[index];
    this.show(scenes, index, Infinity);
    this.#say(steps.find(({ isBug }) => isBug) ?? this.#stepAt(firstSoundMs(scenes[index])));
  }

  pause() {
    this.#player.pause();
  }

  /** @param {Scene[]} scenes all get one scale, so that the eye can compare them */
  #fit(scenes) {
    const lengthMs = Math.max(...scenes.map(({ entries }) => entries.at(-1)?.t_ms ?? 0));
    const spanMs = Math.ceil(lengthMs / 1000) * 1000 * (1 + 2 * MARGIN);
    const still = { following: false, fromMs: -MARGIN * spanMs, spanMs };
    Object.assign(this.#timeline.viewport, lengthMs > LONGEST_WINDOW_MS ? { following: true } : still);
  }

  /**
   * @param {Model} model
   * @param {{nowMs: number, running: boolean}} moment
   */
  #draw(model, moment) {
    this.#timeline.show(withEarlySound(model), moment);
    this.#lookahead.show(latestWithPasses(model));
    this.#rag.show(latestWithFindings(model));
    this.#fusion.show(latestBeam(model));
    this.#say(this.#stepAt(moment.nowMs));
    find(this.#root, "#onward", HTMLElement).hidden = moment.running;
    this.#voice.follow(moment.nowMs);
  }

  /** @param {number} ms */
  #stepAt(ms) {
    return this.#steps.findLast(({ atMs }) => atMs <= ms);
  }

  /** @param {Step | undefined} step */
  #say(step) {
    const caption = find(this.#root, "#caption", HTMLElement);
    const lines = (step?.lines ?? []).map((line) =>
      h("span", {}, ...line.map(({ text, is_figure }) => (is_figure ? h("b", {}, text) : text)), " "),
    );
    caption.classList.toggle("bug", Boolean(step?.isBug));
    patch(caption, lines);
  }
}

/** @param {Scene} scene of its last reply */
function firstSoundMs({ entries }) {
  const sounds = entries.filter(({ type }) => type === "chunk_started");
  return sounds.find(({ reply }) => reply === sounds.at(-1)?.reply)?.t_ms ?? Infinity;
}
