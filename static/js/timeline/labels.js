// Fits a row of labels so that none touches the next, however short their bars are.

/**
 * @typedef {(text: string, bold: boolean) => number} Measure width in pixels
 *
 * @typedef {object} Label
 * @property {string} key
 * @property {number} x its preferred start
 * @property {number} [limit] where it must end
 * @property {string[]} heads wordings of its bold part, longest first; the first that fits is used
 * @property {string} text follows the head, and is cut to fit
 * @property {import("../log/prediction.js").Ending} [ending] follows the text, if all of that fits
 * @property {string} kind its CSS class
 * @property {number} [draft] the reply that a click on it selects
 *
 * @typedef {Label & {head: string, textX: number, endingX: number}} Placed
 */

const FEWEST_CHARACTERS = 2;
const MOST_CHARACTERS = 400; // wider than any screen

/**
 * @param {Label[]} labels
 * @param {{left: number, right: number, em: number, measure: Measure}} row
 * @returns {Placed[]}
 */
export function placeLabels(labels, { left, right, em, measure }) {
  const space = 0.4 * em;
  const sorted = labels.toSorted((one, other) => one.x - other.x);
  return sorted.flatMap((label, index) => {
    const x = Math.max(label.x, left);
    const end = Math.min(right, label.limit ?? right, (sorted[index + 1]?.x ?? Infinity) - space);
    const head = label.heads.find((candidate) => x + measure(candidate, true) <= end) ?? "";
    if (!head && label.heads.some(Boolean)) return [];
    const textX = head ? x + measure(head, true) + space : x;
    const text = shorten(label.text, end - textX, measure);
    const endingX = text ? textX + measure(text, false) + 0.7 * space : textX;
    const ending = label.ending && {
      ...label.ending,
      text: shorten(label.ending.text, end - endingX, measure),
    };
    return head || text || ending?.text ? [{ ...label, x, head, text, textX, ending, endingX }] : [];
  });
}

/**
 * @param {string} text
 * @param {number} room
 * @param {Measure} measure
 */
function shorten(text, room, measure) {
  const characters = [...text.slice(0, MOST_CHARACTERS).replace(/\s+/g, " ").trim()];
  if (measure(characters.join(""), false) <= room) return characters.join("");
  const cut = (/** @type {number} */ length) => `${characters.slice(0, length).join("").trimEnd()}…`;
  let [fits, tooLong] = [0, characters.length];
  while (tooLong - fits > 1) {
    const length = (fits + tooLong) >> 1;
    if (measure(cut(length), false) <= room) fits = length;
    else tooLong = length;
  }
  return fits > FEWEST_CHARACTERS ? cut(fits) : "";
}
