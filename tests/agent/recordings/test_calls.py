import io

import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from agent.errors import AgentError
from agent.recordings.calls.recording import read_call
from agent.recordings.file import read_recording, write_recording
from agent.recordings.review import review_turns
from benchmarks.calls.building import save, with_echo, with_line_noise
from tests.support.calls import MURMUR, NOW, call

# A greeting, a turn with a hesitation, a slow answer with an "mm-hm" in it, a talk-over and no answer.
CALL = call(caller=[3, 6, 11, (18.2, MURMUR), 22, 27], agent=[0.5, 8.52, 16.92, 19, 23.22])
GAPS_MS = [800, 4200, -500, None]


def turns_in(path, channel=1):
    return review_turns(read_call(path, path.name, NOW, channel, with_sound=False).recording.events)


def about(gaps_ms):
    return [gap_ms and pytest.approx(gap_ms, abs=100) for gap_ms in gaps_ms]


@pytest.mark.parametrize("form", ["wav", "mp3"])
def test_each_turn_has_its_gap(tmp_path, form):
    turns = turns_in(save(CALL, tmp_path / "call", form))
    assert [turn.gap_ms for turn in turns] == about(GAPS_MS)
    assert [turn.talked_over for turn in turns] == [False, False, True, False]
    assert [turn.end_ms for turn in turns] == about([7720, 12720, 23720, 28720])


@pytest.mark.parametrize("delay_ms", [0, 120, 450])
@pytest.mark.parametrize("volumes", [(1, 1), (1, 0.25)])
def test_echo_in_either_direction_is_no_speech(tmp_path, delay_ms, volumes):
    channels = with_echo(CALL * np.float32(volumes)[:, None], -20, delay_ms, np.random.default_rng(0))
    assert [turn.gap_ms for turn in turns_in(save(channels, tmp_path / "call"))] == about(GAPS_MS)


def test_line_noise_is_no_speech(tmp_path):
    channels = with_line_noise(CALL, -55, np.random.default_rng(0))
    assert [turn.gap_ms for turn in turns_in(save(channels, tmp_path / "call"))] == about(GAPS_MS)


def test_a_reply_that_stops_when_the_caller_goes_on_is_a_talk_over_and_ends_no_gap(tmp_path):
    (turn,) = turns_in(save(call([1, 3.6], [(3.3, MURMUR), 6.32]), tmp_path / "call"))
    assert turn.talked_over
    assert [turn.gap_ms] == about([1000])


def test_the_recording_opens_with_its_sound(tmp_path):
    upload = io.BytesIO(save(CALL, tmp_path / "call").read_bytes())
    recording = read_call(upload, "Monday 9.15.wav", NOW).recording
    assert read_recording(write_recording(recording)) == recording
    assert recording.name == "Monday 9.15"
    assert len(read_audio(io.BytesIO(recording.sound))) == pytest.approx(CALL.shape[1], abs=HEARING_RATE / 20)


@pytest.mark.parametrize("volumes", [[1], [1, 1], [1, -1], [1, 0.4]])
@pytest.mark.parametrize("form", ["wav", "mp3"])
def test_both_speakers_on_one_channel_are_refused(tmp_path, volumes, form):
    with pytest.raises(AgentError, match="mono"):
        turns_in(save(CALL.sum(axis=0) * np.float32(volumes)[:, None], tmp_path / "call", form))
