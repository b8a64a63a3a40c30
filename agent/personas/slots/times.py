"""Times of day, and moves such as "an hour later", as people say them. All on normalised text."""

import re

from agent.personas.slots.mention import Mention

DAY_MINUTES = 24 * 60
PEOPLE = (
    r" ?(?:people|persons?|ppl|pax|guests?|adults?|diners?|heads?|covers?|seats?|of us|个人|个(?!小时|钟)"
    r"|位|人)"
)
DURATION = r" ?(?:second|sec\b|moment|minute|mins?\b|hour|hrs?\b|day|week|分钟|个?半?小时|秒|天)"

_TIME = re.compile(
    r"""
    (?P<lead>(?:\b(?:at|around|about|by|say|until|till)\b|@)[ ]?)?
    (?: (?:(?P<day_part>早上|上午|中午|下午|傍晚|晚上|今晚|明晚|凌晨|半夜
          |\b(?:morning|afternoon|evening|night))[ ]?)?
        (?: (?: (?P<fraction>half|quarter|(?<![\d:.])[0-5]?\d)(?P<unit>\ min(?:ute)?s?)?
                \ (?P<side>past|after|to|till|til|before|(?<=quarter\ )of)[ ]
            | (?P<british>half\ ) | 差(?P<short>1刻|\d\d?分) )?
            (?<![\d:.$/])(?P<hour>2[0-4]|[01]?\d)
            (?:(?P<mark>[:.h\ -])?(?P<minute>[0-5]\d)(?![:.]\d)|\ (?P<hundred>hundred))?
            (?![\d/]|st\b|nd\b|rd\b|th\b)
          | (?:(?P<noon_fraction>half|quarter)\ past\ )?\b(?:12\ )?(?P<noon>noon|midday|midnight)\b ) )
    (?: [ ]?(?P<dian>[点點])
        (?:[钟整]|(?P<half>半)钟?|(?P<quarters>[13])刻|(?P<fen>[0-5]?\d)(?![\d个位人])分?)?
      | (?P<oclock>[ ]?(?:o['"`]?[ ]?clock|ish\b|sharp\b|h\b|hrs\b))?
        (?:[ ]?(?P<half_day>[ap]m\b|(?:in\ the|this)\ (?:morning|afternoon|evening)|tonight|at\ night))? )
    """,
    re.VERBOSE,
)
# After these words, a bare number is a time: "move it to 9".
_MOVED_TO = re.compile(
    r"\b(?:mov|push|shift|reschedul|bring|postpon|delay|time|arriv|earlier|later)[^.?!\d]* (?:to|for|is) $"
)
_MORNING = re.compile("am$|morning|早上|上午|凌晨|半夜")
_NIGHT = re.compile("night|晚")
_LENGTH = re.compile(
    r"""
    (?: (?P<count>\d+|half\ an?|an?\ half|(?:a\ )?quarter\ of\ an|an?|a\ couple\ of)
        \ (?P<and_half>and\ a\ half\ )?
        (?P<unit>hour|hr|min)\w*(?P<half>\ and\ a\ half)?
      | (?P<zh_count>\d+|半)个?(?P<zh_half>半)?(?P<zh_unit>小时|钟头|分钟|刻钟) )
    """,
    re.VERBOSE,
)
_EARLIER = r"\b(?:earlier|sooner|forward|up|advance)\b|提前|提早|早|往前[推挪]?"
_LATER = r"\b(?:later|back|delay|postpone|push)\b|推迟|延后|推后|晚(?!上)|往后[推挪]?"


