"""Cuts the microphone's audio into segments of speech, timed in frames.

webrtcvad says whether a frame sounds like a voice. But it keeps saying so for up to 160 ms after the voice,
and it mistakes steady noise for a voice. So a frame must also be louder than the room's noise and the echo.
"""

from collections import deque
from dataclasses import dataclass, field

import numpy as np
import webrtcvad

from agent.audio.pcm import HEARING_RATE, Samples, to_pcm

FRAME_MS = 10
FRAME_SAMPLES = HEARING_RATE * FRAME_MS // 1000

ONSET_FRAMES = 5  # voiced frames in a row start a segment
PAUSE_FRAMES = 20  # silent frames end it
LEAD_IN_FRAMES = 30  # frames kept before a segment, for soft first sounds
LONG_FRAMES, LONGEST_FRAMES = 1500, 2400  # a long segment is cut at the next breath, the longest anywhere

ROOM_FRAMES = 200
QUIETEST_ROOM_DB = -78
ABOVE_ROOM_DB = 9
BELOW_PEAK_DB = 35  # breath and reverberation
_DETECTOR_ROOM_DB = -62  # webrtcvad misses quiet speech, so a quieter room is turned up to this


@dataclass
class Segment:
    start_frame: int
    end_frame: int  # after the last frame of speech so far
    frames: list[Samples] = field(repr=False)
    peak_db: float
    ended: bool = False
    # The end of sounds too faint to keep a segment open: a soft last syllable, or the release of a k or t.
    faint_end_frame: int = 0

    @property
    def true_end_frame(self) -> int:
        return max(self.end_frame, self.faint_end_frame)

    @property
    def samples(self) -> Samples:
        return np.concatenate(self.frames)


class VoiceActivity:
    def __init__(self) -> None:
        self.frames_heard = 0
        self.segment: Segment | None = None
        self._detector = webrtcvad.Vad(2)
        self._recent: deque[Samples] = deque(maxlen=LEAD_IN_FRAMES + ONSET_FRAMES)
        self._levels: deque[float] = deque(maxlen=ROOM_FRAMES)
        self._room_db: float = QUIETEST_ROOM_DB
        self._room_before_db: float = QUIETEST_ROOM_DB  # before the segment, whose speech raises the estimate
        self._voiced_run = 0

    def hear(self, frame: Samples, db: float, echo_db: float) -> Segment | None:
        """The segment that this frame belongs to, if any."""
        self.frames_heard += 1
        voiced = self._is_voiced(frame, db, echo_db)
        self._voiced_run = self._voiced_run + 1 if voiced else 0
        if not (segment := self.segment):
            self._recent.append(frame)
            self._room_before_db = self._room_db
            if self._voiced_run >= ONSET_FRAMES:
                start = self.frames_heard - ONSET_FRAMES
                self.segment = Segment(start, self.frames_heard, [*self._recent], db)
                self._recent.clear()
            return self.segment
        segment.frames.append(frame)
        if self._voiced_run >= 2:  # a lone frame is a click
            segment.end_frame, segment.peak_db = self.frames_heard, max(segment.peak_db, db)
        if db > max(self._room_before_db + ABOVE_ROOM_DB, echo_db, segment.peak_db - BELOW_PEAK_DB):
            segment.faint_end_frame = self.frames_heard
        silent, length = self.frames_heard - segment.end_frame, len(segment.frames)
        if silent >= (ONSET_FRAMES if length > LONG_FRAMES else PAUSE_FRAMES) or length >= LONGEST_FRAMES:
            self._recent.extend(segment.frames[length - silent // 2 :])
            self.end_segment()
        return segment

    def end_segment(self) -> None:
        if self.segment:
            self.segment.ended = True
        self.segment, self._voiced_run = None, 0

    def _is_voiced(self, frame: Samples, db: float, echo_db: float) -> bool:
        self._levels.append(db)
        if self.frames_heard % 5 == 1:
            # Speech has gaps and steady noise has none, so the quietest frames give the room's noise level.
            self._room_db = max(QUIETEST_ROOM_DB, sorted(self._levels)[len(self._levels) // 20])
        gain = 10 ** (max(0, _DETECTOR_ROOM_DB - self._room_db) / 20)
        sounds_like_voice = self._detector.is_speech(to_pcm(frame * np.float32(gain)), HEARING_RATE)
        tail_db = self.segment.peak_db - BELOW_PEAK_DB if self.segment else echo_db
        return bool(sounds_like_voice) and db > max(self._room_db + ABOVE_ROOM_DB, echo_db, tail_db)
