// Text in the visitor's language, from Django's JavaScript catalogue.

/**
 * @param {string} text English, with `%(name)s` for each value
 * @param {Record<string, string | number>} [values]
 */
export function _(text, values = {}) {
  const translated = globalThis.gettext?.(text) ?? text;
  return translated.replace(/%\((\w+)\)s/g, (_match, name) => String(values[name]));
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} count */
export const figure = (count) => numbers.format(count);

/** @param {number} share from 0 to 1 */
export const percent = (share) => `${figure(100 * share)}%`;

/** @param {number | null} ms */
export const milliseconds = (ms) => (ms === null ? "–" : `${figure(ms)} ms`);

/**
 * A place in a recording, such as 12:05, or 12:05.25 with two decimals.
 * @param {number} ms
 */
export function clockTime(ms, decimals = 0) {
  const [minutes, seconds] = [Math.floor(ms / 60_000), Math.floor((ms % 60_000) / 1000)];
  const fraction = String(Math.floor(ms % 1000)).padStart(3, "0");
  return `${minutes}:${String(seconds).padStart(2, "0")}${decimals ? `.${fraction.slice(0, decimals)}` : ""}`;
}
