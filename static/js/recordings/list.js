// The list of recordings: templates/recordings/list.html.

import { find, h, patch } from "../dom.js";
import "../double-click.js";
import { _ } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { Problem } from "../problem.js";
import { fetchBlob, postForm } from "../requests.js";
import { showLocalTimes } from "./dates.js";

const form = find(document, "#import", HTMLFormElement);
const button = find(form, "button", HTMLButtonElement);
const chooser = find(form, "[type=file]", HTMLInputElement);
const progress = find(form, "[role=status]", HTMLElement);
const remarks = find(form, "[role=alert]", HTMLElement);

/**
 * @param {File} file
 * @returns {Promise<{url: string, notes: string[]}>} the address of its replay, and what the user should know
 */
async function importFile(file) {
  const largest = Number(form.dataset.largest);
  if (file.size > largest)
    throw new Problem(
      _("The file was not imported. It is larger than %(size)s MB.", { size: largest / 1e6 }),
    );
  return JSON.parse(await (await postForm(form, { file })).text());
}

/**
 * Each file has a request of its own, so one that is refused takes no other with it.
 * @param {File[]} files
 */
async function importFiles(files) {
  /** @type {import("../dom.js").Shape[]} */
  const lines = [];
  let done = 0;
  patch(remarks, []);
  for (const [index, file] of files.entries()) {
    const place = { name: file.name, number: index + 1, count: files.length };
    progress.textContent = _("Importing %(name)s (%(number)s of %(count)s)…", place);
    const remark = (/** @type {string} */ text) =>
      lines.push(h("p", {}, h("strong", {}, file.name), " ", text));
    try {
      const { url, notes } = await importFile(file);
      notes.forEach(remark);
      done++;
      if (files.length === 1 && !notes.length) {
        progress.textContent = "";
        return location.assign(url);
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      remark(error.message);
    }
    patch(remarks, lines);
  }
  const counts = { done, count: files.length };
  progress.textContent = files.length > 1 ? _("Imported %(done)s of %(count)s files.", counts) : "";
  if (done) await refreshList();
}

async function refreshList() {
  const html = await (await fetchBlob(form.dataset.list ?? "")).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  find(document, "#recordings", HTMLElement).replaceWith(find(page, "#recordings", HTMLElement));
  showLocalTimes();
}

button.addEventListener("click", () => chooser.click());
chooser.addEventListener("change", async () => {
  const files = [...(chooser.files ?? [])];
  chooser.value = ""; // so that the same file can be chosen again once it is mended
  button.disabled = true;
  await explainFailure(() => importFiles(files));
  button.disabled = false;
});
addEventListener("beforeunload", (event) => {
  if (button.disabled && progress.textContent) event.preventDefault(); // the files not yet sent would be skipped
});
showLocalTimes();
