// The recogniser's beam at each call of the language model: templates/parts/fusion.html.

import { dataAt, find, h, patch } from "../dom.js";
import { _, milliseconds } from "../i18n.js";
import { diffWords, marked } from "./diff.js";
import { beamMap, stepTable } from "./mechanisms/beam.js";

/** @import { Beam } from "../log/model.js" */

export class FusionPanel {
  #root;
  /** @type {Beam | null | undefined} */
  #shown;

  /** @param {HTMLDetailsElement} root */
  constructor(root) {
    this.#root = root;
    root.addEventListener("click", (event) => {
      const place = dataAt(event, "step");
      if (place !== null && this.#shown) this.#teach(this.#shown, Number(place));
    });
  }

  /** @param {Beam | null | undefined} beam */
  show(beam) {
    if (beam === this.#shown) return;
    this.#shown = beam;
    this.#root.hidden = !beam;
    if (!beam) return;
    const counts = { calls: beam.lm_calls, scored: beam.lm_scored };
    patch(find(this.#root, "summary span", HTMLElement), [
      _("Calls of the language model: %(calls)s. Hypotheses scored: %(scored)s.", counts),
    ]);
    if (this.#root.classList.contains("teaching")) return this.#teach(beam, beam.calls.length - 1);
    patch(find(this.#root, ".corrected", HTMLElement), [
      h("small", {}, _("Compared with greedy decoding:")),
      " ",
      ...marked(diffWords(`${beam.greedy} `, `${beam.text} `)),
    ]);
    const calls = find(this.#root, ".calls", HTMLElement);
    const atEnd = calls.scrollWidth - calls.scrollLeft - calls.clientWidth < 24;
    patch(calls, beam.calls.map(column));
    if (atEnd) calls.scrollLeft = calls.scrollWidth;
  }

  /**
   * @param {Beam & {steps?: number}} beam in a lesson, its calls are all the steps of the search
   * @param {number} picked
   */
  #teach({ calls, steps: count }, picked) {
    const steps = /** @type {import("./mechanisms/beam.js").Step[]} */ (/** @type {unknown} */ (calls));
    patch(find(this.#root, ".map", HTMLElement), count ? beamMap(steps, count, picked) : []);
    patch(find(this.#root, ".step", HTMLElement), count ? stepTable(steps[picked]) : []);
  }
}

/** @param {Beam["calls"][number]} call */
function column({ at_ms, hypotheses }) {
  const rows = hypotheses.map(({ text, acoustic, fused, rank, was }) => {
    const move = rank < was ? "raised" : rank > was ? "dropped" : null;
    const parts = _("Acoustic score %(acoustic)s, language model score %(fused)s", { acoustic, fused });
    return h(
      "li",
      { class: move, title: parts },
      h("b", {}, move ? `${move === "raised" ? "▲" : "▼"}${Math.abs(rank - was)}` : ""),
      h("span", { lang: "en" }, text),
      h("small", {}, (acoustic + fused).toFixed(1)),
    );
  });
  const newLeader = hypotheses[0]?.was > 0;
  return h(
    "div",
    { class: newLeader ? "call new-leader" : "call" },
    h("small", {}, milliseconds(at_ms), newLeader && ` · ${_("new best hypothesis")}`),
    h("ol", {}, ...rows),
  );
}
