// The student's prediction, and the verdict on it. It is kept in the tab, so a shared link never carries it.

import { find } from "../dom.js";
import { _ } from "../i18n.js";

const choices = [...document.querySelectorAll(".choices button")];
const storageKey = `prediction ${find(document, "#predict", HTMLElement).dataset.lesson}`;

/** @param {Element | undefined} choice */
const textOf = (choice) => choice?.querySelector("span")?.textContent?.trim() ?? "";

/**
 * A letter picks its choice. A digit picks by position, unless the choices are themselves numbers.
 * @param {string} key
 */
export function choiceForKey(key) {
  if (!/^\d$/.test(key)) {
    return choices.find((choice) => choice.querySelector("kbd")?.textContent === key.toUpperCase());
  }
  const numbers = choices.map((choice) => /^\d[\d,]*(\.\d+)?/.exec(textOf(choice))?.[0]);
  // No key reads "700 ms", so there a digit can only mean a position.
  const anyIsDigit = numbers.some((number) => number?.length === 1 && number !== "0");
  return choices[anyIsDigit || key === "0" ? numbers.indexOf(key) : Number(key) - 1];
}

/** @param {Element | undefined} chosen anything but a choice means that the student made no prediction */
export function showPrediction(chosen) {
  for (const choice of choices) choice.ariaPressed = String(choice === chosen);
  const right = find(document, "[data-right]", HTMLElement);
  const [answer, guess] = [textOf(right), textOf(chosen)];
  const verdict = find(document, "#verdict", HTMLElement);
  verdict.classList.toggle("right", chosen === right);
  verdict.textContent =
    chosen === right
      ? _("You predicted it: %(answer)s", { answer })
      : guess
        ? _("You predicted “%(guess)s”. The result: %(answer)s", { guess, answer })
        : _("The result: %(answer)s", { answer });
}

/** @param {Element | undefined} chosen */
export function storePrediction(chosen) {
  withStorage((storage) => storage.setItem(storageKey, chosen?.getAttribute("data-choice") ?? ""));
}

export function storedPrediction() {
  const stored = withStorage((storage) => storage.getItem(storageKey));
  return choices.find((choice) => choice.getAttribute("data-choice") === stored);
}

/**
 * A browser may refuse storage to a page in another site's frame. The lesson works without it.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
