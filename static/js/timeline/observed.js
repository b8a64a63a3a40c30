// What the timeline shows only for another program's agent: lanes with no data, and what was inferred.

import { _ } from "../i18n.js";

/**
 * @import { Model } from "../log/model.js"
 * @import { Pen } from "./pen.js"
 * @typedef {Record<string, string>} EmptyLanes why each has nothing to draw, by its id
 */

/** @type {[types: RegExp, lane: string, title: string][]} the first that fits an entry's type is used */
const INFERENCES = [
  [/^speech_/, "you", _("Inferred: when the speech started or ended")],
  [/^transcript/, "stt", _("Inferred: this transcript")],
  [/^(wait|turn)_/, "turn", _("Inferred: the wait, or the end of the turn")],
  [/^draft_/, "llm", _("Inferred: the draft’s start, its fate or the reason for it")],
  [/^llm_/, "llm", _("Inferred: a step of this request")],
  [/^tts_/, "tts", _("Inferred: a step of this request")],
  [/^tool_/, "tool", _("Inferred: a step of this call")],
  [/^(playback|chunk_|reply_)/, "agent", _("Inferred: when the reply started or ended")],
];

/**
 * @param {Model} model of the whole log, since a lane may have its first mark late
 * @returns {EmptyLanes}
 */
export function emptyLanesOf({ source, stretches, waits, replies, llm, tts }) {
  if (!source) return {};
  if (source.name === "call") {
    const why = _("no data: this cannot be heard in a call");
    return { stt: why, turn: why, llm: why, tts: why };
  }
  const hasData = {
    you: stretches.size,
    stt: [...stretches.values()].some(({ transcripts }) => transcripts.length),
    turn: waits.length || [...replies.values()].some(({ confirmedMs }) => confirmedMs !== null),
    llm: llm.size,
    tts: tts.size,
    agent: [...replies.values()].some(({ gap, voice }) => gap ?? voice.length),
  };
  const why = _("no data: the framework reported none");
  return Object.fromEntries(Object.entries(hasData).flatMap(([id, has]) => (has ? [] : [[id, why]])));
}

/**
 * @param {Pen} pen
 * @param {string} why
 */
export function drawEmptyLane(pen, why) {
  pen.note(pen.frame.fromMs, { key: "empty", heads: [], text: why, kind: "aside empty" });
}

/**
 * @param {Pen} pen
 * @param {Model} model
 * @param {string} laneId
 */
export function drawInferred(pen, { inferred }, laneId) {
  inferred.forEach(({ type, atMs }, index) => {
    if (!pen.inView({ fromMs: atMs, toMs: atMs })) return;
    const [, lane, title = ""] = INFERENCES.find(([types]) => types.test(type)) ?? [];
    if (lane === laneId) pen.diamond(`inferred ${index}`, atMs, title);
  });
}
