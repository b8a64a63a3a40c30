import io
from pathlib import Path

import av
import numpy as np
import pytest

from agent.audio.files import read_audio, wav_bytes
from agent.audio.pcm import HEARING_RATE
from agent.errors import AgentError

PITCH = 440


def tone(rate, seconds=2):
    return (0.4 * np.sin(2 * np.pi * PITCH * np.arange(rate * seconds) / rate)).astype(np.float32)


def encoded(container_format, codec, rate, gains=(1,), seconds=2, **options):
    """A file of the tone, with one channel for each gain."""
    layout = {1: "mono", 2: "stereo", 8: "7.1"}[len(gains)]
    interleaved = np.outer(tone(rate, seconds), gains).astype(np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(interleaved, format="flt", layout=layout)
    frame.sample_rate, frame.pts = rate, 0
    file = io.BytesIO()
    with av.open(file, "w", format=container_format, options=options) as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def assert_is_the_tone(samples, amplitude=0.4, seconds=2):
    assert samples.dtype == np.float32
    assert len(samples) / HEARING_RATE == pytest.approx(seconds, abs=0.2)
    spectrum = np.abs(np.fft.rfft(samples[HEARING_RATE // 2 :][:HEARING_RATE])) * 2 / HEARING_RATE
    assert spectrum.argmax() == PITCH
    assert spectrum.max() == pytest.approx(amplitude, rel=0.15)


@pytest.mark.parametrize(
    ("container_format", "codec", "rate"),
    [
        ("wav", "pcm_mulaw", 8_000),
        ("wav", "pcm_s24le", 48_000),
        ("wav", "pcm_f32le", 48_000),
        ("aiff", "pcm_s16be", 22_050),
        ("flac", "flac", 16_000),
        ("mp3", "libmp3lame", 44_100),
        ("mp4", "aac", 44_100),
        ("ogg", "libopus", 48_000),
        ("webm", "libopus", 48_000),
    ],
)
def test_a_file_is_read_by_its_content_whatever_its_name(tmp_path, container_format, codec, rate):
    path = tmp_path / "录音 1.WAV"
    path.write_bytes(encoded(container_format, codec, rate))
    assert_is_the_tone(read_audio(path))


@pytest.mark.parametrize(
    ("gains", "amplitude"), [((1, 1), 0.4), ((0, 1), 0.2), ((1, -1), 0.4), ((1,) * 8, 0.4)]
)
def test_no_channel_is_lost_in_the_mix(gains, amplitude):
    assert_is_the_tone(read_audio(io.BytesIO(encoded("wav", "pcm_s16le", 44_100, gains))), amplitude)


def test_written_audio_reads_back():
    samples = tone(HEARING_RATE)
    assert read_audio(io.BytesIO(wav_bytes(samples, HEARING_RATE))) == pytest.approx(samples, abs=1 / 32768)


def test_joined_files_may_differ_in_rate_and_channels():
    joined = encoded("adts", "aac", 44_100, (1, 1)) + encoded("adts", "aac", 16_000)
    assert_is_the_tone(read_audio(io.BytesIO(joined)), seconds=4)


def test_a_recording_that_was_cut_off_gives_what_it_has():
    whole = encoded("flac", "flac", 16_000, seconds=4)
    samples = read_audio(io.BytesIO(whole[: len(whole) * 3 // 4]))
    assert 1 < len(samples) / HEARING_RATE < 3.5


def test_samples_that_are_not_numbers_become_silence():
    samples = read_audio(io.BytesIO(encoded("wav", "pcm_f32le", 16_000, (np.nan,))))
    assert not samples.any()


def silent_film():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=10)
        picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        container.mux([*stream.encode(picture), *stream.encode(None)])
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"Dear diary,\n" * 200, "is not audio"),
        (lambda: wav_bytes(np.zeros(0, np.float32), HEARING_RATE), "holds no audio"),
        (silent_film, "has no audio track"),
        (lambda: encoded("wav", "pcm_s16le", 8_000, seconds=6), "is too long"),
        (lambda: encoded("webm", "libopus", 48_000, seconds=6, live="1"), "is too long"),
    ],
)
def test_a_bad_upload_is_named_with_its_cause(content, cause):
    with pytest.raises(AgentError, match=rf"^upload\.wav {cause}[^\n]*$"):
        read_audio(io.BytesIO(content()), "upload.wav", max_seconds=5)


def test_a_bad_path_is_named_with_its_cause(tmp_path):
    with pytest.raises(AgentError, match=r"gone\.wav does not exist"):
        read_audio(tmp_path / "gone.wav")
    with pytest.raises(AgentError, match="cannot be read"):
        read_audio(tmp_path)


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("list.ffconcat", "ffconcat version 1.0\nfile private.mp3\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nprivate.mp3\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_cannot_open_other_files(tmp_path, monkeypatch, name, playlist):
    monkeypatch.chdir(tmp_path)
    Path("private.mp3").write_bytes(encoded("mp3", "libmp3lame", 16_000))
    Path(name).write_text(playlist, encoding="utf-8")
    with av.open(name) as unguarded:
        assert next(unguarded.decode(audio=0))
    with pytest.raises(AgentError, match="is not audio"):
        read_audio(Path(name))


def test_a_path_can_be_a_string(tmp_path):
    (file := tmp_path / "tone.wav").write_bytes(wav_bytes(tone(HEARING_RATE), HEARING_RATE))
    assert_is_the_tone(read_audio(str(file)))
