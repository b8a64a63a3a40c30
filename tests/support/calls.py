"""Two-channel calls made of the bundled samples."""

from datetime import UTC, datetime

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from benchmarks.calls.building import AGENT, CALLER, Script, Utterance
from tests.support.calling import QUESTION

NOW = datetime(2030, 1, 31, 9, tzinfo=UTC)
WORDS = Utterance(read_audio(QUESTION)[int(0.3 * HEARING_RATE) : int(2.02 * HEARING_RATE)], 0, 1.72)
MURMUR = WORDS.opening(0.4)


def call(caller, agent):
    """Each side is the times, in seconds, at which it says WORDS, or pairs of a time and what it says."""
    script = Script()
    for side, starts in ((CALLER, caller), (AGENT, agent)):
        for start in starts:
            at_s, said = start if isinstance(start, tuple) else (start, WORDS)
            script.say(side, said, at_s)
    return script.channels()
