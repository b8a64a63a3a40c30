import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.conversation.driver import Driver
from agent.conversation.events import AlarmRang
from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.live.typist import LONGEST_TURN, Typist
from agent.text.words import comparable


class Desk(Driver):
    """The real machine, with a clock that only the test moves and a model that never answers."""

    def __init__(self, language="en"):
        self.entries, self.clock_ms = [], 0
        super().__init__(Settings(wait_ms=2000, turn_detection="silence"), language, self.entries.append)
        self.typist = Typist(self)

    def now_ms(self):
        return self.clock_ms

    heard_ms = now_ms

    def obey(self, command):
        pass

    def say(self, text, erase=0):
        self.typist.type(erase, text)
        self.typist.pause()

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
    desk.clock_ms = 2000
    desk.feed(AlarmRang())
    assert desk.texts("turn_confirmed") == ["Tea"]
    desk.say("with milk", erase=5)
    assert desk.machine.turn.words == "Tea with milk"


async def test_a_turn_past_the_limit_is_refused_and_the_rest_kept():
    desk = Desk()
    desk.say("Tea")
    with pytest.raises(AgentError, match="at most 2000 characters"):
        desk.say("a" * LONGEST_TURN)
    assert desk.machine.turn.words == "Tea"


@given(st.lists(st.tuples(st.integers(0, 6), st.text("ab ", max_size=5), st.booleans()), max_size=12))
def test_the_turn_has_the_words_in_the_box_wherever_the_pauses_fall(edits):
    async def type_them():
        desk, box = Desk(), ""
        for erase, text, pause in edits:
            box = box[: max(0, len(box) - erase)] + text
            desk.typist.type(erase, text)
            if pause:
                desk.typist.pause()
            assert comparable(desk.machine.turn.words) == comparable(box)

    asyncio.run(type_them())
