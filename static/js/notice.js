// The page's one message to the user: templates/parts/notice.html.

import { find } from "./dom.js";
import { _ } from "./i18n.js";
import { Problem } from "./problem.js";
import { NO_SERVER } from "./requests.js";

const notice = find(document, "#notice", HTMLElement);

/** @param {string} message empty to take it away */
export function tell(message) {
  find(notice, "[role=alert]", HTMLElement).textContent = message;
  notice.classList.toggle("shown", Boolean(message));
  find(notice, "a", HTMLElement).hidden = true;
}

/** Beside the message, for a visitor who cannot talk just now. */
export function offerLessons() {
  find(notice, "a", HTMLElement).hidden = false;
}

/** @param {() => Promise<unknown>} action */
export async function explainFailure(action) {
  tell("");
  try {
    await action();
  } catch (error) {
    const detail = error instanceof Error ? error.message : String(error);
    tell(
      error instanceof Problem
        ? detail
        : _("Something went wrong: %(detail)s Reload the page and try again.", { detail }),
    );
  }
}

find(notice, "button", HTMLButtonElement).addEventListener("click", () => tell(""));
document.body.addEventListener("htmx:sendError", () => tell(NO_SERVER));
document.body.addEventListener("htmx:responseError", (event) => {
  const { xhr } = /** @type {CustomEvent<{xhr: XMLHttpRequest}>} */ (event).detail;
  tell(xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") ? xhr.responseText : NO_SERVER);
});
