// A lesson's sliders and the safeguard to break. Every change loads another run of the lesson.

import { find, showSliderValue } from "../dom.js";
import { fetchBlob } from "../requests.js";
import { queryOf } from "./address.js";
import { fetchExported, keepToStops, nearestStop } from "./exported.js";

/** @typedef {Omit<import("./address.js").State, "slide">} Changes */

export class LessonControls {
  /** @type {import("./run-view.js").LessonRun[]} */
  runs = [];
  /** A plot takes many runs, so it is loaded only while it can be seen. */
  wantsPlot = false;
  #form;
  #sliders;
  #steps;
  #broken;
  #isExported;
  #loadRun;
  #loadPlot;

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} onChange called when the student changes something
   */
  constructor(form, onChange) {
    this.#form = form;
    this.#sliders = [...form.querySelectorAll("input")];
    this.#steps = this.#sliders.map(({ step }) => Number(step));
    this.#broken = find(form, "select", HTMLSelectElement);
    this.#isExported = "exported" in form.dataset;
    const [run, plot] = [find(document, "#run", HTMLElement), document.getElementById("plot")];
    const readRuns = () => {
      this.runs = JSON.parse(find(run, "[data-scenes]", HTMLElement).dataset.scenes ?? "");
    };
    const fetchText = this.#isExported ? fetchExported : fetchSimulated;
    this.#loadRun = fragmentLoader(run, fetchText, readRuns);
    this.#loadPlot = plot && fragmentLoader(plot, fetchText);
    readRuns();
    if (this.#isExported) keepToStops(this.#sliders);
    form.addEventListener("input", onChange);
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.changes = { moves: {}, broken: "" };
      onChange();
    });
  }

  /** @returns {Omit<import("./address.js").Allowed, "slides">} */
  get allowed() {
    const others = (this.#form.dataset.allSliders ?? "").split(" ").map((name) => [name, null]);
    const own = this.#sliders.map(({ name, min, max }) => [name, { min: Number(min), max: Number(max) }]);
    const safeguards = [...this.#broken.options].map(({ value }) => value).filter(Boolean);
    return { sliders: Object.fromEntries([...others, ...own]), safeguards };
  }

  /** @returns {Changes} */
  get changes() {
    const moved = this.#sliders.filter(({ value, defaultValue }) => value !== defaultValue);
    const moves = Object.fromEntries(moved.map(({ name, valueAsNumber }) => [name, valueAsNumber]));
    return { moves, broken: this.#broken.value };
  }

  /** An exported lesson takes the nearest run that it has, so what is read back may differ. */
  set changes({ moves, broken }) {
    this.#broken.value = broken;
    let mayMove = true;
    this.#sliders.forEach((slider, index) => {
      const written = Number(slider.defaultValue);
      const wanted = mayMove ? (moves[slider.name] ?? written) : written;
      const value = this.#isExported ? nearestStop(slider, wanted) : wanted;
      // Or the browser would round a value that lies between two steps.
      slider.step = String((value - written) % this.#steps[index] ? 1 : this.#steps[index]);
      slider.valueAsNumber = value;
      if (this.#isExported && value !== written) mayMove = false;
    });
  }

  get isChanged() {
    const { moves, broken } = this.changes;
    return Boolean(broken) || Object.keys(moves).length > 0;
  }

  async loadRun() {
    this.#sliders.forEach(showSliderValue);
    document.body.classList.toggle("changed", this.isChanged);
    document.body.classList.toggle("broken", Boolean(this.#broken.value));
    await this.#loadRun(queryOf({ slide: "predict", ...this.changes }));
  }

  async loadPlot() {
    if (this.wantsPlot) await this.#loadPlot?.(queryOf({ slide: "predict", ...this.changes, broken: "" }));
  }
}

/**
 * @param {string} path
 * @param {string} query
 */
async function fetchSimulated(path, query) {
  return (await fetchBlob(`${path}?${query}`)).text();
}

/**
 * Makes a function that loads HTML into an element. During a request, only the latest query is queued.
 * @param {HTMLElement} element if it has content, that is the answer to the empty query
 * @param {(path: string, query: string) => Promise<string>} fetchText
 * @param {() => void} [onLoad]
 * @returns {(query: string) => Promise<void>}
 */
function fragmentLoader(element, fetchText, onLoad) {
  let [wanted, shown] = ["", element.childElementCount ? "" : null];
  let loading = Promise.resolve();

  async function loadWanted() {
    const query = wanted;
    if (query === shown) return;
    const html = await fetchText(element.dataset.url ?? "", query); // a template has escaped the lesson's texts
    element.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
    shown = query;
    onLoad?.();
  }

  return (query) => {
    wanted = query;
    return (loading = loading.then(loadWanted, loadWanted));
  };
}
