// Exports the timeline as SVG or PNG. Slide programs support little CSS, so styles become attributes.

import { h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { WORDS } from "../log/wording.js";
import { Pen } from "./pen.js";
import { textMetricsOf } from "./text-metrics.js";
import { scene } from "./scene.js";

const WIDTH = 1600;
const MARGIN = 24;
const LEGEND_EM = 3;
const PNG_SCALE = 2;
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "opacity",
];
const FONT = ["font-size", "font-weight", "font-style"];

/**
 * @param {import("../log/model.js").Model} model
 * @param {Pick<import("./scene.js").View, "fromMs" | "spanMs" | "nowMs" | "emptyLanes">} window
 * @param {string} note added to the legend, such as "Simulated"
 */
export function svgOf(model, window, note) {
  const box = Object.assign(document.createElement("div"), { className: "surface offscreen" });
  const svg = box.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  document.body.append(box);
  const view = { ...window, ...textMetricsOf(svg), id: "picture", width: WIDTH, running: false };
  try {
    const { height, shapes } = scene(model, { ...view, selected: null });
    const size = { width: WIDTH + 2 * MARGIN, height: Math.ceil(height + LEGEND_EM * view.em) + 2 * MARGIN };
    patch(svg, [
      h("rect", { class: "paper", ...size }),
      h(
        "g",
        { transform: `translate(${MARGIN} ${MARGIN})` },
        ...shapes,
        ...legend(view, height, model.inferred.length ? `◇ ${_("inferred")}` : note),
      ),
    ]);
    for (const button of svg.querySelectorAll("[role=button]")) button.remove();
    stylesToAttributes(svg);
    const whole = {
      ...size,
      viewBox: `0 0 ${size.width} ${size.height}`,
      "font-family": getComputedStyle(svg).fontFamily,
    };
    for (const [name, value] of Object.entries(whole)) svg.setAttribute(name, String(value));
    const text = new XMLSerializer().serializeToString(svg);
    // XML forbids these characters, and a transcript may contain them.
    return new Blob([text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ")], {
      type: "image/svg+xml",
    });
  } finally {
    box.remove();
  }
}

/**
 * @param {Blob} svg
 * @returns {Promise<Blob>}
 */
export async function pngOf(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

/**
 * The legend is drawn as a lane in which one millisecond is one em wide.
 * @param {Omit<import("./pen.js").Frame, "left" | "right">} view
 * @param {number} top
 * @param {string} note
 */
function legend(view, top, note) {
  const pen = new Pen({ ...view, left: 0, right: WIDTH, fromMs: 0, spanMs: WIDTH / view.em }, top);
  for (const [state, fromMs] of Object.entries({ hidden: 0, kept: 8, discarded: 23, played: 32 })) {
    const span = { fromMs, toMs: fromMs + 2 };
    const text = state === "kept" ? _("made while hidden") : "";
    pen.bar(state, span, state);
    pen.note(span.toMs, { key: `${state} name`, heads: [WORDS[state]], text, kind: state });
  }
  pen.point("interim", 41, "interim", "");
  pen.note(41, { key: "interim name", heads: [], text: _("interim"), kind: "aside" });
  if (note) pen.note(48, { key: "note", heads: [note], text: "", kind: "aside" });
  return pen.shapes();
}

/** @param {SVGSVGElement} svg */
function stylesToAttributes(svg) {
  for (const element of svg.querySelectorAll("rect, circle, path, text, tspan")) {
    const style = getComputedStyle(element);
    for (const name of element instanceof SVGTextContentElement ? [...PAINT, ...FONT] : PAINT) {
      const value = style.getPropertyValue(name);
      if (!value.startsWith("url")) element.setAttribute(name, value.replaceAll("px", ""));
    }
  }
}
