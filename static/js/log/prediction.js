// How a turn's predicted ending is shown beside the user's own words.

import { plain, wordsIn } from "../panels/diff.js";
import { wordsOf } from "./model.js";

/**
 * @import { Model, State, Turn } from "./model.js"
 * @typedef {{text: string, state: State}} Ending
 */

/**
 * The recogniser closes even an unfinished sentence with a mark.
 * @param {string} text
 */
export const leftOpen = (text) => text.trimEnd().replace(/[.?!…。？！]{1,3}$/, "");

/**
 * The latest prediction runs ahead of the words while it is hidden. If it is kept, it is their end.
 * If it is discarded, it follows them from its first wrong word.
 * @param {Model} model
 * @param {Turn} turn
 * @param {string} text the turn's words, or the last of them
 * @returns {{text: string, ending?: Ending}}
 */
export function withEnding(model, turn, text) {
  const draft = turn.predicted?.draft;
  if (!draft?.prediction) return { text };
  const [predicted, said] = [wordsIn(draft.words), wordsIn(wordsOf(model, turn))];
  /** @type {(own: string, words: string[], state: State) => {text: string, ending?: Ending}} */
  const shown = (own, words, state) =>
    words.length ? { text: own.trimEnd(), ending: { text: words.join(""), state } } : { text };

  if (draft.toMs === null) return shown(leftOpen(text), predicted.slice(said.length), "hidden");
  if (draft.discard) {
    const wrong = predicted.findIndex((word, index) => plain(word) !== plain(said[index] ?? ""));
    return shown(text, wrong < 0 ? [] : predicted.slice(wrong), "discarded");
  }
  if (turn.reply !== turn.predicted) return { text };
  const own = wordsIn(text);
  const from = Math.max(0, own.length - said.length + wordsIn(draft.prediction.heard).length);
  return shown(own.slice(0, from).join(""), own.slice(from), "played");
}
