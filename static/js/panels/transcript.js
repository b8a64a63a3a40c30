// The conversation as text. The part of a reply that was never played is struck out.

import { h } from "../dom.js";
import { _ } from "../i18n.js";
import { nearestOf, sourceOf } from "../log/citations.js";
import { heardAndRest, wordsOf } from "../log/model.js";
import { withEnding } from "../log/prediction.js";
import { WORDS, speakerIn } from "../log/wording.js";

/** @import { Model, Reply, Turn } from "../log/model.js" */

/**
 * A cache, since `patch` skips shapes that it has drawn. Its keys are entries, which outlast a replay's rewind.
 * @type {WeakMap<import("../log/model.js").Entry, import("../dom.js").Shape[]>}
 */
const finished = new WeakMap();

/** @param {Model} model */
export function transcript(model) {
  return model.turns.flatMap((turn) => {
    if (!turn.reply?.end) return linesOf(model, turn);
    const lines = finished.get(turn.reply.end.entry) ?? linesOf(model, turn);
    finished.set(turn.reply.end.entry, lines);
    return lines;
  });
}

/**
 * @param {Model} model
 * @param {Turn} turn
 */
function linesOf(model, turn) {
  const { number, reply } = turn;
  const words = wordsOf(model, turn);
  const { text, ending } = withEnding(model, turn, words);
  const said = ending
    ? h("span", {}, text, model.language === "zh" ? "" : " ", predicted(ending))
    : h("span", { class: reply ? null : "pending" }, words);
  const lines = words
    ? [h("p", { key: `you ${number}`, class: "you" }, h("strong", {}, speakerIn(model)), said)]
    : [];
  if (reply?.text) {
    const [heard, rest] = heardAndRest(reply);
    const unheard = reply.end ? h("del", {}, rest) : h("span", { class: "pending" }, rest);
    const cut = reply.cutSomewhere && h("span", { class: "doubt" }, WORDS.interrupted);
    const answer = h(
      "span",
      {},
      heard,
      rest && unheard,
      cut,
      citation(reply),
      reply.doubtful ? doubt() : null,
    );
    lines.push(h("p", { key: `agent ${number}`, class: "agent" }, h("strong", {}, _("Agent")), answer));
  }
  return lines;
}

/** @param {import("../log/prediction.js").Ending} ending */
function predicted({ text, state }) {
  return h(state === "discarded" ? "del" : "span", { class: `ending ${state}`, title: _("Predicted") }, text);
}

function doubt() {
  const title = _("The model gave its own answer a low probability. Check it somewhere else.");
  return h("span", { class: "doubt", title }, _("Not sure"));
}

/** @param {Reply} reply */
function citation({ id, findings }) {
  const rank = findings && (findings.cited ?? nearestOf(findings));
  if (!findings || rank === null) return null;
  const source = sourceOf(findings.passages[rank]);
  return rank === findings.cited
    ? h("button", { type: "button", class: "cite", "data-cite": id }, source)
    : h(
        "button",
        { type: "button", class: "cite nearest", "data-cite": id },
        _("Nearest: %(source)s", { source }),
      );
}
