// Replays one recording: templates/recordings/replay.html.

import { ConversationView } from "../conversation-view.js";
import { dataAt, find, h, patch } from "../dom.js";
import { _, clockTime, milliseconds } from "../i18n.js";
import { explainFailure } from "../notice.js";
import { isPageKey } from "../replay/keys.js";
import { Player } from "../replay/player.js";
import { slowestTurns } from "../replay/slowest.js";
import { StreamedSound } from "../replay/soundtrack.js";
import { fetchBlob, sayAloud } from "../requests.js";
import { pngOf, svgOf } from "../timeline/export.js";
import { emptyLanesOf } from "../timeline/observed.js";
import { showLocalTimes } from "./dates.js";
import { download } from "./download.js";
import { describeSource } from "./source.js";

/** @import { SlowTurn } from "../replay/slowest.js" */

const about = find(document, ".recording", HTMLElement);
const board = find(document, ".board", HTMLElement);
const turns = find(document, "#turns", HTMLSelectElement);
const slowest = find(document, "#slowest ol", HTMLElement);
const view = new ConversationView(board, (text, language) => explainFailure(() => sayAloud(text, language)));
const player = new Player(find(document, ".player", HTMLElement), (model, moment) =>
  view.show(model, moment),
);

async function load() {
  const { events = "", sound } = about.dataset;
  player.load(JSON.parse(await (await fetchBlob(events)).text()), Infinity);
  player.takeKeys();
  const { model } = player.cursor;
  view.timeline.emptyLanes = emptyLanesOf(model);
  find(document, "#source", HTMLElement).textContent = describeSource(model);
  if (model.source) board.dataset.source = model.source.name;
  board.classList.toggle("wordless", model.source?.words === false);
  for (const { number, text, stretches } of model.turns) {
    const fromMs = stretches[0]?.fromMs ?? 0;
    const name = model.source?.words === false ? clockTime(fromMs) : text;
    if (text !== null) turns.add(new Option(`${number}. ${name}`, String(fromMs)));
  }
  listSlowest(slowestTurns(model));
  const median = milliseconds(model.total?.gap_ms ?? null);
  find(document, "#slowest > span", HTMLElement).textContent = _("Median of all: %(median)s", { median });
  if (sound) player.streamSound(new StreamedSound(await fetchBlob(sound)));
}

/** @param {SlowTurn[]} slow */
function listSlowest(slow) {
  const buttons = slow.map(({ number, gapMs, atMs }, index) =>
    h(
      "button",
      { type: "button", class: "small", "data-rank": index + 1, "aria-keyshortcuts": index + 1 },
      h("kbd", { "aria-hidden": "true" }, `${index + 1}`),
      h("strong", {}, milliseconds(gapMs)),
      ` ${_("turn %(number)s at %(time)s", { number, time: clockTime(atMs) })}`,
    ),
  );
  patch(
    slowest,
    buttons.map((button) => h("li", {}, button)),
  );
  slowest.addEventListener("click", (event) => goTo(slow[Number(dataAt(event, "rank")) - 1]));
  addEventListener("keydown", (event) => isPageKey(event) && goTo(slow[Number(event.key) - 1]));
}

/**
 * Plays a turn's gap if it can be heard. Otherwise there is nothing to wait for, so it is shown finished.
 * @param {SlowTurn | undefined} turn
 */
function goTo(turn) {
  if (!turn) return;
  view.viewport.following = true;
  player.seek(about.dataset.sound ? turn.fromMs : turn.toMs);
  if (about.dataset.sound) player.play(turn.toMs);
  else view.pick(turn.draft);
}

/** @param {string} kind */
async function downloadPicture(kind) {
  const note = about.querySelector(".facts strong")?.textContent ?? "";
  const { fromMs, spanMs } = view.viewport;
  const { emptyLanes } = view.timeline;
  const svg = svgOf(view.model, { fromMs, spanMs, nowMs: player.cursor.nowMs, emptyLanes }, note);
  download(kind === "png" ? await pngOf(svg) : svg, `${about.dataset.stem}.${kind}`);
}

about.addEventListener("click", (event) => {
  const kind = dataAt(event, "picture");
  if (kind) void explainFailure(() => downloadPicture(kind));
});
turns.addEventListener("change", () => {
  if (!turns.value) return;
  view.viewport.following = true;
  player.seek(Number(turns.value));
  player.play();
});
showLocalTimes();
void explainFailure(load);
