// The settings form. The server checks it through htmx, and only what it has checked reaches the socket.

import { find, showSliderValue } from "../dom.js";

/** @import { Choices } from "./call.js" */

/** @returns {Choices} */
export function checkedChoices() {
  return JSON.parse(find(document, "#checked", HTMLElement).dataset.choices ?? "");
}

/** @param {(choices: Choices, before: Choices) => void} onChange */
export function watchControls(onChange) {
  let choices = checkedChoices();
  document.body.addEventListener("choices-checked", () => {
    const before = choices;
    choices = checkedChoices();
    onChange(choices, before);
  });
  const more = find(document, "#more", HTMLElement);
  const moreButton = find(document, "#more-button", HTMLElement);
  moreButton.addEventListener("click", () => {
    more.hidden = !more.hidden;
    moreButton.ariaExpanded = String(!more.hidden);
  });
  document.body.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLInputElement && target.type === "range") showSliderValue(target);
  });
}
