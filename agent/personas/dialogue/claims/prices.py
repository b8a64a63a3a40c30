"""How people say a price."""

import regex

from agent.personas.dialogue.claims.clauses import pattern
from agent.text.numbers import with_digits

_DIGITS = (
    r"(?:\d+(?:[.,]\d+)*|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(?:thir|four|for|fif|six|seven|eigh|nine|twen)(?:teen|ty))|[零一二两三四五六七八九十百千]+)"
)
_NUMBER = rf"{_DIGITS}(?:(?:-| | and ){_DIGITS}){{0,4}}"
_CURRENCIES = {"$": r"\$|dollars?|bucks?|usd|美元", "€": "€|euros?|欧元", "£": "£|pounds?|英镑"}
_CURRENCIES["¥"] = r"[¥￥]|yuan|rmb|元|块(?:钱|(?=[\W\d五]))"
_COSTS = r"(?:costs?|(?:price|total) is|comes to) (?:about |only |just )?"
PRICE = pattern(
    rf"(?<![a-z\d.])(?:{_COSTS}|(?:that|it)(?:'s| is|(?:'ll|'d| will| would) be) |[一总]共是?|价格是)?"
    rf"(?:[$€£¥￥]\s?(?<n>{_DIGITS})|(?<n>{_NUMBER})[\x20-]?(?:{'|'.join(_CURRENCIES.values())}|cents?)"
    rf"(?: (?:and )?(?<cents>{_NUMBER}) cents)?|(?<={_COSTS})(?<n>{_NUMBER})(?! (?!each|per|for|an?\b)\w))"
    r"(?![a-z]|\d| (?:bill|note|coin)|的?[纸硬]币)"
)
_OF_MONEY = pattern(r"\b(?:cost|price|total|pay|charge|fee|deposit|bill|cheap|expensive|how much)|[钱价共]")
_ALSO_A_MEASURE = pattern(r"pound|块(?!钱)")
_OF_WEIGHT = pattern(r"\bweigh|\bheavy|pounds? (?:of|cake)|pound \w|[切分]成")


def price_in(match: regex.Match[str]) -> tuple[float, str]:
    """Its amount, and its currency if it names one."""
    amount = _value(match["n"].replace(",", "")) + _value(match["cents"] or "") / 100
    named = (sign for sign, names in _CURRENCIES.items() if regex.search(names, match[0].lower() + " "))
    return round(amount, 2), next(named, "")


def is_money(match: regex.Match[str], question: str, clause: str) -> bool:
    """A pound is also a weight, and 块 also counts pieces."""
    words = f"{question} {clause}"
    return not _ALSO_A_MEASURE.search(match[0]) or bool(
        _OF_MONEY.search(words) and not _OF_WEIGHT.search(words)
    )


def _value(words: str) -> float:
    total = 0.0
    for part in regex.findall(r"\d+(?:\.\d+)?|hundred|thousand|百|千", with_digits(words.lower())):
        if part[0].isdigit():
            total += float(part)
        else:
            total += (total % 100 or 1) * (100 if part in ("hundred", "百") else 1000) - total % 100
    return total
