import base64
import json
import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from agent.audio.files import read_audio, wav_bytes
from agent.audio.pcm import HEARING_RATE
from tests.support.calling import QUESTION

# Notes each sound that is started: how long from now, and for how long.
SPY_ON_SOUND = """
window.sounds = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset, seconds) {
  if (this.context instanceof AudioContext) {
    const peak = this.buffer.getChannelData(0).reduce((most, x) => Math.max(most, x), 0);
    sounds.push({ when, offset, peak });
  }
  return start.apply(this, arguments);
};
"""


def column(page, name, part="#results"):
    return page.locator(f"{part} .figures td.{name}").all_inner_texts()


def number(text):
    return int(re.sub(r"[^\d-]", "", text))


def choose_file(page, name, content):
    page.locator("#file").set_input_files({"name": name, "mimeType": "audio/wav", "buffer": content})


def speech_ends(page):
    lines = page.locator("path.speech-end")
    expect(lines).to_have_count(3)
    return [float(line.get_attribute("d")[1:].split()[0]) for line in lines.all()]


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_a_sample_is_compared_by_keyboard(page, local_server):
    page.add_init_script(SPY_ON_SOUND)
    page.goto("/compare/")
    page.get_by_role("radio", name="With a pause").press("ArrowRight")
    page.locator("#id_turn_detection").select_option("silence", force=True)  # it is under More
    page.locator("#id_wait_ms").fill("1200")  # a wait counts samples, so the sample's 0.9 s pause is no end
    page.locator("#start:enabled").press("Enter")
    expect(page.get_by_role("status").first).to_contain_text("Run 1 of 3: Off")
    expect(page.locator("#stop")).to_be_focused()
    expect(page.locator("#verdict")).to_contain_text("The reply is the same in all three modes.")

    gaps = [number(text) for text in column(page, "gap")]
    assert min(gaps) >= 1200
    assert [number(text) for text in column(page, "saved")[1:]] == [gaps[0] - gap for gap in gaps[1:]]
    for run, gap in zip(page.locator(".run").all(), gaps, strict=True):
        expect(run.locator("[data-lane=agent]")).to_contain_text(f"{gap:,} ms")
        expect(run.locator("[data-lane=tool]")).to_be_visible()
    assert [run.locator("rect.draft.played").count() for run in page.locator(".run").all()] == [0, 1, 1]
    assert column(page, "requests")[0].endswith("/ 0")

    ends = speech_ends(page)
    assert ends == pytest.approx([ends[0]] * 3, abs=0.2)
    page.locator(".run .surface").last.press("ArrowRight")
    expect(page.locator("path.speech-end").first).not_to_have_attribute("d", re.compile(f"^M{ends[0]:g} "))
    moved = speech_ends(page)
    assert moved == pytest.approx([moved[0]] * 3, abs=0.2)

    page.get_by_role("button", name="Hear the gap").first.press("Enter")
    user, agent, *_ = page.evaluate("sounds")
    assert min(user["peak"], agent["peak"]) > 0.05
    assert 1000 * (agent["when"] - user["when"]) == pytest.approx(1500 + gaps[0], abs=50)
    page.get_by_role("button", name="Hear the gap").last.press("Enter")
    expect(page.locator("[data-play=toggle]").first).to_have_text("Play")

    page.locator("[data-mode=llm] rect.draft.played").press("Enter")
    expect(page.locator("[data-mode=llm] .inspector")).to_contain_text("The guess was right.")
    assert_accessible(page)
    assert page.request.get("/rows/").text().count("Booking") == 0


