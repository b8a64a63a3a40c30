// Lays out a timeline for a window of time, as plain data. It uses no DOM, so it can be tested and exported.

import { h } from "../dom.js";
import { _, clockTime } from "../i18n.js";
import { draftState, repairsOf } from "../log/model.js";
import { titleOf } from "../log/wording.js";
import { drawEstimate, placeEstimates } from "./estimates.js";
import { lanesOf } from "./lanes.js";
import { drawEmptyLane, drawInferred } from "./observed.js";
import { BARS_EM, CAPTION_EM, Pen, inView, xAt } from "./pen.js";

/**
 * @import { Model } from "../log/model.js"
 * @import { Frame } from "./pen.js"
 * @typedef {Omit<Frame, "left" | "right"> & Marks & {width: number}} View
 *
 * @typedef {object} Marks
 * @property {number | null} selected a draft
 * @property {number | null} [speechEndMs]
 * @property {import("./observed.js").EmptyLanes} [emptyLanes]
 * @property {boolean} [estimates] of each gap with the switch the other way. Runs shown side by side need none
 */

const GUTTER_EM = 4.9;
const AXIS_EM = 1.05;
const TICK_STEPS_MS = [100, 250, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000];

/**
 * @param {Model} model
 * @param {View} view
 */
export function scene(model, view) {
  const { id, em, width, emptyLanes = {} } = view;
  const left = GUTTER_EM * em;
  // The plot is at least a pixel wide, so time runs left to right even on a very narrow screen.
  const frame = { ...view, left, right: Math.max(width, left + 1) };
  let bottom = 0;
  const lanes = lanesOf(model).map((lane) => {
    const captionEm = emptyLanes[lane.id] ? 0 : (lane.captionEm ?? CAPTION_EM);
    const top = bottom;
    bottom += (captionEm + BARS_EM) * em;
    return { ...lane, captionEm, top, bottom };
  });
  const { turn, llm, tts } = Object.fromEntries(lanes.map((lane) => [lane.id, lane]));
  const height = bottom + AXIS_EM * em;
  const plot = h("rect", { x: frame.left - 2, width: Math.max(0, width - frame.left + 2), height });
  const names = lanes.map((lane) =>
    h(
      "g",
      { key: lane.id },
      h(
        "text",
        { class: "lane-name", y: (lane.top + lane.bottom) / 2 + 0.3 * em },
        lane.name,
        lane.term && h("tspan", {}, ` ${lane.term}`),
      ),
      h("path", { class: "rule", d: `M0 ${lane.bottom}H${width}` }),
    ),
  );
  const contents = lanes.map((lane) => {
    const pen = new Pen(frame, lane.top, lane.captionEm);
    if (emptyLanes[lane.id]) drawEmptyLane(pen, emptyLanes[lane.id]);
    else lane.draw(pen, model);
    drawInferred(pen, model, lane.id);
    return h(
      "g",
      {
        key: lane.id,
        "data-lane": lane.id,
        role: "group",
        "aria-label": _("%(name)s lane", { name: lane.name }),
      },
      ...pen.shapes(),
    );
  });
  const nowLine = view.running && h("path", { class: "now", d: `M${xAt(frame, view.nowMs)} 0V${bottom}` });
  const estimates = view.estimates ? placeEstimates(model, frame) : [];
  const agentBars = { top: bottom - BARS_EM * em, bottom, em };
  const shapes = [
    h("defs", {}, h("clipPath", { id: `${id}-plot` }, plot), ...patterns(frame)),
    h("g", { "aria-hidden": "true" }, ...names),
    h(
      "g",
      { "clip-path": `url(#${id}-plot)` },
      h("g", { "aria-hidden": "true" }, ...ticks(frame, bottom, estimates)),
      h("g", {}, ...waitBands(model, frame, turn.top + CAPTION_EM * em, bottom)),
      h("g", {}, ...draftButtons(model, frame, view.selected, llm.top, tts.bottom - llm.top)),
      h("g", { class: "lanes" }, ...contents),
      h("g", {}, ...estimates.map((estimate) => drawEstimate(estimate, agentBars))),
      nowLine,
    ),
  ];
  const speechEnd = xAt(frame, view.speechEndMs ?? -Infinity);
  if (speechEnd >= frame.left)
    shapes.push(h("path", { class: "speech-end", d: `M${speechEnd} 0V${height}` }));
  return { height, shapes, plotLeft: frame.left };
}

