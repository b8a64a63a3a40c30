"""Lookahead's panel and switch, with the real model."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.browser.talk_page import Traffic, button, expect_checked, expect_replies_heard


def test_a_replys_passes_can_be_stepped_through_and_the_switch_changes_no_word(page, local_server):
    traffic = Traffic(page)
    page.goto("/")
    page.get_by_label("Or type instead of talking").fill("What is the capital of France?")
    expect_replies_heard(page, 1)
    reply = traffic.of_type("reply_finished")[0]["text"]
    page.locator(".lookahead summary").click()
    expect(page.locator(".passes .accepted").first).to_be_visible()
    assert "".join(page.locator(".passes .token").all_text_contents()) == reply.replace(" ", "") + "∎"
    for box in page.locator(".passes button").all():
        box.press("Enter")
        expect(box).to_have_attribute("aria-pressed", "true")
        expect(page.locator(".pass .accepted")).to_have_count(box.locator(".accepted").count())
        expect(page.locator(".pass .generated")).to_have_text(box.locator(".generated").text_content())
    assert serious_faults(page) == []

    button(page, "Stop").click()
    button(page, "More").click()
    page.get_by_label("Lookahead").select_option("off")
    expect_checked(page, '"lookahead": "off"')
    page.get_by_label("Or type instead of talking").fill("What is the capital of France?")
    expect(page.locator(".lookahead")).to_be_hidden()
    expect_replies_heard(page, 1)
    expect(page.locator(".transcript .agent")).to_have_text(f"Agent{reply}")
    expect(page.locator(".lookahead")).to_be_hidden()
