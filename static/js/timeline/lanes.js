// What is drawn in each lane of the timeline.

import { _, milliseconds } from "../i18n.js";
import { hasWords, heardAndRest, isWrongFollowUp, keptPartOf, repairsOf, stateOf } from "../log/model.js";
import { withEnding } from "../log/prediction.js";
import { NO_DRAFT, WORDS, fateOf, quoted, speakerIn, titleOf, whyOf } from "../log/wording.js";
import { drawCalls } from "./calls.js";
import { DIAL_EM } from "./pen.js";

/**
 * @import { Drafted, Model, Reply, Request, State, Stretch, Transcript } from "../log/model.js"
 * @import { Pen } from "./pen.js"
 * @typedef {{id: string, name: string, term?: string, captionEm?: number, draw: (pen: Pen, model: Model) => void}} Lane
 */

const NOTABLE_CONFIDENCE = 0.1;
const UNHEARD_MS = 900; // audio that was never played has no length, so it is drawn this long

/**
 * @param {Model} model
 * @returns {Lane[]}
 */
export function lanesOf(model) {
  return [
    { id: "you", name: speakerIn(model), draw: drawSpeech },
    { id: "stt", name: _("Hearing"), term: "STT", captionEm: 0, draw: drawTranscripts },
    { id: "turn", name: _("Waiting"), draw: drawWaits },
    { id: "llm", name: _("Writing"), term: "LLM", draw: drawLlmRequests },
    { id: "tts", name: _("Voicing"), term: "TTS", draw: drawTtsRequests },
    ...(model.calls.size ? [{ id: "tool", name: _("Tool"), draw: drawCalls }] : []),
    { id: "agent", name: _("Agent"), draw: drawReplies },
  ];
}

/** @type {Lane["draw"]} */
function drawSpeech(pen, model) {
  const predicted = model.turns.filter((turn) => turn.predicted);
  const turnEndedBy = new Map(predicted.map((turn) => [turn.stretches.findLast(hasWords), turn]));
  for (const stretch of model.stretches.values()) {
    if (!pen.inView(stretch)) continue;
    const aside = stretch.aside ?? (stretch.final && !hasWords(stretch) ? "noise" : null);
    const speech = model.levels.user.length && !stretch.typed ? "speech" : "speech plain";
    pen.bar(`speech ${stretch.id}`, stretch, aside ? "aside" : speech);
    const turn = turnEndedBy.get(stretch);
    const text = model.source?.words === false ? "" : stretch.text;
    pen.caption(stretch, {
      key: `words ${stretch.id}`,
      heads: aside ? [WORDS[aside]] : [],
      ...(turn ? withEnding(model, turn, text) : { text }),
      kind: aside ? "aside" : stretch.final ? "final" : "interim",
    });
  }
  pen.waveform("microphone", { fromMs: 0, toMs: null }, model.levels.user, "speech");
}

/** @type {Lane["draw"]} */
function drawTranscripts(pen, model) {
  const stretches = [...model.stretches.values()].filter(({ fromMs, toMs, final, transcripts }) =>
    pen.inView({ fromMs, toMs: final && toMs !== null ? transcripts[transcripts.length - 1].atMs : null }),
  );
  const times = stretches.flatMap(({ toMs, transcripts }) => [
    toMs ?? 0,
    ...transcripts.map(({ atMs }) => atMs),
  ]);
  for (const stretch of stretches) {
    const { id, toMs, transcripts } = stretch;
    const final = transcripts.find((transcript) => transcript.final);
    const quiet = stretch.final && !hasWords(stretch) ? " aside" : "";
    transcripts.forEach((transcript, index) => {
      const kind = transcript.final ? `final${quiet}` : "interim";
      pen.point(`transcript ${id} ${index}`, transcript.atMs, kind, describe(transcript, stretch));
    });
    if (toMs === null || (final && final.atMs < toMs)) continue;
    pen.bar(`delay ${id}`, { fromMs: toMs, toMs: final?.atMs ?? null }, `delay${quiet}`, 0.25);
    if (!final || quiet) continue;
    const time = milliseconds(final.atMs - toMs);
    const nextMs = times.reduce((next, ms) => (ms > final.atMs ? Math.min(next, ms) : next), Infinity);
    pen.note(final.atMs, {
      key: `final ${id}`,
      heads: [_("final after %(time)s", { time }), time],
      text: "",
      kind: "delay",
      limit: pen.x(nextMs) - 0.4 * pen.frame.em,
    });
  }
}

