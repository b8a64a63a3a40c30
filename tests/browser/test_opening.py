"""The recording that the Talk page opens with, in Chromium."""

from playwright.sync_api import expect

from tests.browser.talk_page import button


def test_it_is_drawn_at_once_heard_on_a_click_and_gone_when_the_visitor_starts(page):
    sounds = []
    page.on("request", lambda request: request.url.endswith(".mp3") and sounds.append(request.url))
    page.goto("/")
    gaps = page.locator("#opening figcaption strong").all_text_contents()
    expect(page.locator("#opening .label.gap")).to_have_text([f"gap {gap}" for gap in gaps])
    expect(page.locator(".board .timeline")).to_be_hidden()
    assert sounds == []

    button(page, "Hear both").click()
    expect(page.locator("#opening figure").first.locator(".now")).to_be_attached()
    assert len(sounds) == 1

    page.locator("#typing").press_sequentially("Hello")
    expect(page.locator("#opening")).to_have_count(0)
    expect(page.locator(".board .timeline")).to_be_visible()
