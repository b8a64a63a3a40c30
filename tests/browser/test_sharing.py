"""The watch link, on a real server whose engines are stand-ins."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.browser.talk_page import button, expect_replies_heard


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
        page.locator("#typing").fill("And of Peru?")
        page.keyboard.press("Enter")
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
