"""The page's frame times late in a long conversation, in Chromium with no GPU.

    python -m benchmarks.frames [--minutes 30]

A recorded turn with a discarded draft is repeated, with no pause, until the conversation is that long.
Then more turns are shown in real time, as the Talk page shows them.
"""

import argparse
import itertools
import json
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import sync_playwright

from agent.conversation.log import Entry
from tests.support.chromium import launch
from tests.support.server import ROOT, serving

RECORDING = ROOT / "tests" / "fixtures" / "version-1.specdemo.json"
MEASURED_MS = 30_000
TIMES = ("t_ms", "at_ms", "from_ms", "until_ms", "end_ms")
IDS = ("stretch", "reply", "request")
SHOW_LIVE = """async ([log, fromMs, toMs]) => {
  const { ConversationView } = await import("/static/js/conversation-view.js");
  const board = new ConversationView(document.querySelector(".board"), () => {});
  const entries = JSON.parse(log);
  let next = 0;
  const draw = (nowMs) => {
    while (entries[next]?.t_ms <= nowMs) board.add(entries[next++]);
    board.draw({ nowMs, running: true });
  };
  draw(fromMs);
  await new Promise((settled) => setTimeout(settled, 1000));
  const [started, frames] = [performance.now(), []];
  const ticker = setInterval(() => draw(fromMs + performance.now() - started), 40);
  while (performance.now() - started < toMs - fromMs) {
    await new Promise(requestAnimationFrame);
    frames.push(performance.now());
  }
  clearInterval(ticker);
  return frames;
}"""


def repeated_turn() -> Iterator[Entry]:
    ready, *turn = json.loads(RECORDING.read_bytes())["events"]
    yield ready
    for count in itertools.count():
        shifts = dict.fromkeys(TIMES, count * turn[-1]["t_ms"]) | dict.fromkeys(IDS, count * 100)
        for entry in turn:
            shifted = entry | {name: entry[name] + shift for name, shift in shifts.items() if name in entry}
            if entry["type"] == "ledger":
                shifted["turn"] = entry["turn"] | {"turn": count + 1}
            elif "turn" in entry:
                shifted["turn"] = count + 1
            yield shifted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    late_ms = 60_000 * parser.parse_args().minutes
    log = list(itertools.takewhile(lambda entry: entry["t_ms"] < late_ms + MEASURED_MS, repeated_turn()))
    with serving() as server, sync_playwright() as playwright:
        server.wait_for_engines()
        page = launch(playwright).new_page(viewport={"width": 1920, "height": 1080})
        for from_ms in (0, late_ms):
            page.goto(server.origin)
            frames = np.diff(page.evaluate(SHOW_LIVE, [json.dumps(log), from_ms, from_ms + MEASURED_MS]))
            median, p99 = np.percentile(frames, [50, 99])
            print(
                f"after {from_ms // 60_000} min, {page.locator('.transcript .you').count()} turns: "
                f"median {median:.1f} ms, p99 {p99:.1f} ms, longest {frames.max():.1f} ms"
            )


if __name__ == "__main__":
    main()
