"""The Chinese samples, which scripts/make_samples.py makes."""

import pytest

from agent.audio.files import read_audio
from agent.engines.protocols import Job, Speech
from agent.personas.sums.answers import answer_sum
from agent.text.chat import Message
from agent.text.cues import unfinished_cue
from scripts.make_samples import CHINESE_FOLDER, CHINESE_SAMPLES


@pytest.mark.parametrize("file", ["hesitation.mp3", "booking.mp3"])
def test_a_pause_comes_where_no_sentence_can_end(file):
    assert unfinished_cue(CHINESE_SAMPLES[file][0])


@pytest.mark.parametrize(("file", "answer"), [("question.mp3", "等于42。"), ("hesitation.mp3", "等于800。")])
async def test_a_question_is_answered_as_it_is_heard_with_no_language_model(engines, file, answer):
    heard = await engines.recogniser.transcribe(
        Speech(read_audio(CHINESE_FOLDER / file), language="zh"), Job()
    )
    assert answer_sum([Message("user", heard)], "zh") == answer
