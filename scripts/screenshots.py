"""Makes the README's animation from a real conversation with the real engines, in Chromium.

    python -m scripts.screenshots

The conversation is saved and then photographed in replay, so that taking pictures does not slow the models.
"""

import io
from collections.abc import Iterator

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from specdemo.testing.chromium import launch
from specdemo.testing.server import ROOT, serving

ANIMATION = ROOT / "docs" / "images" / "talk.gif"
PATIENCE_MS = 60_000
LENGTH_MS, FRAME_MS, LAST_FRAME_MS = 7600, 80, 3000


def record(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="With a pause").click()
    expect(page.locator(".transcript .agent")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.locator(".transcript .pending")).to_have_count(0, timeout=PATIENCE_MS)
    page.get_by_role("button", name="Save").click()
    page.goto(f"{url}{page.locator('#save a').get_attribute('href')}")
    expect(page.locator(".draft.played")).to_be_visible()
    expect(page.locator(".draft.discarded")).to_be_visible()


def frames(page: Page) -> Iterator[Image.Image]:
    for ms in range(0, LENGTH_MS, FRAME_MS):
        page.get_by_label("Position").fill(str(ms))
        png = page.locator(".timeline").screenshot(animations="disabled")
        yield Image.open(io.BytesIO(png)).convert("RGB")


def main() -> None:
    with serving() as server, sync_playwright() as playwright:
        server.wait_for_engines()
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720})
        record(page, server.origin)
        first, *rest = frames(page)
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    first.save(ANIMATION, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
