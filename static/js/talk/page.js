// The Talk page: connects its buttons to a call, and the call to the view.

import { decodeClip, pauseIn } from "../audio/sources.js";
import { ConversationView } from "../conversation-view.js";
import { CLOSE_CODES, isRefusal } from "../close-codes.js";
import { dataAt, find } from "../dom.js";
import "../double-click.js";
import { _ } from "../i18n.js";
import { explainFailure, offerLessons, showNotice, withdrawNotice } from "../notice.js";
import "../popover.js";
import { Problem } from "../problem.js";
import { fetchBlob, sayAloud } from "../requests.js";
import { announceLastTurn } from "./announcer.js";
import { Call, sameAgent } from "./call.js";
import { choosePersona, resendControls, shownChoices, watchControls } from "./controls.js";
import { Conversations } from "./conversations.js";
import { watchDocuments } from "./documents.js";
import { watchForFiles } from "./files.js";
import { GainView } from "./gain.js";
import { compareTurn, lastTurn } from "./last-turn.js";
import { watchPresenter, watchPushToTalk } from "./presenter.js";
import { serverReturns } from "./reconnect.js";
import { Remarks } from "./remarks.js";
import { TypingBox } from "./typing.js";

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
const WORDS_LOST = _("Connecting took too long to keep what you said meanwhile. Please say it again.");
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
const conversations = new Conversations(view, showState);
const gainView = new GainView(() => call?.input.mute());
const typingBox = new TypingBox((use) => attempt(() => use(currentCall())));

/** @type {Call | null} */
let call = null;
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
  disable("[data-sample]", "loading" in models); // they fall back on English, so they need no other download
  talkButton.hidden = listening;
  stopButton.hidden = (!call || call.ended || call.state === "new") && !reconnection;
  find(document, "#afterwards", HTMLElement).hidden = !conversations.shown;
  compareButton.disabled = !lastTurn(view.model);
  gainView.show(conversations.shown, view.model);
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
const showBlocked = (blocked) => (blocked ? showNotice(BLOCKED) : withdrawNotice(BLOCKED));

/**
 * The current call, or a new one if there is none with this persona, language and engines.
 * @param {boolean} [automatic] the user did not start it, so it is shown only once they speak
 */
function currentCall(choices = shownChoices(), automatic = false) {
  const { remembered } = choices;
  if (call && !call.ended && sameAgent(call.choices, choices) && (!remembered || call.choices.remembered)) {
    showBlocked(call.device.blocked); // every action starts by clearing the notice
    call.change(choices.settings); // a sample may have had its own
    return call;
  }
  if (!isSecureContext) throw new Problem(INSECURE);
  stop();
  const remarks = new Remarks();
  const started = new Call(choices, {
    onEntry(entry) {
      conversations.add(started, entry, automatic);
      if (conversations.shown === started) withdrawNotice(RECONNECTED);
      if (entry.type === "tool_finished") document.body.dispatchEvent(new Event("tool-finished"));
      if (entry.type === "reply_finished" && started.choices.settings.draft_on === "prediction")
        document.body.dispatchEvent(new Event("sentence-said"));
      // A sample may have settings of its own, which last for its turn.
      if (entry.type === "reply_finished" && entry.outcome !== "dropped")
        started.change(shownChoices().settings);
      if (entry.type === "reply_finished" && entry.outcome !== "dropped") announceLastTurn(view.model);
      remarks.follow(entry);
      typingBox.follow(entry);
      if (["ready", "ledger"].includes(entry.type)) showState();
    },
    onChange: showState,
    onBlocked: showBlocked,
    onHeld: () => remarks.show(SAMPLE_PAUSED),
    onWordsLost: () => remarks.show(WORDS_LOST),
    onUnplugged() {
      showNotice(_("The microphone was disconnected. Plug it in and press Talk again."));
      showState();
    },
    onLost(closeCode) {
      const [wasLive, wasListening] = [started.state === "live", started.input.listening];
      stop();
      if (closeCode === CLOSE_CODES.full) offerLessons();
      if (isRefusal(closeCode)) return; // its `error` event has given the reason
      if (wasLive) void attempt(() => reconnect(wasListening));
      else showNotice(LOST);
    },
  });
  call = started;
  started.input.gate = microphoneOpen;
  ticker = setInterval(() => (started.ended ? stop() : drawCall(true)), TICK_MS);
  return started;
}

/** @param {boolean} running */
function drawCall(running) {
  if (call?.state === "live" && conversations.shown === call) view.draw({ nowMs: call.nowMs, running });
}

/** Ends the call and leaves its conversation on the page. */
function stop() {
  drawCall(false);
  reconnection?.abort();
  reconnection = null;
  clearInterval(ticker);
  call?.end();
  call = null;
  typingBox.forget();
  showState();
}

/** @param {boolean} wasListening if not, the next sample or keystroke starts a call */
async function reconnect(wasListening) {
  const { signal } = (reconnection = new AbortController());
  showNotice(RECONNECTING);
  showState();
  signal.addEventListener("abort", () => showNotice(""));
  const isBack = await serverReturns(signal);
  if (signal.aborted) return;
  stop();
  if (!isBack) throw new Problem(LOST);
  resendControls();
  if (wasListening) await talk(true);
  if (!wasListening || (call && call !== conversations.shown)) showNotice(RECONNECTED);
}

async function talk(automatic = false) {
  const current = currentCall(shownChoices(), automatic);
  await current.listen().finally(() => current.state === "new" && current.end());
}

/**
 * The sample is in the chosen language if that is ready, and otherwise in English.
 * @param {Event} click on a sample's button
 * @param {string} persona the one that the sample's words are meant for. It stays chosen afterwards
 */
async function playSample(click, persona) {
  const language = document.querySelector("#models[data-ready]") ? shownChoices().language : "en";
  const inLanguage = (/** @type {string} */ name) =>
    dataAt(click, `${name}-${language}`) ?? dataAt(click, name);
  const remembered = inLanguage("remembered"); // what the sample's speaker has said before
  if (shownChoices().persona !== persona) stop(); // or the change would open the microphone again
  choosePersona(persona);
  const choices = { ...shownChoices(), language };
  const settings = { ...choices.settings, draft_on: "prediction" };
  const current = currentCall(remembered ? { ...choices, settings, remembered } : choices);
  const clip = await decodeClip(await fetchBlob(inLanguage("sample") ?? ""));
  // A sample's pause is there to show a draft, which cannot start until the words before it are recognised.
  await current.play(clip, pauseIn(clip));
}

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
  const persona = dataAt(event, "sample") && dataAt(event, "persona");
  if (persona) void attempt(() => playSample(event, persona));
  const sentence = dataAt(event, "say");
  if (sentence) typingBox.add(sentence);
});
compareButton.addEventListener("click", () => {
  const [from, turn] = [conversations.shown, lastTurn(view.model)];
  if (from && turn) void attempt(() => compareTurn(from, turn));
});
watchPresenter(() => (talkButton.hidden ? stopButton : talkButton).click());
watchPushToTalk((open) => {
  microphoneOpen = open;
  if (call) call.input.gate = open;
});
watchDocuments();
watchForFiles((file) => attempt(() => playFile(file)));
watchControls((choices, before) => {
  if (sameAgent(choices, before)) return call?.change(choices.settings);
  if (!call) return; // a reconnection goes on, with the new choices
  // Another language may first need its models.
  const keepListening = call.input.listening && choices.language === before.language;
  stop();
  if (keepListening) void attempt(() => talk(true));
});
document.body.addEventListener("htmx:afterSettle", showState);

if (!isSecureContext) showNotice(INSECURE);
showState();
