// A socket that connects again whenever it is cut off, until its link is revoked.

import { CLOSE_CODES } from "../close-codes.js";
import { _ } from "../i18n.js";
import { openSocket } from "../requests.js";

const RETRY_MS = { first: 500, longest: 8000 };
const NO_PASSCODE = 4401;

/**
 * @param {string} path
 * @param {object} handlers
 * @param {() => void} handlers.onOpen
 * @param {(frame: any) => void} handlers.onFrame
 * @param {(status: string) => void} handlers.onLost gets what to tell the user while it retries
 * @param {() => void} handlers.onEnd it will not connect again
 * @returns {(message: object) => void} sends a message, or drops it if there is no connection
 */
export function stayConnected(path, { onOpen, onFrame, onLost, onEnd }) {
  /** @type {WebSocket} */
  let socket;

  function connect(retryMs = RETRY_MS.first) {
    socket = openSocket(path, { interface: document.documentElement.lang });
    socket.onopen = () => {
      retryMs = RETRY_MS.first;
      onOpen();
    };
    socket.onmessage = ({ data }) => onFrame(JSON.parse(data));
    socket.onclose = ({ code }) => {
      if (code === CLOSE_CODES.revoked || code === NO_PASSCODE) return onEnd();
      const isFull = code === CLOSE_CODES.full;
      onLost(isFull ? _("Too many people are watching. Waiting for a free place…") : _("Reconnecting…"));
      if (isFull) retryMs = RETRY_MS.longest;
      // The delay is random, so that the viewers do not all reconnect at once.
      setTimeout(() => connect(Math.min(2 * retryMs, RETRY_MS.longest)), retryMs * (1 + Math.random()));
    };
  }

  connect();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
}
