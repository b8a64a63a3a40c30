// Requests to the server, apart from those that htmx makes.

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

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string | Blob>} fields sent with the form's own
 */
export function postForm(form, fields) {
  const body = new FormData(form);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return fetchBlob(form.action, { method: "POST", body });
}

/**
 * @param {string} path
 * @param {Record<string, any>} [query]
 */
export function openSocket(path, query) {
  const url = new URL(path, location.href.replace(/^http/, "ws"));
  url.search = String(new URLSearchParams(query));
  return Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
}

const player = new Audio();

/**
 * Speaks the text of a discarded draft. It is synthesised again, since the draft's audio was never sent.
 * @param {string} text
 * @param {string} language
 */
export async function sayAloud(text, language) {
  const sound = await postForm(find(document, "#say", HTMLFormElement), { text, language });
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(sound);
  await player.play();
  await new Promise((ended) => (player.onended = player.onemptied = ended));
}
