"""Audio files in and out. Uploads are read here, so nothing about a file is trusted."""

import io
import itertools
import wave
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from agent.audio.pcm import HEARING_RATE, Samples, to_pcm
from agent.errors import AgentError

# A playlist would have ffmpeg open the files and URLs that it names. These formats hold their own audio.
_SELF_CONTAINED = {
    "format_whitelist": "aac,ac3,aiff,amr,asf,au,avi,caf,flac,matroska,mov,mp3,mpegts,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
_LONGEST_S = 3600
_OPPOSITE_PHASE = -0.5  # a correlation between two channels
_Mix = Callable[[Iterable[Samples]], Iterator[Samples]]


def read_audio(
    source: str | Path | BinaryIO, name: str | None = None, max_seconds: float = _LONGEST_S
) -> Samples:
    """The file's first audio track, as mono at HEARING_RATE. `name` is what errors call the file."""
    source = Path(source) if isinstance(source, str) else source
    name = name or (str(source) if isinstance(source, Path) else "The file")
    return np.concatenate([*_open_and_read(source, name, max_seconds, _mix_down)])


def read_channels(source: Path | BinaryIO, name: str, max_seconds: float = _LONGEST_S) -> NDArray[np.int16]:
    """Like `read_audio`, but with one row for each channel, and in 16 bits: a call can be long."""
    pcm, counts = bytearray(), set()
    for block in _open_and_read(source, name, max_seconds, iter):
        counts.add(len(block))
        pcm += to_pcm(block.T)
    if len(counts) > 1:
        raise AgentError("%(path)s changes its number of channels midway. Split it there.", path=name)
    return np.frombuffer(pcm, "<i2").reshape(-1, counts.pop()).T


def _open_and_read(source: Path | BinaryIO, name: str, max_seconds: float, mix: _Mix) -> Iterator[Samples]:
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            yield from _read(file, name, max_seconds, mix)
    except av.FFmpegError as error:
        raise AgentError(
            "%(name)s is not audio, or is damaged. Use a WAV, FLAC, MP3, M4A, Ogg or WebM file.", name=name
        ) from error
    except FileNotFoundError as error:
        raise AgentError("%(name)s does not exist. Check the path.", name=name) from error
    except OSError as error:
        raise AgentError(
            "%(name)s cannot be read: %(cause)s.", name=name, cause=error.strerror or error
        ) from error


def wav_bytes(samples: Samples, rate: int) -> bytes:
    """A mono 16-bit WAV file."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(to_pcm(samples))
    return buffer.getvalue()


def _read(file: BinaryIO, name: str, max_seconds: float, mix: _Mix) -> Iterator[Samples]:
    if not file.seekable():  # an M4A file may keep its index at the end
        file = io.BytesIO(file.read())
    if file.seek(0, io.SEEK_END) == 0:
        raise AgentError("%(name)s is empty.", name=name)
    file.seek(0)

    too_long = AgentError(
        "%(name)s is too long. Cut it to %(seconds)s seconds or less.", name=name, seconds=f"{max_seconds:g}"
    )
    length = 0
    with av.open(file, "r", container_options=_SELF_CONTAINED, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise AgentError("%(name)s has no audio track.", name=name)
        if (container.duration or 0) / av.time_base > max_seconds:
            raise too_long
        # Joined files can change their format midway, and a resampler takes only one.
        for _, frames in itertools.groupby(_frames(container), _format_of):
            for block in mix(_resample(frames)):
                length += block.shape[-1]
                if length > max_seconds * HEARING_RATE:  # a browser's recording states no duration
                    raise too_long
                yield block
    if not length:
        raise AgentError("%(name)s holds no audio: it is empty or damaged.", name=name)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    for packet in container.demux(container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # a recording that was cut off ends in half a packet


def _format_of(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _resample(frames: Iterable[av.AudioFrame]) -> Iterator[Samples]:
    """Blocks of about a second, with one row for each channel."""
    # Interleaved, because PyAV mishandles planar frames of eight or more channels.
    resampler = av.AudioResampler("flt", rate=HEARING_RATE, frame_size=HEARING_RATE)
    for frame in itertools.chain(frames, [None]):
        for block in resampler.resample(frame):
            channels = np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1).T
            yield np.clip(np.nan_to_num(channels), -1, 1)


def _mix_down(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """The mean of the channels, after inverting any that would cancel the first."""
    agreement = energy = np.zeros(1)
    for channels in blocks:
        agreement = agreement + (channels * channels[0]).sum(axis=1)
        energy = energy + (channels * channels).sum(axis=1)
        channels[agreement < _OPPOSITE_PHASE * np.sqrt(energy * energy[0])] *= -1
        yield channels.mean(axis=0)
