"""A class poll on a real server, with a passcode and the database that the last release wrote."""

import asyncio
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from specdemo.bench.load.poll import PASSCODE, class_on
from specdemo.testing.server import ROOT, serving

RELEASED = ROOT / "tests" / "fixtures" / "release-1705179" / "database.sql"


@pytest.fixture(scope="module")
def process(tmp_path_factory):
    home = tmp_path_factory.mktemp("poll")
    with closing(sqlite3.connect(home / "specdemo.sqlite3")) as database:
        database.executescript(RELEASED.read_text(encoding="utf-8"))
    with serving("--lessons-only", SPECDEMO_HOME=str(home), SPECDEMO_PASSCODE=PASSCODE) as process:
        yield process


@pytest.fixture(scope="module")
def server(process):
    return process.origin


@pytest.mark.slow
def test_each_vote_counts_once_across_a_change_a_reload_and_a_reconnection(process):
    with ThreadPoolExecutor() as pool:  # Playwright may have a loop in this thread
        figures = pool.submit(asyncio.run, class_on([process], 3)).result()
    assert figures["counted"] == figures["cast"] and figures["saw_own_vote_and_the_counts"] == 3


def test_a_phone_votes_and_follows_a_teacher_who_has_only_a_clicker(page, browser):
    page.goto("/lessons/wrong-guess/")
    page.click("#poll-open")
    page.fill("[name=passcode]", PASSCODE)
    page.keyboard.press("Enter")
    page.click("#poll-open")
    expect(page.locator("#invitation")).to_contain_text("--host 0.0.0.0")

    with browser.new_context(locale="zh-CN", viewport={"width": 375, "height": 700}) as context:
        phone, faults = context.new_page(), []
        phone.on("pageerror", lambda error: faults.append(error.stack))
        phone.goto(page.locator("#invitation a").inner_text())
        page.keyboard.press("PageDown")
        phone.click("[data-vote='1']")
        expect(page.locator("#poll-count")).to_contain_text("Votes: 1")
        phone.reload()
        expect(phone.locator("#vote-status")).to_contain_text("你选了 B")
        expect(page.locator(".tally svg")).to_have_count(0)

        page.keyboard.press("PageDown")
        expect(page.locator("#predict .tally")).to_have_text(
            ["0 votes · 0%", "1 vote · 100%", "0 votes · 0%"]
        )
        expect(phone.locator("#ballot .tally")).to_have_text(["0 票 · 0%", "1 票 · 100%", "0 票 · 0%"])

        slide = phone.frame_locator("#followed iframe")
        page.keyboard.press("PageDown")
        page.fill("#wait_ms", "700")
        page.select_option("#broken", index=1)
        expect(slide.locator("#caption")).to_have_class("bug")
        expect(slide.locator("#wait_ms")).to_have_value("700")
        expect(slide.locator("#aloud")).to_have_attribute("aria-pressed", "false")
        page.click("[data-name=result]")
        expect(phone.locator("#ballot button:has(em)")).to_have_text(re.compile("^C.*正确答案"))

        page.goto("/")
        expect(phone.locator(".board")).to_be_visible()
        page.go_back()
        expect(slide.locator("#result")).to_be_visible()
        expect(page.locator("#poll-bars")).to_contain_text("1 vote · 100%")
        assert faults == []
