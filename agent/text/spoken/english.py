"""English written forms as words. Each rule may leave digits, which the last rules spell out."""

import re

from agent.text.spoken import english_names as names
from agent.text.spoken.numerals import CLOCK, FRACTION, ISO_DATE, NUMBER, digit_by_digit, spelt, spelt_decimal
from agent.text.spoken.rewriting import Match, after, any_of, before, rule, symbol_rule

_MONTH_NAMES = {form: month for month in names.MONTHS for form in (month, month[:3])} | {"Sept": "September"}
_MONTH = rf"\b({any_of(_MONTH_NAMES)})\b"
_DAY = r"(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?\b(?![:.,]\d)"
_CURRENCY = rf"(?<![A-Z])(?:{any_of(names.CURRENCIES)})"
_MAGNITUDE = rf"(?i: (?:thousand|million|billion|trillion|bn)|{any_of(names.MAGNITUDES)})\b"
_UNIT = rf"(?:{any_of(names.UNITS)})(?![^\W\d]|['’]\w)"
_HALF_OF_DAY = r"(?i: ?([ap])\.?m\b)"
_INNER_STOP = r"(?:\.(?=,| [a-z\d(–-]))?"  # an abbreviation's full stop, where the sentence goes on
_ROMAN = r"(?=[IVXLC])(C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))\b(?<=[IVXLC])"
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_SUM_BEFORE = re.compile(r"(?:[=+×÷*^]|\b(?:plus|minus|times|divided by|equals|power of|squared)\b)[^.!?]*$")
_RESULT_AFTER = re.compile(r"(?:[\d $€£+×÷*/()-]|[.,]\d)*(?:=|equals\b|is -?\d|\?)")
_YEAR_BEFORE = re.compile(r"\b(?:in|since|until|year|the|AD) $", re.I)
_COUNTED_AFTER = re.compile(
    r" (?:(?!(?:was|is|has|as|his|its|this|unless)\b)[a-z]+s|people|feet|men|women|children"
    r"|square|percent|yen|yuan|plus|divided)\b| ?[%=+×÷*]"
)
_EARLIER_CODES = r" (?:\d+,? (?:(?:or|and) )?)*$"
_CODE_BEFORE = re.compile(
    r"\b(?:code|pin|extension|zip|postcode|hotline"
    r"|(?:order|account|tracking|confirmation|reference|booking|card|serial|phone|emergency) number)s?"
    rf"(?::|(?: (?:for|of|in) [^.;!?\d]+)? (?:is|are))?{_EARLIER_CODES}",
    re.I,
)
_CALL_BEFORE = re.compile(rf"\b(?:call|dial|text)(?:ing)?(?: (?:\w+ )?(?:at|on))?{_EARLIER_CODES}", re.I)
_STATE_BEFORE = re.compile(r"(?:\b[A-Z]\.?[A-Z]\.?|[A-Z][a-z]+,(?: [A-Z][a-z]+){1,2}),? $")


def _words(number: str) -> str:
    return spelt_decimal(number, "en", " point ")


def _ordinal(digits: str) -> str:
    return spelt(digits, "en", "ordinal")


def _year(digits: str) -> str:
    return spelt(digits, "en", "numbering-year").replace("oh-", "oh ")


def _plural(noun: str) -> str:
    if noun in names.PLURALS or noun.endswith("hertz"):
        return names.PLURALS.get(noun, noun)
    return re.sub(r"ty$", "tie", re.sub(r"x$", "xe", noun)) + "s"


def _counted(number: str, unit: str) -> str:
    """The noun of "miles per hour" is its first word, and that of "square feet" its last."""
    noun = re.search(r"\w+(?= per | Celsius| Fahrenheit|$)", unit)
    if number == "1" or not noun:
        return f"{number} {unit}"
    return f"{number} {unit[: noun.start()]}{_plural(noun[0])}{unit[noun.end() :]}"


