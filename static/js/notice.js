// Shows one message at a time to the user: templates/parts/notice.html.

import { find } from "./dom.js";
import { _ } from "./i18n.js";
import { Problem } from "./problem.js";
import { NO_SERVER } from "./requests.js";

const notice = find(document, "#notice", HTMLElement);

/** @param {string} message empty to hide the notice */
export function showNotice(message) {
  find(notice, "[role=alert]", HTMLElement).textContent = message;
  notice.classList.toggle("shown", Boolean(message));
  find(notice, "a", HTMLElement).hidden = true;
}

/** @param {string} message it is hidden, unless another has taken its place */
export function withdrawNotice(message) {
  if (find(notice, "[role=alert]", HTMLElement).textContent === message) showNotice("");
}

/** Adds a link to the lessons, for a visitor who cannot talk now. */
export function offerLessons() {
  find(notice, "a", HTMLElement).hidden = false;
}

/** @param {() => Promise<unknown>} action if it fails, its error is shown as the notice */
export async function explainFailure(action) {
  showNotice("");
  try {
    await action();
  } catch (error) {
    showFailure(error);
  }
}

/** @param {unknown} error */
export function showFailure(error) {
  const detail = error instanceof Error ? error.message : String(error);
  showNotice(
    error instanceof Problem
      ? detail
      : _("Something went wrong: %(detail)s Reload the page and try again.", { detail }),
  );
}

find(notice, "button", HTMLButtonElement).addEventListener("click", () => showNotice(""));
document.body.addEventListener("htmx:sendError", () => showNotice(NO_SERVER));
document.body.addEventListener("htmx:responseError", (event) => {
  const { xhr } = /** @type {CustomEvent<{xhr: XMLHttpRequest}>} */ (event).detail;
  showNotice(xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") ? xhr.responseText : NO_SERVER);
});
