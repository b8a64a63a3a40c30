"""Finding error messages in the source, and matching them against the catalogue."""

import re

import pytest
from django.utils import translation

from scripts import translations
from scripts.error_texts import error_texts, exception_names
from specdemo.serving.error_language import VALUE, translated

SOURCE = """
HOST, LOST = "example", None
LATE = "It was late."

class Full(AgentError): ...

def cause(code):
    return f"Code {code:d}." if code else "No code."

def work(out, code, size):
    out.log("error", message=LATE)
    out.fail(cause(code))
    part = "disk" if size else "cache"
    raise Full(f"The {part} of {HOST} has {size // 2:,} bytes.")

def other():
    part = "Not a message."
    raise ValueError("For programmers.")
"""


def test_a_message_is_found_however_it_is_built():
    assert set(error_texts(SOURCE, exception_names([SOURCE]))) == {
        "It was late.",
        "Code {0}.",
        "No code.",
        "The {0} of {1} has {2} bytes.",
        "disk",
        "cache",
    }


def test_every_message_gets_its_own_translation_with_all_its_values():
    po_file = translations.ROOT / "specdemo/locale/zh_Hans/LC_MESSAGES/errors.po"
    entries = [entry for entry in translations.updated(po_file) if re.search("[a-z]", entry.id)]
    assert entries
    for entry in entries:
        assert sorted(dict(VALUE.findall(entry.string))) == sorted(dict(VALUE.findall(entry.id))), entry.id
        message, expected = (VALUE.sub(r"<\1>", text) for text in (entry.id, entry.string))
        with translation.override("zh-hans"):
            assert translated(message) == expected
        with translation.override("en"):
            assert translated(message) == message


@pytest.mark.parametrize(
    ("message", "chinese"),
    [
        ("The voice did not finish within 10 s.", "语音合成没有在 10 秒内完成。"),
        ("a.txt: it is empty.", "a.txt：文件是空的。"),  # "{0} is empty." fits too
        ("host failed (500). It said: busy: try later.", "host 出错了（500）。对方的说明：busy: try later."),
        ("From a persona: its own words.", "From a persona: its own words."),
        ("a: " * 1000 + "it is empty.", "a: " * 1000 + "it is empty."),
    ],
    ids=["deadline", "best fit", "quoted", "unknown", "too long"],
)
def test_only_the_projects_own_words_are_translated(message, chinese):
    with translation.override("zh-hans"):
        assert translated(message) == chinese
