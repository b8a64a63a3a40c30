import pytest

from agent.engines.hallucinations import Voicing, believable_tokens, believable_words
from agent.models.speech.whisper import Decoded

LOOP = Decoded([1, 2, 3, 4, 3, 4, 3, 4, 3], -0.2, ended=False)


@pytest.mark.parametrize(
    ("decoded", "voicing", "believed"),
    [
        (Decoded([1, 2], -0.4, ended=True), Voicing.BRIEF, [1, 2]),
        (Decoded([1, 2], -1.2, ended=True), Voicing.BRIEF, []),
        (Decoded([1, 2], -1.2, ended=True), Voicing.CLEAR, [1, 2]),
        (Decoded([1, 2], -2.0, ended=True), Voicing.CLEAR, []),
        (Decoded([7, 7, 7, 7], -0.4, ended=True), Voicing.CLEAR, [7, 7, 7, 7]),
        (Decoded([1, 2], -1.2, ended=True), Voicing.MUFFLED, [1, 2]),
        (Decoded([1, 2], -1.4, ended=True), Voicing.MUFFLED, []),
        (LOOP, Voicing.MUFFLED, []),
        (LOOP, Voicing.CLEAR, [1, 2, 3, 4]),
        (Decoded([1, 2, 3, 4], -0.2, ended=False), Voicing.CLEAR, [1, 2, 3, 4]),
    ],
)
def test_the_less_it_sounds_like_a_voice_the_surer_whisper_has_to_be(decoded, voicing, believed):
    assert believable_tokens(decoded, voicing) == believed


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" [Music]", ""),
        (" (coughs) Yes, *sighs* please.", "Yes, please."),
        ("（笑）好的", "好的"),
        (" ♪ la la ♪", ""),
        (" ...", ""),
    ],
)
def test_sound_tags_are_not_words(text, words):
    assert believable_words(text, Voicing.CLEAR) == words


def test_a_favourite_invention_needs_a_clear_voice():
    assert believable_words(" Thank you.", Voicing.MUFFLED) == ""
    assert believable_words(" Thank you.", Voicing.CLEAR) == "Thank you."
    assert believable_words(" Two.", Voicing.MUFFLED) == "Two."
