// Uploads the documents that the librarian persona answers from, through templates/documents/panel.html.

import { find } from "../dom.js";

const chooser = () => find(document, "#document-files", HTMLInputElement);

export function watchDocuments() {
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || target.id !== "add-documents") return;
    chooser().value = ""; // so that a file can be chosen again after an edit
    chooser().click();
  });
}

/**
 * @param {FileList} files that were dropped on the page
 * @returns {boolean} whether they were uploaded as documents
 */
export function takeDocuments(files) {
  const isSound = (/** @type {File} */ file) => /^(audio|video)\//.test(file.type);
  if (!document.querySelector("#documents") || [...files].every(isSound)) return false;
  chooser().files = files;
  chooser().dispatchEvent(new Event("change", { bubbles: true }));
  return true;
}
