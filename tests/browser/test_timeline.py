"""The timeline and its panels, on logs from the simulator."""

import itertools

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser import logs
from tests.browser.logs import show

STATES_AT = """async ([entries, untilMs]) => {
  const { fold } = await import("/static/js/log/fold.js");
  const { draftState } = await import("/static/js/log/model.js");
  return fold(entries, untilMs).drafts.map(draftState);
}"""
LABEL_BOXES = """() => [...document.querySelectorAll(".label tspan")].map((label) => {
  const { left, right } = label.getBoundingClientRect();
  return [Number(label.parentNode.getAttribute("y")), left, right, label.textContent];
})"""
TWO_FRAMES = "() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))"


@pytest.fixture(autouse=True)
def no_gliding(page):
    page.emulate_media(reduced_motion="reduce")


def lane(page, name):
    return page.locator(f"[data-lane={name}]")


def stop_and_rewind(page):
    page.locator("#stop").click()
    page.locator(".surface").press("Home")


def ticks(page):
    page.evaluate(TWO_FRAMES)
    return page.locator(".surface .time").all_text_contents()


def transcript_below_view(page, width):
    page.set_viewport_size({"width": width, "height": 600})
    page.evaluate(TWO_FRAMES)
    lines = page.locator(".transcript .content")
    return lines.evaluate("(lines) => lines.scrollHeight - lines.scrollTop - lines.clientHeight")


def test_a_draft_is_born_hidden_and_then_turns_discarded_or_played(page):
    page.goto("/")
    entries = logs.wrong_guess()
    states = [page.evaluate(STATES_AT, [entries, until_ms]) for until_ms in (1500, 2000, 4000, 9000)]
    assert states == [[], ["hidden"], ["discarded", "hidden"], ["discarded", "played"]]


def test_a_draft_that_failed_and_was_made_again_is_shown_as_waste(page):
    show(page, logs.retried())
    expect(lane(page, "llm")).to_contain_text("Draft 1 failed")
    expect(page.locator(".inspector")).to_contain_text("Its request failed, and was made again.")
    expect(page.locator(".ledger .requests td").first).to_have_text("1 / 1")
    expect(page.locator(".ledger .saved td").first).to_have_text("0")


def test_a_right_prediction_and_an_adaptive_wait_are_explained(page):
    show(page, logs.predicted("A large latte, please."))
    expect(page.locator(".ending.played")).to_have_text(["latte, please."] * 2)
    expect(page.locator(".inspector")).to_contain_text("70% sure after “A large”. This speaker has said it")
    expect(page.locator(".ledger .hits td").first).to_have_text("1 / 1")
    expect(page.locator(".inspector .why")).to_contain_text("sure you had finished.")
    expect(lane(page, "turn").locator(".dial")).to_be_visible()


def test_a_pause_with_no_draft_says_why(page):
    show(page, logs.wrong_guess(max_drafts=1))
    expect(lane(page, "llm")).to_contain_text("draft limit")


def test_a_wrong_guess_is_told_by_the_timeline_the_inspector_and_the_ledger(page):
    entries = logs.wrong_guess()
    figures = [entry for entry in entries if entry["type"] == "ledger"][-1]["turn"]
    show(page, entries)
    expect(lane(page, "llm").locator(".head")).to_have_text(["Draft 1 discarded", "Draft 2 kept"])
    expect(lane(page, "tool")).to_have_count(0)
    expect(page.locator(".label.gap")).to_have_text(f"gap {figures['gap_ms']:,} ms")
    expect(page.locator(".ledger .saved td")).to_have_text([f"≈ {figures['saved_ms']} ms"] * 2)
    expect(page.locator(".inspector")).to_contain_text("The words changed.")
    expect(page.locator(".inspector ins")).to_have_text("at 8 pm")
    expect(page.locator(".inspector .said")).to_contain_text("What time?")

    page.get_by_text("Parts of the gap").press("Enter")
    parts = page.locator(".gap-parts li")
    expect(parts.locator("strong")).to_have_text([f"{part['ms']} ms" for part in figures["gap_parts"]])
    expect(parts.last).to_contain_text("Waiting, draft ready")
    expect(page.locator(".gap-parts svg text")).to_have_text(["1", "2", "3", "4", "5"][: parts.count()])

    with page.expect_response("**/say/") as spoken:
        page.get_by_role("button", name="Hear it", exact=True).click()
    assert spoken.value.headers["content-type"] == "audio/wav"

    page.get_by_role("button", name="Draft 2 kept").click()
    expect(page.locator(".inspector")).to_contain_text("The guess was right.")


def test_chinese_words_are_compared_by_character(page):
    show(page, logs.wrong_guess("订一张两人桌", "晚上八点", "请问几点？", "zh"))
    expect(page.locator(".inspector ins")).to_have_text("晚上八点")
    expect(page.locator(".inspector del")).to_have_count(0)


def test_a_held_tool_is_discarded_or_run(page, local_server):
    show(page, logs.held_tools())
    expect(lane(page, "tool").locator(".head")).to_have_text(["never run, discarded", "held, then run"])
    bars = ["bar discarded", "bar kept waiting", "bar played"]
    expect(lane(page, "tool").locator(".bar")).to_have_class(bars)
    page.locator("#stop").click()
    for selector in (".panel", ".actions button:visible"):
        expect(page.locator(selector).last).to_be_in_viewport(ratio=1)


