import io

import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from agent.errors import AgentError
from agent.recordings.calls import recording
from agent.recordings.calls.recording import read_call
from agent.recordings.calls.sides import Side
from agent.recordings.calls.speech import Span
from agent.recordings.calls.turns import find_turns
from agent.recordings.file import read_recording, write_recording
from agent.recordings.review import review_turns
from benchmarks.calls.building import save, with_echo, with_line_noise
from tests.support.calls import MURMUR, NOW, WORDS, call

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


def test_telephone_audio_has_the_same_gaps(tmp_path):
    words = WORDS.opening(1.4)  # without the final s, which is above a telephone's band
    channels = call([(1, words), (7, words)], [(3, words), (10.4, words)])
    assert [turn.gap_ms for turn in turns_in(save(channels, tmp_path / "call", "mulaw"))] == about(
        [600, 2000]
    )


@pytest.mark.parametrize("delay_ms", [0, 120, 450])
@pytest.mark.parametrize("volumes", [(1, 1), (0.25, 1), (1, 0.25)])
def test_echo_in_either_direction_is_no_speech(tmp_path, delay_ms, volumes):
    channels = with_echo(CALL * np.float32(volumes)[:, None], -20, delay_ms, np.random.default_rng(0))
    first, second, _, unanswered = turns_in(save(channels, tmp_path / "call"))
    assert [first.gap_ms, second.gap_ms, unanswered.gap_ms] == about([800, 4200, None])


def test_echo_is_no_speech_in_a_calls_first_and_last_moments(tmp_path):
    channels = with_echo(call([3, 9], [0, 5.52, 11.52]), -20, 50, np.random.default_rng(0))
    turns = turns_in(save(channels[:, : round(12.9 * HEARING_RATE)], tmp_path / "call"))
    assert [turn.gap_ms for turn in turns] == about([800, 800])


def test_a_very_quiet_call_has_the_same_gaps(tmp_path):
    assert [turn.gap_ms for turn in turns_in(save(CALL / 40, tmp_path / "call"))] == about(GAPS_MS)


def test_line_noise_is_no_speech(tmp_path):
    channels = with_line_noise(CALL, -55, np.random.default_rng(0))
    assert [turn.gap_ms for turn in turns_in(save(channels, tmp_path / "call"))] == about(GAPS_MS)


def test_a_reply_that_stops_when_the_caller_goes_on_is_a_talk_over_and_ends_no_gap(tmp_path):
    (turn,) = turns_in(save(call([1, 3.6], [(3.3, MURMUR), 6.32]), tmp_path / "call"))
    assert turn.talked_over
    assert [turn.gap_ms] == about([1000])


def test_the_recording_opens_with_its_sound(tmp_path):
    upload = io.BytesIO(save(CALL, tmp_path / "call").read_bytes())
    made = read_call(upload, "Monday 9.15.wav", NOW).recording
    assert read_recording(write_recording(made)) == made
    assert made.name == "Monday 9.15"
    assert len(read_audio(io.BytesIO(made.sound))) == pytest.approx(CALL.shape[1], abs=HEARING_RATE / 20)


@pytest.mark.parametrize("volumes", [[1], [1, 1], [1, -1], [1, 0.4]])
@pytest.mark.parametrize("form", ["wav", "mp3"])
def test_both_speakers_on_one_channel_are_refused(tmp_path, volumes, form):
    with pytest.raises(AgentError, match="mono"):
        turns_in(save(CALL.sum(axis=0) * np.float32(volumes)[:, None], tmp_path / "call", form))


@pytest.mark.parametrize(
    ("caller", "agent", "ends_and_replies"),
    [
        pytest.param([(3, 4)], [(0, 2), (5, 7)], [(4, 5)], id="greeting"),
        pytest.param([(0, 1), (4.5, 5)], [(6, 8)], [(5, 6)], id="long hesitation"),
        pytest.param([(0, 1), (6, 7)], [(8, 9)], [(1, None), (7, 8)], id="unanswered"),
        pytest.param([(0, 1), (4, 4.4)], [(2, 4.1), (4.5, 8)], [(1, 2)], id="mm-hm between sentences"),
        pytest.param([(0, 1), (2.5, 2.9)], [(2, 8)], [(1, 2)], id="early mm-hm"),
        pytest.param([(0, 1), (4, 4.4)], [(2, 4.6)], [(1, 2)], id="last mm-hm"),
        pytest.param([(0, 1), (4.3, 4.6)], [(2, 4), (4.9, 7)], [(1, 2), (4.6, 4.9)], id="quick yes"),
        pytest.param([(0, 1), (4, 4.4)], [(2, 4.8), (6, 8)], [(1, 2), (4.4, 6)], id="stop"),
        pytest.param([(0, 1), (3, 4)], [(1.6, 2), (5, 6)], [(1, 1.6), (4, 5)], id="one-word answer"),
        pytest.param([(0, 1), (2, 4)], [(1.3, 1.6), (5, 6)], [(4, 5)], id="agent's mm-hm"),
        pytest.param([(0, 1), (2, 4)], [(1.8, 7)], [(4, 1.8)], id="agent does not stop"),
    ],
)
def test_where_turns_end_and_their_replies_start(caller, agent, ends_and_replies):
    sides = (
        [Span(round(1000 * start), round(1000 * end)) for start, end in side] for side in (caller, agent)
    )
    assert [
        (turn.span.end_ms / 1000, turn.reply[0].start_ms / 1000 if turn.reply else None)
        for turn in find_turns(*sides)
    ] == ends_and_replies


def test_any_timing_gives_a_log_that_opens(monkeypatch):
    random = np.random.default_rng(0)

    def side(channel):
        edges = (10 * np.cumsum(random.choice([21, 30, 50, 90, 160, 450], 30))).tolist()
        levels = np.zeros(edges[-1] // 10, np.float32)
        return Side([channel], None, levels, levels, list(map(Span, edges[::2], edges[1::2])))

    monkeypatch.setattr(recording, "read_sides", lambda *_: [side(1), side(2)])
    for _ in range(50):
        made = read_call(None, "call", NOW, with_sound=False).recording
        assert read_recording(write_recording(made)) == made


@pytest.mark.parametrize("samples", [1, 200, 1000, 32_000])
def test_a_call_with_no_speech_is_refused(tmp_path, samples):
    with pytest.raises(AgentError, match="no turn of the caller's"):
        turns_in(save(np.zeros((2, samples), np.float32), tmp_path / "call"))
