// A lesson as a series of slides: the prediction, a run of each case, and the result.
// It announces its state with a "lesson-state" event on the document, and takes one from "lesson-follow".
// "lesson-step" and "lesson-seek" do the same for its place in a run.

import { dataAt, find } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure, showNotice } from "../notice.js";
import { isPageKey } from "../replay/keys.js";
import { AS_WRITTEN, queryOf, stateIn, writeAddress } from "./address.js";
import { LessonControls } from "./controls.js";
import { choiceForKey, showPrediction, storedPrediction, storePrediction } from "./prediction.js";
import { RunView } from "./run-view.js";

/** @param {string} id */
const part = (id) => find(document, `#${id}`, HTMLElement);

const tabs = [...part("slides").querySelectorAll("button")];
const slides = tabs.map((tab) => tab.dataset.name ?? "");
const [PREDICT, RESULT] = [0, tabs.length - 1];
const runView = new RunView(part("watch"), (direction) => goTo(slide + direction, direction < 0));
const controls = new LessonControls(find(document, "#knobs", HTMLFormElement), () => {
  void explainFailure(runAgain);
  record();
});
let slide = PREDICT;
/** @type {string | null} */
let announced = null;
let openings = 0;

/** @param {number} number */
const isRun = (number) => number !== PREDICT && number !== RESULT;

/**
 * @param {number} number
 * @param {boolean} [atEnd] whether to show a run at its end
 */
function showSlide(number, atEnd = false) {
  slide = number;
  if (slide !== PREDICT) unlockSlides();
  tabs.forEach((tab, index) => (tab.ariaPressed = String(index === slide)));
  part("predict").hidden = slide !== PREDICT;
  part("knobs").hidden = slide === PREDICT;
  part("watch").hidden = !isRun(slide);
  part("result").hidden = part("afterwards").hidden = slide !== RESULT;
  controls.wantsPlot = slide === RESULT;
  controls.loadPlot().catch((error) => showNotice(error.message));
  if (isRun(slide)) runView.show(controls.runs, slide - 1, atEnd ? Infinity : 0);
  else runView.pause();
  scrollTo(0, 0);
}

function unlockSlides() {
  for (const tab of tabs) tab.disabled = false;
}

function focusSlide() {
  const selector = isRun(slide) ? "#watch [data-play=toggle]" : slide === RESULT ? "#verdict" : "#question";
  find(document, selector, HTMLElement).focus({ preventScroll: true });
}

/**
 * @param {number} number
 * @param {boolean} [atEnd]
 */
function goTo(number, atEnd = false) {
  if (tabs[number]?.disabled !== false) return;
  showSlide(number, atEnd);
  focusSlide();
  record();
}

async function runAgain() {
  const run = controls.loadRun().then(() => isRun(slide) && runView.showAgain(controls.runs, slide - 1));
  await Promise.all([run, controls.loadPlot()]);
}

function record(mayPush = true) {
  const state = { slide: slides[slide], ...controls.changes };
  writeAddress(state, mayPush);
  if (queryOf(state) === announced) return;
  announced = queryOf(state);
  document.dispatchEvent(new CustomEvent("lesson-state", { detail: { query: announced } }));
}

/** @param {string} query if it cannot be shown, the lesson is shown as written, with a notice */
async function open(query) {
  const opening = ++openings;
  let [state, notice] = [AS_WRITTEN, ""];
  try {
    state = stateIn(query, { slides, ...controls.allowed });
    controls.changes = state;
    if (Object.entries(state.moves).some(([name, value]) => valueOf(name) !== value)) {
      notice = _(
        "This copy does not have the run in the address, so it shows the nearest one. See the sliders.",
      );
    }
    await controls.loadRun();
  } catch (error) {
    if (opening !== openings) return;
    notice = `${/** @type {Error} */ (error).message} ${_("The lesson is shown as written.")}`;
    controls.changes = state = AS_WRITTEN;
    await explainFailure(() => controls.loadRun());
  }
  if (opening !== openings) return;
  showNotice(notice);
  const hadFocus = document.hasFocus() && slide !== slides.indexOf(state.slide);
  showSlide(slides.indexOf(state.slide));
  if (isRun(slide) && controls.isChanged) runView.showAgain(controls.runs, slide - 1);
  if (hadFocus) focusSlide();
  record(false);
}

/** @param {string} slider */
const valueOf = (slider) => find(document, `#${slider}`, HTMLInputElement).valueAsNumber;

/** @param {Element} [chosen] */
function predict(chosen) {
  showPrediction(chosen);
  storePrediction(chosen);
  unlockSlides();
  goTo(PREDICT + 1);
}

/** @param {string} safeguard */
async function showBug(safeguard) {
  controls.changes = { ...controls.changes, broken: safeguard };
  await controls.loadRun();
  const withBug = controls.runs.findIndex(({ steps }) => steps.some(({ isBug }) => isBug));
  goTo(1 + Math.max(0, withBug));
}

document.body.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const [tab, choice] = [tabs.find((tab) => tab.contains(target)), target.closest("#predict [data-choice]")];
  const safeguard = dataAt(event, "break");
  if (tab) goTo(tabs.indexOf(tab));
  if (choice) predict(choice);
  if (safeguard) void explainFailure(() => showBug(safeguard));
});

// During a run the player handles these keys, and calls back for a step past either end.
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || !isPageKey(event) || isRun(slide)) return;
  const choice = slide === PREDICT && choiceForKey(event.key);
  const forward = ["ArrowRight", "PageDown"].includes(event.key);
  if (choice) predict(choice);
  else if (["ArrowLeft", "PageUp"].includes(event.key)) goTo(slide - 1, true);
  else if (event.key === "PageDown" && tabs[RESULT].disabled)
    predict(); // a clicker has no key for a choice
  else if (forward && slide === PREDICT) goTo(slide + 1);
  else if (forward) goToNextLesson(event);
  else return;
  event.preventDefault();
});

/**
 * It takes two presses, so that an accidental one does not leave the result.
 * @param {KeyboardEvent} event
 */
function goToNextLesson({ repeat }) {
  if (document.activeElement !== part("next")) part("next").focus();
  else if (!repeat) part("next").click();
}

addEventListener("popstate", () => void open(location.search));
document.addEventListener("lesson-follow", (event) => {
  const { query } = /** @type {CustomEvent<{query: string}>} */ (event).detail;
  if (query !== queryOf({ slide: slides[slide], ...controls.changes })) void open(query);
  else openings++; // an earlier state may still be loading
});
runView.onMove = (/** @type {string} */ step, /** @type {number} */ atMs) => {
  document.dispatchEvent(new CustomEvent("lesson-step", { detail: { step, atMs } }));
};
document.addEventListener("lesson-seek", (event) => {
  if (isRun(slide)) runView.seek(controls.runs, slide - 1, /** @type {CustomEvent} */ (event).detail);
});

const address = new URLSearchParams(location.search);
if (address.get("embed") === "1") Object.assign(part("next"), { search: "embed=1" });
if (!history.state && !address.has("slide")) storePrediction(undefined); // the lesson is being started afresh
showPrediction(storedPrediction());
if (storedPrediction()) unlockSlides();
// By then the page's other modules are listening.
document.addEventListener("DOMContentLoaded", () => void open(location.search));
