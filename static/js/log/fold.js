// Folds the event log into a model. No DOM and no clock: live, simulated and recorded logs fold alike.

import { LEVEL_STEP_MS, emptyModel, emptyTurn, hasWords } from "./model.js";

/**
 * @import { Beam, Bodies, Entry, EntryOf, Findings, Pass } from "./entries.js"
 * @import { Call, Model, Reply, Request, Span } from "./model.js"
 */

const SEAMLESS_MS = 60; // chunks this close together are drawn as one span of voice

/**
 * The conversation as it stood at `untilMs`.
 * @param {Entry[]} entries
 */
export function fold(entries, untilMs = Infinity) {
  const model = emptyModel();
  for (const entry of entries) if (entry.t_ms <= untilMs) add(model, entry);
  return model;
}

/**
 * @template {keyof Bodies} T
 * @param {Model} model
 * @param {EntryOf<T>} entry
 */
export function add(model, entry) {
  model.lastMs = entry.t_ms;
  if ("inferred" in entry && entry.inferred === true) {
    const atMs = "at_ms" in entry && typeof entry.at_ms === "number" ? entry.at_ms : entry.t_ms;
    model.inferred.push({ type: entry.type, atMs });
  }
  if (Object.hasOwn(STEPS, entry.type)) STEPS[entry.type]?.(model, entry);
}

