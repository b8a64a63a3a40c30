"""Rewrites a spoken sum as a formula. If any word is left over, the sentence is not a sum."""

import re
import unicodedata
from collections.abc import Callable

from agent.personas.sums.numerals import NUMBER, with_numerals

LAST = "R"  # stands for the last result
LONGEST = 300  # characters
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
_PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_POWERS = _PARTS | {"second": 2}
_ASKS = re.compile(
    r"\b(?:what(?:'?s| is| are| does| (?:do|would)(?! you| i )| will| about)?|how many times(?= does \S+ go)"
    r"|how (?:much|many|about)(?: is| are)?|calculate|compute|(?:work|figure) out|solve|find|tell me|give me"
    r"|do you know|the (?:answer|result|value) (?:to|of)|(?:do|would) (?:you|i) get(?: if| when)?(?: you| i)?"
    r"|equals?(?: to)?|makes?|comes? to|is)\b|=\W*$"
    r"|请问|请|帮我|我想知道|告诉我|你知道|计算|算一算|算算|算|一下|等于|是|得|多少|几|呢|吗|啊"
)
_FILLERS = re.compile(
    r"\b(?:(?:can|could|would|will) you|i (?:need|want|would like)(?: to know)?|help me|for me|please|thanks"
    r"|thank you|hi|hey|hello|ok|okay|um|uh|er|erm|so|well|right|great|good|now|next|just|exactly|again|be"
    r"|if (?:you|i)|quick(?:ly| one| question| sum)?|together|up)\b"
    r"|[?,;:。]|(?<!\d)!|\.(?!\d)|好的|现在|那么|那|把|将|用"
)
_THEN = re.compile(
    r"\b(?:and )?then\b|\ball\b|\band (?=add|subtract|take|multiply|divide|double|halve|square )|然后|再"
)
# These look like sums, but are names, dates, spans of years and telephone numbers.
_LOOKALIKES = re.compile(
    r"(?<![\d.])(?:9/11|24/7|50[/-]50|20/20|7[/-]11|a \d+x\d+|\d+([/-])\d+\1\d{4}|\d{4}-\d\d-\d\d"
    r"|(?:1\d|20)\d\d-(?:1\d|20)\d\d|\d{3}-\d{4})(?!\d)"
)
_X = rf"(-?(?:{NUMBER}|{LAST}|\([^()]*\)))"
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(?:that|it|this)\b(?: number| result| answer)?|它|这个数?|结果", LAST),
    (r"\b(?:result|answer|total)\b(?! of)", LAST),
    (r"\bthe\b", ""),
    (r"\bnegative |负的?|(?:^|(?<=\bby )|(?<=\bof )|(?<=\band )|(?<=\bfrom ))minus ", "-"),
    (r" ?(?:per ?cent\b|%)", "%"),
    (rf"{_X}分之{_X}", r"(\2/\1)"),
    (
        rf"(?:\b(?:a|(\d+)) )?\b({'|'.join(_PARTS)})s? (?:of |(?={LAST}))",
        lambda m: f"({m[1] or 1}/{_PARTS[m[2]]}) * ",
    ),
    (rf"\b(a|\d+) ({'|'.join(_PARTS)})s?\b", lambda m: f"({m[1].replace('a', '1')}/{_PARTS[m[2]]})"),
    (rf"(?:raised )?to ({'|'.join(_POWERS)})(?: power)?", lambda m: f"^ {_POWERS[m[1]]}"),
    (r"(?:raised )?to (\d+)(?:st|nd|rd|th)(?: power)?", r"^ \1"),
    (r"^raise ", ""),
    (rf"^does {_X} go into {_X}$", r"\2 / \1"),
    (rf"^{_X} and {_X} added$", r"\1 + \2"),
    (r"(?:raised )?to power(?: of)?|raised to|\*\*", "^"),
    (rf"(?:square root|sqrt|√|根号)(?: of)? ?{_X}|{_X}(?:的(?:算术)?平方根|开平?方|开根号)", r"(\1\2 @ 2)"),
    (rf"cubed? root(?: of)? {_X}|{_X}(?:的立方根|开立方)", r"(\1\2 @ 3)"),
    (rf"的{_X}次[方幂]", r"^ \1"),
    (rf"\bsquare(?: of)? {_X}|{_X} ?(?:squared|的?平方)", r"(\1\2) ^ 2"),
    (rf"\bcube(?: of)? {_X}|{_X} ?(?:cubed|的?立方)", r"(\1\2) ^ 3"),
    (rf"\b(?:double|twice) {_X}|{_X} ?(?:doubled|翻1?倍)", r"\1\2 * 2"),
    (rf"\btriple {_X}", r"\1 * 3"),
    (rf"\b(?:halve|half) {_X}|{_X} ?(?:halved|的1半|减半)", r"\1\2 / 2"),
    (rf"的{_X}倍", r"* \1"),
    (rf"{_X}% off(?: of)? {_X}", r"\2 - \1%"),
    (r"(?<=[%)]) of |的(?=[\d(])", " * "),
    (r"^(?:add|sum of|total of) (.+ (?:and|to) .+)", lambda m: re.sub(r" (?:and |to )?", " + ", m[1])),
    (r"^(?:subtract|take(?: away)?) (.+?) (?:away from|from|off) (.+)", r"(\2) - (\1)"),
    (r"^(?:multiply|times|product of) (.+?) (?:by|and|with|times) (.+)", r"(\1) * \2"),
    (r"^(?:divide|split) (.+?) (?:by|between) (.+)", r"(\1) / \2"),
    (rf"^take {_X} (?:away|off)$", r"- \1"),
    (r"\b(?:plus|add(?:ed to| on)?)\b|加上?", "+"),
    (r"\b(?:minus|less|subtract|take (?:away|off))\b|减[去掉]?|−", "-"),
    (r"\b(?:times(?: by)?|multipl(?:y|ied) (?:by|with))\b|(?<![a-z])x(?![a-z])|×|乘[以上]?", "*"),
    (r"\b(?:divided? by|over)\b|÷|除以", "/"),
    (r"^(?=[+*/^]|- ?[\d.]+%$)", LAST),
    (rf"^([^%]+?) ?([+-]) ?({NUMBER})%$", r"(\1) * (1 \2 \3 / 100)"),  # "80 plus 10 percent" is 88
    (rf"({NUMBER})%", r"(\1 / 100)"),
]
_FORMULA = re.compile(rf"[0-9.{LAST}()+\-*/^@ ]+")
_OPERATION = re.compile(rf"[0-9{LAST})] ?[-+*/^@]")
# After a number, a recogniser often writes these words with other characters of the same sound.
_MISHEARD = {
    "[家佳嘉]": "加",
    "[剪简捡]": "减",
    "[成城程][以已]": "乘以",
    "[出初处][以已]": "除以",
    "得[一于]": "等于",
}


