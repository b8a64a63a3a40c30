// The runs' timelines, aligned at the end of speech. They scroll and zoom together.

import { find } from "../dom.js";
import { listenForGestures } from "../timeline/gestures.js";
import { Viewport } from "../timeline/viewport.js";
import { Run } from "./run.js";

const MS_IN_A_PIXEL = 6; // at most, before the end of speech: a narrow screen shows less of it
const MARGIN_MS = 200;
const OF_REPLY_MS = 1400;

export class AlignedRuns {
  /** @type {Map<string, Run>} by mode */
  runs = new Map();
  #viewport = new Viewport();
  #expected = { speechEndMs: 0, gapMs: 0 }; // used until a run has measured them
  /** @type {Set<Run>} */
  #stale = new Set();
  #root;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    const redrawAll = () => this.#redraw(...this.runs.values());
    for (const card of root.querySelectorAll("section")) {
      const run = new Run(card, (changed) => this.#onChange(changed));
      // The buttons under the runs move all of them, so only the first run listens to those buttons.
      const buttons = this.runs.size ? card : find(root, ".moves", HTMLElement);
      listenForGestures(buttons, run.surface, this.#viewport, run.svg.placeOf, redrawAll);
      this.runs.set(card.dataset.mode ?? "", run);
    }
    new ResizeObserver(redrawAll).observe(root);
  }

  /** @param {{speechEndMs: number, gapMs: number}} expected */
  reset(expected) {
    this.#expected = expected;
    this.#viewport.following = true;
    for (const run of this.runs.values()) run.reset();
  }

  pause() {
    for (const { player } of this.runs.values()) if (player.playing) player.pause();
  }

  /** @param {Run} changed */
  #onChange(changed) {
    for (const { player } of this.runs.values()) {
      if (changed.player.playing && player !== changed.player && player.playing) player.seek(Infinity);
    }
    this.#redraw(changed);
  }

  /** @param {...Run} runs */
  #redraw(...runs) {
    if (!this.#stale.size) requestAnimationFrame(() => this.#draw());
    for (const run of runs) this.#stale.add(run);
  }

  #draw() {
    const runs = [...this.runs.values()];
    const endMs = runs.find((run) => run.speechEndMs !== null)?.speechEndMs ?? this.#expected.speechEndMs;
    const before = [this.#viewport.fromMs, this.#viewport.spanMs].join();
    if (this.#viewport.following) Object.assign(this.#viewport, this.#wholeGap(runs, endMs));
    const { fromMs, spanMs } = this.#viewport;
    for (const run of before === [fromMs, spanMs].join() ? this.#stale : runs) {
      if (!run.root.hidden) run.draw({ fromMs: fromMs + (run.speechEndMs ?? endMs) - endMs, spanMs });
    }
    this.#stale.clear();
  }

  /**
   * The window that shows the last words, the longest gap and the start of the reply.
   * @param {Run[]} runs
   * @param {number} endMs
   */
  #wholeGap(runs, endMs) {
    const gaps = runs.flatMap(({ recording }) =>
      recording.model.turns.map(({ figures }) => figures?.gap_ms ?? 0),
    );
    const fromMs = Math.max(0, endMs - MS_IN_A_PIXEL * this.#root.clientWidth) - MARGIN_MS;
    return { fromMs, spanMs: endMs + Math.max(this.#expected.gapMs, ...gaps) + OF_REPLY_MS - fromMs };
  }
}
