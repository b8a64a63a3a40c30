// A phone in a class: it votes on the teacher's question, and follows the slides.

import { dataAt, find } from "../dom.js";
import { _ } from "../i18n.js";
import { fetchBlob } from "../requests.js";
import { stayConnected } from "./reconnecting.js";
import { FollowedLesson } from "./followed-lesson.js";
import { showTally, slideIn } from "./tally.js";

/** @import { Frame, Poll, State } from "./tally.js" */

const RETRY_MS = 2000;

/** @param {string} selector */
const part = (selector) => find(document, selector, HTMLElement);

const followed = new FollowedLesson(part("#followed"));
const [ballot, heading] = [part("#ballot > div"), part("h1")];
const usualHeading = heading.textContent;
/** @type {State} */
let state = { type: "state", on: false, lesson: "", query: "", at_ms: 0, poll: null };
/** @type {{type: "vote", poll: string, choice: number} | null} a vote that the server has not confirmed */
let unconfirmed = null;
let lateIn = ""; // the key of a poll that closed before this phone's vote arrived
let [lostStatus, voteProblem, ballotProblem] = ["", "", ""];

const send = stayConnected(location.pathname.replace("/watch/", "/ws/poll/"), {
  onFrame(/** @type {Frame} */ frame) {
    if (frame.type === "state") receive(frame);
    else voteProblem = frame.message;
  },
  onLost(status) {
    lostStatus = status;
    draw();
  },
  onEnd: () => receive({ ...state, on: false, lesson: "", poll: null }),
});

/** @param {State} next */
function receive(next) {
  const [{ poll }, isAnotherLesson] = [next, next.lesson !== state.lesson];
  if (next.on !== state.on) part("#poll-ended").hidden = next.on;
  [state, lostStatus] = [next, ""];
  if (poll?.state === "open") lateIn = "";
  if (poll?.key !== unconfirmed?.poll || poll?.mine === unconfirmed?.choice) unconfirmed = null;
  else if (poll && poll.state !== "open") [unconfirmed, lateIn] = [null, poll.key];
  if (unconfirmed)
    send(unconfirmed); // it may have been lost or refused, and it cannot count twice
  else voteProblem = "";
  if (isAnotherLesson) {
    ballot.replaceChildren();
    void loadBallot(next.lesson);
  }
  followed.show(state);
  draw();
}

/** @param {string} lesson */
async function loadBallot(lesson) {
  if (!lesson || lesson !== state.lesson) return;
  try {
    const html = await (await fetchBlob(`/lessons/${encodeURIComponent(lesson)}/ballot/`)).text();
    if (lesson !== state.lesson) return;
    // A template has escaped the lesson's texts.
    ballot.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
    ballotProblem = "";
  } catch (error) {
    if (lesson !== state.lesson) return;
    ballotProblem = /** @type {Error} */ (error).message;
    setTimeout(() => void loadBallot(lesson), RETRY_MS * (1 + Math.random()));
  }
  draw();
}

function draw() {
  const { lesson, poll, query } = state;
  const choices = [...ballot.querySelectorAll("button")];
  const chosen = unconfirmed?.choice ?? poll?.mine;
  part("#class").hidden = !lesson;
  part("#class").dataset.slide = slideIn(query);
  heading.textContent = ballot.querySelector("[data-title]")?.getAttribute("data-title") ?? usualHeading;
  choices.forEach((choice, index) => {
    choice.ariaPressed = String(index === chosen);
    choice.ariaDisabled = String(poll?.state !== "open");
  });
  showTally(choices, poll);
  const letter = choices[poll?.mine ?? -1]?.querySelector("kbd")?.textContent ?? "";
  say("#vote-status", lostStatus || (poll && choices.length ? statusOf(poll, letter) : ""));
  say("#vote-problem", ballotProblem || (unconfirmed ? voteProblem : ""));
}

/**
 * A screen reader would read the same text again each time it is set.
 * @param {string} selector
 * @param {string} text
 */
function say(selector, text) {
  if (part(selector).textContent !== text) part(selector).textContent = text;
}

/**
 * @param {Poll} poll
 * @param {string} letter of the vote that is counted, if there is one
 */
function statusOf(poll, letter) {
  if (unconfirmed) return _("Sending your vote…");
  if (poll.state === "open") {
    return letter
      ? _("Your vote is %(letter)s. You can change it until the teacher reveals the votes.", { letter })
      : _("Tap your prediction. Your vote is anonymous.");
  }
  const closed = poll.key === lateIn ? _("Voting closed before your last tap.") : _("Voting has closed.");
  return letter ? `${closed} ${_("Your vote is %(letter)s.", { letter })}` : closed;
}

ballot.addEventListener("click", (event) => {
  const choice = dataAt(event, "vote");
  if (choice === null || state.poll?.state !== "open") return;
  const vote = { type: /** @type {const} */ ("vote"), poll: state.poll.key, choice: Number(choice) };
  if (vote.choice === (unconfirmed?.choice ?? state.poll.mine)) return;
  send((unconfirmed = vote));
  draw();
});
