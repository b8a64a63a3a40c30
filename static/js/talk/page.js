// The Talk page: connects its buttons to a call, and the call to the view.

import { decodeClip, openMicrophone, pauseIn } from "../audio/sources.js";
import { ConversationView } from "../conversation-view.js";
import { CLOSE_CODES, isRefusal } from "../close-codes.js";
import { dataAt, find } from "../dom.js";
import { _ } from "../i18n.js";
import { NOTICES } from "../log/wording.js";
import { explainFailure, offerLessons, showNotice } from "../notice.js";
import "../popover.js";
import { Problem } from "../problem.js";
import { watchSaving } from "../recordings/save.js";
import { fetchBlob, sayAloud } from "../requests.js";
import { Call, sameAgent } from "./call.js";
import { checkedChoices, watchControls } from "./controls.js";
import { watchDocuments } from "./documents.js";
import { watchForFiles } from "./files.js";
import { compareTurn, lastTurn } from "./last-turn.js";
import { watchPresenter, watchPushToTalk } from "./presenter.js";
import { serverReturns } from "./reconnect.js";
import { TypingBox, forTyping } from "./typing.js";

const TICK_MS = 1000 / 25; // fewer frames than the screen could show, because the models share this processor
const INSECURE = _(
  "Browsers allow live audio only on localhost or over HTTPS. Open this page at localhost, or serve it over HTTPS.",
);
const LOST = _(
  "The connection to the server was lost. Check that it is running, then press Talk to start again.",
);
const SAMPLE_PAUSED = _(
  "This computer was slow to recognise the first words, so the sample was paused. That time does not count towards the wait.",
);
const BLOCKED = _(
  "Click anywhere on the page to start the sound. If it does not start, check that a speaker is connected.",
);
const RECONNECTING = _("The connection to the server was lost. Reconnecting…");
const RECONNECTED = _(
  "Connected again, but the agent has forgotten this conversation. It stays here, to be saved, until you start the next.",
);

const talkButton = find(document, "#talk", HTMLButtonElement);
const stopButton = find(document, "#stop", HTMLButtonElement);
const compareButton = find(document, "#compare-turn", HTMLButtonElement);
const status = find(document, "#status", HTMLElement);
const view = new ConversationView(find(document, ".board", HTMLElement), (text, language) =>
  attempt(() => hear(text, language)),
);
const typingBox = new TypingBox((use) => attempt(() => use(currentCall(forTyping(checkedChoices())))));

/** @type {Call | null} */
let call = null;
/** @type {Call | null} the call that is shown, which may have ended */
let shown = null;
/** @type {AbortController | null} */
let reconnection = null;
let microphoneOpen = true;
/** @type {ReturnType<typeof setInterval> | undefined} */
let ticker;

/** @param {() => Promise<void>} action */
const attempt = (action) => explainFailure(action).then(showState);

function showState() {
  const focused = document.activeElement;
  const listening = call?.input.listening ?? false;
  const models = find(document, "#models", HTMLElement).dataset;
  disable("button.starts", !("ready" in models));
  disable("[data-sample]", "loading" in models); // they are in English, so they need no other language's models
  talkButton.hidden = listening;
  stopButton.hidden = !call && !reconnection;
  find(document, "#afterwards", HTMLElement).hidden = !shown;
  compareButton.disabled = Boolean(shown?.choices.typed) || !lastTurn(view.model);
  if (focused === talkButton && listening) stopButton.focus();
  if (focused === stopButton && stopButton.hidden) talkButton.focus();
  status.textContent = call?.state === "connecting" ? _("Connecting…") : listening ? _("Listening") : "";
}

/**
 * @param {string} selector
 * @param {boolean} disabled
 */
function disable(selector, disabled) {
  for (const button of document.querySelectorAll(selector)) button.toggleAttribute("disabled", disabled);
}

/** @param {boolean} blocked */
function showBlocked(blocked) {
  if (blocked) showNotice(BLOCKED);
  else if (find(document, "#notice [role=alert]", HTMLElement).textContent === BLOCKED) showNotice("");
}

/**
 * The current call, or a new one if there is none with this persona, language, engines and input.
 * @param {boolean} [automatic] the user did not start it, so it is shown only once they speak
 */
