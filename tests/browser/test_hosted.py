"""A hosted model chosen on the page, beside the local recogniser and voice."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.support.stand_in import KEY, refuses, says

pytestmark = pytest.mark.usefixtures("local_server")


@pytest.fixture
def service(local_servers_service):
    local_servers_service.keys.clear()
    return local_servers_service


def choose_the_hosted_model(page, service):
    page.goto("/")
    expect(page.locator("#destinations")).to_be_hidden()
    page.get_by_role("button", name="More").click()
    page.get_by_label("Wait", exact=True).fill("4000")
    page.get_by_text("Engines and prices").click()
    page.get_by_label("Prompt price").fill("1000")
    page.get_by_label("Prompt price").blur()
    page.get_by_label("Language model", exact=True).select_option("openai")
    expect(page.locator("#destinations")).to_have_text(
        f"Your words go to 127.0.0.1:{service.port}, for drafts too."
    )


def test_the_page_says_where_words_go_and_what_the_waste_cost(page, service):
    service.chat = [says("Everest."), says("Kilimanjaro.")]
    choose_the_hosted_model(page, service)
    assert not service.keys
    page.locator("#typing").fill("What is the tallest mountain")
    expect(page.locator(".inspector")).to_contain_text("Everest.")
    page.locator("#typing").fill("What is the tallest mountain in Africa?")
    page.keyboard.press("Enter")
    expect(page.locator(".transcript .agent")).to_contain_text("Kilimanjaro.")
    expect(page.locator("tr.cost td").first).to_have_text("1")  # the server counted 1,000 prompt tokens
    assert KEY not in page.content()


def test_the_chinese_page_says_in_chinese_why_the_model_failed(page, service, server):
    service.chat = [refuses(401)] * 10
    choose_the_hosted_model(page, service)
    page.context.add_cookies([{"name": settings.LANGUAGE_COOKIE_NAME, "value": "zh-hans", "url": server}])
    page.reload()
    page.locator("#typing").fill("Hello?")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("拒绝了密钥（401）。请检查 OPENAI_API_KEY。")


def test_the_page_says_when_drafting_rests(page, service):
    service.chat = [refuses(429, Retry_After="0"), says("Paris.")]
    choose_the_hosted_model(page, service)
    page.get_by_role("button", name="A question").click()
    expect(page.locator("#notice")).to_contain_text("drafting is paused for 30 s")
    expect(page.locator(".transcript .agent")).to_contain_text("Paris.")
