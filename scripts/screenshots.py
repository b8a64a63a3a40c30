"""Makes the README's picture: a real conversation with the real engines, in Chromium.

python -m scripts.screenshots
"""

import asyncio
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from agent.audio.files import wav_bytes
from agent.audio.pcm import HEARING_RATE
from agent.engines.piper import DEFAULT_VOICE, PiperVoice
from agent.runtime.scheduler import Scheduler
from scripts.make_samples import record
from tests.browser.chromium import launch
from tests.serving import ROOT, serve

PICTURE = ROOT / "docs" / "images" / "talk.png"
PHRASES = ["What is the tallest mountain,", "on the continent of Africa?"]
PATIENCE_MS = 60_000


def main() -> None:
    speech = asyncio.run(record(PiperVoice.load(DEFAULT_VOICE, Scheduler()), PHRASES))
    clip = {"name": "speech.wav", "mimeType": "audio/wav", "buffer": wav_bytes(speech, HEARING_RATE)}
    with tempfile.TemporaryDirectory() as home, serve(Path(home)) as url, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
        for _conversation in range(2):  # the first fills the caches
            page.goto(url)
            page.get_by_role("heading", level=1).click()  # a page is silent until it has been clicked
            page.locator("#file").set_input_files(clip)
            expect(page.locator(".draft.played")).to_be_visible(timeout=PATIENCE_MS)
            expect(page.locator(".transcript .agent")).to_be_visible(timeout=PATIENCE_MS)
            expect(page.locator(".transcript .pending")).to_have_count(0, timeout=PATIENCE_MS)
        expect(page.locator(".draft.discarded")).to_be_visible()
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
