// How one transcript became another, word by word. For display only: the server decides what counts as a change.

import { h } from "../dom.js";

/** @typedef {{change: "same" | "removed" | "added", text: string}} Piece */

// A Chinese character or a word, with the punctuation and space that follow it.
const WORD = /(?:\p{Script=Han}|[^\s\p{Script=Han}，。、；！？]+)[\s，。、；！？]*/gu;

/**
 * @param {string} text
 * @returns {string[]}
 */
export const wordsIn = (text) => text.match(WORD) ?? [];

/** @param {string} word */
export const plain = (word) =>
  word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^["“]+|[\s.,;:!?"”…。、]+$/g, "");

/**
 * @param {string} before
 * @param {string} after
 * @returns {Piece[]}
 */
export function diffWords(before, after) {
  const [old, now] = [before, after].map(wordsIn);
  // Case and punctuation are marked only if nothing else differs: a comma alone can discard a draft.
  const form =
    old.map(plain).join() === now.map(plain).join() ? (/** @type {string} */ w) => w.trim() : plain;
  const [oldPlain, nowPlain] = [old.map(form), now.map(form)];

  // shared[i][j]: the length of the longest common subsequence of old[i:] and now[j:]
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      shared[i][j] =
        oldPlain[i] === nowPlain[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }

  /** @type {Piece[]} */
  const pieces = [];
  /** @type {(change: Piece["change"], text: string) => void} */
  const emit = (change, text) => {
    const last = pieces.at(-1);
    if (last?.change === change) last.text += text;
    else pieces.push({ change, text });
  };
  let [i, j] = [0, 0];
  while (i < old.length || j < now.length) {
    if (oldPlain[i] === nowPlain[j]) {
      emit("same", now[j++]);
      i++;
    } else if (j === now.length || (i < old.length && shared[i + 1][j] >= shared[i][j + 1])) {
      emit("removed", old[i++]);
    } else {
      emit("added", now[j++]);
    }
  }
  return pieces;
}

const TAGS = { same: "span", removed: "del", added: "ins" };

/** @param {Piece[]} pieces */
export const marked = (pieces) => pieces.map(({ change, text }) => h(TAGS[change], {}, text));
