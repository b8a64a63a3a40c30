// The form of templates/compare/controls.html.

import { find, showSliderValue } from "../dom.js";
import { fetchBlob } from "../requests.js";
import { readUtterance } from "./utterance.js";

const form = find(document, "#compare", HTMLFormElement);
const longestS = Number(form.dataset.longestS);
const sampleLanguage = form.dataset.sampleLanguage ?? "en";
/** @type {Map<string, AudioBuffer>} the user's own utterances, under "turn" and "file" */
const own = new Map();

const chosen = () => find(form, "[name=utterance]:checked", HTMLInputElement);

/** @param {{persona: string, language: string}} agent */
function selectAgent(agent) {
  for (const [name, value] of Object.entries(agent)) {
    const select = find(form, `[name=${name}]`, HTMLSelectElement);
    if ([...select.options].some((option) => option.value === value)) select.value = value;
  }
}

/** @type {{persona: string, language: string, engines: object, settings: object}} as on the Talk page */
const { engines, settings, ...talkAgent } = JSON.parse(form.dataset.choices ?? "");
let turnAgent = talkAgent;

/** Selects the persona and language that the chosen utterance is meant for. */
function selectAgentForUtterance() {
  const { value, dataset } = chosen();
  if (dataset.persona) selectAgent({ persona: dataset.persona, language: sampleLanguage });
  else selectAgent(value === "turn" ? turnAgent : talkAgent);
}

/**
 * @param {"turn" | "file"} kind
 * @param {Blob} sound
 */
async function offer(kind, sound) {
  own.set(kind, await readUtterance(sound, longestS));
  const label = find(form, `#own-${kind}`, HTMLElement);
  const radio = find(label, "input", HTMLInputElement);
  label.hidden = false;
  if (radio.checked) return;
  radio.checked = true;
  selectAgentForUtterance();
}

/** @param {File} file */
export async function offerFile(file) {
  await offer("file", file);
  find(form, "#own-file span", HTMLElement).textContent = file.name;
}

/** @param {{sound: Blob, persona: string, language: string}} turn */
export async function offerTurn({ sound, ...agent }) {
  turnAgent = agent;
  await offer("turn", sound);
}

export async function chosenUtterance() {
  const radio = chosen();
  const language = find(form, "[name=language]", HTMLSelectElement).value;
  const sample = radio.getAttribute(`data-sample-${language}`) ?? radio.value;
  return own.get(radio.value) ?? readUtterance(await fetchBlob(sample), longestS);
}

/** @returns {Record<string, string>} the socket's query */
export function chosenSettings() {
  const fields = new FormData(form);
  fields.delete("utterance");
  return { ...engines, ...settings, ...Object.fromEntries(fields), interface: document.documentElement.lang };
}

form.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.name === "utterance") selectAgentForUtterance();
  else showSliderValue(target);
});
selectAgentForUtterance();
