// The Compare page: starts and stops the runs, and shows their timelines, tables and plots.

import { find, patch } from "../dom.js";
import "../double-click.js";
import { _, milliseconds } from "../i18n.js";
import { MODES } from "../log/wording.js";
import { explainFailure } from "../notice.js";
import { watchForFiles } from "../talk/files.js";
import { chosenSettings, chosenUtterance, offerFile, offerTurn } from "./controls.js";
import { VERDICTS, figures } from "./figures.js";
import { runOnServer } from "./socket.js";
import { AlignedRuns } from "./aligned-runs.js";
import { takeHandedOverTurn } from "./utterance.js";

/**
 * @import { Message } from "./socket.js"
 *
 * @typedef {(utterance: AudioBuffer, signal: AbortSignal) => Promise<string | null>} Work
 * Resolves to the status text to show, or to null if it was stopped
 */

const results = find(document, "#results", HTMLElement);
const verdict = find(document, "#verdict", HTMLElement);
const sweepCard = find(document, "#sweep", HTMLElement);
const sweepButton = find(sweepCard, "button", HTMLButtonElement);
const startButton = find(document, "#start", HTMLButtonElement);
const stopButton = find(document, "#stop", HTMLButtonElement);
const status = find(document, "#progress p", HTMLElement);
const bar = find(document, "#progress progress", HTMLProgressElement);
const timelines = new AlignedRuns(results);

/** @type {AbortController | null} */
let running = null;
let startWhenReady = false;
let lastStarter = startButton; // gets the keyboard's focus back from Stop

/** @type {Work} */
async function compare(utterance, signal) {
  const settings = chosenSettings();
  const table = find(results, ".figures", HTMLElement);
  let words = "";
  /** @type {import("./run.js").Run | undefined} */
  let run;

  function clearResults() {
    timelines.reset({ speechEndMs: 1000 * utterance.duration, gapMs: Number(settings.wait_ms) });
    patch(table, []);
    verdict.textContent = "";
  }

  /** @param {Message} message */
  function onMessage(message) {
    showProgress(message);
    if (message.type === "run_started") {
      if (message.number === 1) clearResults(); // not sooner, so that a refusal leaves the last results
      run = message.repeat === 1 ? timelines.runs.get(message.settings.mode) : undefined;
      results.hidden = false;
      find(document, "#invitation", HTMLElement).hidden = true;
    }
    if (message.type === "event") run?.add(message.event);
    if (message.type === "audio") run?.recording.addAudio(message.pcm);
    if (message.type === "run_finished") {
      run?.finish(utterance, message.outcome.speech_end_ms);
      run = undefined;
      words = message.summaries[0].text;
      patch(table, figures(message.summaries, { sweep: false }));
    }
  }

  const finished = await runOnServer(utterance, settings, onMessage, signal).finally(() => run?.reset());
  if (!finished) return null;
  verdict.textContent = `${_("Heard: “%(words)s”", { words })} ${VERDICTS[finished.verdict]}`;
  return "";
}

/** @type {Work} */
async function sweep(utterance, signal) {
  const [table, plots] = [find(sweepCard, ".figures", HTMLElement), find(sweepCard, ".plots", HTMLElement)];
  const waits = find(sweepCard, "input", HTMLInputElement).value;

  /** @param {Message} message */
  function onMessage(message) {
    showProgress(message);
    if (message.type !== "run_finished") return;
    plots.replaceChildren(); // the last sweep stays until this one has a result
    patch(table, figures(message.summaries, { sweep: true }));
    table.hidden = false;
  }

  const finished = await runOnServer(utterance, { ...chosenSettings(), waits }, onMessage, signal);
  for (const svg of finished?.plots ?? []) {
    plots.append(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
  }
  return finished && _("The sweep is done.");
}

/** @param {Message} message */
function showProgress({ type, number, of, settings }) {
  if (type === "queued") status.textContent = _("Waiting for another comparison to finish…");
  if (type === "warming") status.textContent = _("Warming up the engines…");
  if (type !== "run_started") return;
  Object.assign(bar, { max: of, value: number - 1 });
  status.textContent = _("Run %(number)s of %(of)s: %(mode)s, wait %(wait)s", {
    number,
    of,
    mode: MODES[settings.mode],
    wait: milliseconds(settings.wait_ms),
  });
}

/** @param {Work} work */
function start(work) {
  if (running) return;
  const { signal } = (running = new AbortController());
  lastStarter = work === sweep ? sweepButton : startButton;
  timelines.pause();
  bar.removeAttribute("value");
  showButtons();
  void explainFailure(async () => {
    let finalStatus = "";
    try {
      finalStatus = (await work(await chosenUtterance(), signal)) ?? _("Stopped.");
    } finally {
      [running, status.textContent] = [null, finalStatus];
      showButtons();
    }
  });
}

function showButtons() {
  const loading = Boolean(document.querySelector("#models[data-loading]"));
  const [usable, other] = running ? [stopButton, lastStarter] : [lastStarter, stopButton];
  const hadFocus = document.activeElement === other;
  stopButton.hidden = bar.hidden = !running;
  startButton.disabled = sweepButton.disabled = loading || Boolean(running);
  if (hadFocus) usable.focus({ preventScroll: true });
  if (startWhenReady && !loading) {
    startWhenReady = false;
    start(compare);
  }
}

for (const [selector, work] of Object.entries({ "#compare": compare, "#sweep form": sweep })) {
  find(document, selector, HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    start(work);
  });
}
stopButton.addEventListener("click", () => running?.abort());
addEventListener("pagehide", () => running?.abort());
document.body.addEventListener("htmx:afterSettle", showButtons);
watchForFiles((file) => explainFailure(() => offerFile(file)));

void explainFailure(async () => {
  const turn = takeHandedOverTurn();
  if (turn) await offerTurn(turn);
  startWhenReady = Boolean(turn);
}).then(showButtons);
