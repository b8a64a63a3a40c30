// Sends files to be kept as a recording, from the Talk page or from the list.

import { fetchBlob } from "../requests.js";

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, Blob>} files by field name
 * @returns {Promise<{name: string, url: string}>}
 */
export async function upload(form, files) {
  const body = new FormData(form);
  for (const [field, file] of Object.entries(files)) body.set(field, file);
  const answer = await fetchBlob(form.action, { method: "POST", body });
  return JSON.parse(await answer.text());
}
