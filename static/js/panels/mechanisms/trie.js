// What a lesson adds to Lookahead's panel: the trie before a pass, and the time that the passes take.

import { h } from "../../dom.js";
import { _, milliseconds } from "../../i18n.js";
import { tree } from "./tree.js";

/**
 * The fields come from agent/lessons/mechanisms/trie_view.py and scripted_passes.py.
 * @import { Pass } from "../../log/model.js"
 * @import { Branch } from "./tree.js"
 * @typedef {{text: string, count: number, next: Node[], deeper: boolean}} Node
 * @typedef {{text: string, marked: boolean}[]} Pieces
 * @typedef {{matched: string[], followers: Node[], others: Node[], more: number, prompt: Pieces, reply: Pieces}} Trie
 * @typedef {Pass & {trie?: Trie, by_cost: boolean, accepted: number, pass_ms: number, guess_ms: number}} TaughtPass
 */

/** @param {Trie} trie */
export function storedText({ prompt, reply }) {
  const line = (/** @type {string} */ name, /** @type {Pieces} */ pieces) =>
    h(
      "span",
      {},
      h("small", {}, name),
      ...pieces.flatMap(({ text, marked }) =>
        marked ? [text.startsWith(" ") && " ", h("mark", {}, text.trim())] : text,
      ),
    );
  return [
    line(_("Prompt"), prompt),
    " ",
    line(_("Reply so far"), reply.length ? reply : [{ text: "…", marked: false }]),
  ];
}

/** @param {Trie} trie */
export function trieView({ matched, followers, others, more }) {
  const match = matched.reduceRight(
    (next, text) => [{ label: h("span", { class: "token matched" }, text), next }],
    branches(followers, "follower", followers.length > 1),
  );
  const rest = { label: h("small", {}, _("Other paths: %(count)s", { count: more })), next: [] };
  const heading = matched.length ? _("the longest match, and what has followed it") : _("no match");
  return [
    h("p", {}, h("strong", {}, _("The trie")), " ", h("small", {}, heading)),
    tree([...match, ...branches(others, "other", false), ...(more ? [rest] : [])]),
  ];
}

/**
 * @param {Node[]} nodes
 * @param {string} kind
 * @param {boolean} counted counts matter only at a fork
 * @returns {Branch[]}
 */
function branches(nodes, kind, counted) {
  return nodes.map(({ text, count, next, deeper }) => ({
    label: h("span", { class: `token ${kind}` }, text, counted && h("small", {}, `×${count}`)),
    next: deeper ? [{ label: h("small", {}, "…"), next: [] }] : branches(next, kind, next.length > 1),
  }));
}

/**
 * The passes so far, above what plain decoding takes for the same tokens.
 * @param {TaughtPass[]} passes
 */
export function timeBars(passes) {
  const taken = passes.flatMap(({ guesses, accepted, pass_ms, guess_ms }) => [
    { kind: "generated", ms: pass_ms },
    { kind: "accepted", ms: accepted * guess_ms },
    { kind: "rejected", ms: (guesses.length - accepted) * guess_ms },
  ]);
  const plain = passes.flatMap(({ accepted, pass_ms }) =>
    Array.from({ length: accepted + 1 }, () => ({ kind: "generated", ms: pass_ms })),
  );
  const total = (/** @type {typeof taken} */ parts) => parts.reduce((sum, { ms }) => sum + ms, 0);
  const scaleMs = Math.max(total(taken), total(plain), 20 * passes[0].pass_ms, 1);
  const bar = (/** @type {string} */ name, /** @type {typeof taken} */ parts) => {
    const rects = parts.map(({ kind, ms }, place) => {
      const [x, width] = [total(parts.slice(0, place)), ms].map((each) => `${(100 * each) / scaleMs}%`);
      return h("rect", { class: kind, x, width, height: "100%" });
    });
    const figure = h("b", {}, milliseconds(total(parts)));
    return [h("span", {}, name), figure, h("svg", { "aria-hidden": "true" }, ...rects)];
  };
  const plainBar = bar(_("Plain decoding"), plain);
  return passes[0].trie ? [...bar("Lookahead", taken), ...plainBar] : plainBar;
}