def test_the_last_turn_is_compared_and_swept_in_chinese(page, server):
    page.context.add_cookies([{"name": "django_language", "value": "zh-hans", "url": server}])
    page.emulate_media(color_scheme="dark")
    words = read_audio(QUESTION)[int(0.2 * HEARING_RATE) : int(2.1 * HEARING_RATE)]  # without the silence
    wav = base64.b64encode(wav_bytes(words, HEARING_RATE)).decode()
    turn = json.dumps({"wav": wav, "persona": "assistant", "language": "en", "text": ""})
    page.add_init_script(f"sessionStorage.setItem('turn-to-compare', {json.dumps(turn)})")
    page.goto("/compare/")
    expect(page.locator("#own-turn input")).to_be_checked()
    expect(page.locator("#results td.reply").first).to_contain_text("Hello there.")
    assert page.evaluate("sessionStorage.getItem('turn-to-compare')") is None
    page.locator("#stop").click()
    expect(page.locator("#progress")).to_have_text("已停止。")

    page.locator("#id_waits").fill("1,000")
    page.locator("#id_waits").press("Enter")
    expect(page.locator("#notice")).to_contain_text("100 到 4000")
    page.locator("summary").click()
    page.locator("#id_repeats").select_option("2")
    page.locator("#id_waits").fill("400")
    page.locator("#id_waits").press("Enter")
    expect(page.locator(".plots svg")).to_have_count(2)
    assert (column(page, "wait", "#sweep"), column(page, "runs", "#sweep")) == (["400 ms"] * 3, ["2"] * 3)
    description = page.locator(".plots desc").first.text_content()
    for tokens, gaps in zip(column(page, "tokens", "#sweep"), column(page, "gap", "#sweep"), strict=True):
        gap, low, high = re.fullmatch(r"(\S+) ms\n(\S+) 至 (\S+)", gaps).groups()
        assert number(gap) == pytest.approx((number(low) + number(high)) / 2, abs=0.5)
        assert f"400 ({tokens}; {gap})" in description
    expect(page.locator(".plots svg").last.locator("path.range")).to_have_count(3)
    assert_accessible(page)

    finished = page.locator("#sweep").inner_text()
    page.locator("#id_waits").fill("soon")
    page.locator("#id_waits").press("Enter")
    expect(page.locator("#notice")).to_contain_text("100 到 4000")
    assert page.locator("#sweep").inner_text() == finished
    assert page.locator(".plots svg").count() == 2

    compared = column(page, "reply")
    choose_file(page, "hush.wav", wav_bytes(np.zeros(8000, np.float32), 8000))
    expect(page.locator("#own-file input")).to_be_checked()
    page.locator("#start").click()
    expect(page.locator("#notice p")).not_to_be_empty()
    assert compared and column(page, "reply") == compared


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640)], ids=["laptop", "phone"])
def test_stop_stays_in_sight_while_a_sweep_runs(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.route_web_socket("**/ws/compare/*", lambda socket: socket.send('{"type": "warming"}'))
    page.goto("/compare/")
    page.locator("#invitation").evaluate("card => card.style.height = '200vh'")  # as long as results make it
    sweep, stop = page.locator("#sweep button"), page.locator("#stop")
    sweep.click()
    expect(page.locator("#progress")).to_contain_text("Warming up")
    expect(stop).to_be_in_viewport(ratio=1, timeout=5000)
    expect(sweep).to_be_disabled()  # or a wrong list of waits would end the sweep that is running
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("Stopped.")
    expect(sweep).to_be_focused()


def test_bad_files_are_refused_with_the_reason(page):
    page.goto("/compare/")
    expect(page.locator("#start")).to_be_enabled()
    choose_file(page, "notes.wav", b"not audio")
    expect(page.locator("#notice")).to_contain_text("not audio")
    choose_file(page, "long.wav", wav_bytes(np.zeros(32 * 8000, np.float32), 8000))
    expect(page.locator("#notice")).to_contain_text("at most 31 s")
    choose_file(page, "<b>hush.wav", wav_bytes(np.zeros(31 * 8000, np.float32), 8000))
    expect(page.get_by_role("radio", name="<b>hush.wav")).to_be_checked()
    page.locator("#start").click()
    expect(page.locator("#notice")).to_contain_text("heard no words")
    expect(page.locator("#start")).to_be_visible()
