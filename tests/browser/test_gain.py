"""What each turn gained: the mark, the score and the replay."""

import pytest
from playwright.sync_api import expect

from tests.browser.logs import log_of, said, show
from tests.browser.talk_page import button

# When each recorded sound is set to start, in milliseconds.
NOTE_STARTS = """
window.starts = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, ...rest) {
  if (this.buffer.sampleRate === 24000) starts.push(Math.round(1000 * when));
  start.call(this, when, ...rest);
};"""


def turn_with(mode):
    entries = log_of([said(300, 600, "Hello")], [{"say": "Hi."}], mode=mode)
    return entries, [entry for entry in entries if entry["type"] == "ledger"][-1]["turn"]["gap_ms"]


@pytest.mark.parametrize(
    ("mode", "other", "word"), [("llm-tts", "off", "without"), ("off", "llm-tts", "with")]
)
def test_a_turn_is_marked_and_replayed_with_the_gap_of_the_other_mode(page, mode, other, word):
    (entries, gap_ms), (_, other_ms) = turn_with(mode), turn_with(other)
    page.add_init_script(NOTE_STARTS)
    show(page, entries)
    expect(page.locator(".board .estimate")).to_have_text(f"{word} speculation ≈ {other_ms:,} ms (estimate)")
    expect(page.locator("#score")).to_contain_text(f"{'off' if mode == 'off' else 'on'}: {gap_ms:,} ms")

    button(page, f"Hear it {word}").click()
    expect(page.locator("#now-hearing")).to_contain_text(f"(estimate): gap ≈ {other_ms:,} ms")
    expect(page.locator("#now-hearing")).to_have_text(f"As it was: gap {gap_ms:,} ms")
    words, reply, words_again, reply_again = page.evaluate("starts")
    assert (reply - words) - (reply_again - words_again) == pytest.approx(other_ms - gap_ms, abs=2)

    button(page, f"Hear it {word}").click()
    expect(page.locator("#now-hearing")).to_be_empty()
