// The audience's page: follows the presenter's log, and reconnects when it is cut off.

import { ConversationView } from "../conversation-view.js";
import { CLOSE_CODES } from "../close-codes.js";
import { find } from "../dom.js";
import { _ } from "../i18n.js";
import { openSocket } from "../requests.js";

const TICK_MS = 1000 / 25;
const RETRY_MS = { first: 500, longest: 8000 };

const view = new ConversationView(find(document, ".board", HTMLElement), () => {});
const connection = find(document, "#connection", HTMLElement);
let live = false;
let clockOffsetMs = 0;

/**
 * @param {string} status
 * @param {boolean} [isLive]
 */
function show(status, isLive = false) {
  if (connection.textContent !== status) connection.textContent = status;
  if (live && !isLive) view.draw({ nowMs: view.model.lastMs, running: false });
  live = isLive;
}

/** @param {{entries: import("../log/model.js").Entry[], now_ms: number, live: boolean}} frame */
function receive(frame) {
  const offsetMs = frame.now_ms - performance.now();
  clockOffsetMs = frame.entries[0]?.type === "ready" ? offsetMs : Math.max(clockOffsetMs, offsetMs);
  for (const entry of frame.entries) {
    if (entry.type === "ready") view.reset();
    view.add(entry);
  }
  show(frame.live ? _("Live") : _("Waiting for the presenter…"), frame.live);
}

function connect(retryMs = RETRY_MS.first) {
  const socket = openSocket(`/ws${location.pathname}`);
  socket.onopen = () => {
    retryMs = RETRY_MS.first;
    show(_("Waiting for the presenter…"));
  };
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    const waiting =
      code === CLOSE_CODES.full
        ? _("Too many people are watching. Waiting for a free place…")
        : _("Reconnecting…");
    show(code === CLOSE_CODES.revoked ? "" : waiting);
    if (code === CLOSE_CODES.full) retryMs = RETRY_MS.longest;
    if (code === CLOSE_CODES.revoked) find(document, "#revoked", HTMLElement).hidden = false;
    // The delay is random, so that the viewers do not all reconnect at once.
    else setTimeout(() => connect(Math.min(2 * retryMs, RETRY_MS.longest)), retryMs * (1 + Math.random()));
  };
}

setInterval(() => live && view.draw({ nowMs: performance.now() + clockOffsetMs, running: true }), TICK_MS);
connect();
