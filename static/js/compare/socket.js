// The compare socket. The server stops its runs as soon as it closes.

import { _ } from "../i18n.js";
import { Problem } from "../problem.js";
import { openSocket } from "../requests.js";
import { pcmOf } from "./utterance.js";

/** @typedef {{type: string} & Record<string, any>} Message see docs/compare.md; binary frames are `audio` */

/**
 * @param {AudioBuffer} utterance
 * @param {Record<string, string>} query
 * @param {(message: Message) => void} onMessage
 * @param {AbortSignal} signal
 * @returns {Promise<Message | null>} the `finished` message, or null if it was stopped
 */
export function runOnServer(utterance, query, onMessage, signal) {
  if (signal.aborted) return Promise.resolve(null);
  const socket = openSocket("/ws/compare/", query);
  /** @type {Promise<Message | null>} */
  const ended = new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => resolve(null));
    socket.onopen = () => socket.send(pcmOf(utterance));
    socket.onclose = () =>
      reject(new Problem(_("The connection was lost. Check that the server is running, then try again.")));
    socket.onmessage = ({ data }) => {
      const message = typeof data === "string" ? JSON.parse(data) : { type: "audio", pcm: data };
      if (message.type === "error") reject(new Problem(message.message));
      else if (message.type === "finished") resolve(message);
      else onMessage(message);
    };
  });
  return ended.finally(() => socket.close());
}
