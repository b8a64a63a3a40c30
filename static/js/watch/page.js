// The audience's page: follows the presenter's log, and reconnects when it is cut off.

import { Board } from "../board.js";
import { CLOSING } from "../closing.js";
import { find } from "../dom.js";
import { _ } from "../i18n.js";

const TICK_MS = 1000 / 25;
const RETRY_MS = { first: 500, longest: 8000 };

const board = new Board(find(document, ".board", HTMLElement), () => {});
const connection = find(document, "#connection", HTMLElement);
let live = false;
let clockOffsetMs = 0;

/**
 * @param {string} status
 * @param {boolean} [isLive]
 */
function show(status, isLive = false) {
  if (connection.textContent !== status) connection.textContent = status;
  if (live && !isLive) board.draw({ nowMs: board.model.lastMs, running: false });
  live = isLive;
}

/** @param {{entries: import("../log/model.js").Entry[], now_ms: number, live: boolean}} frame */
function receive(frame) {
  const offsetMs = frame.now_ms - performance.now();
  clockOffsetMs = frame.entries[0]?.type === "ready" ? offsetMs : Math.max(clockOffsetMs, offsetMs);
  for (const entry of frame.entries) {
    if (entry.type === "ready") board.reset();
    board.add(entry);
  }
  show(frame.live ? _("Live") : _("Waiting for the presenter…"), frame.live);
}

function connect(retryMs = RETRY_MS.first) {
  const socket = new WebSocket(new URL(`/ws${location.pathname}`, location.href.replace(/^http/, "ws")));
  socket.onopen = () => {
    retryMs = RETRY_MS.first;
    show(_("Waiting for the presenter…"));
  };
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    const waiting =
      code === CLOSING.full
        ? _("Too many people are watching. Waiting for a free place…")
        : _("Reconnecting…");
    show(code === CLOSING.revoked ? "" : waiting);
    if (code === CLOSING.full) retryMs = RETRY_MS.longest;
    if (code === CLOSING.revoked) find(document, "#revoked", HTMLElement).hidden = false;
    // At random, so that a whole room does not come back in the same instant.
    else setTimeout(() => connect(Math.min(2 * retryMs, RETRY_MS.longest)), retryMs * (1 + Math.random()));
  };
}

setInterval(() => live && board.draw({ nowMs: performance.now() + clockOffsetMs, running: true }), TICK_MS);
connect();
