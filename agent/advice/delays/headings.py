"""What the headings and labels of a table of timings mean."""

import re
from collections.abc import Collection, Mapping

# The names of each delay, as words and without a unit. They include those of LiveKit's metrics.
HEADINGS = {
    "final_ms": ("final", "final transcript", "transcript", "transcription", "stt", "stt ttfb", "asr"),
    "first_token_ms": (
        *("first token", "llm first token", "time to first token"),
        *("ttft", "llm ttft", "llm ttfb", "llm node ttft"),
    ),
    "first_chunk_ms": ("first chunk",),
    "tokens_per_s": ("tokens per", "tok per", "tps", "llm tps", "llm node tps"),
    "tts_ms": ("tts", "tts ttfb", "tts ttfa", "tts node ttfb", "tts first audio"),
    "playback_ms": ("playback",),
    "first_sentence_ms": ("first sentence", "time to first sentence", "llm ttfs", "llm node ttfs"),
    "prompt_tokens": ("prompt tokens", "llm prompt tokens", "input tokens", "llm input tokens"),
    "reply_tokens": (
        *("reply tokens", "completion tokens", "llm completion tokens"),
        *("output tokens", "llm output tokens"),
    ),
}
COUNTS = ("prompt_tokens", "reply_tokens")
UNITS_MS = {
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds", "毫秒"), 1),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒"), 1000),
}
# In a table with a row for each measurement, as from Pipecat, labels say what the value is.
_LABELS = ("processor", "service", "stage", "metric")
_VALUES = ("value", "ttfb", "duration", "")
_FILLERS = ("delay", "latency", "in")
_DELAYS = {words: name for name, all_words in HEADINGS.items() for words in all_words}


def delays_in(header: list[str], named: Mapping[str, str]) -> list[tuple[int, str]]:
    """The place and the name of each column that holds one delay. `named` has the user's own headings."""
    given = {heading.casefold(): name for name, heading in named.items()}
    words = [_words(heading) for heading in header]
    # In LiveKit's metrics, a plain ttfb is the voice's. Elsewhere it could be any stage's.
    known = _DELAYS | ({"ttfb": "tts_ms"} if "ttft" in words else {})
    if "prompt tokens" in words:  # then LiveKit's input and output tokens are the voice's or the recogniser's
        known = {text: name for text, name in known.items() if text not in ("input tokens", "output tokens")}
    known = {text: name for text, name in known.items() if name not in named}
    names = (
        given.get(heading.casefold()) or known.get(text) for heading, text in zip(header, words, strict=True)
    )
    return [(place, name) for place, name in enumerate(names) if name]


def unread(header: list[str], read: Collection[int]) -> list[str]:
    """The other headings, except those that say what a row's one value is."""
    value = value_place(header)
    labels = () if value is None else (*_LABELS, "unit")
    others = (heading for place, heading in enumerate(header) if place not in read and place != value)
    return [heading for heading in others if heading and _words(heading) not in labels]


def value_place(header: list[str]) -> int | None:
    """Of the one column with the values, if the table has a row for each measurement."""
    places = [place for place, heading in enumerate(header) if heading and _words(heading) in _VALUES]
    has_labels = any(_words(heading) in _LABELS for heading in header)
    return places[0] if has_labels and len(places) == 1 else None


def delay_of(row: Mapping[str, str], value_heading: str) -> tuple[str | None, int | None]:
    """The name of such a row's delay, and the unit that the row gives. `row` has its cells by heading."""
    cells = {_words(heading): cell for heading, cell in row.items()}
    labels = " ".join(re.sub(r".*(STT|LLM|TTS)Service.*", r"\1", cells.get(name, "")) for name in _LABELS)
    name = _DELAYS.get(_words(f"{labels} {'ttfb' * (_words(value_heading) == 'ttfb')}"))
    return name, unit_ms(f"{value_heading} {labels} {cells.get('unit', '')}")


def unit_ms(heading: str) -> int | None:
    return next((UNITS_MS[word] for word in reversed(_split(heading)) if word in UNITS_MS), None)


def _words(heading: str) -> str:
    return " ".join(word for word in _split(heading) if word not in UNITS_MS and word not in _FILLERS)


def _split(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()
    return re.findall(r"[^\W_]+", re.sub(r"(?<=tok)/|(?<=tokens)/", " per ", spaced))
