"""Signs, in the words alone, that the speaker has not finished."""

from agent.text.words import comparable


def unfinished_cue(text: str) -> str | None:
    """The trailing words that promise more, if there are any."""
    words = comparable(text)
    return words[-1] if words and words[-1] in ("for", "and", "后") else None