/**
 * @param {Transcript} transcript
 * @param {Stretch} stretch
 */
function describe(transcript, { transcripts }) {
  const words = quoted(transcript.text) || _("no words");
  if (!transcript.final) return _("Interim transcript: %(words)s", { words });
  return transcript === transcripts.find(({ final }) => final)
    ? _("Final transcript: %(words)s", { words })
    : _("Corrected transcript: %(words)s", { words });
}

/** @type {Lane["draw"]} */
function drawWaits(pen, model) {
  const continued = model.source ? _("spoke again") : _("you continued");
  model.waits.forEach((wait, index) => {
    const nextMs = model.waits[index + 1]?.fromMs ?? Infinity;
    const track = { fromMs: wait.fromMs, toMs: Math.min(wait.untilMs, nextMs) };
    if (!pen.inView(track) && !pen.inView(wait)) return;
    const cutShort = wait.toMs !== null && !wait.confirmed;
    const length = milliseconds(wait.untilMs - wait.fromMs);
    const sooner = Number(wait.confidence) >= NOTABLE_CONFIDENCE ? _("shortened: sounds finished") : "";
    const reason = wait.cue ? _("%(cue)s sounds unfinished", { cue: quoted(wait.cue) }) : sooner;
    pen.bar(`track ${wait.fromMs}`, track, "track");
    pen.bar(`wait ${wait.fromMs}`, wait, cutShort ? "wait cut-short" : "wait");
    if (wait.reasons) pen.dial(`chance ${wait.fromMs}`, wait.fromMs, Number(wait.confidence));
    pen.caption(track, {
      key: `wait ${wait.fromMs}`,
      heads: [_("wait %(length)s", { length }), _("wait")],
      text: whyOf(wait) || reason || (cutShort ? continued : ""),
      kind: "wait",
    });
  });
  for (const { id, turn, confirmedMs } of model.replies.values()) {
    if (confirmedMs === null || !pen.inView({ fromMs: confirmedMs, toMs: confirmedMs })) continue;
    const savedMs = turn.reply?.id === id ? turn.figures?.saved_ms : 0;
    const next = model.waits.find((wait) => wait.fromMs > confirmedMs);
    const { em, right, measure } = pen.frame;
    const limit = Math.min(right, pen.x(next?.fromMs ?? Infinity) - (next?.reasons ? DIAL_EM * em : 0));
    const confirmed = _("confirmed");
    const saved = savedMs ? _("saved ≈ %(time)s", { time: milliseconds(savedMs) }) : "";
    // Where both do not fit, the saving comes first, and its number is never cut.
    const cramped =
      saved && pen.x(confirmedMs) + measure(confirmed, true) + measure(saved, false) + em > limit;
    const words = cramped ? { heads: [saved, confirmed], text: "" } : { heads: [confirmed], text: saved };
    pen.note(confirmedMs, { key: `confirmed ${id}`, ...words, kind: "confirmed", limit });
  }
}

/** @type {Lane["draw"]} */
function drawLlmRequests(pen, model) {
  for (const reply of model.drafts) drawWorkAhead(pen, reply);
  for (const request of model.llm.values()) {
    if (request.reply.draft?.ahead || !pen.inView(lifetimeOf(request, pen))) continue;
    const { reply, hidden, guess } = request;
    const state = stateOf(request);
    // A draft and its follow-up come close together, so they share a caption and a tick while they share a fate.
    const alike = hidden ? reply.llm.filter((other) => other.hidden && stateOf(other) === state) : [request];
    const text = alike.map((each) => each.text).join(" ");
    drawRequest(pen, request, state, request === alike[0] ? headsOf(request) : null, text);
    if (state === "played" && request === alike.at(-1) && guess?.toMs != null)
      pen.badge(`verdict ${request.id}`, guess.toMs, state);
  }
  for (const wait of model.waits) {
    if (!wait.noDraft) continue;
    const reason = NO_DRAFT[wait.noDraft] ?? wait.noDraft;
    const heads = [_("no draft: %(reason)s", { reason }), reason, _("no draft")];
    pen.caption(wait, { key: `no draft ${wait.fromMs}`, heads, text: "", kind: "aside" });
  }
}

