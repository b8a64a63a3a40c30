// The scripts that need no browser. Run with `npm test`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Backlog } from "../../static/js/audio/backlog.js";
import { PlaybackQueue } from "../../static/js/audio/playback-queue.js";
import { PositionReports } from "../../static/js/audio/position-reports.js";
import { Resampler } from "../../static/js/audio/resampler.js";
import { withEarlySound } from "../../static/js/lessons/early-sound.js";
import { askedOf, nearestOf, quotationOf } from "../../static/js/log/citations.js";
import { fold } from "../../static/js/log/fold.js";
import { gainOf, scoreOf } from "../../static/js/log/gain.js";
import { withEnding } from "../../static/js/log/prediction.js";
import { titleOf, whyOf } from "../../static/js/log/wording.js";
import { diffWords } from "../../static/js/panels/diff.js";
import { gapParts } from "../../static/js/panels/gap-parts.js";
import { ledger } from "../../static/js/panels/ledger.js";
import { Recorder } from "../../static/js/talk/recorder.js";
import { scene } from "../../static/js/timeline/scene.js";
import { followedWindow } from "../../static/js/timeline/viewport.js";

/**
 * @import { Child, Shape } from "../../static/js/dom.js"
 * @import { Entry } from "../../static/js/log/model.js"
 */

/**
 * One second of a tone, resampled to 16 kHz in a worklet's blocks.
 * @param {number} hertz
 * @param {number} rate
 */
function resampledTone(hertz, rate) {
  const tone = Float32Array.from({ length: rate }, (_unused, index) =>
    Math.sin((2 * Math.PI * hertz * index) / rate),
  );
  const resampler = new Resampler(rate, 16_000);
  /** @type {number[]} */
  const output = [];
  for (let start = 0; start < rate; start += 128) {
    resampler.push(tone.subarray(start, start + 128), (sample) => output.push(sample));
  }
  return output;
}

for (const rate of [8000, 16_000, 44_100, 48_000, 96_000]) {
  test(`speech keeps its pitch and loudness from ${rate} Hz`, () => {
    const output = resampledTone(1000, rate);
    assert.ok(output.length > 15_950 && output.length <= 16_000);
    const errors = output.map((sample, index) => Math.abs(sample - Math.sin((2 * Math.PI * index) / 16)));
    assert.ok(Math.max(...errors.slice(100)) < 0.01);
  });
}

test("sound above 8 kHz does not fold down into speech", () => {
  for (const rate of [44_100, 48_000]) assert.ok(Math.max(...resampledTone(9000, rate).slice(100)) < 0.001);
});

/** @param {number} samples */
const halfScale = (samples) => new Int16Array(samples).fill(16_384).buffer;

/**
 * @param {PlaybackQueue} queue
 * @param {number} samples
 */
function take(queue, samples) {
  const output = new Float32Array(samples);
  return [...output.subarray(0, queue.fill(output))];
}

test("frames play back to back, and running dry plays nothing", () => {
  const queue = new PlaybackQueue();
  queue.control("start", 1);
  for (const samples of [3, 0, 2]) queue.add(halfScale(samples));
  assert.deepEqual(take(queue, 8), [0.5, 0.5, 0.5, 0.5, 0.5]);
  assert.equal(queue.played, 5);
});

for (const rate of [16_000, 44_100, 48_000, 96_000]) {
  test(`a voice in frames of any length reaches a ${rate} Hz speaker with no clicks`, () => {
    const tone = (/** @type {number} */ seconds) => 0.5 * Math.sin(2 * Math.PI * 997 * seconds);
    const voice = Int16Array.from({ length: 24_000 }, (_unused, index) => 32_768 * tone(index / 24_000));
    const queue = new PlaybackQueue();
    for (let start = 0, length = 1; start < voice.length; start += length, length += 77)
      queue.add(voice.slice(start, start + length).buffer);
    const [resampler, block, output] = [
      new Resampler(24_000, rate),
      new Float32Array(64),
      new Float32Array(rate),
    ];
    const read = () => (queue.fill(block.fill(0)), block);
    for (let start = 0; start < rate; start += 128) resampler.pull(output.subarray(start, start + 128), read);
    assert.ok(
      output.every((sample, at) => at < 100 || at > rate - 100 || Math.abs(sample - tone(at / rate)) < 0.002),
    );
    assert.equal(queue.played, 24_000);
  });
}