def _is_attribute(match: Match) -> bool:
    """As in "a 12 ounce latte", where the unit is singular."""
    has_article = re.search(r"\b[Aa]n? $", before(match))
    return bool(has_article and re.match(r" (?!(?:a|an|per|or|and|to|of|in)\b)\w", after(match)))


def _address(address: Match) -> str:
    marks = {".": "dot", "/": "slash", "@": "at", "-": "dash"}
    return re.sub(r"[./@-]", lambda mark: f" {marks[mark[0]]} ", address[1].rstrip("/"))


def _phone_number(number: Match) -> str:
    if re.fullmatch(r"\d\d0-\d\d[05]0", number[0]) and not re.search(
        r"(?i)call|phone|number", before(number)
    ):
        return number[0]  # a range, such as 500-1000
    return ", ".join(digit_by_digit(group, "en") for group in re.findall(r"\d+", number[0]))


def _code_or_count(number: Match) -> str:
    """A code is named as one, or is called, or follows a town's state and counts nothing."""
    left = before(number)
    is_zip_code = re.fullmatch(r"\d{5}(?:-\d{4})?", number[0]) and _STATE_BEFORE.search(left)
    may_be_code = is_zip_code or _CALL_BEFORE.search(left)
    if not (_CODE_BEFORE.search(left) or (may_be_code and not _COUNTED_AFTER.match(after(number)))):
        return number[0]
    return ", ".join(digit_by_digit(group, "en") for group in number[0].split("-"))


def _date(month: str, day: str, year: str) -> str:
    if int(month) > 12:
        month, day = day, month
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return f"{month} {day} {year}"
    return f"{names.MONTHS[int(month) - 1]} {_ordinal(day)}, {_year(year)}"


def _month_and_day(date: Match) -> str:
    month, day, last_day = date.groups()
    return f"{_MONTH_NAMES[month]} {_ordinal(day)}" + (f" to {_ordinal(last_day)}" if last_day else "")


def _time(time: Match) -> str:
    hour, minute, second, half = time.groups("")
    if int(minute):
        minutes = f"oh {int(minute)}" if int(minute) < 10 else minute
    else:
        minutes = "" if half else "o'clock" if 1 <= int(hour) <= 12 else "hundred"
    seconds = f" and {_counted(str(int(second)), 'second')}" if int(second or 0) else ""
    return f"{int(hour)} {minutes}".strip() + seconds + (f" {half.upper()}M" if half else "")


def _decade(decade: Match) -> str:
    """Without a word that points to a decade, "30s" is thirty seconds."""
    apostrophe, year = decade.groups()
    is_seconds = re.search(r"(?i)\b(?:wait|for|in|after|every|takes?|took|about|is|of) $", before(decade))
    return decade[0] if is_seconds and len(year) == 2 and not apostrophe else _plural(_year(year))


def _dash(dash: Match) -> str:
    """Between two numbers, a dash is a minus in a sum and otherwise marks a range."""
    left, right = dash[1].replace(",", ""), dash[3].replace(",", "")
    result = _RESULT_AFTER.match(after(dash))
    is_sum = result and (not result[0].endswith("?") or re.search("hat(?: is|['’]s) $", before(dash)))
    is_falling = (
        dash[2] == " - " and float(left) > float(right) and not re.match(r"\d+(?::| ?[AP]M)", after(dash))
    )
    return f"{dash[1]} {'minus' if is_sum or is_falling else 'to'} "


def _magnitude(written: str) -> str:
    return f" {names.MAGNITUDES.get(written.strip().lower(), written.strip())}" if written else ""


def _price(price: Match) -> str:
    symbol, number, magnitude, upper, upper_magnitude = price.groups("")
    unit, cent = names.CURRENCIES[symbol]
    amount = number + _magnitude(magnitude) + (f" to {upper}{_magnitude(upper_magnitude)}" if upper else "")
    whole, _, fraction = number.partition(".")
    if not fraction and _is_attribute(price):
        return f"{amount} {unit}"
    if amount != number or len(fraction) > 2 or not cent:
        return _counted(amount, unit)
    if not (hundredths := int(fraction.ljust(2, "0"))):
        return _counted(whole, unit)
    small = _counted(str(hundredths), cent)
    return small if whole == "0" else f"{_counted(whole, unit)} and {small}"


