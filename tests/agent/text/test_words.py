import pytest

from agent.text.asides import is_echo, is_murmur
from agent.text.cues import unfinished_cue
from agent.text.numbers import with_digits
from agent.text.speakable import speakable
from agent.text.words import same_words


@pytest.mark.parametrize(
    "pair",
    [
        "Book a table, for two.|book a table for two",
        "ＡＢＣ　１２３|abc 123",
        "It’s fine…|it's fine",
        "打開燈！|打开灯",
        "晚上 8 点|晚上8点",
        "$ 50|$50",
        "well — yes|Well, yes?",
        "wait...5|wait 5",
        "cafe\u0301|café",
    ],
)
def test_same_words(pair):
    assert same_words(*pair.split("|"))


@pytest.mark.parametrize(
    "pair",
    [
        *["1.5|15", "1.5|1 5", ".5|5", "-5|5", "+5|-5", "50%|$50", "1,500|1, 500", "8:30|8 30", "x²|x2"],
        *["we're|were", "dogs'|dogs", "a part|apart", "1 2|12", "C++|C", '5"|5', "1，5|1,5", "我要|我不要"],
    ],
)
def test_different_words(pair):
    assert not same_words(*pair.split("|"))


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("Book a table for.", "for"),
        ("A latte and, um...", "um"),
        ("Can you tell me?", "tell me"),
        ("帮我订一张两人桌，然后。", "然后"),
        ("我要那個", "那个"),
        ("两位，明天晚上。", "晚上"),
        ("把时间改到", "改到"),
        *((text, None) for text in ("查我的余额", "再来一杯", "我不知道", "取消预订")),
        *[
            (text, None)
            for text in ("Book a table for two.", "What is it for?", "Yes, I do.", "At 8 am", "不要", "")
        ],
        ("I cannot log in", None),
        ("What does the second chart show?", None),
    ],
)
def test_cues(text, cue):
    assert unfinished_cue(text) == cue


def test_murmurs():
    assert all(map(is_murmur, ["Mm-hm.", "Uh-huh", "Mhm, okay.", "嗯嗯。", "好的"]))
    assert not any(map(is_murmur, ["", "Stop.", "No.", "Okay, stop.", "好贵", "uh-uh"]))


def test_echo_is_two_or_more_consecutive_words_just_played():
    played = "We open at noon, and close at ten."
    assert is_echo("Noon and close.", played) and is_echo("中午", "我们中午开门")
    assert not any(is_echo(text, played) for text in ("noon", "open noon", "at noon stop", "pen at"))
    assert not is_echo("we open", played + " word" * 40)


def test_numbers():
    assert with_digits("twenty one at eight thirty, someone") == "21 at 8 30, someone"
    assert with_digits("周五十二位，二十五号，问一下两点") == "周五12位，25号，问一下2点"


def test_a_bit_is_not_one_oclock():
    assert [with_digits(text) for text in ("晚一点", "下午一点", "一点半", "十一点")] == [
        "晚一点",
        "下午1点",
        "1点半",
        "11点",
    ]


def test_markdown_and_emoji_are_not_spoken_and_words_keep_their_places():
    text = "## **Hot** tip 😀: see [the *menu*](http://x.y/z), `snake_case`, 2 * 3\n- one"
    assert speakable(text).split() == [
        "Hot",
        "tip",
        ":",
        "see",
        "the",
        "menu",
        ",",
        "snake_case",
        ",",
        "2",
        "*",
        "3",
        "one",
    ]
    assert speakable(text).index("one") == text.index("one")
