"""The samples are in the chosen language. The engines are stand-ins."""

from playwright.sync_api import expect

from tests.browser.talk_page import Traffic, button


def test_talk_plays_the_chinese_sample_in_a_chinese_conversation(page):
    traffic = Traffic(page)
    page.goto("/")
    button(page, "中文").click()
    expect(button(page, "说话")).to_be_enabled()
    with page.expect_response("**/samples-zh/question.mp3"):
        button(page, "一个问题").click()
    expect(page.locator(".transcript .you")).to_have_count(1)
    assert traffic.of_type("ready")[0]["language"] == "zh"


def test_compare_takes_the_sample_in_the_language_chosen_under_more(page):
    page.goto("/compare/")
    page.locator("#compare summary").click()
    page.locator("#id_language").select_option("zh")
    with page.expect_response("**/samples-zh/hesitation.mp3") as sample:
        button(page, "Compare").click()
    assert sample.value.ok
