"""Removes a model's reasoning, which some servers stream inside its reply, between tags."""

_OPENING, _CLOSING = "<think>", "</think>"


class ThinkingFilter:
    def __init__(self) -> None:
        self._thinking = False
        self._held = ""  # it may be the start of a tag

    def spoken_part(self, piece: str) -> str:
        spoken, text = "", self._held + piece
        while True:
            tag = _CLOSING if self._thinking else _OPENING
            before, found, after = text.partition(tag)
            if not found:
                break
            spoken += "" if self._thinking else before
            self._thinking, text = not self._thinking, after
        self._held = next(tag[:length] for length in reversed(range(len(tag))) if text.endswith(tag[:length]))
        return spoken + ("" if self._thinking else text.removesuffix(self._held))
