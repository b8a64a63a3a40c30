import pytest

from agent.engines.local.pronunciation import as_spoken


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("That is $4.50.", "That is 4 dollars and 50 cents."),
        ("$1, $1.00 or $0.01", "1 dollar, 1 dollar or 1 cent"),
        ("£2.5 and €1,200", "2 pounds and 50 pence and 1,200 euros"),
        ("$1.5 million", "1.5 million dollars"),
        ("$1250", "1250 dollars"),
        ("at 8:30", "at 8 30"),
        ("at 8:05pm.", "at 8 oh 5 pm."),
        ("at 8:00, 8:00 PM or 19:00", "at 8 o'clock, 8 PM or 19 hundred"),
        ("5-10 minutes, 7pm–9pm", "5 to 10 minutes, 7pm to 9pm"),
        ("call 555-1234", "call 5 5 5, 1 2 3 4"),
        ("in 1969.", "in 19 69."),
        ("a 12oz latte at 60°C", "a 12 ounce latte at 60 degrees Celsius"),
        ("Dr. Smith", "Dr Smith"),
        ("## **Hello** 😀 `there` [[x]]", "Hello there x"),
    ],
)
def test_what_the_phonemiser_would_misread_is_rewritten(written, spoken):
    assert as_spoken(written, "en") == spoken


@pytest.mark.parametrize("text", ["at 8 pm", "-3.1415", "50%", "2 * 3", "table #4", "2024-05-17", "1:23:45"])
def test_what_it_reads_well_is_left_alone(text):
    assert as_spoken(text, "en") == text


def test_other_languages_get_no_english_words():
    assert as_spoken("**8:00**见", "zh") == "8:00 见"
