"""How the user's sound lowers or pauses a reply, until its transcript is known."""

from dataclasses import dataclass

from agent.conversation.outbox import Outbox
from agent.conversation.replies.speaker import Speaker, Volume
from agent.text.asides import is_echo, is_murmur

PAUSE_AFTER_MS = 150
RESUME_WITHIN_MS = 700  # after the sound's end, even if its transcript is late
LONGEST_PAUSE_MS = 8000  # for a sound that neither ends nor gives words


@dataclass
class Stretch:
    """The user's speech between two pauses."""

    id: int
    start_ms: int
    over: Speaker | None  # the speaker of the reply that was under way when it started
    end_ms: int | None = None
    text: str = ""
    final: bool = False
    revised: bool = False  # its words were changed by a later stretch, which may have taken them all
    typed: bool = False


def aside_in(text: str, stretch: Stretch, final: bool) -> str | None:
    """Why these words do not interrupt the reply, or None if they do."""
    speaker = stretch.over
    if stretch.typed or not speaker or not speaker.started:
        return None
    if is_murmur(text) and not speaker.at_closing_question:
        return "murmur"
    # One echoed word in an interim may be the start of a longer echo, so it waits for the final.
    if is_echo(text, speaker.sounded, fewest_words=2 if final else 1):
        return "echo"
    return None


def volume_under(stretches: list[Stretch], speaker: Speaker, out: Outbox, at_once: bool = False) -> Volume:
    """`at_once`: pause for any sound, without first lowering the volume."""
    volume = max((_volume(stretch, speaker, out) for stretch in stretches), default=Volume.FULL)
    return Volume.PAUSED if at_once and volume == Volume.DUCKED else volume


def _volume(stretch: Stretch, speaker: Speaker, out: Outbox) -> Volume:
    if stretch.end_ms is None and out.now.reached(stretch.start_ms + LONGEST_PAUSE_MS):
        return Volume.FULL
    if not speaker.started:
        return Volume.PAUSED
    if stretch.end_ms is None:
        long_enough = out.heard.reached(stretch.start_ms + PAUSE_AFTER_MS)
    elif out.now.reached(stretch.end_ms + RESUME_WITHIN_MS):
        return Volume.FULL
    else:
        long_enough = stretch.end_ms - stretch.start_ms >= PAUSE_AFTER_MS
    return Volume.PAUSED if long_enough else Volume.DUCKED
