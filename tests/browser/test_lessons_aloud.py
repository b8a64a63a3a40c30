"""A lesson in the server's own voice."""

import pytest

NOTE_SOUNDS = """
  window.sounds = [];
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (when, offset, duration) {
    const loudest = this.buffer.getChannelData(0).reduce((most, sample) => Math.max(most, sample), 0);
    sounds.push({ from: when, to: when + duration, loudest });
    start.call(this, when, offset, duration);
  };
"""
PLAY_FROM_THE_START = """() => {
  sounds.length = 0;
  for (const key of ["Home", " "]) document.body.dispatchEvent(new KeyboardEvent("keydown", { key }));
  return sounds.length && sounds;
}"""


def test_the_gap_that_is_heard_is_the_gap_that_is_drawn(page, local_server):
    page.add_init_script(NOTE_SOUNDS)
    page.goto("/lessons/where-the-time-goes/")
    page.keyboard.press("1")
    while not (sounds := page.evaluate(PLAY_FROM_THE_START)):
        assert page.locator("#voice-note").inner_text() == ""
        page.wait_for_timeout(200)
    user, agent = sounds
    assert min(user["loudest"], agent["loudest"]) > 0.1
    assert agent["from"] - user["to"] == pytest.approx(1.1)