def _measure(measure: Match) -> str:
    number, gap, unit, power = measure.groups("")
    unit = {"^2": "square ", "^3": "cubic ", "": ""}[power] + names.UNITS[unit]
    if gap == "-" or _is_attribute(measure):
        return f"{number} {unit}"
    is_part = re.search(r"(?<![\d ]\d )(?<!^\d )\b\d/$", before(measure))  # 1/2 teaspoon, 1 1/2 teaspoons
    return f"{number} {unit}" if is_part else _counted(number, unit)


def _fraction(fraction: Match) -> str:
    whole, top, bottom = fraction.groups("")
    if int(top) >= int(bottom) and (not whole or int(bottom) == 1):
        is_sum = _RESULT_AFTER.match(after(fraction))
        word = "divided by" if is_sum else "out of" if top == bottom else "over"
        return f"{whole} {top} {word} {bottom}".strip()
    if int(bottom) > 20 and int(bottom) not in (100, 1000):
        return f"{whole} {top} over {bottom}".strip()
    part = {2: "half", 4: "quarter"}.get(int(bottom)) or _ordinal(bottom).removeprefix("one ")
    if whole:
        return f"{whole} and {_counted(top, part).replace('1 half', 'a half')}"
    if (top, part) == ("1", "half"):
        return "half" if re.match(r" an? ", after(fraction)) else "1 half"
    is_measure = re.match(r" (?:cup|teaspoon|tablespoon|pound|mile|liter|gallon)\b", after(fraction))
    return _counted(top, part) + (" of a" if is_measure else "")


def _roman_value(numeral: str) -> str:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    return str(sum(-one if one < other else one for one, other in zip(values, [*values[1:], 0], strict=True)))


def _numbered(match: Match) -> str:
    noun, numeral = match.groups()
    is_word = numeral in ("L", "C") or (
        numeral == "I" and noun.islower() and re.match(r" \w|['’]", after(match))
    )
    return match[0] if is_word else f"{noun} {_roman_value(numeral)}"


def _regnal(match: Match) -> str:
    name, numeral = match.groups()
    is_ruler = re.fullmatch(names.RULERS, name) or re.search(
        r"(?:King|Queen|Pope|Emperor|Tsar) $", before(match)
    )
    is_pronoun = numeral == "I" and re.match(
        r"['’][mdlv]| (?:am|have|think|will|can|would|do)\b", after(match)
    )
    is_initial = (
        len(numeral) == 1
        and re.match(r"\. (?!(?:He|She|It|The|They|His)\b)[A-Z]", after(match))
        and numeral != "I"
    )
    starts_sentence = re.fullmatch(r"The|An?|This|That|Your|My|Our|His|Her|Size", name)
    is_numeral = is_ruler or (len(numeral) > 1 and not starts_sentence)
    if is_pronoun or is_initial or not is_numeral or set(numeral) & set("LC"):
        return match[0]
    return f"{name} the {_ordinal(_roman_value(numeral))}"


def _year_or_count(number: Match) -> str:
    is_count = _COUNTED_AFTER.match(after(number)) or _SUM_BEFORE.search(before(number))
    return number[0] if is_count and not _YEAR_BEFORE.search(before(number)) else _year(number[0])


def _power(power: Match) -> str:
    return {"2": " squared", "3": " cubed"}.get(power[1], f" to the power of {power[1]}")


