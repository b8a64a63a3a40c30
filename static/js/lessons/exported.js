// An exported lesson has no server. Its runs are files: one for each stop of each slider, moved alone.

import { _ } from "../i18n.js";
import { Problem } from "../problem.js";
import { fetchBlob } from "../requests.js";

/**
 * specdemo/lessons/export.py names the files in the same way.
 * @param {string} path
 * @param {string} query
 */
export async function fetchExported(path, query) {
  const name = [...new URLSearchParams(query)].flat().join("-") || "as-written";
  const packed = await fetchBlob(`${path}/${name}.bin`).catch(() => {
    throw new Problem(_("This run could not be loaded. Check your connection, or press Reset."));
  });
  const unpacked = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  if (unpacked.problem) throw new Problem(unpacked.problem);
  return /** @type {string} */ (unpacked.html);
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
