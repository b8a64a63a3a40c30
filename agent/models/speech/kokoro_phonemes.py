"""Text as Kokoro's phonemes. Chinese characters go through pinyin, and Latin words through eSpeak."""

import re
import unicodedata
from functools import cache

import piper
from piper.phonemize_espeak import ESPEAK_DATA_DIR
from pypinyin import Style, lazy_pinyin
from pypinyin.contrib.tone_convert import to_finals, to_initials
from pypinyin.seg.simpleseg import seg

from agent.models.speech import espeak_data


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_INITIALS = _table("b=p p=pʰ d=t t=tʰ g=k k=kʰ h=x j=ʨ q=ʨʰ x=ɕ zh=ꭧ ch=ꭧʰ sh=ʂ r=ɻ z=ʦ c=ʦʰ")
_FINALS = _table(  # the others are written as in pinyin
    "ao=au e=ɤ en=ən eng=əŋ er=ɚ ang=aŋ ong=ʊŋ o=wo ê=ɛ "
    "ia=ja ian=jɛn iang=jaŋ iao=jau ie=je ing=iŋ iong=jʊŋ iou=jou "
    "ua=wa uai=wai uan=wan uang=waŋ uei=wei uen=wən ueng=wəŋ uo=wo v=y van=ɥɛn ve=ɥe vn=yn"
)
_INTERJECTIONS = _table("o=ɔ yo=jɔ n=ən ng=ən m=ən hm=xən hng=xəŋ")
_TONES = _table("1=→ 2=↗ 3=↓ 4=↘ 5=")
# Where Kokoro writes an English sound in another way than eSpeak does.
_ENGLISH = _table("aɪ=I aʊ=W eɪ=A oʊ=O əʊ=Q ɔɪ=Y dʒ=ʤ tʃ=ʧ ɚ=əɹ ɐ=ə ɾ=T r=ɹ")
_AMERICAN = _ENGLISH | _table("ɜːɹ=ɜɹ ɜː=ɜɹ ː=")
_MARKS = str.maketrans("。、《》「」『』【】", ".,“”“”“”“”")
_RUNS = re.compile(r"([〇㐀-鿿]+)|([A-Za-zÀ-ɏ\d]+(?:[ '’.-][A-Za-zÀ-ɏ\d]+)*)|([,.!?;:]+ ?)")


def phonemes_of(text: str, *, british: bool = False) -> str:
    def convert(run: re.Match[str]) -> str:
        characters, latin, marks = run.groups()
        return (
            f"{marks} " if marks else f" {_mandarin(characters) if characters else _english(latin, british)} "
        )

    spaced = _RUNS.sub(convert, unicodedata.normalize("NFKC", text).translate(_MARKS))
    return re.sub(r" (?=[,.!?;:”)])|(?<=[“(]) ", "", " ".join(spaced.split()))


def _mandarin(characters: str) -> str:
    words = (
        lazy_pinyin(word, Style.TONE3, "ignore", neutral_tone_with_five=True) for word in seg(characters)
    )
    return " ".join("".join(map(_syllable, word)) for word in words)


def _syllable(pinyin: str) -> str:
    letters, tone = pinyin[:-1], _TONES[pinyin[-1]]
    initial, final = to_initials(letters), to_finals(letters)
    if final == "i" and initial in ("zh", "ch", "sh", "r", "z", "c", "s"):
        final = "ɨ"
    sounds = _INTERJECTIONS.get(letters) or _INITIALS.get(initial, initial) + _FINALS.get(final, final)
    return re.sub("[nŋ]?$", rf"{tone}\g<0>", sounds, count=1)  # the tone follows the vowel


def _english(words: str, british: bool) -> str:
    sounds = " ".join("".join(sentence) for sentence in _espeak(british).phonemize(words))
    spelling = _ENGLISH if british else _AMERICAN
    return re.sub("|".join(spelling), lambda sound: spelling[sound[0]], sounds)


@cache
def _espeak(british: bool) -> piper.PiperVoice:
    """A Piper voice with no model. A process has one eSpeak, and Piper holds the lock on it."""
    config = piper.PiperConfig(0, 0, 0, "en" if british else "en-us", {}, piper.PhonemeType.ESPEAK)
    return piper.PiperVoice(None, config, espeak_data_dir=espeak_data.usable_path(ESPEAK_DATA_DIR))