/** @param {import("node:test").TestContext} context */
function reportsIn({ mock }) {
  mock.timers.enable({ apis: ["setTimeout"] });
  /** @type {number[]} */
  const sent = [];
  const reports = new PositionReports((_reply, positionMs) => sent.push(positionMs));
  const play = (/** @type {number} */ positionMs, latencyMs = 300) => {
    reports.add({ reply: 1, positionMs }, latencyMs);
    mock.timers.tick(100);
  };
  return { reports, sent, play, timers: mock.timers };
}

test("a position is reported when it is heard, and never after a later one", (context) => {
  const { sent, play, timers } = reportsIn(context);
  for (const positionMs of [1, 100]) play(positionMs);
  assert.deepEqual(sent, []);
  play(200);
  assert.deepEqual(sent, [1]);
  play(300, 10); // a faster speaker is chosen
  timers.tick(1000);
  assert.deepEqual(sent, [1, 300]);
});

test("at a pause, what is still in the device counts as heard", (context) => {
  const { reports, sent, play } = reportsIn(context);
  for (const positionMs of [1, 100, 200]) play(positionMs);
  reports.paused = 1;
  play(208); // the fade
  assert.deepEqual(sent, [1, 200, 208]);
  reports.paused = null;
  play(300);
  assert.deepEqual(sent, [1, 200, 208]);
});

test("a pause does not shorten the gap", (context) => {
  const { reports, sent, play, timers } = reportsIn(context);
  for (const positionMs of [1, 100]) play(positionMs);
  reports.paused = 1;
  assert.deepEqual(sent, []);
  timers.tick(100);
  assert.deepEqual(sent, [1, 100]);
});

test("a reply can be ducked, paused, resumed and flushed", () => {
  const queue = new PlaybackQueue();
  queue.control("start", 1);
  queue.add(halfScale(10_000));
  queue.control("duck", 1);
  assert.equal(take(queue, 500).at(-1)?.toFixed(2), "0.15");
  queue.control("pause", 1);
  assert.ok(take(queue, 500).length < 100);
  assert.deepEqual(take(queue, 500), []);
  queue.control("resume", 1);
  assert.equal(take(queue, 500).at(-1), 0.5);
  queue.control("flush", 1);
  assert.deepEqual(take(queue, 500), []);
});

test("a pause before the start holds that reply and no other", () => {
  const queue = new PlaybackQueue();
  queue.control("pause", 1);
  const lengths = [1, 2].map((reply) => {
    queue.control("start", reply);
    queue.add(halfScale(10));
    return take(queue, 10).length;
  });
  assert.deepEqual(lengths, [0, 10]);
});

/**
 * @param {string} before
 * @param {string} after
 */
const marked = (before, after) =>
  diffWords(before, after)
    .map(({ change, text }) => ({ same: text, added: `[+${text}]`, removed: `[-${text}]` })[change])
    .join("");

test("a diff marks words, not case or punctuation", () => {
  assert.equal(marked("Book for two.", "book for two at 8"), "book for two [+at 8]");
  assert.equal(marked("add 1.5 cups", "add 15 cups"), "add [-1.5 ][+15 ]cups");
  assert.equal(marked("订两人桌。", "订四人桌，8点"), "订[-两][+四]人桌，[+8点]");
  assert.equal(marked("", ""), "");
});

test("a diff marks punctuation when nothing else differs", () => {
  assert.equal(marked("No, cancel it", "No cancel it"), "[-No, ][+No ]cancel it");
});

/**
 * A second of speech every ten.
 * @param {string[]} texts
 */
function speech(texts) {
  const entries = texts.flatMap((text, stretch) => {
    const [at_ms, end_ms, turn] = [10_000 * stretch, 10_000 * stretch + 1000, stretch + 1];
    const heard = [
      { type: "speech_started", t_ms: at_ms, stretch, at_ms },
      { type: "speech_ended", t_ms: end_ms, stretch, at_ms: end_ms },
      { type: "transcript", t_ms: end_ms, stretch, text, final: true, aside: null },
      { type: "from_a_later_version", t_ms: end_ms },
    ];
    const answered = [
      { type: "turn_confirmed", t_ms: end_ms + 500, turn, reply: turn, text, end_ms },
      { type: "reply_finished", t_ms: end_ms + 900, reply: turn, text: "", heard: "", outcome: "failed" },
    ];
    return text ? [...heard, ...answered] : heard;
  });
  return fold(/** @type {Entry[]} */ (entries.map((entry, seq) => ({ ...entry, seq }))));
}

