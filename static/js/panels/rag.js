// One question's passages in their clusters, and the drafts written from them: templates/parts/rag.html.

import { dataAt, find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { WORDS } from "../log/wording.js";

/** @import { Findings, Reply } from "../log/model.js" */

const SCORES = {
  draft: _("Drafter’s confidence"),
  consistency: _("Self-consistency"),
  reflection: _("Self-reflection"),
  retrieval: _("Retrieval rank"),
};

/** @param {Findings["passages"][number]} passage */
export const sourceOf = ({ source, title }) => (title ? `${source} · ${title}` : source);

export class RagPanel {
  #root;
  /** @type {Reply | undefined} */
  #reply;
  /** @type {number | null} the passage that the user asked for */
  #opened = null;

  /** @param {HTMLDetailsElement} root */
  constructor(root) {
    this.#root = root;
    root.addEventListener("click", (event) => {
      const rank = dataAt(event, "passage");
      if (rank !== null) this.open(this.#reply, Number(rank));
    });
  }

  /**
   * @param {Reply | undefined} reply
   * @param {number} rank
   */
  open(reply, rank) {
    this.#reply = reply;
    this.#opened = rank;
    this.#root.open = true;
    this.show(reply);
    find(this.#root, `[data-rank="${rank}"]`, HTMLElement).focus();
  }

  /** @param {Reply | undefined} reply */
  show(reply) {
    if (reply?.id !== this.#reply?.id) this.#opened = null;
    this.#reply = reply;
    const found = reply?.findings;
    this.#root.hidden = !found;
    if (!found) return;
    const name = found.method === "standard" ? _("Standard RAG") : "Speculative RAG";
    patch(find(this.#root, "summary", HTMLElement), [
      h("strong", {}, name),
      h("span", {}, ` ${summaryOf(reply, found)}`),
    ]);
    patch(
      find(this.#root, ".drafts", HTMLElement),
      found.subsets.map((_subset, place) => draftCard(reply, found, place)),
    );
    const clusters = found.clusters.length ? found.clusters : [[...found.passages.keys()]];
    patch(
      find(this.#root, ".clusters", HTMLElement),
      clusters.map((ranks, place) =>
        h(
          "div",
          {},
          found.clusters.length > 0 && h("h3", {}, _("Cluster %(number)s", { number: place + 1 })),
          ...ranks.map((rank) => passageCard(found, rank, rank === this.#opened)),
        ),
      ),
    );
  }
}

/**
 * @param {Reply} reply
 * @param {Findings} found
 */
function summaryOf(reply, { method, passages, subsets, drafts, winner }) {
  const counts = { passages: passages.length, drafts: subsets.length };
  if (reply.draft?.discard) return _("Discarded with its hidden draft.");
  if (!passages.length) return _("No passage is relevant to the question.");
  if (method === "standard") return _("The large model reads all %(passages)s passages itself.", counts);
  if (!drafts.length) return _("The small model is writing %(drafts)s drafts at once…", counts);
  if (!drafts.some(({ answer }) => answer)) return _("No draft found an answer in its passages.");
  return winner === null
    ? _("The large model is scoring the drafts, without their passages…")
    : _("The small model wrote %(drafts)s drafts. The highest product of the scores wins.", counts);
}

/**
 * @param {Reply} reply
 * @param {Findings} found
 * @param {number} place
 */
function draftCard(reply, { subsets, drafts, winner }, place) {
  const draft = drafts.at(place);
  const dropped = reply.draft?.discard || (reply.end && !reply.voice.length);
  const lost = dropped || (draft && !draft.answer) || (winner !== null && winner !== place);
  const state = lost ? "discarded" : winner === place && reply.voice.length ? "played" : "hidden";
  const links = subsets[place].map((rank) =>
    h(
      "button",
      { type: "button", "data-passage": rank, "aria-label": _("Passage %(number)s", { number: rank + 1 }) },
      String(rank + 1),
    ),
  );
  return h(
    "div",
    { class: `answer ${state}` },
    h("p", { class: "from" }, h("strong", {}, WORDS[state]), h("small", {}, _("from passages")), ...links),
    draft?.answer && h("q", {}, draft.rationale),
    draft && h("p", { class: "says" }, draft.answer || _("These passages do not contain the answer.")),
    draft?.answer && scoreList(draft.scores),
  );
}

/** @param {Record<string, number>} scores logarithms, shown as the probabilities that they stand for */
function scoreList(scores) {
  /** @type {[string, number | undefined][]} */
  const rows = Object.entries(SCORES).map(([name, label]) => [label, scores[name]]);
  const known = Object.keys(SCORES).flatMap((name) => scores[name] ?? []);
  if (known.length > 1) rows.push([_("Product"), known.reduce((sum, score) => sum + score)]);
  const shown = (/** @type {number | undefined} */ score) =>
    score === undefined ? "–" : Math.exp(score).toPrecision(2);
  return h("dl", {}, ...rows.flatMap(([label, score]) => [h("dt", {}, label), h("dd", {}, shown(score))]));
}

/**
 * @param {Findings} found
 * @param {number} rank
 * @param {boolean} opened
 */
function passageCard({ passages, cited }, rank, opened) {
  const classes = ["passage", rank === cited && "cited", opened && "opened"].filter(Boolean).join(" ");
  return h(
    "p",
    { class: classes, "data-rank": rank, tabindex: -1 },
    h("strong", {}, String(rank + 1)),
    h("small", {}, sourceOf(passages[rank]), rank === cited && ` · ${_("cited")}`),
    h("span", {}, passages[rank].text),
  );
}
