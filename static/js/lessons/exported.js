// An exported lesson has no server. Its runs are in files: one for each slider, with a run for each stop.

import { _ } from "../i18n.js";
import { Problem } from "../problem.js";
import { fetchBlob } from "../requests.js";

/** @type {Map<string, Record<string, {html: string, problem?: string}>>} by file, then by the slider's value */
const unpacked = new Map();

/**
 * specdemo/lessons/export/runs.py writes the files.
 * @param {string} path
 * @param {string} query
 */
export async function fetchExported(path, query) {
  const { broken, ...moves } = Object.fromEntries(new URLSearchParams(query));
  const [slider, value] = Object.entries(moves)[0] ?? ["as-written", ""];
  const file = `${path}/${slider}${broken ? `.${broken}` : ""}.bin`;
  const answers = unpacked.get(file) ?? (await unpack(file));
  unpacked.set(file, answers);
  if (answers[value].problem) throw new Problem(answers[value].problem);
  return answers[value].html;
}

/** @param {string} file */
async function unpack(file) {
  try {
    const packed = await fetchBlob(file);
    return await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  } catch {
    throw new Problem(_("This run could not be loaded. Check your connection, or press Reset."));
  }
}

/** @param {HTMLInputElement} slider */
const stopsOf = (slider) => [...(slider.list?.options ?? [])].map(({ value }) => Number(value));

/**
 * @param {HTMLInputElement} slider
 * @param {number} value
 */
export function nearestStop(slider, value) {
  return stopsOf(slider).reduce((best, stop) =>
    Math.abs(stop - value) < Math.abs(best - value) ? stop : best,
  );
}

/**
 * A slider that moves lands on a stop, and sends the others back.
 * @param {HTMLInputElement[]} sliders
 */
export function keepToStops(sliders) {
  for (const slider of sliders) {
    let dragged = false;
    slider.addEventListener("pointerdown", () => (dragged = true));
    for (const type of ["change", "keydown"]) slider.addEventListener(type, () => (dragged = false));
    slider.addEventListener("input", () => {
      const [stops, value] = [stopsOf(slider), slider.valueAsNumber];
      const shown = Number(document.querySelector(`output[for=${slider.id}] span`)?.textContent);
      let stop = nearestStop(slider, value);
      // An arrow key moves by one small step, which would be rounded back to where it began.
      if (!dragged && stop === shown) stop = stops[stops.indexOf(stop) + Math.sign(value - shown)] ?? stop;
      for (const other of sliders) other.value = other === slider ? String(stop) : other.defaultValue;
    });
  }
}
