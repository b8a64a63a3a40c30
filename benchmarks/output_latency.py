"""Underruns and the shown gap with a slow speaker, as over Bluetooth, in Chromium with the local engines.

    python -m benchmarks.output_latency [--latencies 0 300 1000] [--turns 3] [--checkout FOLDER]

The sample "A question" is played again and again in one conversation, and the latency changes between turns.
The latency is simulated: the page reads it from `outputLatency`. An underrun is a reply's queue running dry
in the playback worklet before the reply's end.
"""

import argparse
from statistics import median

from playwright.sync_api import Page, expect, sync_playwright

from tests.support.chromium import launch, set_output_latency
from tests.support.server import serving

PATIENCE_MS = 60_000
# Loads a module beside the playback worklet, which watches the same queue.
COUNT_UNDERRUNS = """
const counter = (queueUrl) => `
  import { PlaybackQueue } from "${queueUrl}";
  const { fill } = PlaybackQueue.prototype;
  let dry = false, port;
  PlaybackQueue.prototype.fill = function (output) {
    const begun = this.played > 0, count = fill.call(this, output);
    if (begun && dry && count) port.postMessage("underrun");
    dry = count < output.length;
    return count;
  };
  registerProcessor("counter", class extends AudioWorkletProcessor {
    process() { port = this.port; return true; }
  });`;
const { addModule } = Worklet.prototype;
Worklet.prototype.addModule = async function (url) {
  await addModule.call(this, url);
  if (!String(url).endsWith("playback-worklet.js")) return;
  const code = new Blob([counter(new URL("playback-queue.js", url))], { type: "text/javascript" });
  await addModule.call(this, URL.createObjectURL(code));
};
window.underruns = 0;
window.AudioWorkletNode = class extends AudioWorkletNode {
  constructor(context, name, options) {
    super(context, name, options);
    if (name !== "playback") return;
    this.counter = new AudioWorkletNode(context, "counter");
    this.counter.connect(context.destination);
    this.counter.port.onmessage = () => underruns++;
  }
};"""


def turn(page: Page) -> tuple[int, int]:
    """Its underruns, and the gap on the timeline."""
    replies = page.locator(".transcript .agent")
    count = replies.count()
    page.evaluate("underruns = 0")
    page.get_by_role("button", name="A question").click()
    expect(replies).to_have_count(count + 1, timeout=PATIENCE_MS)
    expect(page.locator(".transcript .pending")).to_have_count(0, timeout=PATIENCE_MS)
    label = page.locator(".label.gap").last.text_content() or ""
    return page.evaluate("underruns"), int("".join(filter(str.isdigit, label)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latencies", type=int, nargs="+", default=[0, 300, 1000], metavar="MS")
    parser.add_argument("--turns", type=int, default=3, help="at each latency")
    parser.add_argument("--checkout", default="", help="another version of specdemo to measure")
    options = parser.parse_args()
    with serving(checkout=options.checkout) as server, sync_playwright() as playwright:
        server.wait_for_engines()
        page = launch(playwright).new_page(bypass_csp=True, locale="en")
        page.add_init_script(COUNT_UNDERRUNS)
        page.goto(server.origin)
        for latency_ms in options.latencies:
            set_output_latency(page, latency_ms)
            underruns, gaps = zip(*(turn(page) for _ in range(options.turns)), strict=True)
            print(f"{latency_ms} ms: underruns {underruns}, gaps {gaps}, median gap {median(gaps):.0f} ms")


if __name__ == "__main__":
    main()
