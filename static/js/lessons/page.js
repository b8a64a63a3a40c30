// A lesson as a series of slides: the prediction, a run of each case, and the result.

import { dataAt, find } from "../dom.js";
import { _ } from "../i18n.js";
import { isPageKey } from "../replay/keys.js";
import { LessonControls } from "./controls.js";
import { RunView } from "./run-view.js";

/** @param {string} id */
const part = (id) => find(document, `#${id}`, HTMLElement);

const tabs = [...part("slides").querySelectorAll("button")];
const [PREDICT, RESULT] = [0, tabs.length - 1];
const runView = new RunView(part("watch"), (direction) => showSlide(slide + direction, direction < 0));
const controls = new LessonControls(find(document, "#knobs", HTMLFormElement), () => {
  if (isRun(slide)) runView.showAgain(controls.runs, slide - 1);
});
let slide = PREDICT;

/** @param {number} number */
const isRun = (number) => number !== PREDICT && number !== RESULT;

/**
 * @param {number} number
 * @param {boolean} [atEnd] whether to show a run at its end
 */
function showSlide(number, atEnd = false) {
  if (tabs[number]?.disabled !== false) return;
  slide = number;
  tabs.forEach((tab, index) => (tab.ariaPressed = String(index === slide)));
  part("predict").hidden = slide !== PREDICT;
  part("knobs").hidden = slide === PREDICT;
  part("watch").hidden = !isRun(slide);
  part("result").hidden = part("afterwards").hidden = slide !== RESULT;
  controls.wantsPlot = slide === RESULT;
  if (isRun(slide)) {
    runView.show(controls.runs, slide - 1, atEnd ? Infinity : 0);
    find(part("watch"), "[data-play=toggle]", HTMLElement).focus({ preventScroll: true });
  } else {
    runView.pause();
    part(slide === RESULT ? "verdict" : "question").focus({ preventScroll: true });
  }
  scrollTo(0, 0);
}

/** @param {Element} chosen */
function predict(chosen) {
  for (const choice of document.querySelectorAll(".choices button")) {
    choice.ariaPressed = String(choice === chosen);
  }
  const right = find(document, "[data-right]", HTMLElement);
  const [answer, guess] = [right, chosen].map((choice) => choice.querySelector("span")?.textContent ?? "");
  part("verdict").classList.toggle("right", chosen === right);
  part("verdict").textContent =
    chosen === right
      ? _("You predicted it: %(answer)s", { answer })
      : guess
        ? _("You predicted “%(guess)s”. The result: %(answer)s", { guess, answer })
        : _("The result: %(answer)s", { answer });
  for (const tab of tabs) tab.disabled = false;
  showSlide(PREDICT + 1);
}

/** @param {string} safeguard */
async function showBug(safeguard) {
  await controls.breakOnPurpose(safeguard);
  const withBug = controls.runs.findIndex(({ steps }) => steps.some(({ isBug }) => isBug));
  showSlide(1 + Math.max(0, withBug));
}

document.body.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const [tab, choice] = [tabs.find((tab) => tab.contains(target)), target.closest("[data-choice]")];
  const safeguard = dataAt(event, "break");
  if (tab) showSlide(tabs.indexOf(tab));
  if (choice) predict(choice);
  if (safeguard) void showBug(safeguard);
});

// During a run the player handles these keys, and calls back for a step past either end.
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || !isPageKey(event) || isRun(slide)) return;
  const choice = /^\d$/.test(event.key) && document.querySelector(`[data-choice="${event.key}"]`);
  if (choice && slide === PREDICT) predict(choice);
  else if (["ArrowLeft", "PageUp"].includes(event.key)) showSlide(slide - 1, true);
  else if (["ArrowRight", "PageDown"].includes(event.key) && slide === PREDICT) showSlide(slide + 1);
  else if (["ArrowRight", "PageDown"].includes(event.key)) goToNextLesson(event);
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
