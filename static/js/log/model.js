// The page's model of a conversation, and functions that read it. Times are on the log's clock.

/**
 * @typedef {import("./entries.js").Entry} Entry
 * @typedef {import("./entries.js").Figures} Figures
 * @typedef {import("./entries.js").TurnFigures} TurnFigures
 * @typedef {import("./entries.js").Pass} Pass
 * @typedef {import("./entries.js").Findings} Findings
 * @typedef {import("./entries.js").Beam} Beam
 *
 * @typedef {{fromMs: number, toMs: number | null}} Span `toMs` is null while it lasts
 * @typedef {"hidden" | "played" | "discarded"} State
 *
 * @typedef {{atMs: number, text: string, final: boolean}} Transcript
 * @typedef {{heard: string, confidence: number, source: string}} Prediction
 *
 * @typedef {object} Stretch of speech, with the words of its latest transcript
 * @property {number} id
 * @property {number} fromMs
 * @property {number | null} toMs
 * @property {boolean} typed
 * @property {string} text
 * @property {boolean} final
 * @property {string | null} aside
 * @property {Transcript[]} transcripts in order. A second final one corrects the first
 * @property {Beam} [beam]
 *
 * @typedef {object} Wait
 * @property {number} turn
 * @property {number} fromMs
 * @property {number | null} toMs
 * @property {number} untilMs
 * @property {string | null} cue
 * @property {number | null} confidence the chance that the turn is over
 * @property {string[] | null} reasons for that chance, if the wait is adaptive
 * @property {boolean} confirmed
 * @property {string} [noDraft]
 *
 * @typedef {object} Request to the language model or the voice
 * @property {number} id
 * @property {Reply} reply
 * @property {number} fromMs
 * @property {number | null} toMs
 * @property {string} text
 * @property {boolean} hidden
 * @property {Span | null} guess if it is hidden: its draft, or the expected results that it was made from
 * @property {boolean} failed
 * @property {boolean} lost it failed, or a failure or a wrong guess made it useless
 * @property {boolean} acted its call was run, or its audio was heard
 * @property {boolean} reused its reply took it over from a discarded draft
 *
 * @typedef {object} Turn
 * @property {number} number
 * @property {Stretch[]} stretches
 * @property {string | null} text once it is confirmed
 * @property {Reply | null} reply once it is confirmed
 * @property {Reply | null} predicted its latest draft for a predicted ending
 * @property {string} mode
 * @property {string} setup the agent and every setting but the mode, as a key to compare
 * @property {TurnFigures | null} figures
 *
 * @typedef {object} Draft it lasts from its start until it is kept or discarded
 * @property {number} number
 * @property {number} fromMs
 * @property {number | null} toMs
 * @property {string} words what it was made from
 * @property {Prediction | null} prediction if those words were predicted
 * @property {boolean} ahead it is work ahead on an interim, made in order to be repaired
 * @property {Drafted | null} repaired the work ahead that it continues
 * @property {{reason: string, words: string} | null} discard
 *
 * @typedef {Reply & {draft: Draft}} Drafted
 *
 * @typedef {object} Reply
 * @property {number} id
 * @property {Turn} turn
 * @property {Draft | null} draft
 * @property {Span | null} expecting from when a call's result is expected until the real ones are known
 * @property {Request[]} llm
 * @property {Request[]} tts
 * @property {string} text
 * @property {string | null} survived if it is a repair: the start of its text that an earlier draft wrote
 * @property {number} heardCharacters
 * @property {boolean} cutSomewhere it was interrupted, and its observer could not tell at which word
 * @property {number | null} confirmedMs
 * @property {Span | null} gap
 * @property {Span[]} voice
 * @property {Span[]} pauses
 * @property {boolean} queued its first audio has gone to the speaker
 * @property {boolean} inChunk
 * @property {boolean} gaveWay as a draft, it was delayed by another conversation's confirmed work
 * @property {boolean} doubtful the model was not sure of this answer
 * @property {Pass[]} passes
 * @property {Findings | null} findings
 * @property {{atMs: number, outcome: string, entry: Entry} | null} end
 *
 * @typedef {object} Call it lasts from when it is proposed until it is started for a confirmed turn, kept or discarded
 * @property {number} id
 * @property {Reply} reply
 * @property {string} text
 * @property {number} fromMs
 * @property {number | null} toMs
 * @property {Request | null} request that proposed it
 * @property {Span | null} run
 * @property {"held" | "run" | "shared" | "hidden" | "kept" | "discarded"} status a read that runs early is hidden
 * @property {string | null} expected the result that the follow-up was drafted on
 * @property {{text: string, failed: boolean} | null} result
 *
 * @typedef {object} Source the other program that a log comes from, or "call" for a two-channel call
 * @property {string} name
 * @property {string} version
 * @property {boolean} words false if a mark stands in their place
 * @property {number | null} channel the caller's, in a call
 *
 * @typedef {ReturnType<typeof emptyModel>} Model
 */

