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
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.body.addEventListener(failure, () => tell(NO_SERVER));
}