def test_a_hidden_read_is_discarded_or_kept_and_the_ledger_counts_the_waste(page):
    show(page, logs.hidden_reads())
    expect(lane(page, "tool").locator(".head")).to_have_text(["ran hidden, discarded", "ran hidden, kept"])
    expect(lane(page, "tool").locator(".badge")).to_have_class(["badge discarded", "badge played"])
    expect(page.locator(".ledger .calls td")).to_have_text(["1", "1"])


def test_an_unexpected_result_stands_under_the_expected_one_and_the_follow_up_is_written_again(page):
    show(page, logs.unexpected_result())
    expect(lane(page, "tool").locator(".words")).to_have_text(["table()", "“taken”", "“free”"])
    expect(lane(page, "tool")).to_contain_text("real, different")
    expect(lane(page, "llm").locator(".head")).to_contain_text(["discarded", "written again"])
    expect(page.locator(".inspector dd.discarded")).to_have_text(["“taken”", "“It is taken.”"])
    expect(page.locator(".inspector .said")).to_have_text("table() “It is free.”")


def test_speech_whose_transcript_never_came_is_not_called_noise(page):
    user = [logs.said(0, 1500, "One tea", final_ms=None), logs.said(5000, 5600, "One tea")]
    show(page, logs.log_of(user, [{"when": "", "say": "Yes."}]))
    stop_and_rewind(page)
    expect(lane(page, "you").locator(".head")).to_have_text(["not transcribed"])


def test_an_interruption_shows_the_pause_the_murmur_the_noise_and_the_unheard_rest(page):
    show(page, logs.interruption())
    stop_and_rewind(page)
    expect(lane(page, "you").locator(".head")).to_have_text(["murmur", "noise"])
    expect(lane(page, "agent").locator(".bar.track")).to_have_count(1)
    expect(lane(page, "agent").locator(".bar.discarded")).to_have_count(1)
    expect(lane(page, "turn").locator(".bar.wait")).to_have_count(2)
    expect(page.locator(".transcript del")).to_contain_text("the order was finished.")

    # The transcript follows its newest line through a resize, until the reader scrolls up.
    assert transcript_below_view(page, width=340) <= 1
    page.locator(".transcript .content").evaluate("(lines) => lines.scrollTo(0, 0)")
    assert transcript_below_view(page, width=320) > 24


def test_a_longer_wait_gives_its_reason(page):
    show(page, logs.hesitation())
    expect(lane(page, "turn")).to_contain_text("wait 2,400 ms“and” sounds unfinished")


def test_a_continued_turn_is_one_turn_and_its_first_reply_is_discarded(page):
    show(page, logs.late_continuation())
    expect(page.locator(".transcript .you span")).to_have_text(["One tea with milk"])
    expect(page.locator(".draft.discarded")).to_have_count(1)
    expect(page.locator(".label.gap")).to_have_count(1)


def test_a_reply_that_is_taken_back_after_its_first_sound_is_drawn(page):
    show(page, logs.taken_back())
    stop_and_rewind(page)
    expect(page.locator(".transcript .you span")).to_have_text(["One tea. With milk."])
    expect(lane(page, "agent").locator(".bar.discarded")).to_have_count(1)


@pytest.mark.parametrize(
    "log", [logs.many_short_drafts, logs.interruption, logs.held_tools, logs.unexpected_result]
)
def test_labels_never_collide(page, log):
    show(page, log())
    stop_and_rewind(page)
    for width, key in itertools.product((1920, 1280, 390), "-+"):
        page.set_viewport_size({"width": width, "height": 1080})
        page.locator(".surface").press(key)
        page.evaluate(TWO_FRAMES)
        boxes = sorted(page.evaluate(LABEL_BOXES))
        assert boxes
        assert [(a, b) for a, b in itertools.pairwise(boxes) if a[0] == b[0] and a[2] > b[1]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_keyboard_moves_the_view_and_opens_a_draft(page):
    page.set_viewport_size({"width": 1700, "height": 720})  # wide enough for a tick at every second
    show(page, logs.wrong_guess())
    page.locator("#stop").press("Enter")
    pause, surface, followed = (
        page.get_by_role("button", name="Pause view"),
        page.locator(".surface"),
        ticks(page),
    )
    surface.press("ArrowRight")
    assert ticks(page)[0] == "2 s"
    expect(pause).to_have_attribute("aria-pressed", "true")
    surface.press("+")
    assert ticks(page)[1] == "4 s"
    surface.press("-")
    surface.press("Space")
    assert ticks(page) == followed

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".inspector .chip")).to_have_text("Draft 2 kept")


def test_dragging_scrolls_without_opening_a_draft(page):
    show(page, logs.wrong_guess())
    page.locator("#stop").click()
    page.get_by_role("button", name="Draft 2 kept").hover()
    page.mouse.down()
    page.mouse.move(300, 250, steps=4)
    page.mouse.up()
    assert "1 s" not in ticks(page)
    expect(page.locator(".inspector .chip")).to_have_text("Draft 1 discarded")


@pytest.mark.parametrize(("language", "scheme"), [("en", "light"), ("zh-hans", "dark")])
def test_axe_finds_nothing(page, server, language, scheme):
    page.context.add_cookies([{"name": "django_language", "value": language, "url": server}])
    page.emulate_media(color_scheme=scheme)
    show(page, logs.held_tools())
    page.locator("#stop").click()
    page.locator("#more-button").click()
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
