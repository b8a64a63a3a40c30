"""The lessons in Chromium, from `demo --lessons-only` with an empty cache."""

import json

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from benchmarks.export import check_lesson, file_server
from tests.browser.accessibility import serious_faults
from tests.support.serving import serving

# Chromium on a server has no voice, so one is lent to it, which notes what it is given.
BROWSER_VOICE = """
  window.said = [];
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  speechSynthesis.getVoices = () => [{ lang: "en-GB", localService: true }];
  speechSynthesis.speak = ({ text }) => said.push(text);
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons-only")


@pytest.fixture(scope="module")
def server(home):
    folders = {"SPECDEMO_HOME": home, "SPECDEMO_CACHE": home / "cache", "HF_HOME": home / "cache"}
    with serving("--lessons-only", env=folders) as server:
        yield server.origin


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(page, selector):
    for _ in range(40):
        if page.locator(f"{selector}:focus").count():
            return
        press(page, "Tab")
    pytest.fail(f"Tab never reaches {selector}")


def test_a_lesson_is_walked_by_keyboard(page):
    caption, llm = page.locator("#caption"), page.locator("[data-lane=llm]")
    page.goto("/lessons/")
    tab_to(page, "[href='/lessons/wrong-guess/']")
    with page.expect_navigation():
        press(page, "Enter")
    press(page, "ArrowRight")
    expect(page.locator("#watch")).to_be_hidden()  # not before a prediction
    expect(page.locator(".simulated")).to_contain_text("Simulated")

    press(page, "1", "ArrowRight", "ArrowRight")
    expect(caption).to_contain_text("starts a hidden draft")
    press(page, "ArrowRight", "PageDown")
    expect(llm).to_contain_text("Draft 1 hidden")
    press(page, "ArrowRight")
    expect(caption).to_contain_text("the guess was wrong")
    expect(llm).to_contain_text("Draft 1 discarded")
    press(page, "ArrowLeft")
    expect(llm).to_contain_text("Draft 1 hidden")

    press(page, "End", "ArrowRight")
    expect(page.locator("#verdict")).to_have_text(
        "You predicted “Longer: the mistake must be undone”. The result: Still shorter"
    )
    expect(page.locator(".takeaways")).to_contain_text("The gap is 700 ms, against 1,100 ms")
    tab_to(page, "#tts_ms")
    press(page, "ArrowRight", "ArrowRight")
    expect(page.locator(".takeaways")).to_contain_text("The gap is 800 ms, against 1,200 ms")

    tab_to(page, "[data-break]")
    press(page, "Enter")
    expect(caption).to_be_visible()
    press(page, *["ArrowRight"] * 5)
    expect(page.locator("#caption.bug")).to_contain_text("For what time?")
    press(page, "End")
    expect(page.locator("[data-lane=agent] .bar.played")).to_have_count(2)

    press(page, "ArrowRight", "ArrowRight")
    with page.expect_navigation():
        press(page, "ArrowRight")
    expect(page.locator("h1")).to_have_text("4. The check")


def test_a_slider_runs_the_timeline_and_the_plot_again_and_reset_undoes_it(page):
    page.goto("/lessons/right-guess/")
    press(page, "2", "End", "ArrowRight")
    page.locator("#wait_ms").fill("250")
    expect(page.locator("[data-lane=agent]")).to_contain_text("gap 600 ms")
    expect(page.locator("#caption")).to_contain_text("250 ms sooner")
    page.locator("[data-slide=result]").click()
    expect(page.locator("#plot desc")).to_contain_text("(1,500; 250)")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#plot desc")).to_contain_text("(1,500; 500)")
    expect(page.locator(".takeaways")).to_contain_text("at 500 ms instead of 900 ms")


def test_the_address_holds_the_state_through_back_reload_and_another_language(page):
    page.goto("/lessons/wrong-guess/")
    press(page, "a", "End", "PageDown")
    page.locator("#tts_ms").fill("300")
    page.locator("#broken").select_option("play-early")
    expect(page).to_have_url("/lessons/wrong-guess/?slide=result&tts_ms=300&broken=play-early")
    page.go_back()
    expect(page.locator(".takeaways")).to_contain_text("The gap is 800 ms")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("You predicted “Longer")
    with page.expect_navigation():
        page.get_by_role("button", name="中文").click()
    expect(page.locator(".takeaways")).to_contain_text("800 ms")
    page.locator("#tts_ms").focus()
    press(page, "PageUp")
    expect(page.locator("#watch")).to_be_visible()
    expect(page.locator("#tts_ms")).to_have_value("300")


def test_a_lesson_follows_a_state_and_explains_a_bad_one(page):
    page.goto("/lessons/wrong-guess/?slide=result&tts_ms=-5")
    expect(page.locator("#notice")).to_contain_text("tts_ms must be a whole number from 0 to 1000, not “-5”")
    expect(page.locator("#predict")).to_be_visible()
    announced = page.evaluate(
        """(query) => new Promise((heard) => {
          document.addEventListener("lesson-state", ({ detail }) => heard(detail.query));
          document.dispatchEvent(new CustomEvent("lesson-follow", { detail: { query } }));
        })""",
        "slide=result&wait_ms=500&tts_ms=213",
    )
    assert announced == "slide=result&tts_ms=213"
    expect(page.locator(".takeaways")).to_contain_text("The gap is 713 ms")


def test_a_digit_picks_the_choice_that_reads_that_number(page, home):
    choices = [{"say": "1", "right_if": "gap_ms > 0"}, {"say": "3"}, {"say": "4"}]
    scenario = {"user": [{"at_ms": 0, "until_ms": 900, "text": "Tea."}], "replies": [{"say": "Yes."}]}
    (home / "lessons").mkdir(exist_ok=True)
    (home / "lessons" / "count.json").write_text(
        json.dumps({**scenario, "lesson": {"question": "How many?", "choices": choices}})
    )
    page.goto("/lessons/count/")
    press(page, "3")
    expect(page.locator(".choices [aria-pressed=true]")).to_have_text("B 3")


def test_an_export_equals_the_server_and_works_in_a_frame(browser, page, server, tmp_path):
    call_command("export_lessons", tmp_path, lesson=["where-the-time-goes"], no_voice=True)
    with file_server(tmp_path) as files:
        url = f"{files.url}zh/where-the-time-goes/index.html"
        checked = check_lesson(browser, files, url, f"{server}/lessons/where-the-time-goes/", "zh")
        assert checked.runs > 30 and checked.first_slide_bytes < 1_000_000

        page.set_content(f'<iframe src="{url}?slide=result&wait_ms=880&tts_ms=0"></iframe>')
        frame = page.frame_locator("iframe")
        expect(frame.locator("output[for=wait_ms]")).to_have_text("900 ms")
        expect(frame.locator("#run tbody")).to_contain_text("1,500")  # one slider moves at a time
        expect(frame.locator("header")).to_be_hidden()


def test_it_plays_aloud_scrubs_and_is_silent_in_slow_motion(page):
    page.add_init_script(BROWSER_VOICE)
    page.clock.install()
    page.goto("/lessons/where-the-time-goes/")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    press(page, "3", "Space")
    page.clock.run_for(4000)
    expect(page.locator("#onward")).to_be_visible()
    assert page.evaluate("said.splice(0)") == ["One cup of green tea, please.", "Coming right up."]

    page.get_by_label("Position").fill("2600")
    expect(page.locator("#caption")).to_contain_text("400 ms to its first token")
    page.get_by_role("button", name="Slow motion").click()
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(1600)
    assert int(page.get_by_label("Position").input_value()) == pytest.approx(3000, abs=20)
    assert page.evaluate("said") == []


@pytest.mark.parametrize(("language", "scheme"), [("en", "light"), ("zh-hans", "dark")])
def test_axe_finds_nothing_serious(page, server, language, scheme):
    page.context.add_cookies([{"name": "django_language", "value": language, "url": server}])
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.goto("/lessons/")
    assert not serious_faults(page)
    page.goto("/lessons/voice-early/")
    expect(page.locator("#question")).to_contain_text({"en": "How long", "zh-hans": "多长"}[language])
    assert not serious_faults(page)
    page.locator("[data-choice=none]").click()
    page.locator("[data-slide=result]").click()
    expect(page.locator("#plot svg")).to_be_visible()
    assert not serious_faults(page)
    page.locator("[data-slide='1']").click()
    page.locator("#broken").select_option("play-early")
    expect(page.locator("#caption.bug")).to_be_visible()
    assert not serious_faults(page)


def test_the_other_pages_say_what_is_off_and_nothing_is_downloaded(page, home):
    for path in ("/compare/", "/"):
        page.goto(path)
        expect(page.locator("main")).to_contain_text("--lessons-only")
    expect(page.locator("#talk")).to_be_disabled()
    refusal = page.evaluate(
        """() => new Promise((heard) => {
          new WebSocket(`ws://${location.host}/ws/talk/`).onmessage = ({ data }) => heard(JSON.parse(data));
        })"""
    )
    assert refusal["type"] == "error" and "--lessons-only" in refusal["message"]
    assert [path.name for path in (home / "cache").rglob("*")] == ["uploading"]


def step_to(page, address, steps):
    page.goto(f"/lessons/{address}")
    expect(page.locator("#caption")).not_to_be_empty()
    press(page, "Home", *["ArrowRight"] * steps)


def test_each_mechanism_is_stepped_through_in_view(page):
    step_to(page, "lookahead/?slide=ahead", 5)
    expect(page.locator(".trie .matched")).to_have_text(["The"])
    expect(page.locator(".pass .accepted")).to_have_text(["museum", "closes", "early", "every"])
    expect(page.locator(".pass .rejected")).to_have_text(["late", "every"])
    expect(page.locator(".times b")).to_have_text(["220 ms", "480 ms"])
    expect(page.locator(".lookahead")).to_be_in_viewport(ratio=1)
    page.locator(".passes button").first.click()
    expect(page.locator(".pass .token")).to_have_text(["The"])

    step_to(page, "speculative-rag/?slide=drafted", 8)
    expect(page.locator(".rag td:last-child")).to_have_text(["0.018", "0.018", "0.086"])
    press(page, "ArrowRight")
    expect(page.locator(".rag .won q strong")).to_have_text("the Great Hall")
    expect(page.locator(".passage.cited mark strong")).to_have_text("the Great Hall")
    expect(page.locator(".rag")).to_be_in_viewport(ratio=1)

    page.goto("/lessons/speculative-rag/?slide=drafted&rag_drafts=5")
    expect(page.locator(".rag summary")).to_contain_text("Drafts with an answer: 4 of 5.")
    expect(page.locator(".rag .lost q strong")).to_have_text(["Room 12", "Room 12"])

    step_to(page, "delayed-fusion/?slide=rescore", 3)
    expect(page.locator(".fusion tr.pruned.right del")).to_have_text("book a tab")
    expect(page.locator(".fusion")).to_be_in_viewport(ratio=1)
    page.locator(".fusion .heads button").first.click()
    expect(page.locator(".fusion tr.kept span")).to_have_text(["p", "b"])
