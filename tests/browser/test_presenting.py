"""Typing, the presenter's view and the watch link, with the real models."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.browser.test_talking import Traffic, button, expect_checked, expect_replies_heard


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

    while len(frames()) < 300:  # by now the microphone has said its first words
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


def test_a_second_browser_follows_catches_up_and_is_shut_out(page, browser):
    page.goto("/")
    button(page, "A question").click()
    expect_replies_heard(page, 1)
    button(page, "Share").click()
    button(page, "Make a link").click()
    link = page.locator("#sharing a").get_attribute("href")
    button(page, "Close").click()

    with browser.new_context() as audience:
        watcher, sockets = audience.new_page(), []

        def relay(socket):
            sockets.append((socket, socket.connect_to_server()))

        watcher.route_web_socket("**/ws/watch/**", relay)
        watcher.goto(link)
        expect(watcher.locator(".transcript .you")).to_contain_text("France")

        sockets[0][0].close()
        button(page, "With a pause").click()
        expect_replies_heard(page, 2)
        expect(watcher.locator(".transcript .content")).to_have_text(
            page.locator(".transcript .content").text_content()
        )
        expect(watcher.locator(".draft.played").last).to_be_visible()
        assert len(sockets) == 2

        words = watcher.locator(".transcript .content").text_content()
        page.reload()  # which ends the conversation
        expect(watcher.locator("#connection")).to_contain_text("Waiting")
        watcher.reload()
        expect(watcher.locator(".transcript .content")).to_have_text(words)

        button(page, "Sharing").click()
        button(page, "Revoke the link").dblclick()  # Playwright answers the question with Cancel
        assert page.request.get(link).ok
        page.on("dialog", lambda question: question.accept())
        button(page, "Revoke the link").click()
        expect(watcher.locator("#revoked:visible")).to_contain_text("revoked")


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_sharing_presenting_and_watching_are_accessible(page, server, language):
    page.context.add_cookies([{"name": "django_language", "value": language, "url": server}])
    page.goto("/")
    page.locator("#present").click()
    page.locator("#push-to-talk").check()
    assert serious_faults(page) == []
    page.locator("#share").click()
    page.locator("#change-link").click()
    link = page.locator("#sharing a").get_attribute("href")
    assert serious_faults(page) == []
    page.goto(link)
    expect(page.locator("#connection")).not_to_be_empty()
    assert serious_faults(page) == []