const WIDTHS = { shortestMs: 8000, longestMs: 12_000 };

test("the view moves to new words, but not for silence or noise", () => {
  const resting = followedWindow(speech(["Hello"]), 2000, WIDTHS);
  assert.deepEqual(followedWindow(speech(["Hello", ""]), 60_000, WIDTHS), resting);
  assert.equal(followedWindow(speech(["Hello", "Again"]), 60_000, WIDTHS).fromMs, resting.fromMs + 10_000);
});

test("a long turn first widens the view, and then scrolls it", () => {
  const model = fold([
    { type: "speech_started", seq: 0, t_ms: 0, stretch: 1, at_ms: 0 },
    { type: "transcript", seq: 1, t_ms: 600, stretch: 1, text: "So", final: false, aside: null },
  ]);
  const [wide, scrolled] = [9000, 30_000].map((nowMs) => followedWindow(model, nowMs, WIDTHS));
  assert.ok(wide.fromMs < 0 && wide.fromMs + wide.spanMs > 9000);
  assert.ok(scrolled.spanMs === 12_000 && scrolled.fromMs + scrolled.spanMs > 30_000);
});

test("a long conversation draws no more than a short one", () => {
  const view = {
    id: "t",
    width: 1200,
    em: 20,
    fromMs: 9000,
    spanMs: 8000,
    nowMs: 2e6,
    running: false,
    selected: null,
  };
  const drawn = (/** @type {number} */ turns) =>
    scene(speech(Array(turns).fill("Hello")), { ...view, measure: (text) => 10 * text.length });
  assert.deepEqual(drawn(180), drawn(3));
});

test("a waveform is drawn on a canvas of any width", () => {
  const model = speech(["Hello"]);
  model.levels.user = Array(100).fill(50);
  const view = { id: "t", em: 20, fromMs: 0, spanMs: 8000, nowMs: 2000, running: true, selected: null };
  for (let width = 0; width <= 400; width += 0.5) {
    const { shapes } = scene(model, { ...view, width, measure: (text) => 10 * text.length });
    assert.doesNotMatch(JSON.stringify(shapes), /NaN|Infinity|"width":(-|null)/, `${width} px`);
  }
});

test("a second try replaces the text of the request that failed", () => {
  const entries = [
    { type: "turn_confirmed", turn: 1, reply: 1, text: "Hi", end_ms: 0 },
    ...[
      ["One moment.", "finished"],
      [" It is bro", "failed"],
      ["It is booked.", "finished"],
    ].flatMap(([text, outcome], request) => [
      { type: "llm_requested", request, reply: 1, hidden: false },
      { type: "llm_token", request, text },
      { type: "llm_ended", request, outcome },
    ]),
  ];
  const model = fold(/** @type {Entry[]} */ (entries.map((entry, seq) => ({ ...entry, seq, t_ms: seq }))));
  assert.equal(model.replies.get(1)?.text, "One moment. It is booked.");
});

test("a gap's parts are shown only if they are known stages that add up to it", () => {
  /** @param {unknown} gap_parts */
  function shown(gap_parts) {
    const turn = { turn: 1, gap_ms: 500, gap_parts };
    return gapParts(fold(/** @type {Entry[]} */ ([{ type: "ledger", seq: 0, t_ms: 0, turn }]))).length;
  }
  /** @param {unknown[]} lengths */
  const voice = (...lengths) => lengths.map((ms) => ({ stage: "voice", ms }));
  assert.equal(shown(voice(200, 300)), 1);
  const shapes = [undefined, null, "500", { length: 1 }, [], [null], [[]]];
  const stages = ["constructor", "<b>", { toString: 1 }].map((stage) => [{ stage, ms: 500 }]);
  const lengths = [voice(499), voice("500"), voice({ valueOf: 1 }), voice(600, -100)];
  for (const parts of [...shapes, ...stages, ...lengths, voice(...Array(500).fill(1))]) {
    assert.equal(shown(parts), 0, JSON.stringify(parts));
  }
});

