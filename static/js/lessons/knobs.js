// The sliders and the broken safeguard. The server runs the lesson again for every change.

import { find } from "../dom.js";
import { explainFailure } from "../notice.js";
import { fetchBlob } from "../requests.js";

export class Knobs {
  /** @type {import("./stage.js").Scene[]} */
  scenes = [];
  #form;
  #broken;
  #run;
  #plot;
  #wantsPlot = false;

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} onRun
   */
  constructor(form, onRun) {
    this.#form = form;
    this.#broken = find(form, "select", HTMLSelectElement);
    const [run, plot] = [find(document, "#run", HTMLElement), document.getElementById("plot")];
    const readScenes = () => {
      this.scenes = JSON.parse(find(run, "[data-scenes]", HTMLElement).dataset.scenes ?? "");
    };
    this.#run = new Fragment(run, form.action, () => {
      readScenes();
      onRun();
    });
    this.#plot = plot && new Fragment(plot, plot.dataset.url ?? "");
    readScenes();
    form.addEventListener("input", () => void this.#update());
    form.addEventListener("reset", () => setTimeout(() => void this.#update())); // the values change after it
  }

  /** A plot takes many runs, so it is made only while it can be seen. */
  set wantsPlot(/** @type {boolean} */ wanted) {
    this.#wantsPlot = wanted;
    if (wanted) void this.#plot?.load(this.#query);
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
    for (const { id, value } of this.#form.querySelectorAll("input")) {
      find(this.#form, `output[for=${id}] span`, HTMLElement).textContent = value;
    }
    const moved = [...this.#form.querySelectorAll("input")].some(
      (slider) => slider.value !== slider.defaultValue,
    );
    document.body.classList.toggle("changed", moved || Boolean(this.#broken.value));
    document.body.classList.toggle("broken", Boolean(this.#broken.value));
    if (this.#wantsPlot) void this.#plot?.load(this.#query);
    await this.#run.load(this.#query);
  }
}

/** A part of the page that the server renders. While one request is out, only the latest query waits. */
class Fragment {
  #wanted = "";
  #shown = "";
  #loading = Promise.resolve();
  #element;
  #url;
  #onLoad;

  /**
   * @param {HTMLElement} element
   * @param {string} url
   * @param {() => void} [onLoad]
   */
  constructor(element, url, onLoad) {
    this.#element = element;
    this.#url = url;
    this.#onLoad = onLoad;
  }

  /** @param {URLSearchParams} query */
  load(query) {
    this.#wanted = `${this.#url}?${query}`;
    return (this.#loading = this.#loading.then(() => this.#catchUp()));
  }

  async #catchUp() {
    const url = this.#wanted;
    if (url === this.#shown) return;
    await explainFailure(async () => {
      const rendered = await (await fetchBlob(url)).text(); // by a template, which escapes the lesson's texts
      this.#element.replaceChildren(
        ...new DOMParser().parseFromString(rendered, "text/html").body.childNodes,
      );
      this.#shown = url;
      this.#onLoad?.();
    });
  }
}
