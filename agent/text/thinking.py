"""Removes a model's reasoning, which some servers stream inside its reply, between marks."""

import regex

_MARK = regex.compile(
    r"<(?<closes>/)?(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning)>|\[(?<closes>/)?think\]"
    # Gemma and gpt-oss think in a channel, which lasts until the next one.
    r"|<\|channel\|?>(?:thought|analysis)"
    r"|(?<closes><channel\|>|<\|channel\|>(?:final<\|message\|>|commentary(?:<\|message\|>| )))",
    regex.IGNORECASE,
)
# A mark that stands in a sentence as a word is only mentioned: "It writes <think> first."
_QUOTED = regex.compile(r"""[`"'“‘「(（]\Z""")
_AFTER_A_WORD = regex.compile(r"(?:[\w,:] +|[\p{Han}，、：] *)\Z")
_BEFORE_ITS_NOUN = regex.compile(
    r" (?:is|and|(?:tag|mark|marker|block|token)s?)\W| ?(?:标签|标记|是一[个种])"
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
        self._thinking = self._mentions_marks = False
        self._before = ""  # the text since the last mark
        self._held = ""  # it may be the start of a mark

    def spoken_part(self, piece: str, *, is_last: bool = False) -> str:
        spoken, text = "", self._held + piece
        while not self._mentions_marks and (mark := _MARK.search(text, partial=not is_last)):
            spoken += self._passed(text[: mark.start()])
            noun = not self._thinking and _BEFORE_ITS_NOUN.match(text, mark.end(), partial=not is_last)
            if mark.partial or (noun and noun.partial):
                self._held = text[mark.start() :]
                return spoken
            if noun or _QUOTED.search(self._before) or self._follows_a_spoken_word():
                self._mentions_marks = not self._thinking
                spoken += self._passed(mark[0])
            else:
                if mark["closes"] and not self.has_seen_mark:
                    spoken, self.started_thinking = "", bool(self._before.strip())
                self.has_seen_mark, self._thinking, self._before = True, not mark["closes"], ""
            text = text[mark.end() :]
        self._held = ""
        return spoken + self._passed(text)

    def finish(self) -> str:
        """What is left at the end of the reply."""
        return self.spoken_part("", is_last=True)

    def _follows_a_spoken_word(self) -> bool:
        return not self._thinking and bool(_AFTER_A_WORD.search(self._before))

    def _passed(self, text: str) -> str:
        self._before += text
        return "" if self._thinking else text
