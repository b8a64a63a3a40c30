"""Days as people say them, on normalised text: one day, and perhaps an offset from it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta, weekday

from agent.personas import clock
from agent.personas.slots.mention import Mention

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_AHEAD = {
    r"to?m+or+ow|tmrw?|明[天晚日]": 1,
    r"today|tonight|this (?:evening|afternoon)|今[天晚日]": 0,
    r"yesterday|昨[天晚]": -1,
    "大后天": 3,
    "后天": 2,
}
# How people say each feast, and its name in the `holidays` library.
_FEASTS = {
    "(?:christmas|xmas) eve|平安夜": "Christmas Eve",
    "(?:christmas|xmas)(?: day)?|圣诞节?": "Christmas Day",
    "boxing day": "Boxing Day",
    "new year'?s eve|跨年夜?": "New Year's Eve",
    "new year'?s day|元旦": "New Year's Day",
    "valentine'?s(?: day)?|情人节": "Valentine's Day",
    "(?:st.?|saint) patrick'?s(?: day)?": "Saint Patrick's Day",
    "good friday": "Good Friday",
    "easter(?: sunday)?(?! \\w+day)": "Easter Sunday",
    "mother'?s day|母亲节": "Mother's Day",
    "father'?s day|父亲节": "Father's Day",
    "memorial day": "Memorial Day",
    "independence day": "Independence Day",
    "labou?r day": "Labor Day",
    "halloween|万圣节": "Halloween",
    "thanksgiving(?: day)?|感恩节": "Thanksgiving Day",
    "除夕夜?|大年30|年30": "农历除夕",
    "(?:chinese|lunar) new year(?!')|春节|大年初1": "春节",
    "清明节?": "清明节",
    "端午节?": "端午节",
    "mid autumn festival|中秋节?": "中秋节",
    "国庆节?": "国庆节",
}
_WEEKDAY = (  # with the usual slips
    r"(?:\b(?:mon(?:day)?|t[ue]{2}s(?:day)?|tue|we[dn]\w{1,5}day|weds?|th[ue]r?s?day|thur?s|fri(?:day)?"
    r"|sat\w{1,3}day|sat(?![ ](?:on|in|by|down|out|at[ ]the))|sunday)\b|(?:周|星期"
    r"|礼拜)[一二三四五六日天1-6])"
)
_MONTH = rf"\b(?:{'|'.join(f'{month[:3]}(?:{month[3:]})?' for month in MONTHS)}|sept|febuary)\b"
_NTH = rf"\b(?:(?:[23]0[ ])?(?:{'|'.join(_ORDINALS)})|thirtieth|\d\d?(?:st|nd|rd|th))\b"
_NUMBER = rf"(?:{_NTH}|\d\d?\b(?![:.]\d|[ ]?(?:[ap]m|people|o'clock|of\ us)))"
_LENGTH = r"(?:\d\d?|an?|a\ couple\ of)\ (?:day|week|fortnight|month)s?(?:'?\ time)?"
_DAY = re.compile(
    rf"""
    (?: \b(?P<length>{_LENGTH}|(?:the\ )?(?:day|night|evening)|the\ (?P<weekday_near>{_WEEKDAY}))
        \ (?P<side>from|after|before|(?<=week\ )on|(?<=weeks\ )on)[ ]
      | \b(?P<weeks>(?:a|\d)\ weeks?)\ (?=to|{_WEEKDAY}) )?
    (?: (?P<iso>\d{{4}}-\d\d-\d\d)
      | (?P<feast>{"|".join(_FEASTS).replace(" ", "[ ]")})
      | (?:\bthe\ )?\b(?P<nth>first|second|third|fourth|last|[1-4][a-z]{{2}})\ (?P<nth_weekday>{_WEEKDAY})
        \ (?:of|in)\ (?P<nth_month>{_MONTH}|(?:next|this|the)\ month)
      | (?P<zh_nth_month>\d\d?月份?|[这下]个?月)的?(?P<zh_nth>第\d|最后1)个(?P<zh_nth_weekday>{_WEEKDAY})
      | (?:(?P<check>{_WEEKDAY})[,，]?\ ?)?
        (?P<date>(?:\bthe\ )?(?:{_NTH}|(?<!for\ )(?<!at\ )(?<![:.\d])\d\d?)
            \ (?:of\ )?(?:{_MONTH}(?!\ {_NUMBER})|(?:next|this)\ month)
          | {_MONTH}\ (?:the\ )?{_NUMBER} | (?:\d\d?|[这本下]个?)月份?的?\d\d?[日号]? | \d\d?[日号](?!桌)
          | (?:\bthe\ \d\d?(?:st|nd|rd|th)|(?:(?<=on\ )|(?<=day\ ))the\ {_NTH})\b
            (?!\ (?:1|booking|table|floor|birthday)) )
        (?:,?\ (?P<year>20\d\d)\b)?(?:[,，]?\ ?(?P<check_after>{_WEEKDAY}))?
      | (?P<ahead>{"|".join(_AHEAD).replace(" ", "[ ]")}|(?<=from\ )now)
      | \bin\ (?P<within>{_LENGTH})\b | (?P<zh_within>\d\d?个?(?:天|周|星期|礼拜))[以之]?后
      | (?P<before>\b(?:this\ coming|this|coming|next\ week,?(?:\ on)?|next)\ |[这本]个?|下+个?)?
        (?P<weekday>{_WEEKDAY})
        (?P<after>\ (?:of\ )?(?:next|this)\ week|\ after\ next|\ week\b)?
      | (?P<vague>\b(?:(?:this|next|the)\ )?weekend\b|\b(?:next|this|following)\ (?:week|month|year)\b
          | \b\d\d?/\d\d?(?:/\d+)?
          | \b(?:in|of|for|early|mid|late|next)\ {_MONTH}(?!\ (?:the\ )?{_NUMBER})
          | \b(?:days|weeks?|months?|new\ year'?s?|easter|(?!birthday|holiday|day)\w+day)\b
          | [这下]?个?周末|下+个?(?:周|星期|月)|\d\d?月|月[初底]|过年|七夕|元宵|\w\w节) )
    (?:'s|\ (?:night|evening|afternoon|lunchtime)\b(?!\ at\ \d))?
    """,
    re.VERBOSE,
)


def days_in(text: str) -> list[Mention]:
    """ISO dates. A day that is vague, impossible or at odds with its weekday is "", and so is asked about."""
    found = []
    for said in _DAY.finditer(text):
        value = ""
        with suppress(ValueError, StopIteration, OverflowError):
            value = _offset(said, _day(said, clock.today())).isoformat()
        found.append(Mention(value, *said.span()))
    return found


def _day(said: re.Match[str], today: date) -> date:
    if said["iso"]:
        return date.fromisoformat(said["iso"])
    if feast := said["feast"]:
        name = next(name for words, name in _FEASTS.items() if re.fullmatch(words, feast))
        return _coming((_feasts(today.year + years)[name] for years in (0, 1)), today)
    if ahead := said["ahead"]:
        return today + timedelta(next((n for words, n in _AHEAD.items() if re.fullmatch(words, ahead)), 0))
    if length := said["within"] or said["zh_within"]:
        return today + _length(length)
    if nth := said["nth"] or said["zh_nth"]:
        count = -1 if nth in ("last", "最后1") else _numbers(nth)[0]
        day = weekday(_weekday(said["nth_weekday"] or said["zh_nth_weekday"]), count)
        months = _months(said["nth_month"] or said["zh_nth_month"], today)
        return _coming(
            (month + relativedelta(day=31 if count < 0 else 1, weekday=day) for month in months), today
        )
    if said["date"]:
        return _date(said, today)
    if said["weekday"]:
        return _day_of_week(said, today)
    raise ValueError("vague")


def _offset(said: re.Match[str], day: date) -> date:
    sign = -1 if said["side"] == "before" else 1
    if near := said["weekday_near"]:
        return day + relativedelta(days=sign, weekday=weekday(_weekday(near), sign))
    return day + sign * _length(length) if (length := said["length"] or said["weeks"]) else day


def _date(said: re.Match[str], today: date) -> date:
    number, months = _numbers(said["date"])[-1], _months(said["date"], today)
    if said["year"]:
        months = [months[0].replace(year=int(said["year"]))]
    days = (month + timedelta(number - 1) for month in months)
    day = _coming((day for day in days if day.day == number), today)
    if (check := said["check"] or said["check_after"]) and _weekday(check) != day.weekday():
        raise ValueError("that date is another day of the week")
    return day


def _day_of_week(said: re.Match[str], today: date) -> date:
    """The coming Friday, also for "next Friday". The reply gives the date, for the user to correct."""
    words, ahead = (said["before"] or "") + (said["after"] or ""), _weekday(said["weekday"]) - today.weekday()
    if weeks := words.count("下") or "next week" in words:
        return today + timedelta(7 * weeks + ahead)
    later = words in (" after next", " week") or (words == "next " and not ahead)
    return today + timedelta(ahead % 7 + 7 * later)


def _months(words: str, today: date) -> list[date]:
    """The first days of the months that `words` can mean."""
    first = today.replace(day=1)
    if relative := re.search(r"(?:next|this|the) month|[这本下]个?月", words):
        return [first + relativedelta(months=relative[0].startswith(("next", "下")))]
    named = re.search(_MONTH, words)
    if (
        number := [month[:3] for month in MONTHS].index(named[0][:3]) + 1
        if named
        else "月" in words and _numbers(words)[0]
    ):
        return [date(today.year + years, number, 1) for years in (0, 1)]
    return [first + relativedelta(months=months) for months in range(3)]


def _length(words: str) -> relativedelta:
    count = 2 if "couple" in words else next(iter(_numbers(words)), 1)
    if "month" in words:
        return relativedelta(months=count)
    return relativedelta(
        days=count * (14 if "fortnight" in words else 7 if re.search("week|[周星礼]", words) else 1)
    )


def _numbers(words: str) -> list[int]:
    """With "20 first" as 21."""
    ordinals = {word: number for number, word in enumerate(_ORDINALS, 1)} | {"thirtieth": 30}
    pattern = rf"(?:([23]0) )?\b({'|'.join(ordinals)})\b"
    words = re.sub(pattern, lambda said: str(int(said[1] or 0) + ordinals[said[2]]), words)
    return [int(number) for number in re.findall(r"\d+", words)]


def _weekday(name: str) -> int:
    if name.isascii():
        return [day[:2] for day in WEEKDAYS].index("tu" if name.startswith("te") else name[:2])
    return min("一二三四五六日天123456".index(name[-1]) % 8, 6)


def _coming(days: Iterable[date], today: date) -> date:
    return next(day for day in days if day >= today)


@cache
def _feasts(year: int) -> dict[str, date]:
    from holidays import country_holidays  # here, because it is slow to import

    calendars = (
        country_holidays("GB", years=year, observed=False, language="en_US"),
        country_holidays("CN", years=year, observed=False, language="zh_CN"),
        country_holidays(
            "US", years=year, observed=False, language="en_US", categories=("public", "unofficial")
        ),
    )
    return {
        name: day for each in calendars for day in sorted(each, reverse=True) for name in each.get_list(day)
    }
