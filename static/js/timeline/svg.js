// The SVG element of a timeline: draws a scene in it, and reports the draft that the user selects.

import { dataAt, patch } from "../dom.js";
import { scene } from "./scene.js";
import { textMetricsOf } from "./text-metrics.js";

let count = 0;

export class TimelineSvg {
  #id = `timeline-${++count}`;
  #plotLeft = 0;
  #svg;

  /**
   * @param {SVGSVGElement} svg
   * @param {(draft: number) => void} onSelect gets the draft's number
   */
  constructor(svg, onSelect) {
    this.#svg = svg;
    /** @param {Event} event */
    const select = (event) => {
      const draft = dataAt(event, "draft");
      if (!draft) return;
      event.preventDefault();
      onSelect(Number(draft));
    };
    svg.addEventListener("click", select);
    svg.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && select(event));
  }

  /**
   * @param {import("../log/model.js").Model} model
   * @param {Omit<import("./scene.js").View, "id" | "width" | "em" | "measure">} view
   */
  draw(model, view) {
    const size = { width: this.#svg.getBoundingClientRect().width, ...textMetricsOf(this.#svg) };
    const { height, shapes, plotLeft } = scene(model, { ...view, ...size, id: this.#id });
    this.#plotLeft = plotLeft;
    this.#svg.setAttribute("height", String(Math.ceil(height)));
    patch(this.#svg, shapes);
  }

  /** Where a pointer is across the plot, from 0 to 1. */
  placeOf = (/** @type {number} */ clientX) => {
    const { left, width } = this.#svg.getBoundingClientRect();
    return (clientX - left - this.#plotLeft) / Math.max(1, width - this.#plotLeft);
  };
}
