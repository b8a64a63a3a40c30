// What the page fetches besides the socket and htmx.

import { find } from "./dom.js";
import { _ } from "./i18n.js";
import { Problem } from "./problem.js";

export const NO_SERVER = _("The server did not answer. Check that it is running, then reload the page.");

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function fetchBlob(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (response?.ok) return response.blob();
  const explained = response?.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Problem(response && explained ? await response.text() : NO_SERVER);
}

const player = new Audio();

/**
 * Voices what a discarded draft would have said. Its own audio never left the server.
 * @param {string} text
 * @param {string} language
 */
export async function sayAloud(text, language) {
  const form = find(document, "#say", HTMLFormElement);
  const body = new FormData(form);
  body.set("text", text);
  body.set("language", language);
  const sound = await fetchBlob(form.action, { method: "POST", body });
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(sound);
  await player.play();
  await new Promise((ended) => (player.onended = player.onemptied = ended));
}
