import av
import numpy as np

from agent.audio.pcm import SPEAKING_RATE, Samples


class Mp3Stream:
    """Decodes MP3 that arrives in pieces of any size, to SPEAKING_RATE."""

    def __init__(self) -> None:
        self._codec = av.AudioCodecContext.create("mp3", "r")
        self._resampler = av.AudioResampler("flt", "mono", SPEAKING_RATE)

    def decode(self, data: bytes) -> Samples:
        return self._samples(data) if data else np.zeros(0, np.float32)

    def finish(self) -> Samples:
        return self._samples(None)

    def _samples(self, data: bytes | None) -> Samples:
        decoded = (frame for packet in self._codec.parse(data) for frame in self._codec.decode(packet))
        pieces = [out.to_ndarray()[0] for frame in decoded for out in self._resampler.resample(frame)]
        return np.concatenate([np.zeros(0, np.float32), *pieces], dtype=np.float32)
