"""What the user is told when the recogniser finds no words."""

import numpy as np

from agent.audio.files import read_audio
from agent.engines.protocols import Engines, Speech
from agent.live.dictation import transcribe_live
from tests.support.calling import QUESTION
from tests.support.room import Room

SPEECH = read_audio(QUESTION)[4000:20_000]


class Recogniser:
    def __init__(self, *answers):
        self.answers = list(answers)

    async def transcribe(self, speech, job):
        return self.answers.pop(0) if self.answers else ""


async def test_speech_that_gives_no_words_is_said_to_be_lost_and_not_noise():
    async with Room(Engines(Recogniser(), object(), object())) as room:
        await room.say(SPEECH)
        transcript = await room.until("transcript")
    assert transcript["aside"] == "lost"
    assert "no words were recognised" in room.of("error")[0]["message"]
    assert not room.of("turn_confirmed")


async def test_a_dictation_keeps_its_other_words():
    samples = np.tile(np.pad(SPEECH, 8000), 2)
    assert await transcribe_live(Recogniser("Hello."), Speech(samples)) == "Hello."