/** @param {object[]} bodies */
const folded = (...bodies) =>
  fold(/** @type {Entry[]} */ (bodies.map((body, seq) => ({ t_ms: seq, ...body, seq }))));

test("a draft that plays early has a gap only if the user had stopped", () => {
  const drafted = [
    { type: "speech_started", stretch: 1, at_ms: 0 },
    { type: "draft_started", reply: 1, turn: 1, text: "A latte" },
    { type: "tts_requested", reply: 1, request: 2, text: "Yes." },
  ];
  const ended = { type: "speech_ended", stretch: 1, at_ms: 1000 };
  const confirmed = { type: "turn_confirmed", turn: 1, reply: 1, text: "A latte", end_ms: 1000, t_ms: 1500 };
  /** @param {number} at_ms */
  const sound = (at_ms) => ({ type: "chunk_started", reply: 1, request: 2, at_ms });
  /** @param {object[]} rest */
  const gapAfter = (...rest) => withEarlySound(folded(...drafted, ...rest)).replies.get(1)?.gap;
  assert.equal(gapAfter(sound(550)), null);
  assert.equal(gapAfter(sound(550), ended, confirmed), null);
  assert.deepEqual(gapAfter(ended, sound(1200), confirmed), { fromMs: 1000, toMs: 1200 });
});

/**
 * A lane's bars, points and labels as text. One pixel is one millisecond.
 * @param {string} lane
 * @param {[number, object][]} timed
 */
function drawnIn(lane, timed) {
  const model = fold(/** @type {Entry[]} */ (timed.map(([t_ms, body], seq) => ({ ...body, seq, t_ms }))));
  const view = { id: "t", em: 10, width: 2049, fromMs: 0, spanMs: 2000, nowMs: 1500, running: false };
  const { shapes, plotLeft } = scene(model, { ...view, selected: null, measure: (text) => 10 * text.length });
  /** @type {(child: Child) => Shape[]} */
  const within = (child) => (typeof child === "string" ? [] : [child, ...child.children.flatMap(within)]);
  const group = shapes.flatMap(within).find(({ attributes }) => attributes["data-lane"] === lane);
  return /** @type {Shape[]} */ (group?.children ?? []).flatMap(({ attributes, children }) => {
    const [first, kind] = [/** @type {Shape} */ (children[0]), String(attributes.class)];
    if (kind.startsWith("badge")) return [];
    if (!kind.startsWith("bar")) return first.children;
    const fromMs = Number(first.attributes.x) - plotLeft;
    return `${kind.slice(4)} ${fromMs}-${fromMs + Number(first.attributes.width)}`;
  });
}

/** @type {[number, object][]} work ahead twice, a draft at a pause, work ahead, and a last draft */
const REPAIRS = [100, 300, 500, 800, 1000].flatMap((ms, index) => {
  const [reply, ahead] = [index + 1, ms !== 500 && ms !== 1000];
  /** @type {[number, object][]} */
  const entries = [
    [ms, { type: "llm_ended", request: index, outcome: "cancelled" }],
    [ms, { type: "draft_discarded", reply: index, reason: "words_changed" }],
    [ms, { type: "draft_started", reply, turn: 1, text: "Hi", ahead, repairs: index }],
    [ms, { type: "llm_requested", request: reply, reply, hidden: true, repairs: index }],
  ];
  return entries.slice(index ? 0 : 2);
});

test("a run of repairs is one bar, and only the draft at a pause is discarded", () => {
  const bars = drawnIn("llm", REPAIRS).filter((shape) => /\d-\d/.test(String(shape)));
  assert.deepEqual(bars, ["ahead 100-500", "ahead 800-1000", "discarded 500-800", "hidden 1000-1500"]);
});

test("work ahead takes no draft's number", () => {
  const { drafts } = folded(...REPAIRS.map(([, body]) => body));
  assert.deepEqual(drafts.map(titleOf), ["Draft 1 discarded", "Draft 2 hidden"]);
});

