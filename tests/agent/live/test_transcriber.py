"""When the recogniser is asked, and what becomes of its answers."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from agent.audio.voice_activity import Segment
from agent.conversation.commands import Status
from agent.conversation.events import Transcript, TranscriptFailed
from agent.conversation.settings import Settings
from agent.engines.protocols import Priority, Speech
from agent.errors import AgentError
from agent.live.transcriber import EARLY_FINAL_FRAMES, Transcriber
from agent.tasks import Tasks

FRAME = np.zeros(160, np.float32)


class Scene:
    """A recogniser that answers when it is told to."""

    def __init__(self, gives_interims=True):
        self.gives_interims, self.asked, self.fed = gives_interims, [], []
        driver = SimpleNamespace(status=Status(Settings()), feed=self.fed.append)
        self.transcriber = Transcriber(driver, self, Tasks(), 1, Speech(FRAME))

    async def transcribe(self, speech, job):
        self.asked.append(SimpleNamespace(speech=speech, job=job, answer=asyncio.Future()))
        return await self.asked[-1].answer

    async def hesitate(self, frame):
        self.transcriber.follow(Segment(0, frame, [FRAME], 0), EARLY_FINAL_FRAMES)
        await asyncio.sleep(0)

    async def pause(self, frame, **more):
        self.transcriber.finish(Segment(0, frame, [FRAME], 0, ended=True, **more))
        await asyncio.sleep(0)

    async def answer(self, outcome):
        future = self.asked[-1].answer
        (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)
        await asyncio.sleep(0)


async def test_an_early_transcript_is_the_final_as_soon_as_the_pause_is_certain():
    scene = Scene()
    await scene.hesitate(100)
    await scene.answer("One tea")
    await scene.pause(100)
    assert scene.fed == [Transcript(1, "One tea", False), Transcript(1, "One tea", True)]
    assert len(scene.asked) == 1


async def test_one_that_is_still_running_then_becomes_urgent():
    scene = Scene()
    await scene.hesitate(100)
    assert scene.asked[0].job.priority is Priority.EARLY_FINAL
    await scene.pause(100)
    assert scene.asked[0].job.priority is Priority.FINAL
    await scene.answer("One tea")
    assert scene.fed == [Transcript(1, "One tea", True)]


async def test_it_is_never_the_final_of_speech_that_went_on():
    scene = Scene()
    await scene.hesitate(100)
    await scene.answer("One tea")
    scene.transcriber.follow(Segment(0, 130, [FRAME], 0), silent_frames=0)
    await scene.pause(130)
    assert scene.asked[1].speech.last_interim == "One tea"
    await scene.answer("One tea, please")
    assert [event.text for event in scene.fed if event.final] == ["One tea, please"]


async def test_nor_of_speech_whose_faint_end_it_missed():
    scene = Scene()
    await scene.hesitate(100)
    await scene.answer("With mill")
    await scene.pause(100, faint_end_frame=115)
    await scene.answer("With milk")
    assert [event.text for event in scene.fed if event.final] == ["With milk"]


async def test_half_of_a_murmur_is_not_told():
    scene = Scene()
    await scene.hesitate(15)
    await scene.answer("I")
    assert scene.fed == []


async def test_after_an_early_failure_the_final_is_asked_for_again():
    scene = Scene()
    await scene.hesitate(100)
    await scene.answer(AgentError("once"))
    await scene.pause(100)
    await scene.answer(AgentError("twice"))
    assert scene.fed == [TranscriptFailed(1, "twice")]


@pytest.mark.parametrize("frame", [15, 100])
async def test_a_hosted_recogniser_gets_one_request_for_each_pause(frame):
    scene = Scene(gives_interims=False)
    await scene.hesitate(frame)
    assert scene.asked == []
    await scene.pause(frame)
    await scene.answer("One tea")
    assert scene.fed == [Transcript(1, "One tea", True)]
