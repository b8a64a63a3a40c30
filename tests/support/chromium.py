"""Starts a real Chromium."""

import os
import shutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # only the tests' requirements have it
    from playwright.sync_api import Browser, Page, Playwright

_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
_SET_OUTPUT_LATENCY = """(seconds) => {
  Object.defineProperty(AudioContext.prototype, "outputLatency", { get: () => seconds, configurable: true });
  AudioContext.prototype.getOutputTimestamp = function () {
    return { contextTime: Math.max(0, this.currentTime - seconds), performanceTime: performance.now() };
  };
}"""


def launch(playwright: "Playwright", *arguments: str) -> "Browser":
    """Uses SPECDEMO_CHROMIUM, else one on the PATH, else Playwright's own."""
    path = os.environ.get("SPECDEMO_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *arguments])


def set_output_latency(page: "Page", latency_ms: int) -> None:
    """From now on the page is told that its speaker is this slow, as over Bluetooth."""
    page.evaluate(_SET_OUTPUT_LATENCY, latency_ms / 1000)
