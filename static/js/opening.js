// The recording that a page opens with: templates/parts/opening.html.

import { find } from "./dom.js";
import { showFailure } from "./notice.js";
import { LogCursor } from "./replay/cursor.js";
import { Soundtrack, decodeSound } from "./replay/soundtrack.js";
import { fetchBlob } from "./requests.js";
import { TimelineSvg } from "./timeline/svg.js";

const MS_IN_A_PIXEL = 5; // at most: a narrow screen shows only the end of the turn
const OF_REPLY = 0.28; // the share of the window after the longer gap

const root = find(document, "#opening", HTMLElement);
const button = find(root, "button", HTMLButtonElement);
const soundtrack = new Soundtrack();
/** @type {{svg: TimelineSvg, cursor: LogCursor, soundFromMs: number}[]} without speculation, then with it */
let runs = [];
let answeredMs = 0;
/** @type {number | null} */
let startedAt = null;

/** @param {number} [playedMs] of the sound. The run that is being heard is drawn up to there */
function draw(playedMs = -1) {
  const spanMs = Math.min(answeredMs / (1 - OF_REPLY), MS_IN_A_PIXEL * root.clientWidth);
  const heard = runs.findLast(({ soundFromMs }) => soundFromMs <= playedMs);
  for (const run of runs) {
    const running = run === heard;
    run.cursor.moveTo(running ? playedMs - run.soundFromMs : Infinity);
    const { model, nowMs } = run.cursor;
    const fromMs = Math.max(0, Math.min(nowMs, answeredMs) - (1 - OF_REPLY) * spanMs);
    run.svg.draw(model, { nowMs, running, fromMs, spanMs, selected: null });
  }
}

async function load() {
  /** @type {{events: import("./log/model.js").Entry[], sound_from_ms: number}[]} */
  const logs = JSON.parse(await (await fetchBlob(root.dataset.url ?? "")).text());
  runs = [...root.querySelectorAll("svg")].map((svg, index) => ({
    svg: new TimelineSvg(svg, () => {}),
    cursor: new LogCursor(logs[index].events),
    soundFromMs: logs[index].sound_from_ms,
  }));
  answeredMs = logs[0].events.find(({ type }) => type === "chunk_started")?.t_ms ?? 0;
  draw();
}

async function play() {
  button.ariaPressed = "true";
  if (!soundtrack.cues.length)
    soundtrack.cues = [{ atMs: 0, buffer: await decodeSound(await fetchBlob(button.dataset.url ?? "")) }];
  if (button.ariaPressed !== "true") return; // stopped while the sound was on its way
  soundtrack.play(0);
  startedAt = performance.now();
  advance();
}

function advance() {
  if (startedAt === null) return;
  const playedMs = performance.now() - startedAt;
  if (playedMs > 1000 * soundtrack.cues[0].buffer.duration) return stop();
  draw(playedMs);
  requestAnimationFrame(advance);
}

function stop() {
  [startedAt, button.ariaPressed] = [null, "false"];
  soundtrack.stop();
  draw();
}

button.addEventListener("click", () => {
  if (button.ariaPressed === "true") stop();
  else play().catch((error) => (stop(), showFailure(error)));
});
// The style sheet hides it when a conversation starts. It then falls silent, and does not come back.
new ResizeObserver(() => {
  if (getComputedStyle(root).display !== "none") return draw();
  runs = [];
  stop();
  root.remove();
}).observe(root);
load().catch(showFailure);
