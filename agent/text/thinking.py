"""Removes a model's reasoning, which some servers stream inside its reply, between marks."""

import regex

_MARK = regex.compile(
    r"<(?<closes>/)?(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning)>|\[(?<closes>/)?think\]"
    # Gemma and gpt-oss think in a channel, which lasts until the next one.
    r"|<\|channel\|?>(?:thought|analysis)"
    r"|(?<closes><channel\|>|<\|channel\|>(?:final<\|message\|>|commentary(?:<\|message\|>| )))",
    regex.IGNORECASE,
)
# How reasoning models begin, and how they speak of the person whom they answer.
_LIKE_A_THOUGHT = regex.compile(
    r"\buser\b|\bthe (?:caller|customer|guest|student)\b|用户|顾客|客人|来电者|对方"
    r"|^\W*(?:(?:okay|alright|hmm+|so|first|thinking|let me|let['’]s|(?:we|i) (?:need|should))\b"
    r"|好的?，|嗯|首先)",
    regex.IGNORECASE,
)


def reads_like_a_thought(text: str) -> bool:
    return bool(_LIKE_A_THOUGHT.search(text))


class ThinkingFilter:
    def __init__(self) -> None:
        self.has_seen_mark = False
        # Some templates write the opening mark themselves. Then all before the closing one was a thought.
        self.started_thinking = False
        self._has_text = self._thinking = False
        self._held = ""  # it may be the start of a mark

    def spoken_part(self, piece: str) -> str:
        spoken, text = "", self._held + piece
        while (mark := _MARK.search(text, partial=True)) and not mark.partial:
            spoken += self._passed(text[: mark.start()])
            if mark["closes"] and not self.has_seen_mark:
                spoken, self.started_thinking = "", self._has_text
            self.has_seen_mark, self._thinking, text = True, not mark["closes"], text[mark.end() :]
        end = mark.start() if mark else len(text)
        self._held = text[end:]
        return spoken + self._passed(text[:end])

    def finish(self) -> str:
        """What is left at the end of the reply."""
        return self._passed(self._held)

    def _passed(self, text: str) -> str:
        self._has_text |= bool(text.strip())
        return "" if self._thinking else text
