// The teacher's side of the class poll, on a lesson's page: templates/classroom/presenter.html.

import "../double-click.js";
import { find, h, patch } from "../dom.js";
import { _ } from "../i18n.js";
import { showNotice } from "../notice.js";
import { isPageKey } from "../replay/keys.js";
import { stayConnected } from "./reconnecting.js";
import { Announcer } from "./announcer.js";
import { showTally } from "./tally.js";

/** @import { Frame, Poll } from "./tally.js" */

// A cookie that says the poll is on, so that a student's lesson page opens no socket to find that out.
const IS_ON = "specdemo_polling";
const AFTER_PASSCODE = "#open-poll"; // ends the address that the passcode page comes back to
const FORWARD = ["PageDown", "ArrowRight"];
const BACK = ["PageUp", "ArrowLeft"];

/** @param {string} selector */
const part = (selector) => find(document, selector, HTMLElement);

const dialog = find(document, "#poll-dialog", HTMLDialogElement);
const resultBars = Object.assign(document.createElement("ul"), { id: "poll-bars", className: "card" });
const announcer = new Announcer((message) => send?.(message), draw);
/** @type {((message: object) => void) | null} null while the poll is off */
let send = null;
/** @type {Poll | null} */
let poll = null;
let lostStatus = "";

function connect() {
  send ??= stayConnected("/ws/poll/", {
    onOpen: () => announcer.announce(),
    onFrame(/** @type {Frame} */ frame) {
      if (frame.type === "error") return showNotice(frame.message);
      [poll, lostStatus] = [frame.lesson === announcer.lesson ? frame.poll : null, ""];
      draw();
    },
    onLost(status) {
      lostStatus = status;
      draw();
    },
    onEnd(needsPasscode) {
      if (needsPasscode) {
        lostStatus = _("The votes are kept, but the passcode is needed again. Press Class poll to enter it.");
      } else {
        lostStatus = poll || lostStatus ? _("The poll has ended.") : "";
        document.cookie = `${IS_ON}=; path=/; max-age=0`;
      }
      [send, poll] = [null, null];
      showNotice("");
      dialog.close();
      draw();
    },
  });
}

function draw() {
  const [onQuestion, onResult] = [announcer.slide === "predict", announcer.slide === "result"];
  const count = poll?.voted ?? 0;
  const voted =
    poll?.state === "open"
      ? _("Voting is open. Votes: %(count)s", { count })
      : _("Voting has closed. Votes: %(count)s", { count });
  part("#poll").classList.toggle("on", Boolean(send));
  patch(part("#poll-count"), [lostStatus || (poll && (onQuestion || onResult) ? voted : "")].filter(Boolean));
  const canAct = poll && !lostStatus;
  part("#poll-reveal").hidden = !canAct || poll?.state === "revealed" || !(onQuestion || (onResult && count));
  part("#poll-reopen").hidden = part("#poll-again").hidden = !canAct || poll?.state === "open" || !onQuestion;
  showTally(announcer.choices, poll && { ...poll, right: null });
  resultBars.hidden = !poll?.counts;
  showTally(resultBars.children, poll);
}

/** @param {"reveal" | "reopen" | "again"} type */
function command(type) {
  if (type === "again" && poll?.voted && !confirm(_("Delete the votes on this question, and ask it again?")))
    return;
  showNotice("");
  send?.({ type, poll: poll?.key });
  part(announcer.slide === "result" ? "#verdict" : "#question").focus(); // the button is about to go
}

/**
 * Lets a clicker's two keys run the poll. Whatever the poll has no use for goes on to the lesson.
 * @param {KeyboardEvent} event
 */
function takeKey(event) {
  const isForward = FORWARD.includes(event.key);
  if (event.defaultPrevented) return; // it was a step out of a run, and one key does one thing
  if (!send || !isPageKey(event) || !(isForward || BACK.includes(event.key))) return;
  const onQuestion = announcer.slide === "predict";
  let action;
  if (dialog.open) action = () => dialog.close();
  else if (isForward && poll?.voted && !part("#poll-reveal").hidden) action = () => command("reveal");
  else if (!isForward && !part("#poll-reopen").hidden) action = () => command("reopen");
  else if (onQuestion && !isForward) action = () => part("#poll-open").click();
  else if (onQuestion && find(document, "#slides [data-name=result]", HTMLButtonElement).disabled) {
    action = () => part("[data-choice=none]").click();
  } else return;
  event.preventDefault();
  if (!event.repeat) action();
}

function setUp() {
  part("#poll").hidden = false;
  part(".verdict").after(resultBars);
  patch(
    resultBars,
    announcer.choices.map((choice) => {
      const [letter, text] = ["kbd", "span"].map((tag) => choice.querySelector(tag)?.textContent ?? "");
      return h("li", {}, h("kbd", {}, letter), h("span", {}, text));
    }),
  );
  part("#poll-reveal").addEventListener("click", () => command("reveal"));
  part("#poll-reopen").addEventListener("click", () => command("reopen"));
  part("#poll-again").addEventListener("click", () => command("again"));
  part("#invitation").addEventListener("htmx:afterSwap", () => {
    document.cookie = `${IS_ON}=1; path=/; max-age=${24 * 3600}; samesite=lax`;
    connect();
    dialog.showModal();
  });
  part("#poll-open").addEventListener("htmx:responseError", (event) => {
    const { xhr } = /** @type {CustomEvent<{xhr: XMLHttpRequest}>} */ (event).detail;
    const next = new URLSearchParams({ next: location.pathname + location.search + AFTER_PASSCODE });
    const needsPasscode = xhr.status === 403 && xhr.getResponseHeader("Content-Type")?.includes("plain");
    if (needsPasscode) location.assign(`${part("#poll").dataset.passcode}?${next}`);
  });
  if (location.hash === AFTER_PASSCODE) {
    history.replaceState(history.state, "", location.pathname + location.search);
    addEventListener("load", () => part("#poll-open").click()); // by then htmx listens to the button
  }
  addEventListener("keydown", takeKey, { capture: true });
  if (document.cookie.split("; ").includes(`${IS_ON}=1`)) connect();
  draw();
}

// A lesson in a frame is a phone's copy, or part of some other page.
if (!frameElement) setUp();
