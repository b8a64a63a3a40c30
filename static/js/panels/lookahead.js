// A reply pass by pass, and one pass's tree of guesses: templates/parts/lookahead.html.

import { dataAt, find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";

/** @import { Pass, Reply } from "../log/model.js" */

export class LookaheadPanel {
  #root;
  /** @type {Reply | undefined} */
  #reply;
  /** @type {number | null} the pass that the user picked */
  #picked = null;

  /** @param {HTMLDetailsElement} root */
  constructor(root) {
    this.#root = root;
    root.addEventListener("toggle", () => this.show(this.#reply));
    root.addEventListener("click", (event) => {
      const place = dataAt(event, "pass");
      if (place === null) return;
      this.#picked = Number(place);
      this.show(this.#reply);
    });
  }

  /** @param {Reply | undefined} reply */
  show(reply) {
    if (reply?.id !== this.#reply?.id) this.#picked = null;
    this.#reply = reply;
    const passes = reply?.passes ?? [];
    this.#root.hidden = !passes.length;
    if (!passes.length) return;
    const tokens = passes.reduce((sum, pass) => sum + tokensOf(pass).length, 0);
    const figures = { tokens, passes: passes.length, each: (tokens / passes.length).toFixed(1) };
    patch(find(this.#root, "summary span", HTMLElement), [
      _("Tokens: %(tokens)s. Passes: %(passes)s. Tokens per pass: %(each)s.", figures),
    ]);
    if (!this.#root.open) return;
    const lengths = passes.map((pass) => pass.guesses.length);
    const picked = Math.min(this.#picked ?? lengths.lastIndexOf(Math.max(...lengths)), passes.length - 1);
    patch(
      find(this.#root, ".passes", HTMLElement),
      passes.map((pass, place) => passButton(pass, place, place === picked)),
    );
    patch(find(this.#root, ".pass", HTMLElement), passDetails(passes[picked], picked));
  }
}

/**
 * @param {string} text
 * @param {"accepted" | "rejected" | "generated"} kind
 * @param {string} [note]
 */
function token(text, kind, note) {
  const tag = { accepted: "ins", rejected: "del", generated: "span" }[kind];
  return h(
    tag,
    { class: `token ${kind}` },
    text.trim() || (text.includes("\n") ? "↵" : "␣"),
    note && h("small", {}, note),
  );
}

/** @param {Pass} pass */
function tokensOf({ guesses, generated }) {
  const accepted = guesses.filter((guess) => guess.accepted).map(({ text }) => token(text, "accepted"));
  return [...accepted, token(generated, "generated")];
}

/**
 * @param {Pass} pass
 * @param {number} place
 * @param {boolean} picked
 */
function passButton(pass, place, picked) {
  const tokens = tokensOf(pass);
  const attributes = { type: "button", "data-pass": place, "aria-pressed": String(picked) };
  return h("button", attributes, ...tokens, h("small", {}, String(tokens.length)));
}

/**
 * @param {Pass} pass
 * @param {number} place
 */
function passDetails(pass, place) {
  const { guesses } = pass;
  const counts = { number: place + 1, guessed: guesses.length, accepted: tokensOf(pass).length - 1 };
  const summary = guesses.length
    ? _(
        "Pass %(number)s. Guesses checked at once: %(guessed)s. Accepted: %(accepted)s. The model adds one token of its own.",
        counts,
      )
    : _("Pass %(number)s. No guess was worth its cost, so this was an ordinary pass.", counts);
  return [h("p", {}, summary), branches(pass, null)];
}

/**
 * @param {Pass} pass
 * @param {number | null} parent
 * @returns {import("../dom.js").Shape}
 */
function branches(pass, parent) {
  const items = pass.guesses.flatMap(({ text, chance, accepted, parent: above }, place) => {
    if (above !== parent) return [];
    const guess = token(text, accepted ? "accepted" : "rejected", `${Math.round(100 * chance)}%`);
    return [h("li", {}, guess, branches(pass, place))];
  });
  const pathEndsHere = pass.guesses.findLastIndex((guess) => guess.accepted) === (parent ?? -1);
  return h("ul", {}, ...items, pathEndsHere && h("li", {}, token(pass.generated, "generated")));
}
