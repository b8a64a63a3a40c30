// A timeline on the page: templates/parts/timeline.html, redrawn as a model changes. A page may have several.

import { find } from "../dom.js";
import { emptyModel } from "../log/model.js";
import { listenForGestures } from "./gestures.js";
import { TimelineSvg } from "./svg.js";
import { Viewport } from "./viewport.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Timeline {
  viewport = new Viewport();
  /** @type {import("./observed.js").EmptyLanes} */
  emptyLanes = {};
  #model = emptyModel();
  #moment = { nowMs: 0, running: false, selected: /** @type {number | null} */ (null), estimates: false };
  #svg;
  #pauseButton;
  #drawnAt = 0;
  #frameRequested = false;

  /**
   * @param {HTMLElement} root
   * @param {(draft: number) => void} onSelect gets the number of a draft that was clicked
   */
  constructor(root, onSelect) {
    const surface = find(root, ".surface", HTMLElement);
    this.#svg = new TimelineSvg(find(surface, "svg", SVGSVGElement), onSelect);
    this.#pauseButton = find(root, "[data-move=pause]", HTMLButtonElement);
    listenForGestures(root, surface, this.viewport, this.#svg.placeOf, () => this.#redraw());
    new ResizeObserver(() => this.#redraw()).observe(surface);
  }

  /**
   * @param {import("../log/model.js").Model} model
   * @param {{nowMs?: number, running?: boolean, selected?: number | null, estimates?: boolean}} [moment]
   *   open bars end at `nowMs`
   */
  show(model, { nowMs = model.lastMs, running = false, selected = null, estimates = false } = {}) {
    this.#model = model;
    this.#moment = { nowMs, running, selected, estimates };
    this.#redraw();
  }

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame((time) => {
      this.#frameRequested = false;
      const elapsedMs = reducedMotion.matches ? Infinity : Math.min(time - this.#drawnAt, 100);
      this.#drawnAt = time;
      if (this.viewport.step(this.#model, this.#moment.nowMs, elapsedMs)) this.#redraw();
      const { fromMs, spanMs, following } = this.viewport;
      this.#svg.draw(this.#model, { ...this.#moment, fromMs, spanMs, emptyLanes: this.emptyLanes });
      this.#pauseButton.ariaPressed = String(!following);
    });
  }
}
