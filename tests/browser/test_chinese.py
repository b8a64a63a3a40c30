"""Spoken Chinese with the real local models, on a server that has no Chinese language model."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from agent.audio.files import read_audio, wav_bytes
from agent.audio.pcm import HEARING_RATE
from tests.browser.chromium import microphone_arguments
from tests.browser.talk_page import Traffic, agent, button, expect_checked, expect_replies_heard
from tests.support.chromium import launch

pytestmark = pytest.mark.usefixtures("local_server")

# Made with Kokoro's voice zf_xiaoyi: 我要订位，两个人，晚上八点。 Then 3 s of silence, and 不对，四个人。
CORRECTED_BOOKING = Path(__file__).with_name("corrected_booking_zh.flac")
# The first one waits while the restaurant's examples are learnt, which can outlast what the page holds.
FIRST_CONNECTION = """() => new Promise((done) => {
  const socket = new WebSocket(`ws://${location.host}/ws/talk/?persona=restaurant&language=zh`);
  socket.onmessage = () => socket.close();
  socket.onclose = () => done();
})"""


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    wav = tmp_path_factory.mktemp("microphone") / "booking.wav"
    wav.write_bytes(wav_bytes(read_audio(CORRECTED_BOOKING), HEARING_RATE))
    with launch(playwright, *microphone_arguments(wav)) as browser:
        yield browser


def test_a_booking_is_corrected_after_a_pause_and_answered_aloud(page):
    page.goto("/")
    button(page, "中文").click()
    expect(page.locator("#models")).to_contain_text("现在就可以对话")  # the assistant offers its model
    agent(page, "restaurant").check()
    button(page, "更多").click()
    page.locator("#id_wait_ms").fill("4000")
    expect_checked(page, '"wait_ms": 4000')
    page.locator("#id_turn_detection").select_option("silence")  # the adaptive wait would end in the pause
    expect_checked(page, '"turn_detection": "silence"')
    expect(page.locator("#models")).to_be_hidden()
    page.evaluate(FIRST_CONNECTION)
    traffic = Traffic(page)
    button(page, "说话").click()

    expect_replies_heard(page, 1)
    expect(page.locator(".transcript .agent")).to_contain_text("订好了，4位，晚上8点")
    expect(page.locator(".draft.discarded")).to_have_count(1)
    expect(page.locator(".draft.played")).to_have_count(1)
    expect(page.locator("#rows li")).to_have_count(1)
    expect(page.locator("#rows li")).to_contain_text("人数 4")
    expect(page.locator("#rows li")).to_contain_text("时间 晚上8点")
    assert [entry["reason"] for entry in traffic.of_type("draft_discarded")] == ["words_changed"]
    assert [entry["outcome"] for entry in traffic.of_type("reply_finished")] == ["played"]
    assert traffic.of_type("ready")[0]["engines"]["llm"] == "no language model"
    assert np.abs(np.frombuffer(traffic.audio, np.int16)).max() > 3000
