// A tree of tokens, from left to right. Tokens with no fork between them form a run, which can wrap.

import { h } from "../../dom.js";

/**
 * @import { Shape } from "../../dom.js"
 * @typedef {{label: Shape, next: Branch[]}} Branch
 */

/**
 * @param {Branch[]} branches
 * @returns {Shape}
 */
export function tree(branches) {
  const items = branches.map(({ label, next }) => {
    const run = [label];
    for (; next.length === 1; next = next[0].next) run.push(next[0].label);
    return h("li", {}, h("span", { class: "tokens-run" }, ...run), next.length > 0 && tree(next));
  });
  return h("ul", { class: "tree" }, ...items);
}
