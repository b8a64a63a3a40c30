"""Checks an export of the lessons against a real server, in Chromium at phone size and by keyboard only.

    python -m benchmarks.export [FOLDER]

Without a folder it exports first. The site is served from a subfolder by a plain file server, and every
other host is blocked. Each lesson is completed in both languages. Its captions, figures and plot must equal
the server's: as written, at each stop of each slider, and with each safeguard broken.
"""

import argparse
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Browser, Page, Route, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.support.chromium import launch
from tests.support.serving import MANAGE, serving

SUBFOLDER = "/course/week-3/"
LOCALES = {"en": "en", "zh": "zh-CN"}
MOST_SITE_BYTES, MOST_FIRST_SLIDE_BYTES = 100_000_000, 1_000_000
MOST_PRESSES = 1000
SHOWS = """([selector, html]) =>
  document.querySelector(selector).innerHTML.trim() ===
  new DOMParser().parseFromString(html, "text/html").body.innerHTML.trim()"""
# What the keys have reached: the slide, the moment in its run, and the caption.
PLACE = """() => [new URLSearchParams(location.search).get("slide"),
  ...["#watch .player output", "#caption"].map((part) => document.querySelector(part).textContent)]"""


class CheckError(Exception):
    pass


@dataclass
class FileServer:
    url: str = ""
    sent: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Checked:
    first_slide_bytes: int
    runs: int