test("only the work done before a draft was kept is marked as kept", () => {
  /** @type {(endMs: number, ...more: [number, object][]) => [number, object][]} */
  const draft = (endMs, ...more) => [
    [100, { type: "draft_started", reply: 1, turn: 1, text: "Hi" }],
    [100, { type: "llm_requested", request: 1, reply: 1, hidden: true }],
    [endMs, { type: "llm_ended", request: 1, outcome: "finished" }],
    ...more,
  ];
  /** @type {[number, object][]} */
  const kept = [
    [500, { type: "draft_kept", reply: 1 }],
    [500, { type: "turn_confirmed", turn: 1, reply: 1, text: "Hi", end_ms: 0 }],
  ];
  const dropped = { type: "reply_finished", reply: 1, text: "", heard: "", outcome: "dropped" };
  assert.deepEqual(drawnIn("llm", draft(300)), ["hidden 100-1500", "hidden 100-300", "Draft 1 hidden"]);
  assert.deepEqual(drawnIn("llm", draft(300, ...kept)), [
    "kept waiting 100-500",
    "kept 100-300",
    "Draft 1 kept",
  ]);
  assert.deepEqual(drawnIn("llm", draft(800, ...kept)), ["played 500-800", "kept 100-500", "Draft 1 kept"]);
  assert.deepEqual(drawnIn("llm", draft(800, ...kept, [900, dropped])), [
    "discarded 100-800",
    "Draft 1 discarded",
  ]);

  /** @type {(proposedMs: number) => [number, object][]} */
  const call = (proposedMs) => [
    [proposedMs, { type: "tool_proposed", call: 1, reply: 1, name: "book", arguments: {} }],
    [700, { type: "tool_started", call: 1 }],
  ];
  const bars = (/** @type {number} */ ms) => drawnIn("tool", draft(300, ...kept, ...call(ms))).slice(0, -1);
  assert.deepEqual(bars(300), ["kept waiting 300-500", "hidden 500-700", "played 700-1500"]);
  assert.deepEqual(bars(700), ["played 700-1500"]);

  /** @type {[number, object][]} */
  const followed = [
    call(300)[0],
    [300, { type: "tool_expected", call: 1, text: "Done" }],
    [300, { type: "llm_requested", request: 9, reply: 1, hidden: true }],
    [400, { type: "llm_ended", request: 9, outcome: "finished" }],
    ...kept,
    [500, { type: "tool_started", call: 1 }],
  ];
  const result = { type: "tool_finished", call: 1, text: "Done", failed: false };
  assert.ok(drawnIn("llm", draft(300, ...followed)).includes("hidden 300-1500"), "it awaits the real result");
  assert.ok(drawnIn("llm", draft(300, ...followed, [800, result])).includes("kept waiting 300-800"));
});

test("the STT lane has every transcript, and times the first final one from the end of speech", () => {
  /** @type {(text: string, final: boolean) => object} */
  const heard = (text, final) => ({ type: "transcript", stretch: 1, text, final, aside: null });
  /** @type {[number, object][]} */
  const spoken = [
    [50, { type: "speech_started", stretch: 1, at_ms: 0 }],
    [300, heard("One", false)],
    [600, { type: "speech_ended", stretch: 1, at_ms: 500 }],
  ];
  assert.deepEqual(drawnIn("stt", spoken), ["delay 500-1500", "Interim transcript: “One”"]);
  assert.deepEqual(
    drawnIn("stt", [...spoken, [750, heard("One tee", true)], [1200, heard("One tea", true)]]),
    [
      "delay 500-750",
      "Interim transcript: “One”",
      "Final transcript: “One tee”",
      "Corrected transcript: “One tea”",
      "final after 250 ms",
    ],
  );
  assert.equal(drawnIn("stt", [...spoken, [750, heard("", true)]]).at(-1), "Final transcript: no words");
});

const PREDICTION = { heard: "A large", confidence: 0.7, source: "memory" };

/**
 * @param {string} text the user's words
 * @param {object[]} later
 * @param {unknown} prediction
 */
function endingAfter(text, later = [], prediction = PREDICTION) {
  const model = folded(
    { type: "speech_started", stretch: 1, at_ms: 0 },
    { type: "draft_started", reply: 1, turn: 1, text: "A large soy latte.", prediction },
    { type: "transcript", stretch: 1, text },
    ...later,
  );
  const { text: own, ending } = withEnding(model, model.turns[0], text);
  return [own, ending?.text, ending?.state].filter(Boolean).join(" | ");
}

