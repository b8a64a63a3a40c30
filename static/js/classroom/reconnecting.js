// A socket that connects again whenever it is cut off, until its link is revoked.

import { CLOSE_CODES } from "../close-codes.js";
import { _ } from "../i18n.js";
import { openSocket } from "../requests.js";

const RETRY_MS = { first: 500, longest: 8000 };
const SILENT_MS = 12_000; // the server sends a frame at least every 5 s
const NO_PASSCODE = 4401;

/**
 * @param {string} path
 * @param {object} handlers
 * @param {() => void} [handlers.onOpen]
 * @param {(frame: any) => void} handlers.onFrame
 * @param {(status: string) => void} handlers.onLost gets what to tell the user while it retries
 * @param {(needsPasscode: boolean) => void} handlers.onEnd it will not connect again
 * @returns {(message: object) => void} sends a message, or drops it if there is no connection
 */
export function stayConnected(path, { onOpen, onFrame, onLost, onEnd }) {
  /** @type {WebSocket} */
  let socket;

  function connect(retryMs = RETRY_MS.first) {
    const startedMs = performance.now();
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let silence;

    // A socket whose network has gone may never close, not even when it is told to.
    function expectFrame() {
      clearTimeout(silence);
      silence = setTimeout(() => giveUp(), SILENT_MS);
    }

    /** @param {number} [code] */
    function giveUp(code) {
      clearTimeout(silence);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      if (code === CLOSE_CODES.revoked || code === NO_PASSCODE) return onEnd(code === NO_PASSCODE);
      const isFull = code === CLOSE_CODES.full;
      onLost(isFull ? _("Too many people are watching. Waiting for a free place…") : _("Reconnecting…"));
      if (performance.now() - startedMs > RETRY_MS.longest) retryMs = RETRY_MS.first;
      if (isFull) retryMs = RETRY_MS.longest;
      // The delay is random, so that the viewers do not all reconnect at once.
      setTimeout(() => connect(Math.min(2 * retryMs, RETRY_MS.longest)), retryMs * (1 + Math.random()));
    }

    socket = openSocket(path, { interface: document.documentElement.lang });
    socket.onopen = () => {
      expectFrame();
      onOpen?.();
    };
    socket.onmessage = ({ data }) => {
      expectFrame();
      onFrame(JSON.parse(data));
    };
    socket.onclose = ({ code }) => giveUp(code);
    expectFrame();
  }

  connect();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
}
