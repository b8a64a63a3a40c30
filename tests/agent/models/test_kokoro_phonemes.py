import pytest
from pypinyin import Style, lazy_pinyin
from pypinyin.pinyin_dict import pinyin_dict

from agent.models.speech.kokoro_phonemes import _syllable, phonemes_of


@pytest.mark.parametrize(
    ("text", "phonemes"),
    [
        ("四十", "sɨ↘ʂɨ↗"),
        ("银行", "i↗nxa↗ŋ"),
        ("绿茶", "ly↘ꭧʰa↗"),
        ("熊", "ɕjʊ↗ŋ"),
        ("嗯，好的。", "ə↗n,xau↓tɤ."),
        ("《水》？", "“ʂwei↓”?"),
        ("有Wi-Fi吗", "jou↓wˈIfˌIma"),
        ("choice, go!", "ʧˈYs,ɡˈO!"),
    ],
)
def test_text_becomes_kokoros_phonemes(text, phonemes):
    assert phonemes_of(text).replace(" ", "") == phonemes


def test_every_character_has_only_sounds_that_kokoro_learnt_for_mandarin():
    characters = [chr(code) for code in pinyin_dict if 0x3400 <= code <= 0x9FFF]
    syllables = set(lazy_pinyin(characters, Style.TONE3, neutral_tone_with_five=True))
    assert set("".join(map(_syllable, syllables))) <= set("pʰtkxʨɕꭧʂɻʦsfmnŋljwɥaeiouyɤəɚɛɔʊɨ→↗↓↘")
