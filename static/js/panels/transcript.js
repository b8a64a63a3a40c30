// The conversation as text. What was never heard of a reply is struck out.

import { h } from "../dom.js";
import { _ } from "../i18n.js";
import { heardAndRest, wordsOf } from "../log/model.js";
import { sourceOf } from "./rag.js";

/** @import { Model, Reply, Turn } from "../log/model.js" */

/** @type {WeakMap<Reply, import("../dom.js").Shape[]>} the same shapes again cost nothing to draw */
const finished = new WeakMap();

/** @param {Model} model */
export function transcript(model) {
  return model.turns.flatMap((turn) => {
    if (!turn.reply?.end) return linesOf(model, turn);
    const lines = finished.get(turn.reply) ?? linesOf(model, turn);
    finished.set(turn.reply, lines);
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
  const lines = words
    ? [line(`you ${number}`, "you", _("You"), h("span", { class: reply ? null : "pending" }, words))]
    : [];
  if (reply?.text) {
    const [heard, rest] = heardAndRest(reply);
    const unheard = reply.end ? h("del", {}, rest) : h("span", { class: "pending" }, rest);
    lines.push(
      line(`agent ${number}`, "agent", _("Agent"), h("span", {}, heard, rest && unheard, citation(reply))),
    );
  }
  return lines;
}

/**
 * @param {string} key
 * @param {string} kind
 * @param {string} speaker
 * @param {import("../dom.js").Shape} words
 */
function line(key, kind, speaker, words) {
  return h("p", { key, class: kind }, h("strong", {}, speaker), words);
}

/** @param {Reply} reply */
function citation({ id, findings }) {
  if (findings?.cited == null) return null;
  const source = sourceOf(findings.passages[findings.cited]);
  return h("button", { type: "button", class: "cite", "data-cite": id }, source);
}
