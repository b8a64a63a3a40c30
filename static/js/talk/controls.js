// The settings form. What it shows is what runs, at once: the server is told only so that it remembers the
// choices, and says which models they need.

import { find, showSliderValue } from "../dom.js";

/** @import { Choices } from "./call.js" */

const ENGINE_FIELDS = ["stt", "llm", "tts", "voice"];
const form = find(document, "#controls", HTMLFormElement);
const fieldNamed = (/** @type {string} */ name) =>
  /** @type {HTMLInputElement | null} */ (form.elements.namedItem(name));

/** @returns {Choices} the form's. A setting that is not valid keeps the last value that the server accepted */
export function shownChoices() {
  const { settings } = JSON.parse(find(document, "#checked", HTMLElement).dataset.choices ?? "");
  const valueOf = (/** @type {string} */ name) => fieldNamed(name)?.value ?? "";
  for (const [name, accepted] of Object.entries(settings)) {
    const field = fieldNamed(name);
    if (!field || field.validity?.valid === false) continue;
    settings[name] = typeof accepted === "number" ? Number(field.value) : field.value;
  }
  const engines = Object.fromEntries(ENGINE_FIELDS.filter(valueOf).map((name) => [name, valueOf(name)]));
  return { persona: valueOf("persona"), language: valueOf("language"), engines, settings };
}

/** Sends the form again, as a change that was made while the server was away has not reached it. */
export function resendControls() {
  form.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {string} persona as if the user had chosen it */
export function choosePersona(persona) {
  const field = fieldNamed("persona");
  if (!field || field.value === persona) return;
  field.value = persona;
  resendControls();
}

/** The list beside the switch is a shortcut to two fields under More, and follows them. */
function watchModel() {
  const list = find(form, "#model", HTMLSelectElement);
  const llm = () => find(form, "[name=llm]", HTMLSelectElement); // the server's answer may replace it
  const delay = find(form, "[name=llm_delay_ms]", HTMLInputElement);
  list.addEventListener("change", () => {
    const { dataset } = list.selectedOptions[0];
    [llm().value, delay.value] = [dataset.llm ?? "", dataset.delay ?? ""];
    showSliderValue(delay);
  });
  function follow() {
    const index = [...list.options].findIndex(
      ({ dataset }) => dataset.llm === llm().value && dataset.delay === delay.value,
    );
    list.selectedIndex = index < 0 ? list.length - 1 : index;
  }
  for (const type of ["change", "choices-checked"]) document.body.addEventListener(type, follow);
  follow();
}

function watchPasting() {
  const pasting = find(document, "#pasting", HTMLFormElement);
  // One character past the limit is enough for the server to refuse it, however much was pasted.
  pasting.addEventListener("formdata", ({ formData }) => {
    formData.set("text", String(formData.get("text")).slice(0, Number(pasting.dataset.largestBytes) + 1));
  });
  document.body.addEventListener("agents-changed", () => {
    resendControls();
    const list = find(document, "#agent-list", HTMLElement);
    list.scrollTop = list.scrollHeight; // the pasted one comes last
  });
}

/** @param {(choices: Choices, before: Choices) => void} onChange */
export function watchControls(onChange) {
  let choices = shownChoices();
  watchModel();
  for (const type of ["change", "choices-checked"]) {
    // A preset changes the fields through the server's answer.
    document.body.addEventListener(type, () => {
      const before = choices;
      choices = shownChoices();
      if (JSON.stringify(choices) !== JSON.stringify(before)) onChange(choices, before);
    });
  }
  // On a laptop, the offer to download the chosen model would be below the edge of the window.
  document.body.addEventListener("choices-checked", () => {
    if (document.activeElement === fieldNamed("llm"))
      find(document, "#models", HTMLElement).scrollIntoView({ block: "nearest" });
  });
  watchPasting();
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