/** @type {{[T in keyof Bodies]?: (model: Model, entry: EntryOf<T>) => void}} */
const STEPS = {
  ready(model, { language, persona, engines, settings, source }) {
    model.source = sourceIn(source);
    Object.assign(model, { language, agent: JSON.stringify([persona, language, engines]) });
    applySettings(model, settings);
  },
  settings_changed(model, { settings }) {
    applySettings(model, settings);
  },
  levels(model, { source, at_ms, step_ms, levels }) {
    const track = source === "user" ? model.levels.user : model.levels.agent;
    const first = Math.round(at_ms / LEVEL_STEP_MS);
    for (let step = 0; step * LEVEL_STEP_MS < levels.length * step_ms; step++) {
      track[first + step] = levels[Math.floor((step * LEVEL_STEP_MS) / step_ms)];
    }
  },

  speech_started(model, { stretch: id, at_ms, typed }) {
    const words = { text: "", final: false, aside: null, transcripts: [] };
    const stretch = { id, fromMs: at_ms, toMs: null, typed: typed === true, ...words };
    model.stretches.set(id, stretch);
    model.turns[model.turns.length - 1].stretches.push(stretch);
    close(model.waits.at(-1), at_ms);
  },
  speech_ended(model, { stretch, at_ms }) {
    close(known(model.stretches, stretch), at_ms);
  },
  transcript(model, { stretch: id, text, final, aside, t_ms }) {
    const stretch = Object.assign(known(model.stretches, id), { text, final, aside });
    stretch.transcripts.push({ atMs: t_ms, text, final });
    // Sound without words is not a turn, so remove the wait that followed it.
    if (final && !hasWords(stretch)) model.waits = model.waits.filter((wait) => wait.fromMs !== stretch.toMs);
  },
  wait_started(model, { turn, from_ms, until_ms, cue, confidence, reasons }) {
    while ((model.waits.at(-1)?.fromMs ?? -Infinity) >= from_ms) model.waits.pop();
    close(model.waits.at(-1), from_ms);
    const estimated = isChance(confidence);
    model.waits.push({
      turn,
      fromMs: from_ms,
      toMs: null,
      untilMs: until_ms,
      cue,
      confidence: estimated ? confidence : null,
      reasons:
        estimated && Array.isArray(reasons) ? reasons.filter((term) => typeof term === "string") : null,
      confirmed: false,
    });
  },

  draft_started(model, entry) {
    // Work ahead and the draft that repairs it are shown as one draft, under one number.
    const last = model.drafts.at(-1);
    const repaired = last?.draft.ahead && last.id === entry.repairs ? last : null;
    const number = repaired?.draft.number ?? model.drafts.length + 1;
    const prediction = predictionIn(entry);
    const made = { words: entry.text, prediction, ahead: entry.ahead === true, repaired };
    const draft = { number, fromMs: entry.t_ms, toMs: null, ...made, discard: null };
    const reply = Object.assign(openReply(model, entry), { draft });
    model.drafts[number - 1] = reply;
    if (prediction) reply.turn.predicted = reply;
  },
  draft_promoted(model, { reply }) {
    const { draft } = known(model.replies, reply);
    if (draft) draft.ahead = false;
  },
  draft_skipped(model, { reason }) {
    const wait = model.waits.at(-1);
    if (wait) wait.noDraft = reason;
  },
  draft_kept(model, { reply, t_ms }) {
    close(known(model.replies, reply).draft, t_ms);
  },
  draft_discarded(model, { reply, reason, words, t_ms }) {
    const { draft } = known(model.replies, reply);
    if (draft) Object.assign(draft, { toMs: t_ms, discard: { reason, words } });
  },
  turn_confirmed(model, entry) {
    const reply = model.replies.get(entry.reply) ?? openReply(model, entry);
    Object.assign(reply, { confirmedMs: entry.t_ms, gap: { fromMs: entry.end_ms, toMs: null } });
    Object.assign(reply.turn, { text: entry.text, reply, mode: model.mode, setup: model.setup });
    // Enter can end a turn while the user speaks. That speech belongs to the next one.
    const stretches = reply.turn.stretches.filter(({ final, toMs }) => !final || toMs === null);
    reply.turn.stretches = reply.turn.stretches.filter((stretch) => !stretches.includes(stretch));
    model.turns.push({ ...emptyTurn(entry.turn + 1), stretches });
    const wait = model.waits.at(-1);
    if (wait) Object.assign(wait, { toMs: entry.t_ms, confirmed: true });
  },
  turn_continued(model, { turn: number }) {
    const turn = Object.assign(model.turns[number - 1], { text: null, reply: null });
    for (const later of model.turns.splice(number)) turn.stretches.push(...later.stretches);
  },

  llm_requested(model, entry) {
    const request = openRequest(model, entry);
    const { reply } = request;
    const last = reply.llm.at(-1);
    // A second try replaces the text of the one that failed.
    if (last?.failed && last.text) reply.text = reply.text.slice(0, -last.text.length).trimEnd();
    if (model.llm.has(Number(entry.repairs))) reply.survived = "";
    model.llm.set(request.id, request);
    reply.llm.push(request);
  },
  llm_token(model, { request: id, text }) {
    const request = known(model.llm, id);
    const { reply } = request;
    // Spaced as the server spaces it, because `word_played` counts characters of this text.
    reply.text += request.text ? text : (reply.text && text.trim() ? " " : "") + text.trimStart();
    request.text += request.text ? text : text.trimStart();
  },
  llm_ended(model, entry) {
    closeRequest(known(model.llm, entry.request), entry);
  },
  tts_requested(model, entry) {
    const request = openRequest(model, entry);
    model.tts.set(request.id, request);
    request.reply.tts.push(request);
  },
  tts_reused(model, { request: id, reply: replyId, t_ms }) {
    const [request, reply] = [known(model.tts, id), known(model.replies, replyId)];
    request.reply.tts = request.reply.tts.filter((other) => other !== request);
    const guess = reply.expecting ?? reply.draft ?? { fromMs: request.fromMs, toMs: t_ms };
    reply.tts.push(Object.assign(request, { reply, guess, reused: true }));
  },
  tts_ended(model, entry) {
    closeRequest(known(model.tts, entry.request), entry);
  },
  trace(model, { request, stretch: id, kind, details }) {
    const stretch = kind === "beam" && id !== undefined && model.stretches.get(id);
    if (stretch) {
      const beam = /** @type {Beam} */ (details);
      const settled = stretch.beam?.calls.slice(0, beam.first) ?? [];
      stretch.beam = { ...beam, calls: [...settled, ...beam.calls] };
    }
    const reply = request !== null && (model.llm.get(request) ?? model.tts.get(request))?.reply;
    if (reply && kind === "pass") reply.passes.push(/** @type {Pass} */ (details));
    if (reply && kind === "rag") reply.findings = /** @type {Findings} */ (details);
    if (reply && kind === "repair" && typeof details.text === "string") reply.survived = details.text.trim();
    if (reply && kind === "gave_way") reply.gaveWay = true;
    if (reply && kind === "confidence") reply.doubtful = details.doubtful === true;
  },

  tool_proposed(model, { call: id, reply: replyId, name, arguments: values, t_ms }) {
    const text = `${name}(${Object.values(values)
      .map((value) => JSON.stringify(value))
      .join(", ")})`;
    const reply = known(model.replies, replyId);
    const request = reply.llm.at(-1) ?? null;
    const untried = { toMs: null, run: null, expected: null, result: null };
    model.calls.set(id, { id, reply, request, text, fromMs: t_ms, status: "held", ...untried });
  },
  tool_expected(model, { call, text, t_ms }) {
    const { reply } = Object.assign(known(model.calls, call), { expected: text });
    reply.expecting ??= { fromMs: t_ms, toMs: null };
  },
  tool_started(model, { call: id, hidden, t_ms }) {
    const call = Object.assign(known(model.calls, id), { run: { fromMs: t_ms, toMs: null } });
    if (hidden) call.status = "hidden";
    else act(call, { status: "run", toMs: t_ms });
  },
  tool_kept(model, { call, t_ms }) {
    act(known(model.calls, call), { status: "kept", toMs: t_ms });
  },
  tool_shared(model, { call: id, t_ms }) {
    const call = known(model.calls, id);
    act(call, { status: "shared", toMs: t_ms });
    stopExpecting(model, call.reply, t_ms);
  },
  tool_finished(model, { call: id, text, failed, t_ms }) {
    const call = Object.assign(known(model.calls, id), { result: { text, failed } });
    if (call.run) call.run.toMs = t_ms;
    stopExpecting(model, call.reply, t_ms);
  },
  tool_discarded(model, { call: id, t_ms }) {
    const call = Object.assign(known(model.calls, id), { status: "discarded", toMs: t_ms });
    close(call.run, t_ms);
    stopExpecting(model, call.reply, t_ms);
  },
  follow_up_discarded(model, { reply: id, requests, characters, t_ms }) {
    const reply = known(model.replies, id);
    reply.text = [...reply.text].slice(0, characters).join("");
    close(reply.expecting, t_ms);
    for (const request of [...reply.llm, ...reply.tts]) {
      if (requests.includes(request.id)) Object.assign(request, { lost: true, failed: false });
    }
  },

  playback(model, { reply: id, action, t_ms }) {
    const reply = known(model.replies, id);
    const paused = reply.pauses.at(-1)?.toMs === null;
    if (action === "start") reply.queued = true;
    if (action === "pause") {
      close(reply.voice.at(-1), t_ms);
      reply.pauses.push({ fromMs: t_ms, toMs: null });
    } else if (paused && (action === "resume" || action === "duck")) {
      close(reply.pauses.at(-1), t_ms);
      if (reply.inChunk) reply.voice.push({ fromMs: t_ms, toMs: null });
    }
  },
  chunk_started(model, { reply: id, request, at_ms }) {
    const reply = Object.assign(known(model.replies, id), { inChunk: true });
    known(model.tts, request).acted = true;
    close(reply.gap, at_ms);
    // A report of audio that was already on its way can come after a pause.
    const pause = reply.pauses.at(-1);
    const toMs = pause?.toMs === null ? Math.max(at_ms, pause.fromMs) : null;
    const last = reply.voice.at(-1);
    if (last && at_ms - (last.toMs ?? at_ms) < SEAMLESS_MS) last.toMs = toMs;
    else reply.voice.push({ fromMs: at_ms, toMs });
  },
  word_played(model, { reply, characters }) {
    known(model.replies, reply).heardCharacters = characters;
  },
  chunk_finished(model, { reply: id, t_ms }) {
    const reply = Object.assign(known(model.replies, id), { inChunk: false });
    close(reply.voice.at(-1), t_ms);
  },
  reply_finished(model, entry) {
    const { reply: id, text, heard, outcome, t_ms } = entry;
    const reply = known(model.replies, id);
    const cutWhileHeard = outcome === "interrupted" && reply.voice.length > 0;
    reply.cutSomewhere = model.source !== null && cutWhileHeard && (!heard || heard === text);
    const heardCharacters = [...(reply.cutSomewhere ? text : heard)].length;
    Object.assign(reply, { text, heardCharacters, end: { atMs: t_ms, outcome, entry } });
    close(reply.voice.at(-1), t_ms);
    close(reply.pauses.at(-1), t_ms);
    if (!reply.voice.length || outcome === "dropped") reply.gap = null;
  },

  ledger(model, { turn, total }) {
    model.turns[turn.turn - 1].figures = turn;
    model.total = total;
  },
};

