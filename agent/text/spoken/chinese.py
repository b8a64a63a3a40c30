"""Chinese written forms as words. Each rule may leave digits, which the last rules spell out."""

import re

from agent.text.spoken.numerals import CLOCK, FRACTION, ISO_DATE, NUMBER, digit_by_digit, spelt, spelt_decimal
from agent.text.spoken.rewriting import Match, after, any_of, before, rule, symbol_rule

_CURRENCIES = {"¥": "元", "$": "美元", "US$": "美元", "HK$": "港元", "€": "欧元", "£": "英镑"}
_UNITS = {
    **{
        "nm": "纳米",
        "mm": "毫米",
        "cm": "厘米",
        "m": "米",
        "km": "公里",
        "mg": "毫克",
        "g": "克",
        "kg": "千克",
    },
    **{"t": "吨", "oz": "盎司", "lb": "磅", "ml": "毫升", "mL": "毫升", "L": "升", "ms": "毫秒", "s": "秒"},
    **{
        "min": "分钟",
        "h": "小时",
        "Hz": "赫兹",
        "kHz": "千赫",
        "MHz": "兆赫",
        "GHz": "吉赫",
        "W": "瓦",
        "V": "伏",
    },
    **{"kW": "千瓦", "kWh": "千瓦时", "mAh": "毫安时", "kcal": "千卡", "dB": "分贝"},
    **{
        "KB": "千字节",
        "MB": "兆字节",
        "GB": "吉字节",
        "TB": "太字节",
        "°": "度",
        "°C": "摄氏度",
        "°F": "华氏度",
    },
}
_SYMBOLS = {
    **{
        "+": "加",
        "=": "等于",
        "×": "乘",
        "÷": "除以",
        "±": "正负",
        "≈": "约等于",
        "≠": "不等于",
        "√": "根号",
    },
    **{"<": "小于", ">": "大于", "≤": "小于等于", "<=": "小于等于", "≥": "大于等于", ">=": "大于等于"},
    **{"&": "和", "π": "派", "∞": "无穷大", "%": "百分号", "°": "度", "°C": "摄氏度", **_CURRENCIES},
}
_UNIT = rf"(?:{any_of(_UNITS)})(?![A-Za-z])"
# Before a measure word, 2 is 两. Before 月, 号, 楼 and the like it names one of a series, and is 二.
_MEASURE_WORD = (
    "[个位份杯人名只条张本件次天周岁点倍种台辆家间瓶碗盘块元角毛斤米克吨升秒瓦伏磅双对套把支片颗粒篇首句场遍趟口桌晚页项门节座棵头匹箱包袋勺枚部封架艘段万亿千百]"
    "|年(?!级)|小时|分钟|星期|公[里斤]|[厘毫纳]米|毫[克升秒]|[美欧港日]元|英[镑里尺寸]|盎司|平方|立方|摄氏度"
)
# A number that counts nothing is a code, if its clause speaks of calling or of a code.
_COUNTED = rf" ?[多余来]?(?:{_MEASURE_WORD}|[分度折字户通起例%‰°+×÷*=]|{_UNIT})"
_ABOUT_CODES = re.compile(
    r"电话(?!费)|手机号|座机|分机|传真|热线|专线|客服|致电|拨|呼叫|报警|火警|匪警|急救|救护|事故|查号"
    r"|[打转] ?\d|邮编|(?:号|编|代|密|验证|取件|取餐)码|[编单尾账卡学工区证]号|房间号|车次|航班"
)
_ABOUT_AMOUNTS = re.compile(r"(?:[¥$€£+×÷*=]|[价费额量数度共约][是为]?|超过|等于) ?$")
_KNOWN_CODES = ("12306", "12315", "10086")  # these need no such clause
_YEAR = r"(?<![\d.,])[12]\d{3}"
_NAMED_BY_YEAR = r" ?(?:[学财]?年|赛季|[春秋]季|学期|(?<!00)[届级版款])"
_RESULT_AFTER = re.compile(r"[\d .+×÷*/()-]*(?:=|等于|是多少|得)")


def _words(number: str) -> str:
    words = spelt_decimal(number, "zh", "点")
    return re.sub(r"(?<![十零])二(?=[千万亿])|^二(?=百)", "两", words)


def _digits(digits: str) -> str:
    return digit_by_digit(digits, "zh")


def _phone_number(number: str) -> str:
    """In a code, 1 is said 幺, which cannot be misheard as 七."""
    return " ".join(map(_digits, re.findall(r"\d+", number))).replace("一", "幺")


def _is_amount(number: Match) -> bool:
    return bool(re.match(_COUNTED, after(number)) or _ABOUT_AMOUNTS.search(before(number)))


def _code_or_amount(number: Match) -> str:
    clause = (
        re.split("[，。；！？,;]", before(number))[-1]
        + number[0]
        + re.split("[，。；！？,;]", after(number))[0]
    )
    is_code = number[0] in _KNOWN_CODES or _ABOUT_CODES.search(clause)
    return _phone_number(number[0]) if is_code and not _is_amount(number) else number[0]


def _year(year: Match) -> str:
    """2024年 is read digit by digit, unless it is a length of time."""
    is_length = re.search("(?:了|约|达|有|过|距今|超过) ?$", before(year)) or re.match(
        " ?年(?:前|的?历史)", after(year)
    )
    return year[0] if is_length and year[0].endswith("00") else _digits(year[0])


