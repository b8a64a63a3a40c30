"""Saving, exporting, importing and replaying, in Chromium."""

import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from agent.recordings.file import read_recording
from benchmarks.calls import building
from tests.browser.accessibility import serious_faults
from tests.browser.logs import show, wrong_guess
from tests.browser.talk_page import button, double_click, expect_replies_heard
from tests.support.calls import call
from tests.support.recordings import VERSION_1, observed_turns

MARKUP = '=1+1 <img src=x onerror="alert(1)"> & </text>'
NOTE_THE_SOUND = """
const play = Audio.prototype.play;
Audio.prototype.play = function () {
  window.sound = this;
  window.soundFromS = this.currentTime;
  return play.call(this);
};"""


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def choose(page, contents):
    files = [{"name": name, "mimeType": "", "buffer": content} for name, content in contents.items()]
    page.locator("#import [type=file]").set_input_files(files)


def import_file(page, content):
    page.goto("/recordings/")
    choose(page, {"a.json": content})


def save(page):
    button(page, "Save").click()
    page.goto(page.locator("#save a").get_attribute("href"))


def test_a_conversation_is_saved_exported_imported_and_replayed_with_its_sound(page):
    page.goto("/")
    button(page, "A question").click()
    expect_replies_heard(page, 1)
    words = page.locator(".transcript .content").text_content()
    page.get_by_label("with audio").check()
    save(page)
    exported = downloaded(page, page.get_by_role("link", name="Export"))

    recording = read_recording(exported)
    samples = read_audio(io.BytesIO(recording.sound), "sound")
    starts = {
        e["type"]: e["at_ms"]
        for e in reversed(recording.events)
        if e["type"].endswith("started") and "at_ms" in e
    }
    for kind in ("speech_started", "chunk_started"):
        start = round(starts[kind] * HEARING_RATE / 1000)
        assert np.abs(samples[start : start + HEARING_RATE]).max() > 0.05, kind

    page.context.clear_cookies()
    page.goto("/recordings/")
    expect(page.get_by_text("No recordings yet")).to_be_visible()
    page.add_init_script(NOTE_THE_SOUND)
    import_file(page, exported)
    expect(page.locator(".transcript .content")).to_have_text(words)
    page.keyboard.press("Home")
    expect(page.locator(".transcript .you")).to_have_count(0)
    page.keyboard.press("Space")
    expect(page.locator(".draft.played")).to_be_visible()
    page.wait_for_function("() => window.sound?.currentTime > 0")
    sounded_s = page.evaluate("sound.duration")
    assert sounded_s == pytest.approx(len(samples) / HEARING_RATE, abs=0.1)
    assert downloaded(page, page.get_by_role("link", name="Export")) == exported


def test_words_stay_text_on_the_page_and_in_every_export(page):
    show(page, wrong_guess(first=MARKUP + "\x01", then="ok"))
    save(page)
    expect(page.locator(".recording h2")).to_contain_text(MARKUP)
    expect(page.locator(".facts")).to_contain_text("no audio")
    expect(page.locator(".draft.played")).to_be_visible()
    assert page.locator("main img").count() == 0

    picture = ElementTree.fromstring(downloaded(page, button(page, "Timeline as SVG")))
    text = "".join(picture.itertext())
    assert "=1+1 <img" in text and "Simulated" in text and "discarded" in text
    assert not [shape for shape in picture.iter() if shape.tag.endswith(("img", "script", "style"))]
    assert downloaded(page, button(page, "Timeline as PNG")).startswith(b"\x89PNG")
    table = downloaded(page, page.get_by_role("link", name="Turns as CSV")).decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(table)))["text"].startswith("'" + MARKUP)


