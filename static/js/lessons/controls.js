// A lesson's sliders and the safeguard to break. The server runs the lesson again for every change.

import { find, showSliderValue } from "../dom.js";
import { explainFailure } from "../notice.js";
import { fetchBlob } from "../requests.js";

export class LessonControls {
  /** @type {import("./run-view.js").LessonRun[]} */
  runs = [];
  #form;
  #broken;
  #loadRun;
  #loadPlot;
  #wantsPlot = false;

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} onRun
   */
  constructor(form, onRun) {
    this.#form = form;
    this.#broken = find(form, "select", HTMLSelectElement);
    const [run, plot] = [find(document, "#run", HTMLElement), document.getElementById("plot")];
    const readRuns = () => {
      this.runs = JSON.parse(find(run, "[data-scenes]", HTMLElement).dataset.scenes ?? "");
    };
    this.#loadRun = fragmentLoader(run, form.action, () => {
      readRuns();
      onRun();
    });
    this.#loadPlot = plot && fragmentLoader(plot, plot.dataset.url ?? "");
    readRuns();
    form.addEventListener("input", () => void this.#update());
    form.addEventListener("reset", () => setTimeout(() => void this.#update())); // values are reset later
  }

  /** A plot takes many runs, so it is made only while it can be seen. */
  set wantsPlot(/** @type {boolean} */ wanted) {
    this.#wantsPlot = wanted;
    if (wanted) void this.#loadPlot?.(this.#query);
  }

  /** @param {string} safeguard */
  async breakOnPurpose(safeguard) {
    this.#broken.value = safeguard;
    await this.#update();
  }

  get #query() {
    return new URLSearchParams([...new FormData(this.#form)].map(([name, value]) => [name, String(value)]));
  }

  async #update() {
    const sliders = [...this.#form.querySelectorAll("input")];
    sliders.forEach(showSliderValue);
    const moved = sliders.some((slider) => slider.value !== slider.defaultValue);
    document.body.classList.toggle("changed", moved || Boolean(this.#broken.value));
    document.body.classList.toggle("broken", Boolean(this.#broken.value));
    if (this.#wantsPlot) void this.#loadPlot?.(this.#query);
    await this.#loadRun(this.#query);
  }
}

/**
 * Makes a function that loads HTML into an element. During a request, only the latest query is queued.
 * @param {HTMLElement} element
 * @param {string} path
 * @param {() => void} [onLoad]
 * @returns {(query: URLSearchParams) => Promise<void>}
 */
function fragmentLoader(element, path, onLoad) {
  let [wanted, shown] = ["", ""];
  let loading = Promise.resolve();

  async function loadWanted() {
    const url = wanted;
    const html = await (await fetchBlob(url)).text(); // from a template, which escapes the lesson's texts
    element.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
    shown = url;
    onLoad?.();
  }

  return (query) => {
    wanted = `${path}?${query}`;
    return (loading = loading.then(() => (wanted === shown ? undefined : explainFailure(loadWanted))));
  };
}
