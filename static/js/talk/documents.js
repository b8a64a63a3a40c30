// Uploads the documents that the librarian persona answers from, through templates/documents/panel.html.

import { find } from "../dom.js";
import { showFailure } from "../notice.js";
import { fetchBlob } from "../requests.js";

const chooser = () => find(document, "#document-files", HTMLInputElement);
let lastUpload = Promise.resolve();

/**
 * Uploads go one after another. htmx's own queue would read the chooser late, when it has other files.
 * @param {File[]} files
 */
function upload(files) {
  const form = find(document, "#documents form", HTMLFormElement);
  const body = new FormData(form);
  for (const file of files) body.append("files", file);
  if (!form.ariaBusy) find(document, "#refusals", HTMLElement).replaceChildren();
  form.ariaBusy = "true";
  const done = (lastUpload = lastUpload.then(async () => {
    await send(form.action, body).catch(showFailure);
    if (lastUpload === done) form.ariaBusy = null;
  }));
}

/**
 * @param {string} url
 * @param {FormData} body
 */
async function send(url, body) {
  const answer = await (await fetchBlob(url, { method: "POST", body })).text();
  const list = document.querySelector("#document-list"); // another persona has none
  if (list) htmx.swap(list, answer, { swapStyle: "innerHTML" });
}

export function watchDocuments() {
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.id === "add-documents") chooser().click();
  });
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.id !== "document-files") return;
    if (target.files?.length) upload([...target.files]);
    target.value = ""; // so that a file can be chosen again after an edit
  });
}

/**
 * @param {FileList} files that were dropped on the page
 * @returns {boolean} whether they were uploaded as documents
 */
export function takeDocuments(files) {
  const isSound = (/** @type {File} */ file) => /^(audio|video)\//.test(file.type);
  if (!document.querySelector("#documents") || [...files].every(isSound)) return false;
  upload([...files]);
  return true;
}
