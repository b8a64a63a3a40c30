// A reply pass by pass, and one pass's tree of guesses: templates/parts/lookahead.html.

import { dataAt, find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { tree } from "./mechanisms/tree.js";
import { storedText, timeBars, trieView } from "./mechanisms/trie.js";

/**
 * @import { Pass, Reply } from "../log/model.js"
 * @import { TaughtPass } from "./mechanisms/trie.js"
 */

export class LookaheadPanel {
  #root;
  /** @type {Reply | undefined} */
  #reply;
  /** @type {number | null} the pass that the user picked */
  #picked = null;
  #count = 0;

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
    const passes = reply?.passes ?? [];
    const taught = this.#root.classList.contains("teaching") && passes.some((pass) => "pass_ms" in pass);
    const stepped = taught && passes.length !== this.#count;
    if (stepped || reply?.id !== this.#reply?.id) this.#picked = null;
    [this.#reply, this.#count] = [reply, passes.length];
    this.#root.hidden = !passes.length;
    if (!passes.length) return;
    const tokens = passes.reduce((sum, pass) => sum + tokensOf(pass).length, 0);
    const figures = { tokens, passes: passes.length, each: (tokens / passes.length).toFixed(1) };
    patch(find(this.#root, "summary span", HTMLElement), [
      _("Tokens: %(tokens)s. Passes: %(passes)s. Tokens per pass: %(each)s.", figures),
    ]);
    if (!this.#root.open) return;
    const lengths = passes.map((pass) => pass.guesses.length);
    const usual = taught && !reply?.end ? passes.length - 1 : lengths.lastIndexOf(Math.max(...lengths));
    const picked = Math.min(this.#picked ?? usual, passes.length - 1);
    patch(
      find(this.#root, ".passes", HTMLElement),
      passes.map((pass, place) => passButton(pass, place, place === picked)),
    );
    if (taught) this.#teach(/** @type {TaughtPass[]} */ (passes), picked);
    else patch(find(this.#root, ".pass", HTMLElement), passDetails(passes[picked], picked));
  }

  /**
   * @param {TaughtPass[]} passes
   * @param {number} picked
   */
  #teach(passes, picked) {
    const { trie, by_cost, guesses } = passes[picked];
    const note = guesses.length ? _("all checked in one pass") : _("none, so the pass gives one token");
    const heading = h("p", {}, h("strong", {}, _("The guesses")), " ", h("small", {}, note));
    const parts = {
      ".stored": trie ? storedText(trie) : [],
      ".trie": trie ? trieView(trie) : [],
      ".pass": trie ? [heading, tree(branches(passes[picked], null, by_cost))] : [],
      ".times": timeBars(passes),
    };
    for (const [part, shapes] of Object.entries(parts)) patch(find(this.#root, part, HTMLElement), shapes);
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
  return [h("p", {}, summary), tree(branches(pass, null, true))];
}

/**
 * @param {Pass} pass
 * @param {number | null} parent
 * @param {boolean} withChances
 * @returns {import("./mechanisms/tree.js").Branch[]}
 */
function branches(pass, parent, withChances) {
  const guessed = pass.guesses.flatMap(({ text, chance, accepted, parent: above }, place) => {
    if (above !== parent) return [];
    const note = withChances ? `${Math.round(100 * chance)}%` : undefined;
    const label = token(text, accepted ? "accepted" : "rejected", note);
    return [{ label, next: branches(pass, place, withChances) }];
  });
  const pathEndsHere = pass.guesses.findLastIndex((guess) => guess.accepted) === (parent ?? -1);
  return pathEndsHere ? [...guessed, { label: token(pass.generated, "generated"), next: [] }] : guessed;
}
