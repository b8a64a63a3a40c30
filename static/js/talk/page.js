// The Talk page: connects its buttons to a call, and the call to the board.

import { decodeClip, openMicrophone, pauseIn } from "../audio/sources.js";
import { Board } from "../board.js";
import { CLOSING, isRefusal } from "../closing.js";
import { dataAt, find } from "../dom.js";
import { _ } from "../i18n.js";
import { NOTICES } from "../log/wording.js";
import { explainFailure, offerLessons, tell } from "../notice.js";
import { Problem } from "../problem.js";
import { watchSaving } from "../recordings/save.js";
import { fetchBlob, sayAloud } from "../requests.js";
import { Call, samePartner } from "./call.js";
import { checkedChoices, watchControls } from "./controls.js";
import { watchDocuments } from "./documents.js";
import { watchForFiles } from "./files.js";
import { compareTurn, lastTurn } from "./last-turn.js";
import { watchPresenter, watchPushToTalk } from "./presenter.js";
import { serverReturns } from "./reconnect.js";
import { Keyboard, forTyping } from "./typing.js";

const TICK_MS = 1000 / 25; // fewer frames than the screen could show, because the models share this processor
const INSECURE = _(
  "Browsers allow live audio only on localhost or over HTTPS. Open this page at localhost, or serve it over HTTPS.",
);
const LOST = _(
  "The connection to the server was lost. Check that it is running, then press Talk to start again.",
);
const HELD = _(
  "This computer was slow to recognise the first words, so the sample was paused. That time does not count towards the wait.",
);
const RECONNECTING = _("The connection to the server was lost. Reconnecting…");
const BACK = _(
  "Connected again, but the agent has forgotten this conversation. It stays here, to be saved, until you start the next.",
);

const talkButton = find(document, "#talk", HTMLButtonElement);
const stopButton = find(document, "#stop", HTMLButtonElement);
const compareButton = find(document, "#compare-turn", HTMLButtonElement);
const status = find(document, "#status", HTMLElement);
const board = new Board(find(document, ".board", HTMLElement), (text, language) =>
  attempt(() => hear(text, language)),
);
const keyboard = new Keyboard((use) => attempt(() => use(currentCall(forTyping(checkedChoices())))));

/** @type {Call | null} */
let call = null;
/** @type {Call | null} the one on the board, which may have ended */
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
  compareButton.disabled = Boolean(shown?.choices.typed) || !lastTurn(board.model);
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

/**
 * The call that is under way, or a new one if that is with someone else.
 * @param {boolean} [unasked] the user did not start it, so it takes the board only once they speak
 */
function currentCall(choices = checkedChoices(), unasked = false) {
  if (call && samePartner(call.choices, choices)) return call;
  if (!isSecureContext) throw new Problem(INSECURE);
  stop();
  const started = new Call(choices, {
    onEntry(entry) {
      if (entry.type === (unasked ? "speech_started" : "ready") && shown !== started) {
        shown = started;
        board.reset();
        for (const earlier of started.tape.entries.slice(0, -1)) board.add(earlier);
        if (unasked) tell("");
      }
      if (entry.type === "tool_finished") document.body.dispatchEvent(new Event("tool-finished"));
      if (entry.type === "error") tell(_("The agent reports: %(message)s", { message: entry.message }));
      if (entry.type === "notice") tell(NOTICES[entry.kind](entry.ms));
      if (shown === started) board.add(entry);
      if (started.choices.typed) keyboard.follow(entry);
      if (["ready", "turn_confirmed"].includes(entry.type)) showState();
    },
    onHeld: () => tell(HELD),
    onLost(closeCode) {
      const [wasLive, wasListening] = [started.state === "live", started.input.listening];
      stop();
      if (closeCode === CLOSING.full) offerLessons();
      if (isRefusal(closeCode)) return; // its `error` has said why
      if (wasLive) void attempt(() => reconnect(started.choices, wasListening));
      else tell(LOST);
    },
  });
  call = started;
  started.input.gate = microphoneOpen;
  showState();
  ticker = setInterval(() => {
    if (started.state === "live" && shown === started) board.draw({ nowMs: started.nowMs, running: true });
    if (started.state === "ended") stop();
  }, TICK_MS);
  return started;
}

/** Ends the call and leaves its conversation on the page. */
function stop() {
  if (call?.state === "live" && shown === call) board.draw({ nowMs: call.nowMs, running: false });
  reconnection?.abort();
  reconnection = null;
  clearInterval(ticker);
  call?.end();
  call = null;
  keyboard.forget();
  showState();
}

/**
 * @param {import("./call.js").Choices} choices
 * @param {boolean} wasListening a sample or a key starts its own call
 */
async function reconnect(choices, wasListening) {
  const { signal } = (reconnection = new AbortController());
  tell(RECONNECTING);
  showState();
  signal.addEventListener("abort", () => tell(""));
  const isBack = await serverReturns(signal);
  if (signal.aborted) return;
  stop();
  if (!isBack) throw new Problem(LOST);
  if (wasListening) await talk(choices, true);
  if (!wasListening || call) tell(BACK);
}

async function talk(choices = checkedChoices(), unasked = false) {
  if (!isSecureContext) throw new Problem(INSECURE);
  // Asked for first, so that a refusal leaves the last conversation on the page.
  const stream = await openMicrophone();
  const current = currentCall(choices, unasked);
  current.input.listen(stream);
  stream.getAudioTracks()[0].addEventListener("ended", () => {
    current.input.stopListening();
    tell(_("The microphone was disconnected. Plug it in and press Talk again."));
    showState();
  });
  await current.connected;
}

/**
 * @param {string} url
 * @param {string} persona the one that the sample's words are meant for
 */
async function playSample(url, persona) {
  const current = currentCall({ ...checkedChoices(), persona, language: "en" });
  const clip = await decodeClip(await fetchBlob(url));
  // A sample's pause is there to show a draft, which cannot start until the words before it are recognised.
  await current.play(clip, pauseIn(clip));
}

/** @param {File} file */
async function playFile(file) {
  const clip = await decodeClip(file);
  // A drop does not count as a click, and until there has been one the browser keeps the page silent.
  if (!navigator.userActivation.hasBeenActive) {
    tell(_("Click anywhere on the page to play the file."));
    await new Promise((clicked) => addEventListener("click", clicked, { once: true }));
    tell("");
  }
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
  if (url && persona) void attempt(() => playSample(url, persona));
});
compareButton.addEventListener("click", () => {
  const [from, turn] = [shown, lastTurn(board.model)];
  if (from && turn) void attempt(() => compareTurn(from, turn));
});
watchSaving(() => shown?.tape ?? null);
watchPresenter(() => (talkButton.hidden ? stopButton : talkButton).click());
watchPushToTalk((open) => {
  microphoneOpen = open;
  if (call) call.input.gate = open;
});
watchDocuments();
watchForFiles((file) => attempt(() => playFile(file)));
watchControls((choices, before) => {
  const { settings } = call?.choices.typed ? forTyping(choices) : choices;
  if (samePartner(choices, before)) return call?.change(settings);
  // Another language may first need its models.
  const carryOn = call?.input.listening && choices.language === before.language;
  shown = null;
  stop();
  board.reset();
  if (carryOn) void attempt(talk);
});
document.body.addEventListener("htmx:afterSettle", showState);

if (!isSecureContext) tell(INSECURE);
showState();