test("predicted words run ahead, and then turn solid or are struck out from the first wrong one", () => {
  const kept = [
    { type: "draft_kept", reply: 1 },
    { type: "turn_confirmed", turn: 1, reply: 1, text: "a large soy latte", end_ms: 0 },
  ];
  const discarded = [{ type: "draft_discarded", reply: 1, reason: "words_changed" }];
  assert.equal(endingAfter("A large."), "A large | soy latte. | hidden");
  assert.equal(endingAfter("A large so"), "A large so | latte. | hidden");
  assert.equal(endingAfter("a large soy latte", kept), "a large | soy latte | played");
  assert.equal(endingAfter("A large soy mocha.", discarded), "A large soy mocha. | latte. | discarded");
  assert.equal(endingAfter("A large soy latte, hot.", discarded), "A large soy latte, hot.");
});

test("a malformed prediction, chance or count shows nothing", () => {
  for (const bad of [null, "0.5", -1, 1.5, true, [1], { toString: 1, valueOf: 1 }]) {
    for (const prediction of [bad, { ...PREDICTION, confidence: bad }, { ...PREDICTION, heard: [bad] }]) {
      assert.equal(endingAfter("A large", [], prediction), "A large");
    }
    const why = (/** @type {object} */ fields) => whyOf(folded({ type: "wait_started", ...fields }).waits[0]);
    assert.equal(why({ confidence: bad, reasons: ["voice_falls"] }), "");
    assert.equal(why({ confidence: 0.5, reasons: [bad, "constructor"] }), "50% sure you had finished.");
    /** @param {object} total */
    const table = (total) => JSON.stringify(ledger(folded({ type: "ledger", turn: { turn: 1 }, total })));
    assert.doesNotMatch(table({ predictions: bad }), /Predictions/);
    assert.match(table({ predictions: 2, prediction_hits: bad, prediction_saved_ms: bad }), /– \/ 2/);
  }
});

/** @param {Recorder} recorder */
async function firstAndLastSoundMs(recorder) {
  const samples = new Int16Array((await recorder.sound({ toMs: 3000 }).arrayBuffer()).slice(44));
  return [samples.findIndex(Boolean) / 16, (samples.findLastIndex(Boolean) + 1) / 16];
}

const twentyMs = () => new Int16Array(320).fill(1000).buffer;

test("the recorder joins frames that come unevenly, with no hole or overlap", async () => {
  const recorder = new Recorder();
  for (const endMs of [1020, 1075, 1076, 1080, 1130]) recorder.user.add(twentyMs(), endMs);
  assert.deepEqual(await firstAndLastSoundMs(recorder), [1000, 1100]);
});

test("the recorder moves a burst of delayed frames back to when they were spoken", async () => {
  const recorder = new Recorder();
  for (let count = 0; count < 50; count++) recorder.user.add(twentyMs(), 2000);
  const [firstMs, lastMs] = await firstAndLastSoundMs(recorder);
  assert.equal(lastMs - firstMs, 1000);
  assert.ok(Math.abs(lastMs - 2000) <= 100, String(lastMs));
});

/**
 * Findings with one passage and one draft.
 * @param {object} draft
 * @param {object} [more]
 * @returns {import("../../static/js/log/model.js").Findings}
 */
const findings = (draft, more = {}) => ({
  method: "speculative",
  passages: [{ source: "notes.md", title: "", text: "🦉𠮷. Owls hunt at night. Yes." }],
  drafts: [{ rationale: "", answer: "", scores: {}, ...draft }],
  clusters: [[0]],
  subsets: [[0]],
  winner: 0,
  cited: null,
  ...more,
});

test("a quotation and its short answer are found by code points", () => {
  assert.deepEqual(quotationOf(findings({ passage: 0, quote: [4, 23], span: [14, 22] }), 0), {
    rank: 0,
    before: "🦉𠮷. ",
    quote: ["Owls hunt ", "at night", "."],
    after: " Yes.",
  });
});