def _years(years: Match) -> str:
    """2024-2025学年 names two years. 1200-1280元 and 2000-3000 are amounts."""
    first, last = years.groups()
    is_round = first.endswith("00") and last.endswith("00")
    if not re.match(_NAMED_BY_YEAR, after(years)) and (is_round or _is_amount(years)):
        return years[0]
    return f"{_digits(first)}到{_digits(last)}"


def _time(time: Match) -> str:
    hour, minute, second = time.groups("0")
    if re.search("比[分例]?[是为]? ?$", before(time)):
        return time[0]
    minutes = (
        f"{'零' if int(minute) < 10 else ''}{spelt(minute, 'zh')}分" if int(minute) or int(second) else ""
    )
    return f"{int(hour)}点{minutes.replace('零零', '零')}" + (f"{int(second)}秒" if int(second) else "")


def _dash(dash: Match) -> str:
    return "减" if _RESULT_AFTER.match(after(dash)) else "到"


def _measure(measure: Match) -> str:
    number, unit, power, per = measure.groups("")
    amount = number + {"^2": "平方", "^3": "立方", "": ""}[power] + _UNITS[unit]
    return f"每{_UNITS[per]}{amount}" if per else amount


def _price(price: Match) -> str:
    symbol, number, magnitude = price.groups("")
    return (number.rstrip("0").rstrip(".") if "." in number else number) + magnitude + _CURRENCIES[symbol]


def _power(power: Match) -> str:
    exponent = power[1] + (_words(power[2]) if power[2].isdecimal() else power[2])
    return {"二": "的平方", "三": "的立方"}.get(exponent, f"的{exponent}次方")


def _share(share: Match) -> str:
    name = "百分之" if share[3] == "%" else "千分之"
    return "到".join(name + re.sub("^一百$", "百", _words(number)) for number in share.groups()[:2] if number)


RULES = (
    # Codes and versions
    rule(ISO_DATE, r"\1年\2月\3日"),
    rule(
        r"(?<![\d.])(1[3-9]\d)[ -]?(\d{4})[ -]?(\d{4})(?![\d元人])",
        lambda mobile: _phone_number(" ".join(mobile.groups())),
    ),
    rule(
        r"(?<![\d.])(?:0\d{2,3}-\d{7,8}|\d{3,4}-\d{3,4}-\d{4})(?!\d)", lambda number: _phone_number(number[0])
    ),
    rule(r"(?<![\d.])\d{3,4}(?=号?房间|室)", lambda room: _phone_number(room[0])),
    rule(
        r"(?<=[A-Z])(?<![A-Z]{3})\d{3,}+(?!\.\d)", lambda train_or_flight: _phone_number(train_or_flight[0])
    ),
    rule(r"(?<![\d.])\d+(?:\.\d+){2,}", lambda version: "点".join(map(_words, version[0].split(".")))),
    # Years come before the other codes, which they resemble
    rule(r"(?<=[年月日]) ?[-–—~] ?(?=\d)", "到"),
    rule(rf"({_YEAR}) ?[-–—~/到至] ?([12]\d{{3}}(?!\d)|\d\d(?={_NAMED_BY_YEAR}))", _years),
    rule(rf"{_YEAR}(?={_NAMED_BY_YEAR})", _year),
    rule(r"(?<![\d.])(?<!\d,)\d{3,}+(?:-\d++)*+(?![.,]\d)", _code_or_amount),
    # Dates and times
    rule(r"(?<![\d.])0(?=\d[月日点])", ""),
    rule(r"(?<=:\d\d) ?[-–—~] ?(?=\d)", "到"),
    rule(rf"{CLOCK}分?", _time),
    rule(r"(?<=\d点)0?([1-9])(?=分)", lambda minute: "零" + _words(minute[1])),
    rule(r"(?<=\d):(?=\d)", "比"),
    # Sums and ranges
    rule(r"(?<=[\d%点C]) ?[-–—~] ?(?=[¥$]?\d)", _dash),
    rule(rf"-(?={NUMBER} ?(?:°|度|摄氏度))", "零下"),
    rule(r"(?<![A-Za-z])-(?=\d)", "负"),
    rule(r"(?<=[\d)]) ?[x*] ?(?=[\d(])", "乘"),
    rule(r"(?<=\d) / (?=\d)|(?<=\d)/(?=\d+ ?(?:=|等于))", "除以"),
    rule(r"~(?=\d)", "约"),
    rule(r"(?:#|No\. ?)(\d+)", r"\1号"),
    # Money and measures
    rule(rf"({any_of(_CURRENCIES)}) ?({NUMBER})(万亿|[万亿])?元?", _price),
    rule(rf"(?:({NUMBER})到)?({NUMBER}) ?([%‰])", _share),
    rule(rf"({NUMBER}[万亿]?) ?({_UNIT})(\^[23])?(?:/({_UNIT}))?", _measure),
    rule(r"(?<=[元米里克])/(?=[人位份杯个斤天晚月年秒]|小时|公斤)", "每"),
    rule(r"\^(负?)(\d+|[a-z])", _power),
    rule(FRACTION, lambda fraction: f"{_words(fraction[2])}分之{_words(fraction[1])}"),
    # What is left
    rule(rf"(?<![\d.,第周期之])(?<!第 )2(?= ?(?:(?:到|至|或)\d+ ?)?(?:{_MEASURE_WORD}))", "两"),
    symbol_rule(_SYMBOLS),
    rule(NUMBER, lambda number: _words(number[0])),
)
