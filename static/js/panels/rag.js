// One question's passages in their clusters, and the drafts written from them: templates/parts/rag.html.

import { dataAt, find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { askedOf, nearestOf, quotationOf, sourceOf } from "../log/citations.js";
import { WORDS } from "../log/wording.js";
import { SCORES, agrees, chance, clusterClass, scoreTable } from "./mechanisms/scores.js";

/** @import { Findings, Reply } from "../log/model.js" */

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
    const asked = askedOf(found);
    patch(
      find(this.#root, ".asked", HTMLElement),
      asked ? [h("small", {}, _("Searched for:")), " ", asked] : [],
    );
    patch(
      find(this.#root, ".drafts", HTMLElement),
      this.#root.classList.contains("teaching")
        ? scoreTable(found)
        : found.subsets.map((_subset, place) => draftCard(reply, found, place)),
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
function summaryOf(reply, found) {
  const { method, passages, subsets, drafts, winner } = found;
  const nearest = nearestOf(found);
  const answers = drafts.filter(({ answer }) => answer).length;
  const counts = { passages: passages.length, drafts: subsets.length, answers };
  if (reply.draft?.discard) return _("Discarded with its hidden draft.");
  if (nearest !== null)
    return _("No passage answers the question. Nearest: %(source)s", { source: sourceOf(passages[nearest]) });
  if (!passages.length) return _("No passage is relevant to the question.");
  if (method === "standard") return _("The large model reads all %(passages)s passages itself.", counts);
  if (!subsets.length) return _("Passages found: %(passages)s.", counts);
  if (!drafts.length) return _("The small model is writing one draft for each subset…");
  if (!answers) return _("No draft found an answer in its passages.");
  return winner === null
    ? _("The large model is scoring the drafts, without their passages…")
    : _("Drafts with an answer: %(answers)s of %(drafts)s. The highest product of the scores wins.", counts);
}

/**
 * @param {Reply} reply
 * @param {Findings} found
 * @param {number} place
 */
function draftCard(reply, found, place) {
  const { subsets, drafts, winner } = found;
  const draft = drafts.at(place);
  const dropped = reply.draft?.discard || (reply.end && !reply.voice.length) || nearestOf(found) !== null;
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
    draft?.answer && rationale(found, place),
    draft && h("p", { class: "says" }, draft.answer || _("These passages do not contain the answer.")),
    agrees(found, place) && h("small", {}, _("The same answer as the winner’s")),
    draft?.answer && scoreList(draft.scores),
  );
}

/**
 * Only words that are taken from the passage get quotation marks.
 * @param {Findings} found
 * @param {number} place
 */
function rationale(found, place) {
  const quotation = quotationOf(found, place);
  return quotation
    ? h("q", { class: "rationale" }, quotation.quote.join(""))
    : h("p", { class: "rationale" }, found.drafts[place].rationale);
}

/** @param {Record<string, number>} scores logarithms, shown as the probabilities that they stand for */
function scoreList(scores) {
  /** @type {[string, number | undefined][]} */
  const rows = Object.entries(SCORES).map(([name, label]) => [label, scores[name]]);
  const known = Object.keys(SCORES).flatMap((name) => scores[name] ?? []);
  if (known.length > 1) rows.push([_("Product"), known.reduce((sum, score) => sum + score)]);
  return h("dl", {}, ...rows.flatMap(([label, score]) => [h("dt", {}, label), h("dd", {}, chance(score))]));
}

/**
 * @param {Findings} found
 * @param {number} rank
 * @param {boolean} opened
 */
function passageCard(found, rank, opened) {
  const { passages, cited } = found;
  const role = rank === cited ? _("cited") : rank === nearestOf(found) && _("nearest");
  const unread = found.subsets.length > 0 && !found.subsets.flat().includes(rank);
  const classes = ["passage", rank === cited && "cited", opened && "opened", unread && "unread"];
  return h(
    "p",
    { class: classes.filter(Boolean).join(" "), "data-rank": rank, tabindex: -1 },
    h("strong", { class: clusterClass(found, rank) }, String(rank + 1)),
    h("small", {}, sourceOf(passages[rank]), role && ` · ${role}`, unread && ` · ${_("in no subset")}`),
    h("span", {}, ...highlighted(found, rank)),
  );
}

/**
 * A passage's text, with the winner's quotation and short answer marked.
 * @param {Findings} found
 * @param {number} rank
 */
function highlighted(found, rank) {
  const quotation = quotationOf(found, found.winner);
  if (quotation?.rank !== rank) return [found.passages[rank].text];
  const [before, answer, after] = quotation.quote;
  const mark = h("mark", {}, before, answer && h("strong", {}, answer), after);
  return [quotation.before, mark, quotation.after];
}
