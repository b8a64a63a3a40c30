// The audience's page: follows the presenter's log, and reconnects when it is cut off.

import { ConversationView } from "../conversation-view.js";
import { find } from "../dom.js";
import { _ } from "../i18n.js";
import { stayConnected } from "./reconnecting.js";

const TICK_MS = 1000 / 25;

const view = new ConversationView(find(document, ".board", HTMLElement), () => {});
const connection = find(document, "#connection", HTMLElement);
let live = false;
let clockOffsetMs = 0;

const drawAtRest = () => view.draw({ nowMs: view.model.lastMs, running: false });

/**
 * @param {string} status
 * @param {boolean} [isLive]
 */
function show(status, isLive = false) {
  if (connection.textContent !== status) connection.textContent = status;
  if (live && !isLive) drawAtRest();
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
  if (!live && frame.entries.length) drawAtRest();
}

setInterval(() => live && view.draw({ nowMs: performance.now() + clockOffsetMs, running: true }), TICK_MS);
stayConnected(`/ws${location.pathname}`, {
  onOpen: () => show(_("Waiting for the presenter…")),
  onFrame: receive,
  onLost: (status) => show(status),
  onEnd() {
    show("");
    find(document, "#revoked", HTMLElement).hidden = false;
  },
});