test("missing or hostile places in an imported recording mark nothing", () => {
  const numbers = [undefined, null, -1, 1, 0.5, "0", "length", "__proto__", {}, [0], true];
  const ranges = [[-1, 3], [3, 3], [5, 4], [0, 29], [0, 1.5], ["0", "3"], [0, 1, 2], { length: 2 }];
  for (const bad of [...numbers, ...ranges]) {
    assert.equal(quotationOf(findings({ passage: bad, quote: [4, 23] }), 0), null);
    assert.equal(quotationOf(findings({ passage: 0, quote: bad }), 0), null);
    assert.equal(quotationOf(findings({ passage: 0, quote: [4, 23], span: bad }), 0)?.quote[1], "");
    assert.equal(nearestOf(findings({}, { nearest: bad })), null);
    if (typeof bad !== "string") assert.equal(askedOf(findings({}, { asked: bad })), "");
  }
});

/**
 * @param {number} count
 * @param {number} level
 */
const framesAt = (count, level) =>
  Array.from({ length: count }, () => new Int16Array(320).fill(level).buffer);

/** @param {ArrayBuffer[]} frames */
function backlogOf(frames) {
  const backlog = new Backlog();
  for (const frame of frames) backlog.hold(frame);
  return backlog;
}

test("speech from before the connection goes out whole at its own pace, and then the backlog catches up", () => {
  const speech = framesAt(100, 5000);
  const backlog = backlogOf([...framesAt(1000, 0), ...speech, ...framesAt(1000, 10)]);
  const batches = [backlog.start(), ...framesAt(600, 0).map((frame) => backlog.exchange(frame))];
  const withSpeech = batches.filter((batch) => batch.some((frame) => speech.includes(frame)));
  assert.deepEqual(
    withSpeech.map((batch) => batch.map((frame) => speech.indexOf(frame))),
    speech.map((_frame, index) => [index]),
  );
  assert.equal(backlog.overflowed, false);
  assert.deepEqual(backlog.takeAll(), []);
});

test("during a turn, the backlog does not hurry through the silence that the wait counts", () => {
  const backlog = Object.assign(backlogOf(framesAt(100, 0)), { keepsPace: true });
  assert.equal(backlog.exchange(framesAt(1, 0)[0]).length, 1);
});

test("more speech than the backlog holds is reported, and no part of it is sent", () => {
  const backlog = backlogOf(framesAt(600, 5000));
  assert.deepEqual([...backlog.start(), ...backlog.takeAll()], []);
  assert.equal(backlog.overflowed, true);
});

/**
 * A conversation of answered turns.
 * @param {{settings: object, figures: object, typed?: boolean}[]} turns
 */
const answered = (...turns) =>
  folded(
    ...turns.flatMap(({ settings, figures, typed }, index) => [
      { type: "settings_changed", settings },
      { type: "speech_started", stretch: index, at_ms: 0, typed },
      { type: "transcript", stretch: index, text: "Hi", final: true },
      { type: "speech_ended", stretch: index, at_ms: 0 },
      { type: "turn_confirmed", turn: index + 1, reply: index, text: "Hi", end_ms: 0 },
      { type: "ledger", turn: { turn: index + 1, saved_ms: 0, wasted_tokens: 0, ...figures } },
    ]),
  ).turns;

test("the score compares only turns that differ in nothing but the mode", () => {
  const turns = answered(
    { settings: { mode: "off", wait_ms: 500 }, figures: { gap_ms: 800 } },
    { settings: { mode: "off", wait_ms: 2000 }, figures: { gap_ms: 2300 } },
    { settings: { mode: "off", wait_ms: 500 }, figures: { gap_ms: 2300 }, typed: true },
    { settings: { mode: "llm", wait_ms: 500 }, figures: { gap_ms: 600, wasted_tokens: 4 } },
    { settings: { mode: "llm-tts", wait_ms: 500 }, figures: { gap_ms: 500, wasted_tokens: 3 } },
  );
  assert.deepEqual(scoreOf(turns, turns[4]), { offMs: 800, onMs: 550, wastedTokens: 7 });
  assert.deepEqual(scoreOf(turns, turns[1]), { offMs: 2300, onMs: null, wastedTokens: 0 });
});

test("an old or damaged recording has no estimate of what a turn missed", () => {
  const estimate = (/** @type {unknown} */ missed_ms) =>
    gainOf(answered({ settings: { mode: "off" }, figures: { gap_ms: 800, missed_ms } })[0])?.otherGapMs;
  assert.equal(estimate(300), 500);
  for (const missed of [undefined, null, "300", {}, -1, 801]) assert.equal(estimate(missed), undefined);
});
