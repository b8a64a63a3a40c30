"""A conversation on the ctc recogniser."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.browser.talk_page import Traffic, button, expect_checked, expect_replies_heard


def test_it_hears_a_question_for_a_draft_and_shows_its_beam(page, local_server):
    traffic = Traffic(page)
    page.goto("/")
    button(page, "More").click()
    page.get_by_label("Wait", exact=True).fill("4000")  # for the transcript to come first on any processor
    expect_checked(page, '"wait_ms": 4000')
    page.get_by_text("Engines and prices").click()
    page.get_by_label("Recogniser").select_option(label="Local: Delayed Fusion (English only)")
    expect_checked(page, '"stt": "ctc"')
    button(page, "A question").click()
    expect_replies_heard(page, 1)
    expect(page.locator(".transcript .agent")).to_contain_text("Paris")
    assert traffic.of_type("draft_kept")
    beam = [trace["details"] for trace in traffic.of_type("trace") if trace["kind"] == "beam"][-1]
    expect(page.locator(".fusion .call")).to_have_count(beam["lm_calls"])
    expect(page.locator(".fusion .call").last.locator("li span").first).to_contain_text("capital of france")
    assert serious_faults(page) == []

    button(page, "Stop").click()
    button(page, "Save").click()
    page.locator("#afterwards a").click()
    expect(page.locator(".board")).to_be_visible()
