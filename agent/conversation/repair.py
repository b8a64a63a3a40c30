"""Repair: a draft whose words changed is discarded, but the next reply may start the same way.

So that reply is offered the old text, which a local model checks in one pass, and the old audio. Both are
only guesses. The model keeps the tokens that it would have written anyway, and the audio is taken over only
by a chunk with the very same text.
"""

from dataclasses import dataclass

from agent.conversation import log
from agent.conversation.commands import Earlier
from agent.conversation.outbox import Outbox
from agent.conversation.replies.speaker import Speaker
from agent.conversation.replies.writer import Writer


@dataclass(frozen=True)
class Reuse:
    """What a driver's engines allow."""

    audio: bool = False
    tokens: bool = False  # the model can repair. It runs here, so it may also work ahead on interims
    voice_is_free: bool = False  # so it may work ahead too


class Leftovers:
    """What the open turn's discarded drafts have left."""

    def __init__(self, out: Outbox, reuse: Reuse) -> None:
        self.draft: int | None = None  # the one that the next draft repairs
        self.earlier: Earlier | None = None
        self.speaker = Speaker(out, 0)  # it holds one chunk, whose audio may still be coming
        self._out = out
        self.reuse = reuse

    def keep(self, draft: int, writer: Writer, speaker: Speaker) -> None:
        if self.reuse.tokens:
            self.draft = draft
            # A draft that was cut short leaves the longer text that it agreed with.
            if writer.text and not (self.earlier.text[:-1] if self.earlier else "").startswith(writer.text):
                self.earlier = Earlier(writer.requests[0], writer.text)
        if self.reuse.audio and speaker.voiced:
            self.speaker.take_over(speaker)
            self.speaker.hold()

    def offer_audio(self, reply: int, speaker: Speaker) -> bool:
        """Whether the reply took it over. Its first chunk decides that, once."""
        if not speaker.chunks:
            return False
        chunk = self.speaker.voiced
        if fits := chunk is not None and chunk.text == speaker.chunks[0].text:
            speaker.take_over(self.speaker)
            self._out.log(log.TtsReused(request=speaker.chunks[0].request or 0, reply=reply))
        self.speaker.start_again()
        return fits

    def clear(self) -> None:
        self.draft = self.earlier = None
        self.speaker.start_again()
