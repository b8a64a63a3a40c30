// Where an answer comes from. Imported recordings do not check these fields, so a bad value counts as none.

/**
 * @import { Findings } from "./model.js"
 * @typedef {[start: number, end: number]} Range in code points
 */

/** @param {Findings["passages"][number]} passage */
export const sourceOf = ({ source, title }) => (title ? `${source} · ${title}` : source);

/**
 * @param {Findings} found
 * @returns {number | null} the passage nearest to a question that the librarian declined
 */
export const nearestOf = (found) => (found.cited === null ? rankIn(found, found.nearest) : null);

/**
 * @param {Findings} found
 * @returns {string} the question, with a follow-up's subject filled in
 */
export const askedOf = ({ asked }) => (typeof asked === "string" ? asked.trim() : "");

/**
 * A draft's passage, cut around its quotation and the short answer inside that.
 * @param {Findings} found
 * @param {number | null} place of the draft
 * @returns {{rank: number, before: string, quote: [before: string, answer: string, after: string], after: string} | null}
 */
export function quotationOf(found, place) {
  const draft = place === null ? undefined : found.drafts.at(place);
  const rank = rankIn(found, draft?.passage);
  if (!draft || rank === null) return null;
  const characters = [...found.passages[rank].text];
  const quote = rangeIn([0, characters.length], draft.quote ?? draft.span);
  if (!quote) return null;
  const span = rangeIn(quote, draft.span) ?? [quote[1], quote[1]];
  const text = (/** @type {number} */ start, /** @type {number} */ end) =>
    characters.slice(start, end).join("");
  return {
    rank,
    before: text(0, quote[0]),
    quote: [text(quote[0], span[0]), text(...span), text(span[1], quote[1])],
    after: text(quote[1], characters.length),
  };
}

/**
 * @param {Findings} found
 * @param {unknown} rank
 */
function rankIn({ passages }, rank) {
  return typeof rank === "number" && Object.hasOwn(passages, rank) ? rank : null;
}

/**
 * @param {Range} bounds
 * @param {unknown} range
 * @returns {Range | null}
 */
function rangeIn([first, last], range) {
  if (!Array.isArray(range) || range.length !== 2 || !range.every(Number.isInteger)) return null;
  const [start, end] = range;
  return first <= start && start < end && end <= last ? [start, end] : null;
}