def test_a_recording_is_renamed_and_deleted(page):
    import_file(page, VERSION_1.read_bytes())
    expect(page.locator(".draft.played").first).to_be_visible()
    page.goto("/recordings/")
    button(page, "Rename").click()
    page.get_by_role("textbox", name="Name").fill("第一课")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="第一课")).to_be_visible()
    double_click(button(page, "Delete"))
    expect(page.get_by_role("link", name="第一课")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Delete").click()
    double_click(button(page, "Delete permanently"))
    expect(page.get_by_text("No recordings yet")).to_be_visible()
    expect(page.locator(".problem")).to_have_count(0)


def test_a_replays_keys_work_after_going_to_a_turn(page):
    import_file(page, VERSION_1.read_bytes())
    turns, position = page.get_by_label("Go to a turn"), page.locator(".player output")
    turns.focus()
    turns.select_option(index=1)
    page.keyboard.press("Home")
    expect(position).to_have_text("0 ms")
    page.keyboard.press("ArrowRight")
    expect(position).not_to_have_text("0 ms")
    expect(button(page, "Play")).to_be_visible()
    page.keyboard.press("Space")
    expect(button(page, "Pause")).to_be_visible()


def test_a_newer_recording_is_refused_with_the_reason(page):
    import_file(page, json.dumps(json.loads(VERSION_1.read_bytes()) | {"version": 2}).encode())
    expect(page.locator("#import [role=alert]")).to_contain_text("version is 2, from a newer version")


def test_a_bad_file_among_several_is_named_and_the_others_are_kept(page):
    page.goto("/recordings/")
    good = VERSION_1.read_bytes()
    choose(page, {"first.json": good, "<b>bad.json": b"{", "last.json": good})
    expect(page.get_by_role("status")).to_have_text("Imported 2 of 3 files.")
    expect(page.locator("#import [role=alert]")).to_contain_text("<b>bad.json The file was not imported.")
    expect(page.locator("#recordings .recording")).to_have_count(2)


def test_an_observed_run_lists_its_slowest_turns_and_says_what_is_missing_or_inferred(page):
    top = observed_turns([0, 300, 2800, 0, 100, 0, 0, 900])
    top["events"] = [entry for entry in top["events"] if entry["type"] != "transcript"]
    import_file(page, json.dumps(top).encode())
    slowest = page.locator("#slowest button")
    expect(slowest.locator("strong")).to_have_text(
        ["4,210 ms", "2,310 ms", "1,710 ms", "1,510 ms", "1,410 ms"]
    )
    expect(slowest.first).to_contain_text("turn 3 at 0:22")
    slowest.first.click()
    expect(page.locator(".label.gap")).to_have_text("gap 4,210 ms")
    page.keyboard.press("3")
    expect(page.locator(".label.gap")).to_have_text("gap 1,710 ms")
    expect(page.locator(".label.empty")).to_have_count(1)
    expect(page.locator("[data-lane=stt]")).to_contain_text("no data")
    expect(page.locator("[data-lane=llm] .inferred")).to_have_count(1)
    expect(page.locator("#source")).to_contain_text("LiveKit 1.8.10")
    assert serious_faults(page) == []


@pytest.mark.parametrize("heard", ["", "Your question took 6 words."], ids=["none", "all"])
def test_an_observed_interruption_shows_though_the_word_and_the_tokens_are_not_known(page, heard):
    top = observed_turns([0])
    top["events"] = [entry for entry in top["events"] if entry["type"] != "trace"]
    top["events"][-1].update(outcome="interrupted", heard=heard)
    import_file(page, json.dumps(top).encode())
    expect(page.locator("[data-lane=agent] .label.discarded")).to_have_text("interrupted")
    expect(page.locator(".transcript .agent")).to_contain_text("interrupted")
    expect(page.locator(".transcript del")).to_have_count(0)
    expect(page.locator(".ledger .tokens td").first).to_have_text("–")


def test_a_calls_slowest_turn_is_played_with_its_sound(page, tmp_path):
    file = building.save(call(caller=[1, 7], agent=[3.2, 10])[::-1], tmp_path / "call", "mulaw")
    page.add_init_script(NOTE_THE_SOUND)
    page.goto("/recordings/")
    page.get_by_label("the caller is on").select_option("2")
    page.locator("#import [type=file]").set_input_files(file)
    page.wait_for_url("**/recordings/*/")
    page.locator("#slowest button").first.click()
    page.wait_for_function("() => window.sound?.currentTime > 7.2")
    assert page.evaluate("soundFromS") == pytest.approx(7, abs=0.3)
    expect(page.locator(".label.empty")).to_have_count(4)
    expect(page.locator("#source")).to_contain_text("channel 2")


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_recordings_are_accessible(page, server, language):
    page.context.add_cookies([{"name": "django_language", "value": language, "url": server}])
    import_file(page, VERSION_1.read_bytes())
    expect(page.locator(".draft.played").first).to_be_visible()
    assert serious_faults(page) == []
    page.goto("/recordings/")
    assert serious_faults(page) == []
    page.locator(".tools [popovertarget]").first.click()
    assert serious_faults(page) == []