/**
 * @param {Model} model
 * @param {EntryOf<"ready">["settings"]} settings
 */
function applySettings(model, { mode, ...others }) {
  Object.assign(model, { mode, setup: model.agent + JSON.stringify(others) });
}

/**
 * @param {unknown} value
 * @returns {value is number}
 */
const isChance = (value) => typeof value === "number" && value >= 0 && value <= 1;

/**
 * An imported recording may have anything in this field.
 * @param {EntryOf<"draft_started">} entry
 */
function predictionIn({ prediction }) {
  const { heard, confidence, source } = prediction ?? {};
  const whole = typeof heard === "string" && typeof source === "string" && isChance(confidence);
  return whole ? { heard, confidence, source } : null;
}

/** @param {EntryOf<"ready">["source"]} source an imported recording may have anything here */
function sourceIn(source) {
  if (typeof source?.name !== "string") return null;
  const { name, version, words, options } = source;
  const channel = Number.isInteger(options?.channel) ? Number(options?.channel) : null;
  return { name, version: typeof version === "string" ? version : "", words: words !== false, channel };
}

/**
 * @template T
 * @param {Map<number, T>} things
 * @param {number} id
 */
function known(things, id) {
  const thing = things.get(id);
  if (!thing) throw new Error(`The log refers to ${id} before introducing it`);
  return thing;
}

