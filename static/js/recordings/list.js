// The list of recordings: templates/recordings/list.html.

import { find } from "../dom.js";
import "../double-click.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { Problem } from "../problem.js";
import { postForm } from "../requests.js";
import { showLocalTimes } from "./dates.js";

const form = find(document, "#import", HTMLFormElement);
const chooser = find(form, "[type=file]", HTMLInputElement);

/** @param {File} file */
async function importFile(file) {
  const largest = Number(form.dataset.largest);
  if (file.size > largest)
    throw new Problem(
      _("The file was not imported. It is larger than %(size)s MB.", { size: largest / 1e6 }),
    );
  const answer = await postForm(form, { file });
  location.assign(JSON.parse(await answer.text()).url);
}

find(form, "button", HTMLButtonElement).addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  const file = chooser.files?.[0];
  chooser.value = ""; // so that the same file can be chosen again once it is mended
  if (file) void explainFailure(() => importFile(file));
});
showLocalTimes();
