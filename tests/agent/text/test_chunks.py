import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.conversation.outbox import Outbox
from agent.conversation.replies.speaker import Speaker
from agent.text.chunks import chunk_end

CASES = [
    "Yes, of course.|Anything else?",
    "Pay $1,204.20 today.|Thanks!",
    "Ask Mr. J. Wu.|He knows.",
    "Come at 8 p.m. sharp.|Or at 9 p.m.|We close late.",
    "Try example.com/a?b=1 now.|Or a.b@c.org.",
    "See the U.S. Army.|Or the U.K.|It is near.",
    'He said "go."|Then he left.',
    "Your table is booked,|for two at eight, by the window.",
    "The sky looks blue|because air scatters light, more or less.",
    "Here:|1. Tea|2. Coffee",
    "See vol. 2 of Jul. 4.|Then stop.",
    "好的。|现在是3.5度！|还要吗？",
    "没问题，|我来帮您订位，请稍等。",
]


def chunks_of(text, step):
    speaker = Speaker(Outbox(), 1)
    for end in range(step, len(text), step):
        speaker.read(text[:end], at_rest=False, complete=False)
    speaker.read(text, at_rest=True, complete=True)
    return [chunk.text for chunk in speaker.chunks]


@pytest.mark.parametrize("step", [1, 3, 1000])
@pytest.mark.parametrize("case", CASES)
def test_chunks_do_not_depend_on_how_the_text_arrives(case, step):
    between = "\n" if "Here" in case else " " if case.isascii() else ""
    assert chunks_of(case.replace("|", between), step) == case.split("|")


def test_a_first_chunk_ends_as_soon_as_a_linking_word_has_come():
    assert chunk_end("The capital of Kenya", first=True, complete=False) is None
    assert chunk_end("The capital of Kenya is", first=True, complete=False) == len("The capital of Kenya")
    assert chunk_end("The very largest island", first=True, complete=False) is None


def test_a_sentence_without_end_is_cut():
    assert max(len(chunk.split()) for chunk in chunks_of("la " * 200, 3)) <= 41


@pytest.mark.parametrize("form", ["$7 million", "12 kg", "Edward VII", "7 - 3", "Mr. Wu", "June 9", "6杯"])
@pytest.mark.parametrize("words_before", [38, 39, 40])
def test_a_sentence_without_end_is_not_cut_inside_a_written_form(form, words_before):
    chunks = chunks_of("la " * words_before + form + " la" * 9, 3)
    assert len(chunks) == 2 and any(form in chunk for chunk in chunks)


@given(st.text('ab1 .,!?\n。好"', max_size=60), st.integers(1, 9))
def test_no_word_is_lost_and_no_chunk_is_empty(text, step):
    chunks = chunks_of(text, step)
    assert [c for c in "".join(chunks) if c.isalnum()] == [c for c in text if c.isalnum()]
    assert all(any(c.isalnum() for c in chunk) for chunk in chunks)
