"""Starts a real Chromium."""

import os
import shutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # only the tests' requirements have it
    from playwright.sync_api import Browser, Playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def launch(playwright: "Playwright", *arguments: str) -> "Browser":
    """Uses SPECDEMO_CHROMIUM, else one on the PATH, else Playwright's own."""
    path = os.environ.get("SPECDEMO_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *arguments])
