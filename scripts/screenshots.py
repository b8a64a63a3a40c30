"""Makes the README's animation from real conversations with the real engines, in Chromium.

    python -m scripts.screenshots

Each conversation is saved and then photographed in replay, so that taking pictures does not slow the models.
"""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.chromium import launch
from tests.support.serving import ROOT, serving

ANIMATION = ROOT / "docs" / "images" / "talk.gif"
PATIENCE_MS = 60_000
LENGTH_MS, FRAME_MS, LAST_FRAME_MS = 7600, 80, 3000
COLOURS = 255
# Each sample, and what its timeline must show.
SCENES = {
    "With a pause": (".draft.discarded", ".draft.played"),
    "The usual": (".label .ending.played", ".dial"),
}


def record(page: Page, url: str, sample: str) -> None:
    page.goto(url)
    if not page.get_by_role("button", name=sample).is_visible():
        page.get_by_role("button", name="More").click()
    page.get_by_role("button", name=sample).click()
    expect(page.locator(".transcript .agent")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.locator(".transcript .pending")).to_have_count(0, timeout=PATIENCE_MS)
    page.get_by_role("button", name="Save").click()
    page.goto(f"{url}{page.locator('#save a').get_attribute('href')}")
    for selector in SCENES[sample]:
        expect(page.locator(selector)).to_be_visible()


def frames(page: Page) -> Iterator[Image.Image]:
    position = page.get_by_label("Position")
    for ms in range(0, min(LENGTH_MS, int(float(position.get_attribute("max") or 0))), FRAME_MS):
        position.fill(str(ms))
        png = page.locator(".timeline").screenshot(animations="disabled")
        yield Image.open(io.BytesIO(png)).convert("RGB")


def save(scenes: list[list[Image.Image]]) -> None:
    """All frames share one palette and one size, so the file stores only what changes between them."""
    pictures = [picture for scene in scenes for picture in scene]
    size = width, height = pictures[0].width, max(picture.height for picture in pictures)
    examples = pictures[::20]
    sheet = Image.new("RGB", (width, height * len(examples)))
    for index, picture in enumerate(examples):
        sheet.paste(picture, (0, index * height))
    palette = sheet.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    padded = (ImageOps.pad(picture, size, color="white", centering=(0, 0)) for picture in pictures)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in padded)
    durations = [ms for scene in scenes for ms in [FRAME_MS] * (len(scene) - 1) + [LAST_FRAME_MS]]
    first.save(ANIMATION, save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    scenes = []
    with serving() as server, sync_playwright() as playwright:
        server.wait_for_engines()
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720})
        for sample in SCENES:
            record(page, server.origin, sample)
            scenes.append(list(frames(page)))
    save(scenes)


if __name__ == "__main__":
    main()