/**
 * @param {Span | null | undefined} span
 * @param {number} atMs
 */
function close(span, atMs) {
  if (span) span.toMs ??= Math.max(span.fromMs, atMs);
}

/**
 * @param {Model} model
 * @param {EntryOf<"draft_started" | "turn_confirmed">} entry
 */
function openReply(model, { reply: id, turn }) {
  /** @type {Reply} */
  const reply = {
    id,
    turn: model.turns[turn - 1],
    draft: null,
    expecting: null,
    llm: [],
    tts: [],
    text: "",
    survived: null,
    heardCharacters: 0,
    cutSomewhere: false,
    confirmedMs: null,
    gap: null,
    voice: [],
    pauses: [],
    queued: false,
    inChunk: false,
    gaveWay: false,
    doubtful: false,
    passes: [],
    findings: null,
    end: null,
  };
  model.replies.set(id, reply);
  return reply;
}

/**
 * @param {Model} model
 * @param {EntryOf<"llm_requested"> & {text?: undefined} | EntryOf<"tts_requested">} entry
 * @returns {Request}
 */
function openRequest(model, { request: id, reply: replyId, text = "", hidden, t_ms }) {
  const reply = known(model.replies, replyId);
  const guess = hidden ? (reply.expecting ?? reply.draft) : null;
  const untried = { failed: false, lost: false, acted: false, reused: false };
  return { id, reply, fromMs: t_ms, toMs: null, text, hidden, guess, ...untried };
}

/**
 * @param {Request} request
 * @param {EntryOf<"llm_ended" | "tts_ended">} entry
 */
function closeRequest(request, { outcome, t_ms }) {
  request.toMs = t_ms;
  if (outcome !== "failed") return;
  request.failed = request.lost = true;
  // A reply with nothing queued starts again, with none of the audio made so far.
  if (!request.reply.queued) for (const chunk of request.reply.tts) chunk.lost = true;
}

/**
 * @param {Call} call
 * @param {Partial<Call>} changes
 */
function act(call, changes) {
  const request = Object.assign(call, changes).request;
  if (request) request.acted = true;
}

/**
 * @param {Model} model
 * @param {Reply} reply
 * @param {number} atMs
 */
function stopExpecting({ calls }, reply, atMs) {
  const unfinished = [...calls.values()].filter((call) => call.reply === reply && !call.result);
  if (!unfinished.some(({ status }) => status === "held" || status === "run")) close(reply.expecting, atMs);
}
