"""The whole product: Chromium, the server and the real local models."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.talk_page import (
    Traffic,
    agent,
    button,
    choose_a_long_wait,
    expect_checked,
    expect_replies_heard,
)
from tests.support.chromium import set_output_latency

pytestmark = pytest.mark.usefixtures("local_server")

# As on a busy laptop: what is sent in the first three seconds of audio reaches the server in a burst.
LATE_AUDIO = """
const send = WebSocket.prototype.send;
let late = null;
WebSocket.prototype.send = function (data) {
  late ??= new Promise((over) => setTimeout(over, 3000));
  late.then(() => send.call(this, data));
};"""

# The page learns that the server is ready only after the microphone has said its first words.
SLOW_TO_CONNECT = """
window.WebSocket = class extends WebSocket {
  set onmessage(receive) {
    const late = new Promise((over) => setTimeout(over, 3500));
    super.onmessage = (message) => late.then(() => receive(message));
  }
};"""


def test_a_pause_discards_a_draft_the_next_is_played_and_off_makes_none(page):
    traffic = Traffic(page)
    page.goto("/")
    choose_a_long_wait(page)
    button(page, "Talk").click()

    expect(page.locator(".draft.discarded").first).to_be_visible()
    expect(page.locator(".draft.played")).to_be_visible()
    expect_replies_heard(page, 1)
    expect(page.locator(".inspector ins")).to_contain_text("window")
    assert traffic.frame_sizes == {640}
    assert any(traffic.audio)
    positions = [control["position_ms"] for control in traffic.controls if control["type"] == "played"]
    assert positions == sorted(positions)
    assert positions[0] < 20 and positions[-1] > len(traffic.audio) / 48 - 500
    gap_ms = traffic.of_type("ledger")[-1]["turn"]["gap_ms"]
    expect(page.locator(".label.gap")).to_have_text(f"gap {gap_ms:,} ms")

    drafts = len(traffic.of_type("draft_started"))
    page.get_by_label("Off").check()
    expect_checked(page, '"mode": "off"')
    button(page, "A question").click()
    expect(page.locator(".transcript .you").last).to_contain_text("France")
    expect(page.locator(".ledger thead")).to_contain_text("Turn 2Off")
    expect(page.locator(".draft")).to_have_count(0)
    assert len(traffic.of_type("draft_started")) == drafts
    assert len(traffic.addresses) == 1

    button(page, "Stop").click()
    expect(button(page, "Talk")).to_be_focused()
    expect(page.locator(".transcript .you")).to_have_count(2)


def test_a_sample_needs_no_microphone_its_booking_appears_and_a_slow_speaker_is_in_the_gap(page):
    page.add_init_script("navigator.mediaDevices.getUserMedia = () => { throw new Error('asked') }")
    traffic = Traffic(page)
    page.goto("/")
    expect(page.locator("#rows")).to_be_empty()
    button(page, "More").click()
    set_output_latency(page, 300)
    button(page, "A booking").click()

    expect(page.locator("#rows")).to_contain_text("Booking")
    expect(page.locator("[data-lane=tool]")).to_contain_text("book_table")
    expect_replies_heard(page, 1)
    assert {"type": "microphone_off"} in traffic.controls
    last_part = traffic.of_type("ledger")[-1]["turn"]["gap_parts"][-1]
    assert last_part["stage"] == "playback"
    assert last_part["ms"] >= 295

    expect(agent(page, "restaurant")).to_be_checked()
    page.locator("#typing").fill("Cancel my booking.")
    page.keyboard.press("Enter")
    expect(page.locator("#rows")).to_contain_text("cancelled")
    assert len(traffic.addresses) == 1


def test_the_sample_with_a_pause_shows_a_discard_even_if_the_server_hears_it_late(page):
    page.add_init_script(LATE_AUDIO)
    traffic = Traffic(page)
    page.goto("/")
    button(page, "With a pause").click()

    expect(page.locator("#notice")).to_contain_text("the sample was paused")
    expect(page.locator(".transcript .agent")).to_have_count(1)
    expect(page.locator(".transcript .you")).to_contain_text("Australia")
    assert [entry["reason"] for entry in traffic.of_type("draft_discarded")] == ["words_changed"]
    assert traffic.of_type("draft_started")[0]["t_ms"] < traffic.of_type("speech_started")[1]["at_ms"]


def test_speech_and_typing_mix_and_enter_ends_each_message(page):
    traffic = Traffic(page)
    page.goto("/")
    choose_a_long_wait(page)
    agent(page, "cafe").check()
    page.get_by_label("Add LLM delay").fill("500")  # so that the second message comes before the first reply
    expect_checked(page, '"llm_delay_ms": 500')
    box, said = page.locator("#typing"), page.locator(".transcript .you span")
    for message in ("A large latte.", "A small tea."):
        box.press_sequentially(message)
        box.press("Enter")
        assert box.input_value() == ""
    expect(said).to_have_text(["A large latte.", "A small tea."])
    expect(page.locator("#rows li")).to_have_count(2)

    button(page, "Talk").click()
    expect(said.last).to_contain_text("table")
    box.press("x")
    expect(said.last).to_contain_text(re.compile("table.* x"))
    expect(said.first).to_have_text("A large latte.")
    expect(page.locator("#status")).to_have_text("Listening")
    assert len(traffic.addresses) == 1


def test_words_spoken_while_connecting_are_heard(page):
    page.add_init_script(SLOW_TO_CONNECT)
    page.goto("/")
    button(page, "Talk").click()
    expect(page.locator("#status")).to_have_text("Connecting…")
    expect(page.locator(".transcript .you").first).to_contain_text("table for")


def test_choosing_chinese_with_a_model_that_cannot_speak_it_offers_english_meanwhile(page, server):
    page.context.add_cookies([{"name": "specdemo_settings", "value": "llm=larger", "url": server}])
    page.goto("/")
    button(page, "中文").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(page.locator(".lane-name").first).to_have_text("你")
    expect(page.locator("#id_language")).to_have_value("zh")
    expect(page.locator("#models .problem")).to_contain_text("英语")
    expect(button(page, "说话")).to_be_disabled()

    button(page, "先用英语对话").click()
    expect(page.locator("#id_language")).to_have_value("en")
    page.locator("#default-llm").click()
    expect(button(page, "说话")).to_be_enabled()
    expect(page.locator("#models")).to_be_hidden()
