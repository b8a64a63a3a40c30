import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.conversation.driver import Driver
from agent.conversation.events import AlarmRang, SpeechEnded, SpeechStarted, Transcript
from agent.conversation.replies.overlap import Stretch, aside_in
from agent.conversation.settings import CHOICES, Settings
from agent.errors import AgentError
from agent.live.typist import LONGEST_TURN, Typist
from agent.text.words import comparable


class Desk(Driver):
    """The real machine, with a clock that only the test moves and a model that never answers."""

    def __init__(self, language="en", **settings):
        self.entries, self.clock_ms = [], 0
        settings = Settings(wait_ms=2000, turn_detection="silence").changed(settings)
        super().__init__(settings, language, self.entries.append)
        self.typist = Typist(self)

    def now_ms(self):
        return self.clock_ms

    heard_ms = now_ms

    def obey(self, command):
        pass

    def say(self, text, erase=0):
        self.typist.type(erase, text)
        self.typist.pause()

    def start_speaking(self):
        self.feed(SpeechStarted(stretch := self.new_stretch(), self.clock_ms))
        return stretch

    def speak(self, text, stretch=None):
        stretch = stretch or self.start_speaking()
        self.feed(SpeechEnded(stretch, self.clock_ms))
        self.feed(Transcript(stretch, text, final=True))

    def enter(self, text):
        self.typist.type(0, text)
        self.typist.end_turn()

    def wait(self, ms):
        self.clock_ms += ms
        self.feed(AlarmRang())

    def texts(self, kind):
        return [entry["text"] for entry in self.entries if entry["type"] == kind]


async def test_a_pause_starts_a_draft_and_more_keys_discard_it():
    desk = Desk()
    desk.say("Tea")
    desk.say(" with milk")
    assert desk.texts("draft_started") == ["Tea", "Tea with milk"]
    assert [entry["reason"] for entry in desk.entries if "reason" in entry] == ["words_changed"]


async def test_a_pause_inside_a_word_does_not_split_it():
    desk = Desk()
    desk.say("A tab")
    desk.say("le")
    assert desk.texts("draft_started") == ["A tab", "A table"]


async def test_words_before_a_pause_can_be_taken_back():
    desk = Desk("zh")
    desk.say("两个人")
    desk.say("四个人", erase=3)
    assert desk.texts("draft_started") == ["两个人", "四个人"]


async def test_typing_on_after_confirmation_does_not_reach_back():
    desk = Desk()
    desk.say("Tea")
    desk.wait(2000)
    assert desk.texts("turn_confirmed") == ["Tea"]
    desk.say("with milk", erase=5)
    assert desk.status.words == "Tea with milk"


async def test_a_turn_past_the_limit_is_refused_and_the_rest_kept():
    desk = Desk()
    desk.say("Tea")
    with pytest.raises(AgentError, match="at most 2000 characters"):
        desk.say("a" * LONGEST_TURN)
    assert desk.status.words == "Tea"


async def test_speech_and_typing_make_one_turn_in_the_order_in_which_they_came():
    desk = Desk()
    desk.say("Tea")
    desk.speak("for")
    desk.say("Siob")
    desk.say("han")
    assert desk.status.words == "Tea for Siobhan"
    desk.say("Coffee", erase=10)
    assert desk.status.words == "for Coffee"


async def test_only_the_wait_after_typing_is_longer():
    desk = Desk(typed_wait_factor=4)
    desk.say("Tea")
    desk.wait(7999)
    assert desk.texts("turn_confirmed") == []
    desk.speak("with milk")
    desk.wait(2000)
    assert desk.texts("turn_confirmed") == ["Tea with milk"]


async def test_the_wait_starts_when_both_the_speech_and_the_typing_have_ended():
    desk = Desk()
    speech = desk.start_speaking()
    desk.say("please")
    desk.wait(5000)
    desk.speak("A tea", speech)
    desk.wait(1999)
    assert desk.texts("turn_confirmed") == []
    desk.wait(1)
    assert desk.texts("turn_confirmed") == ["A tea please"]


@pytest.mark.parametrize("detection", CHOICES["turn_detection"])
@pytest.mark.parametrize("paused_ms", [0, 700, 2000])
async def test_enter_ends_a_turn_at_once_and_the_next_message_is_its_own(detection, paused_ms):
    desk = Desk(turn_detection=detection)
    desk.say("Tea and")
    desk.wait(paused_ms)
    desk.typist.end_turn()
    assert desk.texts("turn_confirmed") == ["Tea and"]
    desk.enter("Coffee")
    assert desk.texts("turn_confirmed") == ["Tea and", "Coffee"]
    assert [line.text for line in desk.status.history] == ["Tea and", "Coffee"]


async def test_the_log_has_the_wait_that_enter_cut_short():
    desk = Desk()
    desk.say("Tea")
    desk.wait(700)
    desk.typist.end_turn()
    assert [entry["until_ms"] for entry in desk.entries if entry["type"] == "wait_started"] == [2000, 700]


async def test_sound_at_the_microphone_does_not_hold_enter_up_and_keeps_its_words():
    desk = Desk()
    sound = desk.start_speaking()
    desk.enter("Tea")
    assert desk.texts("turn_confirmed") == ["Tea"]
    desk.speak("And a scone", sound)
    desk.wait(2000)
    assert desk.texts("turn_confirmed") == ["Tea", "And a scone"]


async def test_enter_without_words_does_not_end_the_next_turn():
    desk = Desk()
    desk.enter("?")
    desk.say("Tea")
    assert desk.texts("turn_confirmed") == []


@pytest.mark.parametrize("text", ["mm-hm", "by the window"])
def test_typed_words_are_never_a_murmur_or_an_echo(text):
    speaker = SimpleNamespace(started=True, at_closing_question=False, sounded="A table by the window")
    assert aside_in(text, Stretch(1, 0, speaker), final=True)
    assert aside_in(text, Stretch(1, 0, speaker, typed=True), final=True) is None


@given(st.lists(st.tuples(st.integers(0, 6), st.text("ab ", max_size=5), st.booleans()), max_size=12))
def test_the_turn_has_the_words_in_the_box_wherever_the_pauses_fall(edits):
    async def type_them():
        desk, box = Desk(), ""
        for erase, text, pause in edits:
            box = box[: max(0, len(box) - erase)] + text
            desk.typist.type(erase, text)
            if pause:
                desk.typist.pause()
            assert comparable(desk.status.words) == comparable(box)

    asyncio.run(type_them())