/**
 * One bar that leads up to a draft, with a mark at each repair.
 * @param {Pen} pen
 * @param {Drafted} reply
 */
function drawWorkAhead(pen, reply) {
  const { number, ahead, repaired, fromMs, toMs } = reply.draft;
  if (!ahead && !repaired) return;
  const [first, ...repairs] = repairsOf(reply);
  const [key, span] = [`ahead ${number}`, { fromMs: first.draft.fromMs, toMs: ahead ? toMs : fromMs }];
  if (!pen.inView(span)) return;
  pen.bar(key, span, "ahead");
  for (const { id, draft, survived } of repairs) {
    const title = survived
      ? _("Repaired. These words survived: %(words)s", { words: quoted(survived) })
      : _("Repaired. No word survived.");
    pen.notch(`repair ${id}`, draft.fromMs, title);
  }
  const label = { key, heads: [WORDS.ahead, _("ahead")], text: "", kind: "ahead", limit: pen.x(span.toMs) };
  pen.note(Math.max(span.fromMs, pen.frame.fromMs), label);
}

/** @param {Request} request to the language model */
function headsOf(request) {
  const { reply, hidden, failed } = request;
  const [previous, fate] = [reply.llm[reply.llm.indexOf(request) - 1], fateOf(request)];
  if (!hidden) return failed ? [fate] : previous && isWrongFollowUp(previous) ? [_("written again")] : [];
  if (previous) return [_("Follow-up %(fate)s", { fate }), fate];
  const [title, delayed] = [titleOf(reply), _("delayed")];
  const underLoad = reply.gaveWay ? [`${title}, ${WORDS.gave_way}`, `${title}, ${delayed}`, delayed] : [];
  return [...underLoad, title, fate];
}

/** @type {Lane["draw"]} */
function drawTtsRequests(pen, model) {
  /** @type {Request | undefined} */
  let previous;
  for (const request of model.tts.values()) {
    const { reply, failed, acted, reused } = request;
    if (reply.draft?.ahead) {
      pen.bar(`request ${request.id}`, request, "ahead");
      continue;
    }
    if (pen.inView(lifetimeOf(request, pen))) {
      const lost = stateOf(request) === "discarded" || (reply.end && !acted);
      const fate =
        lost && !failed ? WORDS.discarded : request.hidden || acted || failed ? fateOf(request) : "";
      // A reply's chunks come close together, so only the first, and the first with another fate, has a caption.
      const rewritten = previous && isWrongFollowUp(previous) && !request.lost;
      const captioned = previous?.reply !== reply || (lost && previous.acted) || rewritten;
      const heads = reused && !lost ? [`${fate} · ${WORDS.reused}`, fate] : [fate];
      drawRequest(pen, request, lost ? "discarded" : stateOf(request), captioned ? heads : null);
    }
    previous = request;
  }
}

/**
 * A hidden request is drawn until its guess is kept or discarded, even if it finished sooner.
 * @param {Request} request
 * @param {Pen} pen
 */
function lifetimeOf({ fromMs, toMs, guess }, { frame: { nowMs } }) {
  return { fromMs, toMs: Math.max(toMs ?? nowMs, guess ? (guess.toMs ?? nowMs) : 0) };
}

/**
 * @param {Pen} pen
 * @param {Request} request
 * @param {State} state
 * @param {string[] | null} heads
 */
function drawRequest(pen, request, state, heads, text = request.text) {
  const key = `request ${request.id}`;
  const life = lifetimeOf(request, pen);
  const draft = request.hidden ? request.reply.draft : null;
  const kept = state === "played" ? keptPartOf(request.reply, request) : null;
  // The bar is thick while the request runs, and thin while its result waits for the turn to end.
  if (request.toMs !== null && request.toMs < life.toMs)
    pen.bar(`life ${request.id}`, life, kept ? "kept waiting" : state, 0.4);
  if (kept && kept.toMs !== request.toMs)
    pen.bar(`rest ${request.id}`, { fromMs: kept.toMs, toMs: request.toMs }, state);
  pen.bar(key, kept ?? request, kept ? "kept" : state);
  if (request.guess?.toMs != null && (draft?.discard || request.lost))
    pen.badge(`verdict ${request.id}`, request.guess.toMs, "discarded");
  if (heads) pen.caption(life, { key, heads, text: quoted(text), kind: state, draft: draft?.number });
}

