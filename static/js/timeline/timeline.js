// A timeline on the page: templates/parts/timeline.html, kept in step with a model. A page may have several.

import { dataAt, find, patch } from "../dom.js";
import { emptyModel } from "../log/model.js";
import { listenForGestures } from "./gestures.js";
import { rulerFor } from "./ruler.js";
import { scene } from "./scene.js";
import { Viewport } from "./viewport.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let timelines = 0;

export class Timeline {
  viewport = new Viewport();
  #id = `timeline-${++timelines}`;
  #model = emptyModel();
  #moment = { nowMs: 0, running: false, selected: /** @type {number | null} */ (null) };
  #svg;
  #pauseButton;
  #plotLeft = 0;
  #drawnAt = 0;
  #frameRequested = false;

  /**
   * @param {HTMLElement} root
   * @param {(draft: number) => void} [onSelect] gets the number of a draft that was clicked
   */
  constructor(root, onSelect) {
    const surface = find(root, ".surface", HTMLElement);
    this.#svg = find(surface, "svg", SVGSVGElement);
    this.#pauseButton = find(root, "[data-move=pause]", HTMLButtonElement);

    /** @param {Event} event */
    const select = (event) => {
      const draft = dataAt(event, "draft");
      if (!draft) return;
      event.preventDefault();
      onSelect?.(Number(draft));
    };
    this.#svg.addEventListener("click", select);
    this.#svg.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && select(event));
    listenForGestures(
      root,
      surface,
      this.viewport,
      (x) => this.#placeOf(x),
      () => this.#redraw(),
    );
    new ResizeObserver(() => this.#redraw()).observe(surface);
  }

  /**
   * @param {import("../log/model.js").Model} model
   * @param {{nowMs?: number, running?: boolean, selected?: number | null}} [moment] open bars end at `nowMs`
   */
  show(model, { nowMs = model.lastMs, running = false, selected = null } = {}) {
    this.#model = model;
    this.#moment = { nowMs, running, selected };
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
      this.#draw();
    });
  }

  #draw() {
    const { fromMs, spanMs, following } = this.viewport;
    const { height, shapes, plotLeft } = scene(this.#model, {
      ...this.#moment,
      id: this.#id,
      width: this.#svg.getBoundingClientRect().width,
      ...rulerFor(this.#svg),
      fromMs,
      spanMs,
    });
    this.#plotLeft = plotLeft;
    this.#svg.setAttribute("height", String(Math.ceil(height)));
    this.#pauseButton.ariaPressed = String(!following);
    patch(this.#svg, shapes);
  }

  /** @param {number} clientX */
  #placeOf(clientX) {
    const { left, width } = this.#svg.getBoundingClientRect();
    return (clientX - left - this.#plotLeft) / Math.max(1, width - this.#plotLeft);
  }
}
