"""Cuts the microphone's audio into segments of speech, timed in frames.

webrtcvad says whether a frame sounds like a voice. But it keeps saying so for up to 160 ms after the voice,
and it mistakes steady noise for a voice. So a frame must also be louder than the room's noise and the echo.
Such a sound is a segment only while Silero hears speech in it, and it is about as loud as the speaker.
"""

from collections import deque
from dataclasses import dataclass, field

import numpy as np
import webrtcvad

from agent.audio.foreground import Foreground
from agent.audio.pcm import HEARING_RATE, Samples, to_pcm
from agent.audio.silero import Silero

FRAME_MS = 10
FRAME_SAMPLES = HEARING_RATE * FRAME_MS // 1000

ONSET_FRAMES = 5  # voiced frames in a row start a segment
PAUSE_FRAMES = 20  # frames with no voice end it
SILENT_PAUSE_FRAMES = 13  # and so do fewer, if they have not even a faint sound
LEAD_IN_FRAMES = 30  # frames kept before a segment, for soft first sounds, unless the last one has them
LONG_FRAMES, LONGEST_FRAMES = 1500, 2400  # a long segment is cut at the next breath, the longest anywhere

ROOM_FRAMES = 200
QUIETEST_ROOM_DB = -78
ABOVE_ROOM_DB = 9
BELOW_PEAK_DB = 35  # breath and reverberation
_DETECTOR_ROOM_DB = -62  # webrtcvad misses quiet speech, so a quieter room is turned up to this

# Silero's probabilities: to keep a segment going, to start one, and to count towards the speaker's level.
_MAY_BE_SPEECH, _SPEECH, _CLEAR_SPEECH = 0.3, 0.5, 0.8
_FOLLOW_FRAMES = 100  # how long Silero goes on listening after the speaker
_SYLLABLE_FRAMES = 5  # loudness is averaged over these, so that a click is not loud
_LATEST_START_FRAMES = 60  # how far a segment's start is dated back, when its first sounds left doubt
_DOUBT_FRAMES = 15  # how long a new sound that may be the speaker's delays the end of a wait
_SOFT_START_FRAMES, _SOFT_END_FRAMES = 15, 16  # kept around the speaker's loud sounds, over a background
_LONGEST_SOFT_START_FRAMES, _LONGEST_SOFT_END_FRAMES = 15, 60  # anything longer is a background
_TAKEOVER_DB = 11  # a segment's opening is a background if the speaker turns out this much louder


