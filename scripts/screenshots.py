"""Makes the README's picture: a real conversation with the real engines, in Chromium.

python -m scripts.screenshots
"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import launch
from tests.serving import ROOT, serve

PICTURE = ROOT / "docs" / "images" / "talk.png"
PATIENCE_MS = 60_000


def main() -> None:
    with tempfile.TemporaryDirectory() as home, serve(Path(home)) as url, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
        page.goto(url)
        page.get_by_role("button", name="With a pause").click()
        expect(page.locator(".transcript .agent")).to_be_visible(timeout=PATIENCE_MS)
        expect(page.locator(".transcript .pending")).to_have_count(0, timeout=PATIENCE_MS)
        expect(page.locator(".draft.played")).to_be_visible()
        expect(page.locator(".draft.discarded")).to_be_visible()
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
