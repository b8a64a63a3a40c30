from concurrent.futures import ThreadPoolExecutor

import pytest

from specdemo.talk import sentences
from specdemo.talk.sentences import DatabaseMemory

pytestmark = pytest.mark.django_db(transaction=True)

ME, OTHER = "a" * 32, "b" * 32


@pytest.fixture(autouse=True)
def cookie(client):
    client.cookies["specdemo_visitor"] = ME


def test_sentences_are_counted_across_conversations_and_shown_as_text_to_their_browser_only(client):
    for visitor, sentence in [(ME, "a tea"), (ME, "<i>"), (ME, "A tea."), (OTHER, "A mocha.")]:
        DatabaseMemory(visitor).remember(sentence)
    assert list(DatabaseMemory(ME).counts().items()) == [("<i>", 1), ("A tea.", 2)]
    text = client.get("/sentences/").text
    assert text.index("A tea.") < text.index("&lt;i&gt;") and "mocha" not in text


def test_clearing_covers_a_sentence_whose_reply_is_still_playing_but_not_the_next(client):
    memory = DatabaseMemory(ME)
    memory.remember("A tea.")
    DatabaseMemory(OTHER).remember("A mocha.")
    memory.note_turn()
    assert "Nothing is remembered." in client.post("/sentences/clear/").text
    memory.remember("A tea.")
    assert memory.counts() == {}
    memory.note_turn()
    memory.remember("A latte.")
    assert (memory.counts(), DatabaseMemory(OTHER).counts()) == ({"A latte.": 1}, {"A mocha.": 1})


def test_conversations_at_the_same_time_lose_no_sentence():
    with ThreadPoolExecutor() as pool:
        list(pool.map(DatabaseMemory(ME).remember, ["A tea."] * 4))
    assert DatabaseMemory(ME).counts() == {"A tea.": 4}


def test_the_browser_that_was_silent_longest_is_forgotten_first(monkeypatch):
    monkeypatch.setattr(sentences, "MOST_VISITORS", 2)
    for visitor in "abac":
        DatabaseMemory(visitor).remember("A tea.")
    assert [visitor for visitor in "abc" if sentences.counts_of(visitor)] == ["a", "c"]
