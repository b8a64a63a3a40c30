"""Decodes audio while it downloads, to mono at SPEAKING_RATE.

Its first bytes decide the format, because servers do not always send the one that they name.
"""

import asyncio
import io
import re
import struct
from collections.abc import AsyncIterator
from typing import NamedTuple

import av
import numpy as np
import soxr

from agent.audio.files import read_audio
from agent.audio.mp3 import Mp3Stream
from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, Samples, resample
from agent.errors import AgentError

_MP3 = re.compile(rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xef]")
_ID3_TAG = re.compile(rb"ID3[\x02-\x04]\x00.([\x00-\x7f]{4})", re.S)
_OTHER_FILE = re.compile(rb"OggS|fLaC|FORM|\x1aE\xdf\xa3|....ftyp|\xff[\xf1\xf9][\x40-\x7f]", re.S)
_TEXT = re.compile(rb'\s*(\{\s*"|\{\s+$|\{\}$|<!|<html|<\?xml|data:|event:)', re.I)
_AFTER_SAMPLES = (b"RIFF", b"LIST", b"id3 ", b"ID3 ", b"cue ", b"JUNK", b"PEAK", b"fact", b"data")
_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE  # WAV's format tags
_ENDLESS = 2**62
_LONGEST_TEXT = 10_000


class NotAudio(Exception):
    def __init__(self, text: str = "") -> None:
        self.text = text  # what came instead, if it was text


async def decode_stream(pieces: AsyncIterator[bytes], content_type: str = "") -> AsyncIterator[Samples]:
    """Audio with no header is 16-bit PCM at 24 kHz, unless `content_type` gives a rate."""
    body = _Body(pieces)
    start = await body.peek(12)
    if start.startswith(b"RIFF"):
        decoded = _wav(body)
    elif _MP3.match(start):
        decoded = _mp3(body)
    elif _OTHER_FILE.match(start):
        decoded = _whole_file(body)
    elif _TEXT.match(start) or re.search("^text/|json", content_type, re.I):
        raise NotAudio((await body.read(_LONGEST_TEXT)).decode(errors="replace"))
    else:
        decoded = _raw(body, content_type.lower())
    try:
        async for samples in decoded:
            yield samples
    except (av.FFmpegError, struct.error):
        raise NotAudio from None


class _Body:
    """Reads bytes that arrive in pieces of any size. At the end, it gives fewer than were asked for."""

    def __init__(self, pieces: AsyncIterator[bytes]) -> None:
        self._pieces = pieces
        self._buffer = bytearray()

    async def peek(self, count: int) -> bytes:
        while len(self._buffer) < count and (piece := await anext(self._pieces, None)) is not None:
            self._buffer += piece
        return bytes(self._buffer[:count])

    async def read(self, count: int) -> bytes:
        data = await self.peek(count)
        del self._buffer[:count]
        return data

    async def arrived(self, least: int) -> bytes:
        """All that has arrived, once that is `least` bytes. It stays to be read."""
        await self.peek(least)
        return bytes(self._buffer)


class _Format(NamedTuple):
    tag: int
    channels: int
    rate: int
    bits: int


class _Pcm:
    def __init__(self, form: _Format) -> None:
        widths = {_INTEGER: (8, 16, 24, 32), _FLOAT: (32, 64)}.get(form.tag, ())
        if form.bits not in widths or not form.channels or not 4000 <= form.rate <= 384_000:
            raise NotAudio
        self.form = form
        self._resampler = soxr.ResampleStream(form.rate, SPEAKING_RATE, 1)

    async def read(self, body: _Body, size: int = _ENDLESS) -> AsyncIterator[Samples]:
        frame = self.form.channels * self.form.bits // 8
        while whole := min(len(await body.arrived(frame)), size) // frame * frame:
            size -= whole
            yield self._resampled(self._mono(await body.read(whole)))

    def finish(self) -> Samples:
        return self._resampled(np.zeros(0, np.float32), last=True)

    def _resampled(self, samples: Samples, last: bool = False) -> Samples:
        if self.form.rate == SPEAKING_RATE:
            return samples
        return np.asarray(self._resampler.resample_chunk(samples, last), np.float32)

    def _mono(self, data: bytes) -> Samples:
        width = self.form.bits // 8
        if self.form.tag == _FLOAT:
            values = np.nan_to_num(np.frombuffer(data, f"<f{width}")).clip(-1, 1)
        elif width == 1:
            values = np.frombuffer(data, np.uint8) / 128 - 1
        else:  # widened to 32 bits, since NumPy has no 24-bit type
            wide = np.pad(np.frombuffer(data, np.uint8).reshape(-1, width), ((0, 0), (4 - width, 0)))
            values = wide.view("<i4") / 2**31
        return np.asarray(values.reshape(-1, self.form.channels).mean(axis=1), np.float32)


async def _raw(body: _Body, content_type: str) -> AsyncIterator[Samples]:
    stated = {name: int(value) for name, value in re.findall(r'(rate|channels)="?(\d{1,7})', content_type)}
    pcm = _Pcm(_Format(_INTEGER, stated.get("channels", 1), stated.get("rate", SPEAKING_RATE), 16))
    async for samples in pcm.read(body):
        yield samples
    yield pcm.finish()


async def _wav(body: _Body) -> AsyncIterator[Samples]:
    """One WAV file, or several in a row. A streamed header cannot know its length, so that is only a hint."""
    pcm: _Pcm | None = None
    while len(header := await body.read(8)) == 8:
        name, size = struct.unpack("<4sI", header)
        if name == b"data" and pcm:
            async for samples in pcm.read(body, size):
                yield samples
            await body.read(size % 2)
            if await body.peek(4) not in _AFTER_SAMPLES:
                async for samples in pcm.read(body):
                    yield samples
            continue
        content = await body.read(4 if name == b"RIFF" else size + size % 2)
        if name == b"fmt ":
            tag, channels, rate, bits = struct.unpack_from("<HHI6xH", content)
            (tag,) = struct.unpack_from("<H", content, 24) if tag == _EXTENSIBLE else (tag,)
            if pcm and pcm.form != (tag, channels, rate, bits):
                yield pcm.finish()
                pcm = None
            pcm = pcm or _Pcm(_Format(tag, channels, rate, bits))
    if not pcm:
        raise NotAudio
    yield pcm.finish()


async def _mp3(body: _Body) -> AsyncIterator[Samples]:
    """The decoder cannot skip tags, which also come in the middle when files are joined."""
    mp3 = Mp3Stream()
    while data := await body.arrived(10):
        if tag := _ID3_TAG.search(data):
            yield mp3.decode(await body.read(tag.start()))
            await body.read(10 + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1]))))
        else:  # the last 9 bytes may start a tag
            yield mp3.decode(await body.read(len(data) - 9 if len(data) > 9 else len(data)))
    yield mp3.finish()


async def _whole_file(body: _Body) -> AsyncIterator[Samples]:
    file = io.BytesIO(await body.read(_ENDLESS))
    try:
        samples = await asyncio.to_thread(read_audio, file)
    except AgentError:
        raise NotAudio from None
    yield resample(samples, HEARING_RATE, SPEAKING_RATE)
