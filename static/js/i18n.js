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