/** @type {Lane["draw"]} */
function drawReplies(pen, model) {
  // A call's greeting is no reply, so only its sound shows it. The replies' bars cover the rest.
  if (model.source) pen.waveform("speaker", { fromMs: 0, toMs: null }, model.levels.agent, "greeting");
  for (const reply of model.replies.values()) {
    const { id, gap, voice, pauses, end } = reply;
    const start = gap ?? voice[0]; // a reply that was taken back has no gap, but it may have sounded
    if (!start || !pen.inView({ fromMs: start.fromMs, toMs: end && end.atMs + UNHEARD_MS })) continue;
    drawGap(pen, reply);
    for (const span of voice) {
      pen.bar(`voice ${id} ${span.fromMs}`, span, "played");
      pen.waveform(`voice ${id} ${span.fromMs}`, span, model.levels.agent, "voice");
    }
    const firstSoundMs = gap ? gap.toMs : start.fromMs;
    if (firstSoundMs === null) continue;
    const [heard, rest] = heardAndRest(reply);
    const cutMs = end && rest.trim() ? (voice[voice.length - 1].toMs ?? end.atMs) : Infinity;
    for (const pause of pauses.filter(({ fromMs }) => fromMs >= voice[0].fromMs && fromMs < cutMs)) {
      const key = `pause ${id} ${pause.fromMs}`;
      pen.bar(key, pause, "track");
      pen.note(pause.fromMs, {
        key,
        heads: [_("paused"), "II"],
        text: "",
        kind: "aside",
        limit: pen.x(pause.toMs),
      });
    }
    const spoken = { fromMs: firstSoundMs, toMs: end && end.atMs };
    pen.caption(spoken, { key: `heard ${id}`, heads: [], text: heard, kind: "final" });
    if (reply.cutSomewhere) drawCut(pen, reply);
    if (cutMs < Infinity) {
      const nextReply = (gap ? model.turns[reply.turn.number] : reply.turn)?.reply;
      const nextGapMs = nextReply?.gap?.fromMs ?? Infinity;
      const key = `unheard ${id}`;
      const unheard = { fromMs: cutMs, toMs: Math.min(cutMs + UNHEARD_MS, nextGapMs) };
      pen.bar(key, unheard, "discarded");
      pen.badge(key, cutMs, "discarded");
      pen.caption(unheard, { key, heads: [WORDS.discarded], text: quoted(rest), kind: "discarded" });
    }
  }
}

/**
 * @param {Pen} pen
 * @param {Reply} reply
 */
function drawCut(pen, { id, voice }) {
  const atMs = voice[voice.length - 1].toMs ?? pen.frame.nowMs;
  pen.badge(`cut ${id}`, atMs, "discarded");
  pen.caption(
    { fromMs: atMs, toMs: atMs },
    { key: `cut ${id}`, heads: [WORDS.interrupted], text: "", kind: "discarded" },
  );
}

/**
 * @param {Pen} pen
 * @param {Reply} reply
 */
function drawGap(pen, { id, gap, turn }) {
  if (!gap) return;
  const gapMs = turn.figures?.gap_ms;
  const head = gapMs == null ? _("gap") : _("gap %(length)s", { length: milliseconds(gapMs) });
  const { em, measure } = pen.frame;
  const [start, end, width] = [pen.x(gap.fromMs), pen.x(gap.toMs), measure(head, true)];
  // Centred on the arrow if it fits. If not, it sticks out to the left, clear of the reply's words.
  const x = Math.min((start + end - width) / 2, end - width - 0.5 * em);
  pen.arrow(`gap ${id}`, gap);
  pen.caption(gap, { key: `gap ${id}`, x, heads: [head], text: "", kind: "gap" });
}
