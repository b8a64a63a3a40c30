"""A stretch is heard with the earlier ones of its turn. The machine is real, and the recogniser scripted."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from agent.audio.pcm import HEARING_RATE
from agent.audio.voice_activity import Segment
from agent.conversation import events
from agent.conversation.driver import Driver
from agent.conversation.settings import Settings
from agent.conversation.turn import NO_TRANSCRIPT
from agent.engines.hallucinations import Voicing
from agent.engines.protocols import Speech
from agent.live import transcriber
from agent.live.transcriber import EARLY_FINAL_FRAMES, Transcriber
from agent.live.turn_audio import TurnAudio, divide
from agent.tasks import Tasks

COUGH = -1


@pytest.mark.parametrize(
    ("earlier", "text", "divided"),
    [
        (["Book a table."], "Book a table for two.", ["Book a table", "for two."]),
        (
            ["Anthony Tudy.", "Operator."],
            "Speak to the operator, please.",
            ["Speak to", "the operator,", "please."],
        ),
        (["A table for two"], "A table for 2 at 8", ["A table for 2", "at 8"]),
        (["No, no"], "No, no, no", ["No, no,", "no"]),
        (["It is 555"], "It is 555-1234.", ["It is", "555-1234."]),
        (["", "Tea"], "Tea, please", ["", "Tea,", "please"]),
        (["我想定位。"], "我想订位，两个人。", ["我想订位，", "两个人。"]),
        (["Book a table"], "Book a table.", None),
        (["Book a table"], "", None),
        (["Book a table for two"], "Is there somewhere I might sit, in the sun?", None),
    ],
)
def test_a_window_is_divided_among_its_stretches(earlier, text, divided):
    assert divide(text, earlier) == divided


def test_a_window_that_is_much_longer_than_the_new_stretch_corrects_the_earlier_words():
    earlier, text = ["Hey, put your shirt on."], "My name is Ann Wu. I lost it."
    assert " ".join(divide(text, earlier, alone="I lost it.")) == text
    assert divide("I lost it in the old town.", earlier, alone="I lost it in the old town.") is None


class Scene(Driver):
    """The samples of a stretch all have its number as their value, or COUGH."""

    def __init__(self, seconds=8, gives_interims=True):
        self.entries, self.asked, self.ms, self.number = [], [], 0, 0
        super().__init__(Settings(wait_ms=2000), "en", self.entries.append)
        self.gives_interims = gives_interims
        self.turn, self.tasks = TurnAudio(self, seconds), Tasks()

    def now_ms(self):
        return self.ms

    heard_ms = now_ms

    def obey(self, command):
        pass

    async def transcribe(self, speech, job):
        heard = speech.samples[::HEARING_RATE].tolist()
        self.asked.append(SimpleNamespace(heard=heard, speech=speech, answer=asyncio.Future()))
        return await self.asked[-1].answer

    def start(self):
        self.number += 1
        speech = Speech(np.zeros(0))
        self.transcriber = Transcriber(self, self, self.tasks, self.number, speech, self.turn)
        self.feed(events.SpeechStarted(self.number, self.ms))

    def segment(self, value=None):
        return Segment(0, 100, [np.full(HEARING_RATE, value or self.number, np.float32)], 0)

    async def end(self, value=None, ms=1000):
        self.ms += ms
        self.feed(events.SpeechEnded(self.number, self.ms))
        self.transcriber.finish(self.segment(value))
        await settle()

    async def answer(self, text, request=-1):
        self.asked[request].answer.set_result(text)
        await settle()

    async def say(self, *answers, value=None):
        self.start()
        await self.end(value)
        for text in answers:
            await self.answer(text)

    def wait(self, ms):
        self.ms += ms
        self.feed(events.AlarmRang())

    def of(self, kind, field):
        return [entry[field] for entry in self.entries if entry["type"] == kind]


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


@pytest.fixture(autouse=True)
def scripted_voicing(monkeypatch):
    async def to_thread(_, samples):
        return Voicing.BRIEF if samples[0] == COUGH else Voicing.CLEAR

    monkeypatch.setattr(transcriber, "asyncio", SimpleNamespace(**vars(asyncio) | {"to_thread": to_thread}))


async def test_a_later_stretch_revises_earlier_words_with_no_draft_in_between():
    scene = Scene()
    await scene.say("Look at table.")
    await scene.say("Book a table for two.")
    assert (scene.asked[1].heard, scene.asked[1].speech.last_interim) == ([1, 2], "Look at table.")
    assert scene.of("draft_started", "text") == ["Look at table.", "Book a table for two."]
    assert [stretch.text for stretch in scene.status.stretches] == ["Book a table", "for two."]


async def test_a_turn_that_is_taken_back_is_heard_again():
    scene = Scene()
    await scene.say("Look at table.")
    scene.wait(5000)
    await scene.say("Book a table for two.")
    scene.wait(5000)
    assert scene.of("turn_confirmed", "text") == ["Look at table.", "Book a table for two."]


async def test_a_cough_changes_no_word_keeps_the_draft_and_is_not_heard_again():
    scene = Scene()
    await scene.say("One tea.")
    await scene.say("One key.", "", value=COUGH)
    assert scene.status.words == "One tea."
    assert not scene.of("draft_discarded", "reason")
    await scene.say("One tea, please.")
    assert [request.heard for request in scene.asked] == [[1], [1, COUGH], [COUGH], [1, 3]]


@pytest.mark.parametrize(
    ("earlier", "window"),
    [("A table by the", "A table by the door."), ("Wall fires and", "Wildfires in Spain.")],
)
async def test_a_word_that_passes_for_a_cough_when_alone_is_heard_in_its_sentence(earlier, window):
    scene = Scene()
    await scene.say(earlier)
    await scene.say(window, value=COUGH)
    assert scene.status.words == window


async def test_a_revision_by_an_interim_is_undone_if_the_stretch_had_no_words():
    scene = Scene()
    await scene.say("Pat.")
    scene.start()
    scene.transcriber.follow(scene.segment(), EARLY_FINAL_FRAMES)
    await settle()
    await scene.answer("Patter.")
    assert scene.status.words == "Patter."
    scene.transcriber.follow(scene.segment(), 0)
    await scene.end()
    await scene.answer("Pat.")
    await scene.answer("")
    assert scene.status.words == "Pat."


async def test_words_that_the_window_left_out_are_heard_alone():
    scene = Scene()
    await scene.say("One tea.")
    await scene.say("One tea.", "No milk.")
    assert scene.status.words == "One tea. No milk."


@pytest.mark.parametrize(("local", "order"), [(True, [0, 1]), (False, [1, 0])])
async def test_a_stretch_may_end_before_the_last_one_is_transcribed(local, order):
    scene = Scene(gives_interims=local)
    await scene.say()
    await scene.say()
    for request in order:
        await scene.answer(["One key.", "One tea, no milk."][request], request)
    assert [stretch.text for stretch in scene.status.stretches] == ["One tea,", "no milk."]


@pytest.mark.parametrize(
    ("seconds", "windows"), [(0, [[1], [2], [3], [4], [5]]), (2, [[1], [1, 2], [1, 2, 3], [3, 4], [3, 4, 5]])]
)
async def test_the_window_is_bounded_and_notes_last_while_its_start_does(seconds, windows):
    scene, words = Scene(seconds), ["one", "two", "three", "four", "five"]
    for window in windows:
        await scene.say()
        assert scene.asked[-1].speech.notes.setdefault("start", window[0]) == window[0]
        await scene.answer(" ".join(words[number - 1] for number in window))
    assert [request.heard for request in scene.asked] == windows
    assert scene.status.words == " ".join(words)


@pytest.mark.parametrize(("speech_ms", "deadline_ms"), [(1000, 3000), (14_000, 8000), (90_000, 16_000)])
async def test_the_deadline_for_a_transcript_grows_with_the_speech(speech_ms, deadline_ms):
    scene = Scene()
    scene.start()
    await scene.end(ms=speech_ms)
    scene.wait(deadline_ms - 1)
    assert not scene.of("error", "message")
    scene.wait(1)
    assert scene.of("error", "message") == [NO_TRANSCRIPT]
    assert scene.of("transcript", "aside") == ["lost"]
    await scene.tasks.close()
