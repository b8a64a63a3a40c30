"""Typing and the presenter's view, with the real models."""

import pytest
from playwright.sync_api import expect

from tests.browser.talk_page import Traffic, button, expect_checked

pytestmark = pytest.mark.usefixtures("local_server")


def test_typing_drafts_at_a_pause_and_needs_no_microphone(page):
    page.add_init_script("navigator.mediaDevices.getUserMedia = () => { throw new Error('asked') }")
    traffic = Traffic(page)
    page.goto("/")
    box = page.get_by_label("Or type instead of talking")
    box.press_sequentially("What is the capital of Spain", delay=20)
    expect(page.locator(".draft.hidden")).to_be_visible()
    for _ in "Spain":
        box.press("Backspace")
    box.press_sequentially("France?")

    expect(page.locator(".transcript .you")).to_have_text("YouWhat is the capital of France?")
    expect(page.locator(".transcript .agent")).to_contain_text("Paris")
    expect(box).to_have_value("")
    assert traffic.of_type("draft_discarded")[0]["reason"] == "words_changed"
    assert len(traffic.of_type("draft_kept")) == 1
    assert not traffic.frame_sizes


def test_the_presenter_has_keys_and_push_to_talk_silences_the_room(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto("/")
    button(page, "Present").click()
    expect(page.locator(".site")).to_be_hidden()
    page.keyboard.press("1")
    expect_checked(page, '"mode": "off"')
    page.get_by_label("Push to talk").check()
    page.keyboard.press("t")
    expect(page.locator("#status")).to_have_text("Listening")

    def frames():
        return [frame for frame in sent if isinstance(frame, bytes)]

    while len(frames()) < 200:  # by now the microphone has said its first words
        page.wait_for_timeout(100)
    assert not any(map(any, frames()))
    page.keyboard.down("Space")
    expect(page.locator(".transcript .you")).to_contain_text("window")
    page.keyboard.up("Space")
    expect(page.locator(".transcript .you")).not_to_contain_text("table")
    page.keyboard.press("t")
    expect(button(page, "Talk")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".site")).to_be_visible()