def formulas_in(said: str) -> list[str]:
    """One for each step of "add 2 and 3, then double it". `a @ n` is the nth root of a."""
    if len(said) > LONGEST:
        return []
    text = said.replace("²", " squared").replace("³", " cubed").replace("’", "'")
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", unicodedata.normalize("NFKC", text).casefold())
    bare_range = re.fullmatch(r"\W*\d+-\d+[.?]?", text)
    if bare_range or _LOOKALIKES.search(text) or re.search(r"^\W*(?:is|are) |\d:\d", text):
        return []
    text = re.sub(r"百分之([\d.零一二两三四五六七八九十百点]+)", r"\1%", text)
    for heard, meant in _MISHEARD.items():
        text = re.sub(rf"(?<=[\d零一二两三四五六七八九十百千万])(?:{heard})(?!$)", meant, text)
    steps = (_formula(step) for step in _THEN.split(_ASKS.sub(" ", text)))
    formulas = [step for step in steps if step is not None]
    return formulas if all(formulas) else []


def _formula(step: str) -> str | None:
    """Empty if the words are not a sum, and None if there are only fillers."""
    if not (
        text := re.sub(r"^and\b", "", _tidy(_FILLERS.sub(" ", re.sub(r"(?<=\d),(?=\d{3}\b)", "", step))))
    ):
        return None
    text = with_numerals(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, _tidy(text))
    if re.fullmatch(rf"- ?{NUMBER}", text) and not re.search(r"negative|负|-\d", step):
        text = f"{LAST} {text}"
    is_sum = _FORMULA.fullmatch(text) and _OPERATION.search(text)
    lone_share = re.fullmatch(rf"\({NUMBER} / 100\)|\(\d+/\d+\)", text)
    return text if is_sum and not lone_share else ""


def _tidy(text: str) -> str:
    return " ".join(text.split())
