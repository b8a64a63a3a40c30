"""Nothing that a visitor has said or brought is lost to a click, a key or a change of setting."""

from playwright.sync_api import expect

from tests.browser.logs import show, wrong_guess
from tests.browser.talk_page import button, double_click


def type_in_a_new_conversation(page, words):
    page.locator("#typing").fill(words)
    expect(page.locator(".transcript .you span")).to_have_text([words])


def test_earlier_conversations_can_be_saved_and_only_a_saved_one_says_so(page):
    page.goto("/")
    saved = page.locator("#save [role=status]")
    type_in_a_new_conversation(page, "First")
    page.keyboard.press("Enter")
    expect(page.locator(".transcript .you .pending")).to_have_count(0)
    button(page, "More").click()
    page.get_by_text("Engines and prices").click()
    page.get_by_label("Recogniser").select_option("openai")
    expect(button(page, "Stop")).to_be_hidden()
    expect(page.locator(".transcript .you")).to_contain_text("First")

    type_in_a_new_conversation(page, "Second")
    page.get_by_label("This visit’s conversations").select_option(label="1. First")
    expect(page.locator(".transcript .you")).to_contain_text("First")
    button(page, "Save").click()
    expect(saved).to_have_text("Saved: First")


def test_saved_is_not_said_of_later_words(page):
    page.goto("/")
    saved = page.locator("#save [role=status]")
    for new_conversation in (False, True):
        page.locator("#typing").fill("Hello")
        button(page, "Save").click()
        expect(saved).to_contain_text("Saved")
        if new_conversation:
            button(page, "Stop").click()
        page.locator("#typing").fill("Goodbye")
        expect(saved).to_be_empty()


def test_leaving_asks_first_until_the_conversation_is_saved(page):
    page.goto("/")
    type_in_a_new_conversation(page, "Hello")
    with page.expect_event("dialog") as question:
        page.once("dialog", lambda dialog: dialog.dismiss())
        button(page, "中文").click(no_wait_after=True)
    assert question.value.type == "beforeunload"
    button(page, "Save").click()
    expect(page.locator("#save a")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("link", name="Recordings").click()
    expect(page.locator("#import")).to_be_visible()


def test_a_double_click_on_stop_or_talk_counts_once(page):
    show(page, wrong_guess())
    double_click(button(page, "Stop"))
    page.wait_for_timeout(500)
    expect(button(page, "Stop")).to_be_hidden()
    double_click(button(page, "Talk"))
    expect(page.locator("#status")).to_have_text("Listening")


def test_clearing_the_sentences_asks_first(page):
    cleared = []
    page.on("request", lambda request: "clear" in request.url and cleared.append(request))
    page.goto("/")
    button(page, "More").click()
    page.get_by_text("Remembered sentences", exact=True).click()
    expect(page.locator("#sentence-list")).not_to_be_empty()
    double_click(button(page, "Clear"))
    page.keyboard.press("Escape")
    assert not cleared
    button(page, "Clear").click()
    with page.expect_response("**/clear/"):
        double_click(button(page, "Delete permanently"))
    expect(button(page, "Delete permanently")).to_be_hidden()
    assert len(cleared) == 1
