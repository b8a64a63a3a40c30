// The list of recordings: templates/recordings/list.html.

import { find } from "../dom.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { Problem } from "../problem.js";
import { showLocalTimes } from "./dates.js";
import { upload } from "./upload.js";

const form = find(document, "#import", HTMLFormElement);
const chooser = find(form, "[type=file]", HTMLInputElement);

/** @param {File} file */
async function importFile(file) {
  const largest = Number(form.dataset.largest);
  if (file.size > largest)
    throw new Problem(
      _("The file was not imported. It is larger than %(size)s MB.", { size: largest / 1e6 }),
    );
  location.assign((await upload(form, { file })).url);
}

find(form, "button", HTMLButtonElement).addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  const file = chooser.files?.[0];
  chooser.value = ""; // so that the same file can be chosen again once it is mended
  if (file) void explainFailure(() => importFile(file));
});
showLocalTimes();
