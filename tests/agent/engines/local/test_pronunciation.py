import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.engines.local.pronunciation import as_spoken, pronounce, time_words
from agent.text.speakable import speakable
from agent.text.words import word_ends

ENGLISH = {
    "$6.25, $1.00 or £0.01": "six dollars and twenty-five cents, one dollar or one penny",
    "€7.1bn or $40k": "seven point one billion euros or forty thousand dollars",
    "a $5 tip, $1250": "a five dollar tip, one thousand two hundred fifty dollars",
    "$8-12/hour": "eight to twelve dollars per hour",
    "$9 - $2 = $7": "nine dollars minus two dollars equals seven dollars",
    "11-3 = 8. More?": "eleven minus three equals eight. More?",
    "(1+2)*4": "(one plus two) times four",
    "36 times 48 is 1728": "thirty-six times forty-eight is one thousand seven hundred twenty-eight",
    "5² and 10^-6": "five squared and ten to the power of minus six",
    "5-10 days, 7pm–9pm": "five to ten days, seven PM to nine PM",
    "3/8 cup, 2½ tsp": "three eighths of a cup, two and a half teaspoons",
    "in 1907, 1907 people": "in nineteen oh seven, one thousand nine hundred seven people",
    "the 1860s, her 40s, wait 40s": "the eighteen sixties, her forties, wait forty seconds",
    "George VI and Part IX": "George the sixth and Part nine",
    "Malcolm X, the book I read, size XL": "Malcolm X, the book I read, size XL",
    "4:07pm, 4:00 or 16:00": "four oh seven PM, four o'clock or sixteen hundred",
    "for 2 at 6:30 p.m. on Friday, January 1": "for two at six thirty PM on Friday, January first",
    "2031-11-03 or 9 Aug": "November third, twenty thirty-one or the ninth of August",
    "the 103rd": "the one hundred third",
    "a 12oz cup, 1 ft, 9 sq ft": "a twelve ounce cup, one foot, nine square feet",
    "-8℃, 45° and 2.5%": "minus eight degrees Celsius, forty-five degrees and two point five percent",
    "555-0100 or 500-1000": "five five five, zero one zero zero or five hundred to one thousand",
    "Salem, OR 97301-2210": "Salem, OR nine seven three zero one, two two one zero",
    "Troy, New York 12180": "Troy, New York one two one eight zero",
    "The ZIP code of Nome is 99762": "The ZIP code of Nome is nine nine seven six two",
    "Dial 999 or 112": "Dial nine nine nine or one one two",
    "Call 300 people": "Call three hundred people",
    "Reno, NV 12000 homes": "Reno, NV twelve thousand homes",
    "v1.12.3": "version one point twelve point three",
    "Prof. Wu of St. Paul, 9 Oak St.": "Professor Wu of Saint Paul, nine Oak Street.",
    "ann@example.org": "ann at example dot org",
    "## **Hello** 😀 `there` [[x]]": "Hello there x",
}
CHINESE = {
    "2份拿铁，12份，第2份，2楼": "两份拿铁，十二份，第二份，二楼",
    "1月8日周五晚上7点5分": "一月八日周五晚上七点零五分",
    "2:00-16:45": "两点到十六点四十五分",
    "1911-1949年，距今2000年": "一九一一到一九四九年，距今两千年",
    "¥28.00，$2万，20305": "二十八元，两万美元，两万零三百零五",
    "10-20%，３／８": "百分之十到百分之二十，八分之三",
    "7-2=5，2-4天，-9℃": "七减二等于五，两到四天，零下九摄氏度",
    "60km/h，9m²，10^-2": "每小时六十公里，九平方米，十的负二次方",
    "火警是119，头晕就打120或110": "火警是幺幺九，头晕就打幺二零或幺幺零",
    "95588是客服，在12306上买票": "九五五八八是客服，在幺二三零六上买票",
    "打车120元，打120个电话，电话费是120": "打车一百二十元，打一百二十个电话，电话费是一百二十",
    "请致电前台，一共120": "请致电前台，一共一百二十",
    "邮编100871，G102次，301室": "邮编幺零零八七幺，G幺零二次，三零幺室",
    "2019-2020学年，2023/24赛季，2026届": "二零一九到二零二零学年，二零二三到二四赛季，二零二六届",
    "鲁迅（1881—1936），1200-1280元": "鲁迅（一八八一到一九三六），一千二百到一千二百八十元",
}
PIECES = [*"012٣²½.,:/-$¥%^°*#' \nsmIX年点😀", "13", "99", "1999", "km", "am", "th", "May", "Henry", "St."]


@pytest.mark.parametrize("written", ENGLISH)
def test_english_is_spelt_out(written):
    assert as_spoken(speakable(written), "en") == ENGLISH[written]


@pytest.mark.parametrize("written", CHINESE)
def test_chinese_is_spelt_out(written):
    assert as_spoken(speakable(written), "zh") == CHINESE[written]


def test_other_languages_get_no_english_words():
    assert as_spoken("um **8:00** Uhr", "de") == "um 8:00 Uhr"


def test_a_written_word_ends_when_all_of_its_spoken_words_have():
    written = "Pay $6.25 for 3 kg now"
    spoken = pronounce(written, "en")
    ends = time_words(written, spoken, duration_ms=len(spoken.text))
    said = {written[:end]: spoken.text[: round(ms)] for end, ms in ends}
    assert said["Pay"] == "Pay"
    assert said["Pay $6.25"] == "Pay six dollars and twenty-five cents"
    assert said["Pay $6.25 for 3 kg"].endswith("for three kilograms")
    assert said[written] == spoken.text


@pytest.mark.parametrize("language", ["en", "zh"])
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20))
def test_any_text_loses_its_digits_and_keeps_its_words_in_order(language, written):
    spoken = pronounce(written, language)
    assert not re.search(r"\d", spoken.text)
    if spoken.text:
        ends = time_words(written, spoken, 1000)
        assert [end for end, _ in ends] == word_ends(written)
        assert [ms for _, ms in ends] == sorted(ms for _, ms in ends)


def test_a_number_too_long_to_name_is_read_digit_by_digit():
    assert as_spoken("7" * 5000, "en").split() == ["seven"] * 5000
    assert as_spoken("7" * 5000, "zh") == "七" * 5000