RULES = (
    # Addresses, codes and versions
    rule(
        r"(?<![\w.@-])(?:https?://)?([\w.@-]{1,80}\.(?:com|org|net|edu|gov|io|ai|uk|cn)\b(?:/[\w/-]*)?)",
        _address,
    ),
    rule(ISO_DATE, lambda date: _date(date[2], date[3], date[1])),
    rule(r"(?<![\d/])(\d\d?)/(\d\d?)/(\d{4}|\d\d)(?![\d/])", lambda date: _date(*date.groups())),
    rule(
        r"(?<![\w$€£.,-])(?:\d{1,3}[ -](?=\(?\d{3}\)?[ -]\d{3}-))?(?:\(\d{3}\) ?|\d{3}-)?\d{3}-\d{4}\b",
        _phone_number,
    ),
    rule(
        r"(?<![\w.])(?:(?<=\+)\d{1,3}|0\d{2,4})(?:[ -]\d{2,6}){2,4}\b|\b\d{3}([. ])\d{3}\1\d{4}\b",
        _phone_number,
    ),
    rule(r"(?<= )\d{3,}+(?:-\d++)*+\b(?![.,]\d)", _code_or_count),
    rule(r"\bv(?=\d+\.\d)|\bv(?=\d\b)", "version "),
    rule(
        r"(?<![\d.])\d+(?:\.\d+){2,}|(?:(?<=[Vv]ersion )|(?<=Python ))\d+\.\d+",
        lambda version: " point ".join(map(_words, version[0].split("."))),
    ),
    rule(r"\b24/7\b", "24 7"),
    rule(r"\b(9/11|50/50)\b", lambda name: name[0].replace("/", " ")),
    # Abbreviations
    rule(
        rf"\b((?!(?:The|In|On|At|To|Ask|See|Call|Visit|Meet|Is|And|But)\b)[A-Z][a-z]+|\d+(?:st|nd|rd|th)) "
        rf"({any_of(names.STREETS)})\b(?!\.? (?!The\b|It\b|We\b)[A-Z]){_INNER_STOP}",
        lambda street: f"{street[1]} {names.STREETS[street[2]]}",
    ),
    rule(
        rf"\b({any_of(names.TITLES)})(?:\.?(?= [A-Z])|\.(?= and Mr| & Mr))",
        lambda title: names.TITLES[title[1]],
    ),
    rule(rf"(?i)\b(?a:{any_of(names.LINKS)})(?=[ ,])", lambda link: names.LINKS[link[0].lower()]),
    rule(
        rf"(?<![\w.])((?ai:{any_of(names.BEFORE_NUMBERS)}))\. ?(?=\d)",
        lambda label: f"{names.BEFORE_NUMBERS[label[1].lower()]} ",
    ),
    rule(rf"\b({any_of(names.ABBREVIATIONS)})\b{_INNER_STOP}", lambda word: names.ABBREVIATIONS[word[1]]),
    rule(r"\bWW(II|I|[12])\b", r"World War \1"),
    rule(rf"\b((?i:{names.NUMBERED_THINGS})) {_ROMAN}", _numbered),
    rule(rf"\b(?!(?:Pope|King|Queen) )([A-Z][a-z]+) {_ROMAN}(?!-)", _regnal),
    # Dates and times
    rule(rf"{_MONTH}\.? {_DAY}(?!{_HALF_OF_DAY.replace('([ap])', '[ap]')})(?:[-–]{_DAY})?", _month_and_day),
    rule(
        rf"(?:\b[Tt]he )?(?<![\w:.,]){_DAY} (?:of )?{_MONTH}",
        lambda date: f"the {_ordinal(date[1])} of {_MONTH_NAMES[date[2]]}",
    ),
    rule(rf"{_MONTH}\.?(?= \d{{4}}\b)", lambda month: _MONTH_NAMES[month[1]]),
    rule(rf"(?<=\d){_HALF_OF_DAY}(?:(?<=\.[mM]){_INNER_STOP})?", lambda half: f" {half[1].upper()}M"),
    rule(r"(?:(?<=\d [AP]M)|(?<=:\d\d)) ?[-–] ?(?=\d)", " to "),
    rule(r"(?<=\d)\.(?=[0-5]\d [AP]M)", ":"),
    rule(r"(?<![\w.])(['’]?)(\d0|[12]\d\d0)['’]?s\b", _decade),
    # Sums and ranges
    rule(rf"(?<![\d.,])({NUMBER})( ?[-–] ?)(?=[$€£¥]?({NUMBER}))", _dash),
    rule(r"(?<=\b[b-z]) - (?=\w)|(?<=\d) - (?=[b-z(]\b)|(?<=\)) - (?=\d)", " minus "),
    rule(rf"{CLOCK}{_HALF_OF_DAY}?", _time),
    rule(r"(?<=\d):(?=\d)", " to "),
    rule(r"(?<![\w)%°])-(?=[$€£¥]?\d)", "minus "),
    rule(r"(?<=[\d)]) ?[x*·] ?(?=[\d(])|(?<=\d)x\b(?! ?[-+=^]| minus)", " times "),
    rule(r"(?<=[\d)]) / (?=[\d(])", " divided by "),
    rule(r"(?<=\d) ?~ ?(?=\d)|(?<=[%°CF]) ?[-–] ?(?=\d+[%°])", " to "),
    rule(r"~ ?(?=[$€£¥]?\d)", "about "),
    rule(r"#(?=\d)", "number "),
    rule(r"(?<=\b[A-G])#", " sharp"),
    # Money and measures
    rule(rf"({NUMBER}) ?([€£]|USD|EUR|GBP|JPY|CNY|RMB)(?! ?\w*\d)", r"\2\1"),
    rule(
        rf"({_CURRENCY}) ?({NUMBER})({_MAGNITUDE})?"
        rf"(?: to (?={NUMBER}(?:{_MAGNITUDE}| (?:an?|per|each)\b|(?! ?\w)))({NUMBER})({_MAGNITUDE})?)?",
        _price,
    ),
    rule(r"""\b(\d)['’′] ?(\d\d?)(?:["”″]|'')""", r"\1 foot \2"),
    rule(
        rf"({NUMBER})(?:″| in\.(?= [a-z])| ?in(?= (?:long|tall|wide|deep|high)\b)|in\b)",
        lambda length: f"{length[1]} {'inch' if length[1] == '1' else 'inches'}",
    ),
    rule(r"(\bft\.? \d\d?) in\b", r"\1 inches"),
    rule(r"(?<=\d) K\b", " kelvin"),
    rule(rf"({NUMBER})([ -]?)({_UNIT})(\^[23])?{_INNER_STOP}", _measure),
    rule(r"(?<=illion )(?:km|kg|mi|m)\b", lambda unit: _plural(names.UNITS[unit[0]])),
    rule(rf"(?<=[a-z])/({_UNIT})", lambda unit: f" per {names.UNITS[unit[1]]}"),
    rule(r"(?<=[a-z])/(?=(?:second|minute|hour|day|night|week|month|year|person)\b)", " per "),
    rule(
        rf"(?<![A-Za-z])({NUMBER})([kKM]|bn|(?<=\.\d)B)\b(?<!\b[48]K)",
        lambda size: size[1] + _magnitude(size[2]),
    ),
    rule(rf"\^(-?{NUMBER}|\w)", lambda power: _power(power).replace("-", "minus ")),
    rule(rf"(?:(?<![\d.,/])(\d{{1,3}}) )?{FRACTION}", _fraction),
    # What is left
    rule(
        r"(?<![\d,])(\d{1,3}(?:,\d{3}){1,4}|\d+)(?:st|nd|rd|th)\b",
        lambda nth: _ordinal(nth[1].replace(",", "")),
    ),
    rule(r"(?<!\w)(?<!\d[.,])(?:1[0-9]|20)\d\d(?!\w|[.,]\d)", _year_or_count),
    rule(r"\band/or\b", "and or"),
    rule("/", " slash "),
    symbol_rule(names.SYMBOLS, " {} "),
    rule(r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])", " "),
    rule(NUMBER, lambda number: _words(number[0])),
    rule(r"(?<=\w) (?=[.,;:!?](?:\s|$))", ""),
)
