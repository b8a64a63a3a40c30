"""A recording's sound: Opus in Ogg. The stream states its encoder's delay, so sample 0 stays at t_ms 0."""

import io
from typing import BinaryIO

import av

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from agent.errors import AgentError

MEDIA_TYPE = "audio/ogg"
LONGEST_S = 3601  # an hour, and the padding of the last packet
LARGEST_UPLOAD_BYTES = 2 * HEARING_RATE * LONGEST_S
_OPTIONS = {"b": "24k", "application": "voip", "compression_level": "2"}
_BLOCK = 10 * HEARING_RATE


def compress(upload: BinaryIO) -> bytes:
    samples = read_audio(upload, "sound", LONGEST_S)
    output = io.BytesIO()
    with av.open(output, "w", format="ogg") as container:
        stream = container.add_stream("libopus", HEARING_RATE, _OPTIONS, layout="mono", format="flt")
        for start in range(0, len(samples), _BLOCK):
            frame = av.AudioFrame.from_ndarray(samples[None, start : start + _BLOCK], "flt", "mono")
            frame.sample_rate, frame.pts = HEARING_RATE, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return output.getvalue()


def checked_sound(data: bytes) -> bytes:
    """Imported Opus is kept as it is, so that no trip through a file makes it worse."""
    if data.startswith(b"RIFF"):  # a WAV, from the Talk page's Download
        return compress(io.BytesIO(data))
    if not data.startswith(b"OggS") or data[28:36] != b"OpusHead":
        raise AgentError("sound must be Opus audio in an Ogg container.")
    read_audio(io.BytesIO(data), "sound", LONGEST_S)
    return data
