// Replays one recording: templates/recordings/replay.html.

import { ConversationView } from "../conversation-view.js";
import { dataAt, find } from "../dom.js";
import { explainFailure } from "../notice.js";
import { Player } from "../replay/player.js";
import { decodeSound } from "../replay/soundtrack.js";
import { fetchBlob, sayAloud } from "../requests.js";
import { pngOf, svgOf } from "../timeline/export.js";
import { showLocalTimes } from "./dates.js";
import { download } from "./download.js";

const about = find(document, ".recording", HTMLElement);
const turns = find(document, "#turns", HTMLSelectElement);
const view = new ConversationView(find(document, ".board", HTMLElement), (text, language) =>
  explainFailure(() => sayAloud(text, language)),
);
const player = new Player(find(document, ".player", HTMLElement), (model, moment) =>
  view.show(model, moment),
);

async function load() {
  const { events = "", sound } = about.dataset;
  player.load(JSON.parse(await (await fetchBlob(events)).text()), Infinity);
  player.takeKeys();
  for (const { number, text, stretches } of player.cursor.model.turns) {
    if (text) turns.add(new Option(`${number}. ${text}`, String(stretches[0]?.fromMs ?? 0)));
  }
  if (sound) player.setSound([{ atMs: 0, buffer: await decodeSound(await fetchBlob(sound)) }]);
}

/** @param {string} kind */
async function downloadPicture(kind) {
  const note = about.querySelector(".facts strong")?.textContent ?? "";
  const { fromMs, spanMs } = view.viewport;
  const svg = svgOf(view.model, { fromMs, spanMs, nowMs: player.cursor.nowMs }, note);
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