def times_in(text: str) -> list[Mention]:
    """Each value is "8 pm" or "7:30 pm", or "8:00" if the half of the day was not said."""
    found, at = [], 0
    while time := _TIME.search(text, at):
        before, after = text[: time.start()], text[time.end() :]
        if time["side"] and not _is_minutes_to(time, before, after):
            time = _TIME.match(text[: time.end("fraction")], time.start())  # "from 8 to 9" is two times
            if not time:
                at += 1
                continue
            after = text[time.end() :]
        at = time.end()
        marks = time.group(
            "noon", "lead", "day_part", "side", "british", "dian", "oclock", "half_day", "mark"
        )
        # "For four tonight" is a party, and "by 15 minutes" is a length of time.
        bare = not any(time.group("minute", "side", "british", "oclock", "lead", "noon"))
        party = bare and before.endswith(("for ", "of ")) and time["half_day"] in ("tonight", "this evening")
        if not party and not (
            not time["dian"] and time["mark"] != ":" and re.match(f"{PEOPLE}|{DURATION}", after)
        ):
            sure = any(marks) or time["hundred"] or _MOVED_TO.search(before)
            found.append(Mention(_time_of(time), time.start(), time.end(), bool(sure)))
    return found


def _is_minutes_to(time: re.Match[str], before: str, after: str) -> bool:
    if time["side"] in ("past", "after") or time["unit"] or not time["fraction"].isdigit():
        return True
    changes = before.endswith("from ") or re.match(PEOPLE, after)
    return time["fraction"] in ("5", "10", "15", "20", "25") and not changes and not time["minute"]


def _time_of(time: re.Match[str]) -> str:
    parts = {"half": 30, "quarter": 15, "1刻": 15}
    if time["noon"]:
        return written((0 if time["noon"] == "midnight" else 720) + parts.get(time["noon_fraction"], 0))
    hour = int(time["hour"])
    minutes = int(time["minute"] or time["fen"] or 0) + 15 * int(time["quarters"] or 0)
    minutes += 30 * bool(time["half"] or time["british"])
    if fraction := time["fraction"] or time["short"]:
        sign = 1 if time["side"] in ("past", "after") else -1
        minutes += sign * (parts.get(fraction) or int(fraction.removesuffix("分")))
    said = time["half_day"] or time["day_part"]
    if not 1 <= hour <= 12:
        return written(60 * hour + minutes)
    if not said:
        hour, minute = divmod(60 * hour + minutes, 60)
        return f"{hour % 12 or 12}:{minute:02}"
    morning = _MORNING.search(said) or (said == "中午" and hour == 11) or (hour == 12 and _NIGHT.search(said))
    return written(60 * (hour % 12 + (0 if morning else 12)) + minutes)


def written(minutes: int) -> str:
    """Minutes since midnight, as "7:30 pm"."""
    hour, minute = divmod(minutes % DAY_MINUTES, 60)
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour < 12 else 'pm'}"


def minutes_of(time: str) -> list[int]:
    """What a time from `times_in` can mean, in minutes since midnight."""
    clock, _, half_day = time.partition(" ")
    hour, _, minute = clock.partition(":")
    morning = int(hour) % 12 * 60 + int(minute or 0)
    return {"am": [morning], "pm": [morning + 720], "": [morning + 720, morning]}[half_day]


def shift_in(text: str, length: re.Match[str]) -> Mention | None:
    """1 for later or -1 for earlier, with the words beside `length` that say so."""
    for sign, words in ((-1, _EARLIER), (1, _LATER)):
        before = re.search(
            rf"(?:{words})(?: (?:it|that|us|(?:the|my|our) \w+))?(?: back)?(?: by)? ?$",
            text[: length.start()],
        )
        after = re.match(rf" ?(?:{words})(?! than)", text[length.end() :])
        if before or after:
            return Mention(
                sign,
                before.start() if before else length.start(),
                length.end() + len(after[0] if after else ""),
            )
    return None


def move_in(text: str) -> Mention | None:
    """The value is in minutes, and negative for earlier."""
    if not (length := _LENGTH.search(text)) or not (shift := shift_in(text, length)):
        return None
    said, unit = length["count"] or length["zh_count"], length["unit"] or length["zh_unit"]
    shares = (
        share
        for word, share in {"half": 0.5, "半": 0.5, "quarter": 0.25, "couple": 2}.items()
        if word in said
    )
    count = int(said[:4]) if said.isdigit() else next(shares, 1)
    count += 0.5 * any(length.group("half", "and_half", "zh_half"))
    minutes = count * {"min": 1, "分钟": 1, "刻钟": 15}.get(unit, 60)
    return Mention(shift.value * round(minutes), shift.start, shift.end)
