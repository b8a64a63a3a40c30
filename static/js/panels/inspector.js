// The details of one draft: what it was made from, what became of it, and what it would have said.

import { h } from "../dom.js";
import { _, milliseconds, percent } from "../i18n.js";
import { draftState, isWrongFollowUp, repairsOf, wentAsExpected, wordsOf } from "../log/model.js";
import { leftOpen } from "../log/prediction.js";
import { REASONS, SOURCES, quoted, titleOf, whyOf } from "../log/wording.js";
import { diffWords, marked } from "./diff.js";

/** @import { Call, Drafted, Model, Prediction, Reply, Wait } from "../log/model.js" */

/**
 * @param {Model} model
 * @param {Drafted} reply
 */
export function inspector(model, reply) {
  const state = draftState(reply);
  const calls = [...model.calls.values()].filter((call) => call.reply === reply);
  const text = reply.llm[0]?.failed ? reply.llm[0].text : reply.text;
  const said = [...calls.map((call) => call.text), quoted(text)].join(" ").trim();
  const saidLabel = { hidden: _("Would say"), discarded: _("Would have said"), played: _("Said") }[state];
  const nothing = model.source ? _("Its words were not observed.") : _("Nothing: it had not written a word.");
  const audible = state === "discarded" && /[\p{L}\p{N}]/u.test(text);
  const { prediction, fromMs, toMs } = reply.draft;
  const wait = model.waits.findLast(
    (each) => each.turn === reply.turn.number && each.fromMs <= (toMs ?? Infinity),
  );
  const inferred = model.inferred.some(({ type, atMs }) => type.startsWith("draft_") && atMs === toMs);
  const words = wordsOf(model, reply.turn);
  // A kept draft shows no changes: the server judged the words equal, even if they are spelt differently.
  // Nor does an open prediction, whose last words are still to come.
  const unchanged = reply.turn.reply?.draft === reply.draft || (prediction && toMs === null);
  const changes = diffWords(unchanged ? words : reply.draft.words, words);
  return [
    h(
      "p",
      {},
      h("strong", { class: `chip ${state}` }, titleOf(reply)),
      " ",
      explain(reply),
      inferred && ` ${_("(inferred)")}`,
    ),
    ...(reply.gaveWay
      ? [
          h(
            "p",
            {},
            _(
              "The server was busy, so this draft waited while other people’s confirmed turns were answered.",
            ),
          ),
        ]
      : []),
    h(
      "dl",
      {},
      h("dt", {}, prediction ? _("Predicted") : _("Made from")),
      h("dd", {}, reply.draft.words, prediction && h("small", {}, basisOf(prediction))),
      h("dt", {}, reply.turn.text === null ? _("Words so far") : _("Final words")),
      h("dd", { class: "diff" }, ...marked(changes)),
      ...calls.flatMap(resultRows),
      ...reply.llm.filter(isWrongFollowUp).flatMap(({ text }) => row(_("Never heard"), text, "discarded")),
      h("dt", {}, saidLabel),
      h(
        "dd",
        { class: "said" },
        audible && h("button", { type: "button", class: "small", "data-hear": text }, _("Hear it")),
        h("span", {}, said || nothing),
      ),
      ...reuseRows(reply),
      ...workAheadRow(reply),
      ...(wait && (wait.toMs ?? Infinity) >= fromMs ? waitRow(wait) : []),
    ),
  ];
}

/** @param {Reply} reply */
function reuseRows({ survived, tts }) {
  const words = survived === null ? [] : [h("dt", {}, _("Survived")), h("dd", {}, survivorsOf(survived))];
  return [...words, ...row(_("Audio reused"), tts.find(({ reused }) => reused)?.text)];
}

/** @param {string} survived */
const survivorsOf = (survived) => (survived ? h("mark", {}, survived) : _("No word of the draft before it."));

/**
 * Each earlier version of a draft: the interim, and the reply to it with the words that survived marked.
 * @param {Drafted} reply
 */
function workAheadRow(reply) {
  const versions = repairsOf(reply)
    .filter((version) => version !== reply && version.text)
    .map(({ id, draft, text, survived }) => {
      const old = survived && text.startsWith(survived) ? survived : "";
      const written = [old && h("mark", {}, old), `${text.slice(old.length)} …`];
      return h("li", { key: id }, h("small", {}, quoted(draft.words)), ...written);
    });
  return versions.length ? [h("dt", {}, _("Work ahead")), h("dd", {}, h("ol", {}, ...versions))] : [];
}

/** @param {Call} call */
function resultRows(call) {
  const { expected, result } = call;
  if (expected === null) return row(_("Tool’s result"), result?.text);
  const state = result && !wentAsExpected(call) ? "discarded" : "";
  return [...row(_("Expected result"), expected, state), ...row(_("Real result"), result?.text)];
}

/**
 * @param {string} name
 * @param {string | undefined} text with none, there is no row
 */
function row(name, text, state = "") {
  return text?.trim() ? [h("dt", {}, name), h("dd", { class: state }, quoted(text))] : [];
}

/**
 * For a conversation without drafts.
 * @param {Model} model
 */
export function latestWait({ waits }) {
  const rows = waits.slice(-1).flatMap(waitRow);
  return rows.length ? [h("dl", {}, ...rows)] : [];
}

/** @param {Wait} wait */
function waitRow(wait) {
  const [why, length] = [whyOf(wait), milliseconds(wait.untilMs - wait.fromMs)];
  return why ? [h("dt", {}, _("Wait")), h("dd", { class: "why" }, h("strong", {}, length), " · ", why)] : [];
}

/** @param {Prediction} prediction */
function basisOf({ heard, confidence, source }) {
  const values = { words: quoted(leftOpen(heard)), chance: percent(confidence) };
  return `${_("%(chance)s sure after %(words)s.", values)} ${SOURCES.get(source) ?? ""}`;
}

/** @param {Drafted} reply */
function explain(reply) {
  const { discard, ahead } = reply.draft;
  if (ahead) return _("The reply is begun while you speak, and repaired as your words change.");
  if (discard) return REASONS[discard.reason] ?? discard.reason;
  if (reply.confirmedMs === null) return _("Nobody hears it until the turn is confirmed.");
  if (reply.llm.some(isWrongFollowUp)) return _("Its call was right, but its follow-up was discarded.");
  if (draftState(reply) === "played") return _("The guess was right.");
  if (reply.llm[0]?.failed && reply.llm.length > 1) return _("Its request failed, and was made again.");
  if (reply.llm[0]?.failed || reply.end?.outcome === "failed") return REASONS.failed;
  return reply.end?.outcome === "closed"
    ? REASONS.closed
    : _("It was kept, but you spoke again before it played.");
}
