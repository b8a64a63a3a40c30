import pytest

from agent.conversation.settings import Settings
from agent.prediction.matching import best_match
from agent.prediction.memory import LONGEST_SENTENCE, MOST_SENTENCES, ShortMemory

USUAL = "A large latte with oat milk, please."


def predicted(words, counts, examples=()):
    match = best_match(words, counts, examples)
    return match.text if match and 100 * match.confidence >= Settings.min_confidence else None


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("A", None),
        ("A large latte", USUAL),
        ("a large ladder.", USUAL),
        ("A small tea", None),
        (f"{USUAL} And a bun", None),
    ],
)
def test_a_sentence_that_was_said_before_is_known_by_its_start(words, expected):
    assert predicted(words, {USUAL: 3}) == expected


def test_sentences_that_start_alike_wait_for_the_word_that_parts_them():
    counts = {f"What is the capital of {land}?": 1 for land in ("Kenya", "Peru", "Japan")}
    assert predicted("What is the capital", counts) is None
    assert predicted("What is the capital of Peru", counts) == "What is the capital of Peru?"


def test_a_chinese_sentence_is_known_in_either_script():
    assert predicted("我要一杯大杯", {"我要一杯大杯拿鐵，謝謝。": 2}) == "我要一杯大杯拿鐵，謝謝。"


def test_an_example_is_predicted_only_near_its_end():
    examples = ["What time do you close on Sundays?"]
    assert predicted("What time do", {}, examples) is None
    assert best_match("What time do you close on Sun", {}, examples).source == "example"
    assert predicted("What time do you close on Sun", {}, examples) == examples[0]


def test_the_memory_counts_the_same_words_together_and_is_bounded():
    memory = ShortMemory(["one tea", "first", "One tea.", "la" * LONGEST_SENTENCE])
    assert memory.counts() == {"first": 1, "One tea.": 2}
    for number in range(MOST_SENTENCES - 1):
        memory.remember(f"number {number}")
    assert len(memory.counts()) == MOST_SENTENCES and "first" not in memory.counts()