@contextmanager
def file_server(folder: Path) -> Iterator[FileServer]:
    """Like a course's file area: no compression, no directory index, and nothing outside the subfolder."""
    files = FileServer()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            inside, self.path = self.path.startswith(SUBFOLDER), self.path.removeprefix(SUBFOLDER[:-1])
            if not (inside and (file := Path(self.translate_path(self.path))).is_file()):
                return self.send_error(404)
            files.sent.append(file)
            return super().do_GET()

        def log_message(self, *_args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        files.url = f"http://127.0.0.1:{server.server_port}{SUBFOLDER}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield files
        finally:
            server.shutdown()


@contextmanager
def phone(browser: Browser, url: str, language: str) -> Iterator[Page]:
    """A page with an empty cache. A script error, a missing file or a request outside `url` is a failure."""
    faults = []

    def block(route: Route) -> None:
        faults.append(f"asked for {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 375, "height": 667}, locale=LOCALES[language]) as context:
        context.route(lambda asked: not asked.startswith(url), block)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("response", lambda sent: None if sent.status < 400 else faults.append(f"no {sent.url}"))
        yield page
    _require(not faults, "; ".join(faults))


def check_lesson(browser: Browser, files: FileServer, url: str, server_url: str, language: str) -> Checked:
    with (
        phone(browser, files.url, language) as page,
        phone(browser, urljoin(server_url, "/"), language) as original,
    ):
        files.sent.clear()
        page.goto(url, wait_until="networkidle")
        first_slide_bytes = sum(file.stat().st_size for file in files.sent)
        original.goto(server_url)
        _require(_walk(page) == _walk(original), "the slides or their captions differ from the server's")
        runs = 0
        for _ in _changes(page):
            _compare(page, original, server_url)
            runs += 1
        page.keyboard.press("PageDown")
        with page.expect_navigation():
            page.keyboard.press("PageDown")
    return Checked(first_slide_bytes, runs)


def _walk(page: Page) -> list[Any]:
    """Predicts, and steps through every run to the result."""
    seen: list[Any] = [page.inner_text("#predict")]
    page.keyboard.press("a")
    while (place := page.evaluate(PLACE))[0] != "result":
        _require(len(seen) < MOST_PRESSES, "the right arrow key never reaches the result")
        seen.append(place)
        _require_usable(page)
        page.keyboard.press("ArrowRight")
    return [*seen, page.inner_text("#verdict")]


def _changes(page: Page) -> Iterator[None]:
    """Yields in each state: as written, at each stop of each slider, and with each safeguard broken."""
    yield
    yield from _breaks(page)
    for slider in page.locator("#knobs input").all():
        _tab_to(page, f"#{slider.get_attribute('id')}")
        stops = slider.evaluate("({ list }) => [...list.options].map(({ value }) => value)")
        for number, stop in enumerate(stops):
            page.keyboard.press("ArrowRight" if number else "Home")
            _require(slider.input_value() == stop, f"the arrow key does not reach {stop} in {page.url}")
            yield
        yield from _breaks(page)


def _breaks(page: Page) -> Iterator[None]:
    _tab_to(page, "#broken")
    for _ in range(page.locator("#broken option").count() - 1):
        page.keyboard.press("ArrowDown")
        _require("broken=" in _query(page), "the arrow key breaks no safeguard")
        yield
    page.keyboard.press("Home")


def _query(page: Page) -> str:
    """From the page itself: `page.url` learns of a change a moment late."""
    return str(page.evaluate("location.search")).removeprefix("?")


def _compare(page: Page, original: Page, server_url: str) -> None:
    query = _query(page)
    for part in ("run", "plot"):
        if part == "plot" and ("broken=" in query or not original.locator("#plot").count()):
            continue
        answer = original.request.get(
            f"{server_url}{part}/?{query}",
            headers={"Accept-Language": original.evaluate("navigator.language")},
        )
        expected = (f"#{part}" if answer.ok else "#notice [role=alert]", answer.text())
        try:
            page.wait_for_function(SHOWS, arg=expected)
        except PlaywrightTimeout:
            raise CheckError(f"the {part} differs from the server's at ?{query}") from None
    _require_usable(page)


def _require_usable(page: Page) -> None:
    too_wide, silent = page.evaluate(
        """() => [document.documentElement.scrollWidth > innerWidth,
          Boolean(document.querySelector("[data-sounds] #voice-note:not(:empty)"))]"""
    )
    _require(not too_wide, f"{page.url} is wider than the phone")
    _require(not silent, f"{page.url} lacks the sound of a line")


def _tab_to(page: Page, selector: str) -> None:
    for _ in range(MOST_PRESSES):
        # 0 if it has the focus. 2 is set if it comes before what has.
        order = page.evaluate(
            "(it) => document.activeElement.compareDocumentPosition(document.querySelector(it))", selector
        )
        if not order:
            return
        page.keyboard.press("Shift+Tab" if order & 2 else "Tab")
    raise CheckError(f"Tab never reaches {selector}")


def _require(holds: bool, failure: str) -> None:
    if not holds:
        raise CheckError(failure)


def _lesson_links(browser: Browser, root: str, index: str, language: str) -> dict[str, str]:
    """The title of each lesson, by its address."""
    with phone(browser, root, language) as page:
        page.goto(index)
        links = page.locator(".lesson-cards a")
        return dict(links.evaluate_all("(all) => all.map((link) => [link.href, link.textContent])"))


def check_site(folder: Path) -> bool:
    site_bytes = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    passed, failures = [], 0
    with (
        serving("--lessons-only") as server,
        file_server(folder) as files,
        sync_playwright() as playwright,
        launch(playwright) as browser,
    ):
        for language in LOCALES:
            exported = _lesson_links(browser, files.url, f"{files.url}{language}/index.html", language)
            served = _lesson_links(browser, server.origin, f"{server.origin}/lessons/", language)
            _require(
                list(exported.values()) == list(served.values()),
                "export all lessons, and set the same SPECDEMO_LESSONS here",
            )
            for url, server_url in zip(exported, served, strict=True):
                try:
                    passed.append(checked := check_lesson(browser, files, url, server_url, language))
                    outcome = f"{checked.runs} runs equal, first slide {checked.first_slide_bytes:,} bytes"
                except CheckError as error:
                    outcome, failures = f"FAILED: {error}", failures + 1
                print(f"{url.removeprefix(files.url)}: {outcome}", flush=True)
    largest = max((checked.first_slide_bytes for checked in passed), default=0)
    print(
        f"{len(passed)} pages passed and {failures} failed, with {sum(c.runs for c in passed):,} runs equal."
    )
    print(f"The site has {site_bytes:,} bytes. The largest first slide fetches {largest:,}.")
    return not failures and site_bytes < MOST_SITE_BYTES and largest < MOST_FIRST_SLIDE_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="an export of all lessons")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        if not folder:
            folder, started = Path(scratch), time.monotonic()
            # The server has a data folder of its own. Both read the lessons in SPECDEMO_LESSONS.
            environment = {**os.environ, "SPECDEMO_HOME": f"{scratch}/home"}
            folder /= "site"
            subprocess.run([*MANAGE, "export_lessons", folder], env=environment, check=True)
            print(f"The export took {time.monotonic() - started:.0f} s.")
        raise SystemExit(not check_site(folder))


if __name__ == "__main__":
    main()
