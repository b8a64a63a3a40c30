// Files that the page makes itself, with no request to the server. docs/using.md has the format.

import { _ } from "../i18n.js";

const LARGEST_FILE_BYTES = 50e6; // the most that Import accepts
const FIRST_WORDS = 60; // code points

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name }).click();
}

/**
 * A recording's file. Sound that would make it too large to import comes as a second file.
 * @param {import("../log/model.js").Entry[]} events
 * @param {Blob | null} wav
 * @returns {Promise<File[]>}
 */
export async function recordingFiles(events, wav) {
  const words = events.find((entry) => entry.type === "turn_confirmed")?.text ?? "";
  const line = words.replace(/[\p{Cc}\p{Cs}\s]+/gu, " ").trim();
  const name = firstLetters(line, FIRST_WORDS) || _("Conversation");
  const stem = name.match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu)?.join("-") ?? "recording";
  const recording = { kind: "specdemo-recording", version: 1, name, recorded: new Date(), events };
  const fileWith = (/** @type {string | null} */ sound) =>
    new File([JSON.stringify({ ...recording, sound })], `${firstLetters(stem, 50)}.specdemo.json`);

  const silent = fileWith(null);
  if (!wav) return [silent];
  const fits = silent.size + 4 * Math.ceil(wav.size / 3) <= LARGEST_FILE_BYTES;
  return fits ? [fileWith(await base64Of(wav))] : [silent, new File([wav], `${firstLetters(stem, 50)}.wav`)];
}

/**
 * Never cuts between a letter and its combining marks.
 * @param {string} text
 * @param {number} most code points
 */
const firstLetters = (text, most) => text.match(new RegExp(`^.{0,${most}}(?!\\p{M})`, "u"))?.[0] ?? "";

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
