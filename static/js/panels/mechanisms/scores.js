// A lesson's view of Speculative RAG's drafts: one row each, filled in stage by stage.

import { h } from "../../dom.js";
import { _ } from "../../i18n.js";
import { quotationOf } from "../../log/citations.js";

/** @import { Findings } from "../../log/model.js" */

export const SCORES = {
  draft: _("Drafter’s confidence"),
  consistency: _("Self-consistency"),
  reflection: _("Self-reflection"),
  retrieval: _("Passage’s relevance"),
};
/** @type {(keyof SCORES)[]} in the order that they become known */
const COLUMNS = ["retrieval", "draft", "consistency", "reflection"];

/** @param {number | undefined} score a logarithm, shown as the probability that it stands for */
export const chance = (score) => (score === undefined ? "–" : Math.exp(score).toPrecision(2));

/**
 * A passage's number, in its cluster's colour.
 * @param {Findings} found
 * @param {number} rank
 */
export function clusterClass({ clusters }, rank) {
  const cluster = clusters.findIndex((ranks) => ranks.includes(rank));
  return cluster < 0 ? "rank" : `rank cluster-${cluster % 2}`;
}

/**
 * Whether a draft that did not win has the winner's answer.
 * @param {Findings} found
 * @param {number} place
 */
export const agrees = ({ drafts, winner }, place) =>
  winner !== null && winner !== place && drafts[place].answer === drafts[winner].answer;

/** @param {Findings} found */
export function scoreTable(found) {
  if (!found.subsets.length) return [];
  const heads = [
    h("th", { scope: "col" }, _("Subset")),
    h("th", { scope: "col" }, _("Draft")),
    ...COLUMNS.map((name) => h("th", { scope: "col", class: name }, SCORES[name])),
    h("th", { scope: "col" }, _("Product")),
  ];
  const rows = found.subsets.map((_subset, place) => row(found, place));
  return [h("table", {}, h("thead", {}, h("tr", {}, ...heads)), h("tbody", {}, ...rows))];
}

/**
 * @param {Findings} found
 * @param {number} place
 */
function row(found, place) {
  const draft = found.drafts.at(place);
  const links = found.subsets[place].map((rank) => {
    const label = _("Passage %(number)s", { number: rank + 1 });
    const attributes = { class: clusterClass(found, rank), "data-passage": rank, "aria-label": label };
    return h("button", { type: "button", ...attributes }, String(rank + 1));
  });
  const [before, answer, after] = quotationOf(found, place)?.quote ?? ["", draft?.answer, ""];
  const says = draft?.answer
    ? h("q", {}, before, h("strong", {}, answer), after)
    : h("small", {}, draft ? _("These passages do not contain the answer.") : "…");
  const scores = COLUMNS.map((name) => draft?.scores[name]);
  const known = scores.filter((score) => score !== undefined);
  const product = known.length === scores.length ? known.reduce((sum, score) => sum + score) : undefined;
  const won = found.winner === place;
  return h(
    "tr",
    { class: found.winner === null || agrees(found, place) ? null : won ? "won" : "lost" },
    h("td", {}, ...links),
    h("td", {}, says),
    ...scores.map((score, column) => h("td", { class: COLUMNS[column] }, chance(score))),
    h("td", {}, won && "✓ ", product === undefined ? "–" : Math.exp(product).toFixed(3)),
  );
}