export const LEVEL_STEP_MS = 20;

export function emptyModel() {
  return {
    language: "en",
    mode: "",
    agent: "",
    setup: "",
    lastMs: 0,
    source: /** @type {Source | null} */ (null),
    /** The entries that an observer was not told, and worked out. */
    inferred: /** @type {{type: string, atMs: number}[]} */ ([]),
    /** Loudness from 0 to 100 at each step. A simulated conversation has none. */
    levels: { user: /** @type {number[]} */ ([]), agent: /** @type {number[]} */ ([]) },
    /** The last one is open: it collects what the user says next. */
    turns: [emptyTurn(1)],
    stretches: /** @type {Map<number, Stretch>} */ (new Map()),
    waits: /** @type {Wait[]} */ ([]),
    replies: /** @type {Map<number, Reply>} */ (new Map()),
    /** By number. Of a run of repairs, only the latest is here. */
    drafts: /** @type {Drafted[]} */ ([]),
    llm: /** @type {Map<number, Request>} */ (new Map()),
    tts: /** @type {Map<number, Request>} */ (new Map()),
    calls: /** @type {Map<number, Call>} */ (new Map()),
    total: /** @type {Figures | null} */ (null),
  };
}

/**
 * @param {number} number
 * @returns {Turn}
 */
export function emptyTurn(number) {
  const unconfirmed = { text: null, reply: null, mode: "", setup: "" };
  return { number, stretches: [], ...unconfirmed, predicted: null, figures: null };
}

/** @param {Stretch} stretch */
export const hasWords = (stretch) => !stretch.aside && /[\p{L}\p{N}]/u.test(stretch.text);

/**
 * @param {Model} model
 * @param {Turn} turn
 */
export function wordsOf(model, turn) {
  const texts = turn.stretches.filter(hasWords).map((stretch) => stretch.text.trim());
  return turn.text ?? texts.join(model.language === "zh" ? "" : " ");
}

/**
 * A confirmed reply's requests count as played from the start. "Discarded" is what the ledger counts as waste.
 * @param {Request} request
 * @returns {State}
 */
export function stateOf({ reply, lost, acted, guess }) {
  if (reply.end?.outcome === "dropped") return "discarded"; // the turn went on, so any sound was no answer
  const neverHeard = reply.draft?.discard || (reply.end && !reply.voice.length);
  if (!acted && (lost || neverHeard)) return "discarded";
  return reply.confirmedMs === null || guess?.toMs === null ? "hidden" : "played";
}

/**
 * The part of a span that passed before its reply was confirmed.
 * @param {Reply} reply
 * @param {Span} span
 */
export function keptPartOf({ confirmedMs }, { fromMs, toMs }) {
  if (confirmedMs === null || fromMs >= confirmedMs) return null;
  return { fromMs, toMs: Math.min(toMs ?? confirmedMs, confirmedMs) };
}

/**
 * A draft is its reply's first request. Work ahead expects its words to change, so it gets no verdict.
 * @param {Reply} reply
 * @returns {State}
 */
export const draftState = ({ llm, draft }) => (llm.length && !draft?.ahead ? stateOf(llm[0]) : "hidden");

/** @param {Drafted} reply */
export const wasWrongGuess = ({ draft }) => draft.discard !== null && !draft.ahead;

/**
 * A draft with the work ahead that led to it, oldest first.
 * @param {Drafted} latest
 */
export function repairsOf(latest) {
  const run = [latest];
  for (let reply = latest.draft.repaired; reply; reply = reply.draft.repaired) run.push(reply);
  return run.reverse();
}

/**
 * @param {Call} call
 * @returns {State}
 */
export function callState({ status, result }) {
  if (status === "discarded" || result?.failed) return "discarded";
  return status === "held" || status === "hidden" ? "hidden" : "played";
}

/** @param {Call} call */
export const wentAsExpected = ({ expected, result }) => result?.text === expected && !result.failed;

/**
 * Whether this request was written on a tool's result, and then discarded because that result was wrong.
 * @param {Request} request
 */
export const isWrongFollowUp = ({ lost, failed, hidden, reply }) =>
  lost && !failed && hidden && reply.confirmedMs !== null;

/**
 * A reply's text in two parts: what has been heard, and the rest.
 * @param {Reply} reply
 */
export function heardAndRest(reply) {
  const characters = [...reply.text];
  return [
    characters.slice(0, reply.heardCharacters).join(""),
    characters.slice(reply.heardCharacters).join(""),
  ];
}