@dataclass
class Segment:
    start_frame: int
    end_frame: int  # after the last frame of speech so far
    frames: list[Samples] = field(repr=False)
    peak_db: float
    ended: bool = False
    # The end of sounds too faint to keep a segment open: a soft last syllable, or the release of a k or t.
    faint_end_frame: int = 0
    cuts: int = 0  # how often frames were removed because they turned out to be a background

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
        self._silero = Silero()
        self._foreground = Foreground()
        self._recent: deque[Samples] = deque(maxlen=LEAD_IN_FRAMES + _LATEST_START_FRAMES)
        self._levels: deque[float] = deque(maxlen=ROOM_FRAMES)
        self._room_db: float = QUIETEST_ROOM_DB
        self._room_before_db: float = QUIETEST_ROOM_DB  # before the segment, whose speech raises the estimate
        self._voiced_run = 0
        self._sound_start: int | None = None  # of the voiced sound that is going on, whoever makes it
        self._sound_end = 0
        self._speaker_end = -_FOLLOW_FRAMES  # after the last frame that was surely the speaker's
        self._opening: list[tuple[int, float]] = []  # the segment's frames of speech, and their levels

    @property
    def frames_judged(self) -> int:
        """Up to this frame, it is known whether the speaker spoke. A short silence is not yet a pause."""
        if self.segment:
            return self.segment.end_frame
        if self._sound_start is not None and self.frames_heard - self._sound_start < _DOUBT_FRAMES:
            return self._sound_start + ONSET_FRAMES
        return self.frames_heard

    def hear(self, frame: Samples, db: float, echo_db: float, replying: bool = False) -> Segment | None:
        """The segment that this frame belongs to, if any."""
        self.frames_heard += 1
        self._foreground.advance(echo_db, replying)
        self._follow_sound(frame, self._is_voiced(frame, db, echo_db))
        is_speaker = self._is_speaker()
        if is_speaker:
            self._speaker_end = self.frames_heard
        if segment := self.segment:
            self._extend(segment, frame, db, echo_db)
            return segment
        self._recent.append(frame)
        if self._sound_start is None or self.frames_heard - self._sound_start == ONSET_FRAMES:
            self._room_before_db = self._room_db
        if is_speaker:
            self._start(db)
        return self.segment

    def was_background(self, segment: Segment) -> bool:
        """Whether an earlier segment was much quieter than the speaker has since turned out to be."""
        return segment.peak_db < self._foreground.level_db - _TAKEOVER_DB

    def end_segment(self) -> None:
        if self.segment:
            self.segment.ended = True
        self.segment, self._voiced_run, self._sound_start = None, 0, None

    def _follow_sound(self, frame: Samples, voiced: bool) -> None:
        """Silero costs more than webrtcvad, so it listens only to voiced sounds and to the speaker's pauses.

        Started afresh in the middle of a sentence, it often takes the next word for noise.
        """
        in_pause = self.frames_heard - self._speaker_end <= _FOLLOW_FRAMES
        self._voiced_run = self._voiced_run + 1 if voiced else 0
        if self._voiced_run >= 2:  # a lone frame is a click
            self._sound_end = self.frames_heard
        if self._sound_start is None and self._voiced_run >= ONSET_FRAMES:
            self._sound_start = self.frames_heard - ONSET_FRAMES
            if not in_pause:
                self._silero.restart([*self._recent][-LEAD_IN_FRAMES:])
        elif not self.segment and self.frames_heard - self._sound_end >= PAUSE_FRAMES:
            self._sound_start = None
        if self._sound_start is not None or in_pause:
            self._silero.hear(frame)

    def _is_speaker(self) -> bool:
        probability = self._silero.probability
        if self._sound_start is None or probability < (_MAY_BE_SPEECH if self.segment else _SPEECH):
            return False
        db = sum(self._levels[-age] for age in range(1, _SYLLABLE_FRAMES + 1)) / _SYLLABLE_FRAMES
        if self.segment:
            self._opening.append((self.frames_heard, db))
        if self._voiced_run < 2:
            return False
        loud = self._foreground.is_loud_enough(db, to_start=not self.segment)
        if probability >= _CLEAR_SPEECH:  # a cough must not set the speaker's level
            if loud:
                self._foreground.hear_speaker(db)
            elif not self.segment:
                self._foreground.hear_other_voice()
        return loud

    def _start(self, db: float) -> None:
        crowded = self._foreground.crowded
        earliest = self.frames_heard - (_SOFT_START_FRAMES if crowded else _LATEST_START_FRAMES)
        start = max(self._sound_start or 0, earliest)
        kept = _SOFT_START_FRAMES + ONSET_FRAMES if crowded else self.frames_heard - start + LEAD_IN_FRAMES
        self.segment = Segment(start, self.frames_heard, [*self._recent][-kept:], db)
        self._recent.clear()
        self._opening.clear()

    def _extend(self, segment: Segment, frame: Samples, db: float, echo_db: float) -> None:
        segment.frames.append(frame)
        if self.frames_heard % 5 == 0:
            self._drop_background_before(segment)
        soft_end = self._speaker_end + _SOFT_END_FRAMES
        if not self._foreground.crowded or self.frames_heard <= soft_end:
            if self._voiced_run >= 2:
                segment.end_frame, segment.peak_db = self.frames_heard, max(segment.peak_db, db)
            if db > max(self._room_before_db + ABOVE_ROOM_DB, echo_db, segment.peak_db - BELOW_PEAK_DB):
                segment.faint_end_frame = self.frames_heard
        silent, length = self.frames_heard - segment.end_frame, len(segment.frames)
        paused = silent >= (ONSET_FRAMES if length > LONG_FRAMES else PAUSE_FRAMES)
        paused |= self.frames_heard - segment.true_end_frame >= SILENT_PAUSE_FRAMES
        if segment.end_frame - self._speaker_end >= _LONGEST_SOFT_END_FRAMES:
            self._drop_background_after(segment, soft_end)
        elif paused or length >= LONGEST_FRAMES:
            self.end_segment()

    def _drop_background_before(self, segment: Segment) -> None:
        """Another voice may have started the segment, before the speaker's level was known."""
        limit_db = self._foreground.level_db - _TAKEOVER_DB
        first = next((i for i, (_, db) in enumerate(self._opening) if db >= limit_db), 0)
        if first >= _LONGEST_SOFT_START_FRAMES:
            segment.start_frame = self._opening[first][0] - _SOFT_START_FRAMES
            del segment.frames[: segment.start_frame - self.frames_heard], self._opening[:first]
            segment.cuts += 1
            self._foreground.expect_background()

    def _drop_background_after(self, segment: Segment, end_frame: int) -> None:
        self._recent.extend(segment.frames[end_frame - self.frames_heard :])
        del segment.frames[end_frame + ONSET_FRAMES - self.frames_heard :]
        segment.end_frame = segment.faint_end_frame = end_frame
        segment.cuts += 1
        self._foreground.expect_background()
        self.end_segment()

    def _is_voiced(self, frame: Samples, db: float, echo_db: float) -> bool:
        self._levels.append(db)
        if self.frames_heard % 5 == 1:
            # Speech has gaps and steady noise has none, so the quietest frames give the room's noise level.
            self._room_db = max(QUIETEST_ROOM_DB, sorted(self._levels)[len(self._levels) // 20])
        gain = 10 ** (max(0, _DETECTOR_ROOM_DB - self._room_db) / 20)
        sounds_like_voice = self._detector.is_speech(to_pcm(frame * np.float32(gain)), HEARING_RATE)
        tail_db = self.segment.peak_db - BELOW_PEAK_DB if self.segment else echo_db
        # Two seconds of speech with no gap pass for the room's noise, which would hide softer last words.
        goes_on = self.segment and self._silero.probability >= _CLEAR_SPEECH
        is_speaker = goes_on and self._foreground.is_loud_enough(db, to_start=False)
        room_db = min(self._room_db, self._room_before_db) if is_speaker else self._room_db
        return bool(sounds_like_voice) and db > max(room_db + ABOVE_ROOM_DB, echo_db, tail_db)
