"""Makes the picture of an observed session: real LiveKit Agents with scripted engines, replayed in Chromium.

    python -m scripts.observed_picture

It needs the extra `livekit`, and the observer: `pip install ./observer`.
"""

import asyncio
import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright
from specdemo_observer.livekit import observe

from benchmarks.peers.livekit_session import running, session_for
from benchmarks.peers.script import Delays, Performance, Stretch
from tests.support.chromium import launch
from tests.support.serving import ROOT, serving

PICTURE = ROOT / "docs" / "images" / "observed.png"
CALLER = [Stretch(300, 1900, "Is there a menu?"), Stretch(2900, 4000, "For children?")]


async def record(file: Path) -> None:
    show = Performance(CALLER, Delays(word_ms=300))
    session = session_for(show, wait_ms=1400)
    observe(session, file)
    async with running(session, show):
        await show.answered.wait()
        await show.until(show.now_ms() + 2000)


def photograph(file: Path) -> Image.Image:
    with serving("--lessons-only") as server, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.goto(f"{server.origin}/recordings/")
        page.locator("#import [type=file]").set_input_files(file)
        expect(page.locator(".draft.discarded")).to_be_visible(timeout=60_000)
        expect(page.locator(".draft.played")).to_be_visible()
        return Image.open(io.BytesIO(page.screenshot(animations="disabled", full_page=True))).convert("RGB")


def main() -> None:
    with TemporaryDirectory() as folder:
        file = Path(folder, "LiveKit with scripted engines.specdemo.json")
        asyncio.run(record(file))
        photograph(file).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