function currentCall(choices = checkedChoices(), automatic = false) {
  if (call && sameAgent(call.choices, choices)) {
    showBlocked(call.device.blocked); // every action starts by clearing the notice
    return call;
  }
  if (!isSecureContext) throw new Problem(INSECURE);
  stop();
  const started = new Call(choices, {
    onEntry(entry) {
      if (entry.type === (automatic ? "speech_started" : "ready") && shown !== started) {
        shown = started;
        view.reset();
        for (const earlier of started.recorder.entries.slice(0, -1)) view.add(earlier);
        if (automatic) showNotice("");
      }
      if (entry.type === "tool_finished") document.body.dispatchEvent(new Event("tool-finished"));
      if (entry.type === "reply_finished" && started.choices.settings.draft_on === "prediction")
        document.body.dispatchEvent(new Event("sentence-said"));
      if (entry.type === "error") showNotice(_("The agent reports: %(message)s", { message: entry.message }));
      if (entry.type === "notice") showNotice(NOTICES[entry.kind](entry.ms));
      if (shown === started) view.add(entry);
      if (started.choices.typed) typingBox.follow(entry);
      if (["ready", "turn_confirmed"].includes(entry.type)) showState();
    },
    onBlocked: showBlocked,
    onHeld: () => showNotice(SAMPLE_PAUSED),
    onLost(closeCode) {
      const [wasLive, wasListening] = [started.state === "live", started.input.listening];
      stop();
      if (closeCode === CLOSE_CODES.full) offerLessons();
      if (isRefusal(closeCode)) return; // its `error` event has given the reason
      if (wasLive) void attempt(() => reconnect(started.choices, wasListening));
      else showNotice(LOST);
    },
  });
  call = started;
  started.input.gate = microphoneOpen;
  showState();
  ticker = setInterval(() => {
    if (started.state === "live" && shown === started) view.draw({ nowMs: started.nowMs, running: true });
    if (started.state === "ended") stop();
  }, TICK_MS);
  return started;
}

/** Ends the call and leaves its conversation on the page. */
function stop() {
  if (call?.state === "live" && shown === call) view.draw({ nowMs: call.nowMs, running: false });
  reconnection?.abort();
  reconnection = null;
  clearInterval(ticker);
  call?.end();
  call = null;
  typingBox.forget();
  showState();
}

/**
 * @param {import("./call.js").Choices} choices
 * @param {boolean} wasListening if not, the next sample or keystroke starts a call
 */
async function reconnect(choices, wasListening) {
  const { signal } = (reconnection = new AbortController());
  showNotice(RECONNECTING);
  showState();
  signal.addEventListener("abort", () => showNotice(""));
  const isBack = await serverReturns(signal);
  if (signal.aborted) return;
  stop();
  if (!isBack) throw new Problem(LOST);
  if (wasListening) await talk(choices, true);
  if (!wasListening || call) showNotice(RECONNECTED);
}

async function talk(choices = checkedChoices(), automatic = false) {
  if (!isSecureContext) throw new Problem(INSECURE);
  // The microphone is requested first, so that a refusal leaves the last conversation on the page.
  const stream = await openMicrophone();
  const current = currentCall(choices, automatic);
  current.input.listen(stream);
  stream.getAudioTracks()[0].addEventListener("ended", () => {
    current.input.stopListening();
    showNotice(_("The microphone was disconnected. Plug it in and press Talk again."));
    showState();
  });
  await current.connected;
}

/**
 * @param {string} url
 * @param {string} persona the one that the sample's words are meant for
 * @param {string | null} remembered what the sample's speaker has said before
 */
async function playSample(url, persona, remembered) {
  const choices = { ...checkedChoices(), persona, language: "en" };
  const current = currentCall(remembered ? { ...predicting(choices), remembered } : choices);
  const clip = await decodeClip(await fetchBlob(url));
  // A sample's pause is there to show a draft, which cannot start until the words before it are recognised.
  await current.play(clip, pauseIn(clip));
}

/** @param {import("./call.js").Choices} choices */
const predicting = (choices) => ({ ...choices, settings: { ...choices.settings, draft_on: "prediction" } });

/** @param {File} file */
async function playFile(file) {
  const clip = await decodeClip(file);
  await currentCall().play(clip);
}

/**
 * @param {string} text
 * @param {string} language
 */
async function hear(text, language) {
  // The agent must not take a discarded draft for the user's next turn.
  const unmute = call?.input.mute();
  await sayAloud(text, language).finally(unmute);
}

talkButton.addEventListener("click", () => attempt(talk));
stopButton.addEventListener("click", stop);
document.addEventListener("click", (event) => {
  const [url, persona] = [dataAt(event, "sample"), dataAt(event, "persona")];
  if (url && persona) void attempt(() => playSample(url, persona, dataAt(event, "remembered")));
});
compareButton.addEventListener("click", () => {
  const [from, turn] = [shown, lastTurn(view.model)];
  if (from && turn) void attempt(() => compareTurn(from, turn));
});
watchSaving(() => shown?.recorder ?? null);
watchPresenter(() => (talkButton.hidden ? stopButton : talkButton).click());
watchPushToTalk((open) => {
  microphoneOpen = open;
  if (call) call.input.gate = open;
});
watchDocuments();
watchForFiles((file) => attempt(() => playFile(file)));
watchControls((choices, before) => {
  const own = call?.choices.remembered ? predicting(choices) : choices;
  const { settings } = call?.choices.typed ? forTyping(own) : own;
  if (sameAgent(choices, before)) return call?.change(settings);
  // Another language may first need its models.
  const keepListening = call?.input.listening && choices.language === before.language;
  shown = null;
  stop();
  view.reset();
  if (keepListening) void attempt(talk);
});
document.body.addEventListener("htmx:afterSettle", showState);

if (!isSecureContext) showNotice(INSECURE);
showState();
