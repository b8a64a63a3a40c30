import re
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.chromium import launch, microphone_arguments, write_slow_speaker

PATIENCE_MS = 60_000  # nothing here is timed: a slow processor only makes it take longer
expect.set_options(timeout=PATIENCE_MS)


# Not for the whole session: Playwright keeps an event loop running, which asyncio's tests cannot share.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    """Its microphone says "Book a table for two", pauses for 3 s, and goes on."""
    wav = write_slow_speaker(tmp_path_factory.mktemp("microphone") / "slow.wav", lead_in_s=3, longer_by_s=2.1)
    with launch(playwright, *microphone_arguments(wav)) as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """Under a strict Content-Security-Policy. Any breach of it, or any script error, fails the test."""
    policy = "default-src 'self'; media-src 'self' blob:; img-src 'self' blob:"
    faults = []

    def add_policy(route):
        if route.request.resource_type != "document" or route.request.method != "GET":
            return route.fallback()
        response = route.fetch()
        headers = {**response.headers, "content-security-policy": policy}
        return route.fulfill(response=response, headers=headers)

    with browser.new_context(
        base_url=server, viewport={"width": 1280, "height": 720}, locale="en"
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        # Chromium takes a page that came through a route for a remote one. Older ones lack this.
        with suppress(Error):
            context.grant_permissions(["local-network-access"])
        page = context.new_page()
        page.route(re.compile(f"{re.escape(server)}/(?!static/)"), add_policy)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []
