import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import microphone_arguments, write_slow_speaker
from tests.support.chromium import launch

PATIENCE_MS = 60_000  # nothing here is timed: a slow processor only makes it take longer
expect.set_options(timeout=PATIENCE_MS)
# With no GPU, drawing a conversation at the usual rate takes a third of a core.
TEN_FRAMES_A_SECOND = """
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100);
window.cancelAnimationFrame = (frame) => clearTimeout(frame);"""


# Not for the whole session: Playwright keeps an event loop running, which asyncio's tests cannot share.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    """Its microphone says "Book a table for two", pauses for 3 s, and goes on."""
    wav = write_slow_speaker(tmp_path_factory.mktemp("microphone") / "slow.wav", lead_in_s=1, longer_by_s=2.1)
    with launch(playwright, *microphone_arguments(wav)) as browser:
        yield browser


@pytest.fixture
def page(request, browser, server):
    """Any breach of the Content-Security-Policy, or any script error, fails the test."""
    faults = []
    with browser.new_context(
        base_url=server, viewport={"width": 1280, "height": 720}, locale="en"
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        if "local_server" in request.fixturenames:  # the models need the cores
            context.add_init_script(TEN_FRAMES_A_SECOND)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []
