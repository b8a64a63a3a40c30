"""A class poll on a real server, with a passcode and the database that the last release wrote."""

import asyncio
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from benchmarks.load.poll import PASSCODE, class_on
from specdemo.access.refusals import Closing
from tests.support.serving import ROOT, serving

RELEASED = ROOT / "tests" / "fixtures" / "release-1705179" / "database.sql"


@pytest.fixture(scope="module")
def process(tmp_path_factory):
    home = tmp_path_factory.mktemp("poll")
    with closing(sqlite3.connect(home / "specdemo.sqlite3")) as database:
        database.executescript(RELEASED.read_text(encoding="utf-8"))
    with serving("--lessons-only", env={"SPECDEMO_HOME": home, "SPECDEMO_PASSCODE": PASSCODE}) as process:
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
    expect(page.locator("#invitation")).to_contain_text("--host 0.0.0.0")
    expect(page).to_have_url(re.compile("/lessons/wrong-guess/$"))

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


@pytest.fixture
def teacher(page):
    page.goto("/passcode/?next=/lessons/speculative-rag/")
    page.fill("[name=passcode]", PASSCODE)
    page.keyboard.press("Enter")
    page.click("#poll-open")
    page.get_by_role("button", name="Hide the code").click()
    return page


@pytest.fixture
def phone(teacher, browser):
    """It has not opened the link yet."""
    with browser.new_context(locale="zh-CN", viewport={"width": 320, "height": 600}) as context:
        phone, faults = context.new_page(), []
        phone.on("pageerror", lambda error: faults.append(error.stack))
        yield phone
    assert faults == []


def join(phone, teacher):
    phone.goto(teacher.locator("#invitation a").text_content())


def test_no_slip_loses_a_vote_and_the_class_is_told_of_the_end(teacher, phone):
    count, questions = teacher.locator("#poll-count"), []
    teacher.on("dialog", refuse := lambda question: (questions.append(question.message), question.dismiss()))
    join(phone, teacher)
    phone.click("[data-vote='1']")
    expect(count).to_have_text("Voting is open. Votes: 1")

    teacher.dblclick("#poll-reveal", delay=200)
    expect(count).to_have_text("Voting has closed. Votes: 1")
    teacher.dblclick("#poll-again")
    teacher.dblclick("#poll-reopen", delay=200)
    expect(count).to_have_text("Voting is open. Votes: 1")

    teacher.keyboard.press("a")
    expect(phone.locator("#vote-status")).to_contain_text("投票已截止")
    teacher.keyboard.press("PageUp")
    expect(count).to_have_text("Voting has closed. Votes: 1")
    teacher.keyboard.press("PageUp")
    expect(phone.locator("#vote-status")).to_contain_text("都可以改")

    teacher.click("#poll-open")
    teacher.dblclick("#poll-revoke")
    teacher.dblclick("#poll-end")
    assert len(questions) == 3
    phone.click("[data-vote='0']")
    expect(phone.locator("#vote-status")).to_contain_text("你选了 A")

    teacher.remove_listener("dialog", refuse)
    teacher.on("dialog", lambda question: question.accept())
    teacher.click("#poll-end")
    expect(phone.get_by_text("投票已结束")).to_be_visible()
    expect(phone.locator("#revoked")).to_be_visible()
    expect(count).to_have_text("The poll has ended.")


def test_a_vote_that_fails_or_goes_into_a_dead_connection_is_sent_again(teacher, phone):
    votes = []

    def unreliable(socket):
        server = socket.connect_to_server()

        def on_vote(vote):
            votes.append(vote)
            if len(votes) == 1:
                server.on_message(lambda _frame: None)
            elif len(votes) == 2:
                socket.send(json.dumps({"type": "error", "message": "The database is locked."}))
                socket.close(code=Closing.REFUSED)
            else:
                server.send(vote)

        socket.on_message(on_vote)

    phone.clock.install()
    phone.route_web_socket("**/ws/poll/**", unreliable)
    join(phone, teacher)
    phone.click("[data-vote='1']")
    phone.wait_for_timeout(100)  # lets `on_vote` run
    phone.clock.fast_forward(20_000)
    expect(phone.locator("#vote-status")).to_contain_text("你选了 B")
    expect(phone.locator("#vote-problem")).to_be_empty()
    expect(teacher.locator("#poll-count")).to_contain_text("Votes: 1")


def test_a_teacher_whose_passcode_has_changed_is_told_and_keeps_the_votes(teacher, phone, server):
    join(phone, teacher)
    phone.click("[data-vote='1']")
    expect(teacher.locator("#poll-count")).to_contain_text("Votes: 1")
    teacher.context.add_cookies([{"name": "specdemo_pass", "value": "of the old passcode", "url": server}])
    teacher.reload()
    expect(teacher.locator("#poll-count")).to_contain_text("the passcode is needed again")
    teacher.click("#poll-open")
    teacher.fill("[name=passcode]", PASSCODE)
    teacher.keyboard.press("Enter")
    expect(teacher.locator("#poll-count")).to_have_text("Voting is open. Votes: 1")


def test_a_phone_in_another_language_is_at_the_teachers_step(teacher, phone):
    """This run's steps come earlier in Chinese."""
    join(phone, teacher)
    slide = phone.frame_locator("#followed iframe")
    teacher.keyboard.press("PageDown")
    teacher.click("#slides [data-slide='1']")
    steps = json.loads(slide.locator("[data-scenes]").get_attribute("data-scenes"))[1]["steps"]
    for _ in steps[1:-3]:
        teacher.keyboard.press("PageDown")
    expect(slide.locator("#caption")).to_have_text(
        " ".join("".join(part["text"] for part in line) for line in steps[-4]["lines"])
    )
    expect(slide.locator(".player input")).to_have_value(str(steps[-4]["atMs"]))


def test_nothing_is_wider_than_a_narrow_phone(teacher, browser):
    with browser.new_context(locale="en", viewport={"width": 320, "height": 600}) as context:
        join(phone := context.new_page(), teacher)
        teacher.goto("/lessons/delayed-fusion/")

        def overflows():
            return [
                frame.evaluate("document.documentElement.scrollWidth > innerWidth") for frame in phone.frames
            ]

        teacher.click("#poll-reveal")
        expect(phone.locator(".tally svg").first).to_be_visible()
        for key in ("PageDown", "End"):
            teacher.keyboard.press(key)
        expect(phone.frame_locator("iframe").locator(".fusion table")).to_contain_text("pook a table fer ben")
        assert overflows() == [False, False]
        teacher.goto("/")
        expect(phone.locator(".site nav")).to_be_visible()
        assert overflows() == [False]
