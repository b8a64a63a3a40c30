// The log's terms in the visitor's language, so that the timeline and the panels use one word for one thing.

import { _, milliseconds, percent } from "../i18n.js";
import { stateOf } from "./model.js";

/** @import { Call, Model, Reply, Request, Wait } from "./model.js" */

const SHORTEST_HOLD_MS = 10; // less is only the time that it takes to start a call

/** @type {Record<string, string>} */
export const WORDS = {
  hidden: _("hidden"),
  kept: _("kept"),
  played: _("played"),
  discarded: _("discarded"),
  ahead: _("work ahead"),
  reused: _("reused"),
  failed: _("failed"),
  interrupted: _("interrupted"),
  held: _("held"),
  run: _("run"),
  shared: _("result shared"),
  gave_way: _("delayed by another conversation"),
  noise: _("noise"),
  lost: _("not transcribed"),
  murmur: _("murmur"),
  echo: _("echo"),
};

/** @type {Record<string, string>} */
export const MODES = { off: _("Off"), llm: "LLM", "llm-tts": "LLM+TTS" };

/** @type {Record<string, string>} */
export const REASONS = {
  words_changed: _("The words changed."),
  history_changed: _("The history changed."),
  tools_changed: _("The tools changed."),
  settings_changed: _("The settings changed."),
  documents_changed: _("The documents changed."),
  records_changed: _("The records changed."),
  failed: _("Its request failed."),
  closed: _("The conversation ended."),
  tool_call: _("It called a tool, which this framework does not allow a draft to do."),
  unknown: _("The framework did not say why."),
};

/** @type {Record<string, string>} */
export const NO_DRAFT = {
  off: _("speculation off"),
  late_transcript: _("late transcript"),
  budget: _("draft limit"),
  rate_limit: _("rate limit"),
};

export const SOURCES = new Map([
  ["memory", _("This speaker has said it before.")],
  ["example", _("It is one of this agent’s example sentences.")],
  ["model", _("The language model expected it.")],
]);

const WAIT_REASONS = new Map([
  ["words_complete", _("The words sound complete.")],
  ["words_unfinished", _("The words sound unfinished.")],
  ["answers_question", _("You answered the agent’s question.")],
  ["awaits_answer", _("The agent’s question is not answered yet.")],
  ["voice_falls", _("Your voice fell.")],
  ["voice_holds", _("Your voice did not fall.")],
  ["detector_ends", _("The end detector heard an ending.")],
  ["detector_holds", _("The end detector expects more.")],
]);

/**
 * Why an adaptive wait has its length: the chance, and then its reasons. Nothing for another wait.
 * @param {Wait} wait
 */
export function whyOf({ confidence, reasons }) {
  if (confidence === null || !reasons) return "";
  const chance = _("%(chance)s sure you had finished.", { chance: percent(confidence) });
  return [chance, ...[...new Set(reasons)].flatMap((reason) => WAIT_REASONS.get(reason) ?? [])].join(" ");
}

/** @type {Record<string, (ms: number) => string>} */
export const NOTICES = {
  late_transcript: (ms) =>
    _(
      "The transcript came %(time)s after you stopped, when the wait was over, so speculation saved nothing. Try a longer wait or a faster recogniser.",
      { time: milliseconds(ms) },
    ),
  drafting_rests: (ms) =>
    _("The service is limiting requests, so drafting is paused for %(seconds)s s.", {
      seconds: Math.ceil(ms / 1000),
    }),
};

/** @param {Request} request */
export function fateOf(request) {
  const { reply, failed, hidden } = request;
  if (failed) return WORDS.failed;
  const state = stateOf(request);
  if (state !== "played") return WORDS[state];
  return hidden ? WORDS.kept : reply.voice.length ? WORDS.played : "";
}

/**
 * What became of a call, in wordings from the longest to the shortest.
 * @param {Call} call
 */
export function fatesOf({ status, result, run, fromMs, toMs }) {
  if (result?.failed && status !== "discarded") return [WORDS.failed];
  /** @type {Record<string, string | false>} */
  const stories = {
    hidden: _("runs hidden"),
    kept: _("ran hidden, kept"),
    discarded: run ? _("ran hidden, discarded") : _("never run, discarded"),
    run: (toMs ?? Infinity) - fromMs >= SHORTEST_HOLD_MS && _("held, then run"),
  };
  return [stories[status] || WORDS[status], WORDS[status]];
}

/** @param {Reply} reply */
export function titleOf(reply) {
  if (reply.draft?.ahead) return _("Work ahead");
  const fate = reply.llm.length ? fateOf(reply.llm[0]) : WORDS.hidden;
  return reply.draft ? _("Draft %(number)s %(fate)s", { number: reply.draft.number, fate }) : fate;
}

/** @param {Model} model */
export const speakerIn = ({ source }) => (source ? _("Caller") : _("You"));

/** @param {string} text */
export const quoted = (text) => (text.trim() ? `“${text.trim()}”` : "");
