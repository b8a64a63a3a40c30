import numpy as np
import pytest

from agent.advice.calls import turns_in
from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE, resample
from agent.errors import AgentError
from benchmarks.calls.building import Utterance, save, with_echo
from tests.support.calls import MURMUR, call
from tests.support.serving import ROOT


def speaker(name, pitch):
    """Played faster or slower, a sample sounds like someone else."""
    samples = resample(
        read_audio(ROOT / "static" / "samples" / name), round(HEARING_RATE * pitch), HEARING_RATE
    )
    return Utterance(samples, 0, len(samples) / HEARING_RATE)


def conversation(agent_pitch):
    caller, agent = speaker("afterthought.wav", 1), speaker("pause.wav", agent_pitch)
    return call([(at, caller) for at in (0, 10, 20)], [(at, agent) for at in (5, 15, 25)]).sum(axis=0)


@pytest.mark.parametrize("copies", [1, 2])
def test_two_speakers_on_one_channel_are_named_as_such(tmp_path, copies):
    path = save(np.tile(conversation(1.3), (copies, 1)), tmp_path / "call")
    with pytest.raises(AgentError, match="mono recording with two speakers"):
        turns_in(path, None, None, None)


def test_one_speaker_who_talks_for_long_is_one_turn(tmp_path):
    assert len(turns_in(save(conversation(1)[None], tmp_path / "call"), None, None, None)) == 1


def test_echo_and_a_back_channel_are_no_part_of_a_turn(tmp_path):
    channels = call([3, 6.5, (11, MURMUR), 15], [0.5, 10, 12, 18])
    path = save(with_echo(channels, -20, 150, np.random.default_rng(0)), tmp_path / "call")
    first, second = turns_in(path, 1, None, None)
    assert [said.start_ms for said in first] == pytest.approx([3000, 6500], abs=100)
    assert [said.start_ms for said in second] == pytest.approx([15_000], abs=100)