/** @param {Frame} frame */
function patterns({ id, em }) {
  const tile = { width: 0.5 * em, height: 0.5 * em, viewBox: "0 0 10 10", patternUnits: "userSpaceOnUse" };
  return [
    h("pattern", { id: `${id}-hidden`, ...tile }, h("circle", { class: "dots", cx: 5, cy: 5, r: 2 })),
    // These stripes are wide, so that they can still be seen from the back of a room.
    h(
      "pattern",
      { id: `${id}-kept`, ...tile, width: 0.6 * em, height: 0.6 * em, patternTransform: "rotate(35)" },
      h("rect", { class: "stripe", width: 3.5, height: 10 }),
    ),
    h(
      "pattern",
      { id: `${id}-discarded`, ...tile },
      h("path", { class: "hatch", d: "M0 0 10 10M10 0 0 10" }),
    ),
  ];
}

/**
 * @param {Frame} frame
 * @param {number} bottom
 * @param {{start: number, end: number}[]} labels on the axis, which its numbers make way for
 */
function ticks(frame, bottom, labels) {
  const { em, left, right, fromMs, spanMs, measure } = frame;
  const stepMs = TICK_STEPS_MS.find((ms) => (ms / spanMs) * (right - left) >= 4.8 * em) ?? spanMs;
  const shapes = [];
  for (let ms = Math.max(0, Math.ceil(fromMs / stepMs) * stepMs); ms < fromMs + spanMs; ms += stepMs) {
    const x = xAt(frame, ms);
    const time = ms < 60_000 ? `${ms / 1000} s` : clockTime(ms, stepMs < 1000 ? 2 : 0);
    const clear = labels.every(({ start, end }) => x + measure(time, false) < start || x > end + 0.3 * em);
    const line = h("path", { class: "tick", d: `M${x} 0V${bottom + (clear ? 0.9 * em : 0)}` });
    const number = h("text", { class: "time", x: x + 0.25 * em, y: bottom + 0.9 * em }, time);
    shapes.push(h("g", { key: ms }, line, clear && x + 2 * em < right && number));
  }
  return shapes;
}

/**
 * Shades the lanes under each wait, to show which work was done while the agent had to wait anyway.
 * @param {Model} model
 * @param {Frame} frame
 * @param {number} top
 * @param {number} bottom
 */
function waitBands(model, frame, top, bottom) {
  const { em } = frame;
  // The confirmation line has a break at each row of captions, so that it does not cross their text.
  const dashes = `${BARS_EM * em} ${CAPTION_EM * em}`;
  return model.waits
    .filter((wait) => inView(frame, wait))
    .map((wait) => {
      const [x, end] = [xAt(frame, wait.fromMs), xAt(frame, wait.toMs ?? frame.nowMs)];
      return h(
        "g",
        { key: wait.fromMs },
        h("rect", { class: "wait-band", x, y: top, width: Math.max(0, end - x), height: bottom - top }),
        wait.confirmed &&
          h("path", { class: "confirmation", d: `M${end} ${top}V${bottom}`, "stroke-dasharray": dashes }),
      );
    });
}

/**
 * @param {Model} model
 * @param {Frame} frame
 * @param {number | null} selected
 * @param {number} top
 * @param {number} height
 */
function draftButtons(model, frame, selected, top, height) {
  const { em, nowMs } = frame;
  return model.drafts
    .map((reply) => ({ reply, ...reply.draft, fromMs: repairsOf(reply)[0].draft.fromMs }))
    .filter((run) => inView(frame, run))
    .map(({ reply, number, fromMs, toMs }) => {
      const x = xAt(frame, fromMs) - 0.35 * em;
      return h("rect", {
        key: number,
        class: `draft ${draftState(reply)}`,
        x,
        y: top + 0.1 * em,
        width: Math.max(0, xAt(frame, toMs ?? nowMs) - x) + em,
        height: height - 0.12 * em,
        rx: 0.35 * em,
        role: "button",
        tabindex: 0,
        "aria-label": titleOf(reply),
        "aria-pressed": String(number === selected),
        "data-draft": number,
      });
    });
}
