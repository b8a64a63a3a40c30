// Audio files that the user chooses, or drops anywhere on the page.

import { find } from "../dom.js";
import { takeDocuments } from "./documents.js";

/** @param {(file: File) => void} onFile */
export function watchForFiles(onFile) {
  const chooser = find(document, "#file", HTMLInputElement);
  find(document, "#choose-file", HTMLButtonElement).addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    if (chooser.files?.length) onFile(chooser.files[0]);
    chooser.value = ""; // so that the same file can be chosen again
  });

  const showTarget = (/** @type {boolean} */ shown) => document.body.classList.toggle("dropping", shown);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  document.addEventListener("dragleave", () => showTarget(false));
  document.addEventListener("drop", (event) => {
    showTarget(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (!takeDocuments(event.dataTransfer.files)) onFile(event.dataTransfer.files[0]);
  });
}
