"""Measures how smoothly Chromium replays an hour's recording.

    python -m benchmarks.replay [FILE]

Without a file, it repeats one observed turn for an hour. It reports the time between frames while the
recording plays near its end, while the timeline is scrolled, and while the position is dragged backwards.
"Work" is the mean processor time of the page for a frame.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import CDPSession, sync_playwright

from tests.support.chromium import launch
from tests.support.recordings import observed_turns
from tests.support.serving import serving

TURNS, TURN_MS = 600, 6000
PATIENCE_MS = 300_000
# Each runs before every frame.
MOVES = {
    "playing": "",
    "scrolling": "surface.dispatchEvent(new WheelEvent('wheel', { deltaX: -60, cancelable: true }))",
    "dragging": "position.valueAsNumber -= 4000; position.dispatchEvent(new Event('input'))",
}
FRAME_TIMES = """async () => {
  const [surface, position] = [".surface", ".player input"].map((part) => document.querySelector(part));
  const times = [performance.now()];
  while (times.at(-1) - times[0] < 6000) {
    %s;
    await new Promise(requestAnimationFrame);
    times.push(performance.now());
  }
  return times;
}"""


def busy_ms(devtools: CDPSession) -> float:
    """The processor time of the page's main thread so far."""
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return next(1000 * float(metric["value"]) for metric in metrics if metric["name"] == "TaskDuration")


def measure(file: Path) -> None:
    with serving("--lessons-only") as server, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.origin}/recordings/")
        started = time.monotonic()
        page.locator("#import [type=file]").set_input_files(file)
        page.locator(".ledger table").wait_for()
        print(f"imported and shown in {time.monotonic() - started:.1f} s")
        position = page.get_by_label("Position")
        position.fill(str(int(float(position.get_attribute("max") or 0)) - 60_000))
        page.get_by_role("button", name="Play", exact=True).click()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        for name, move in MOVES.items():
            before_ms = busy_ms(devtools)
            frames_ms = np.diff(page.evaluate(FRAME_TIMES % move))
            median, p95, longest = np.percentile(frames_ms, [50, 95, 100])
            work_ms = (busy_ms(devtools) - before_ms) / len(frames_ms)
            print(f"{name}: median {median:.0f}, p95 {p95:.0f}, longest {longest:.0f}, work {work_ms:.1f} ms")


def main() -> None:
    with TemporaryDirectory() as folder:
        hour = Path(folder, "hour.specdemo.json")
        hour.write_text(json.dumps(observed_turns([0] * TURNS, TURN_MS)), encoding="utf-8")
        measure(Path(sys.argv[1]) if sys.argv[1:] else hour)


if __name__ == "__main__":
    main()
