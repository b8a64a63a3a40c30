"""A server that has a passcode, one seat, and a restart."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.support.serving import free_port
from tests.support.stand_in import stand_in


@pytest.fixture(scope="module")
def restart(tmp_path_factory):
    """Stops the server if it is running, and starts it."""
    folder, port = tmp_path_factory.mktemp("classroom"), free_port()
    variables = {"SPECDEMO_HOME": folder, "SPECDEMO_PASSCODE": "open sesame", "SPECDEMO_MAX_TALKERS": "1"}
    with stand_in() as service, ExitStack() as running:

        def restart(meanwhile=lambda: None):
            running.close()
            meanwhile()
            server = running.enter_context(service.serving("--hosted", env=variables, port=port))
            server.wait_for_engines()
            return server.origin

        yield restart


@pytest.fixture(scope="module")
def server(restart):
    return restart()


def go_in(page):
    page.goto("/")
    page.get_by_label("Passcode").fill("Open Sesame")
    page.keyboard.press("Enter")


def test_a_student_goes_in_with_the_passcode_and_the_next_is_offered_the_lessons(page):
    page.goto("/")
    page.get_by_label("Passcode").fill("guess")
    page.get_by_role("button", name="Enter").click()
    expect(page.get_by_role("alert")).to_have_text("That is not the passcode.")
    assert serious_faults(page) == []
    go_in(page)
    page.get_by_role("button", name="A question").click()
    expect(page.locator(".transcript .agent")).to_contain_text("Hello there.")
    late = page.context.new_page()
    late.goto("/")
    late.get_by_role("button", name="A question").click()
    expect(late.locator("#notice")).to_contain_text("The server is full")
    late.get_by_role("link", name="Open the lessons").click()
    expect(late.locator(".lesson-cards").first).to_be_visible()


def test_the_page_reconnects_after_a_restart_and_loses_nothing(page, restart):
    go_in(page)
    page.get_by_role("button", name="Talk", exact=True).click()
    expect(page.locator(".transcript .agent").first).to_contain_text("Hello")
    restart(meanwhile=lambda: expect(page.locator("#notice")).to_contain_text("Reconnecting"))
    expect(page.locator("#notice")).to_contain_text("Connected again")
    expect(page.locator("#status")).to_have_text("Listening")
    expect(page.locator(".transcript .agent").first).to_contain_text("Hello")
    # The microphone plays its file again, which starts the next conversation.
    expect(page.locator("#notice [role=alert]")).to_be_empty()
    expect(page.locator(".transcript .agent").first).to_contain_text("Hello")
