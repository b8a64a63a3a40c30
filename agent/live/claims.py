"""Keeps a model from claiming an act that no tool did, or a price that nothing gave.

Text is held only while it could be such a claim. What passes depends on the chat and the text alone, never on
how the text was cut into tokens. This is a check of wording, so an unusual phrase can get past it.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import cache, cached_property
from itertools import pairwise

import regex

from agent.engines.protocols import Chat
from agent.personas.menu import Menu
from agent.personas.slots import normalised
from agent.personas.tools import Tool
from agent.personas.values.day import Day
from agent.text.chat import STILL_RUNNING, ToolCall
from agent.text.numbers import with_digits
from agent.text.words import join

CALL_WITHIN_CHARACTERS = 400  # a model may call the tool after its claim. Beyond this it is stopped
_NOT_DONE = {"en": "Sorry, nothing was done.", "zh": "抱歉，什么都还没有办理。"}
_NOTHING_ELSE = {"en": "Nothing else was done.", "zh": "其他的都没有办理。"}
_NOT_YET = {"en": "That is not done yet.", "zh": "这件事还没有办完。"}
_NO_PRICE = {"en": "Sorry, I don't know that price.", "zh": "抱歉，这个价格我不清楚。"}


def _pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source.replace(" ", r"\x20+"), regex.IGNORECASE)


# For each kind of act: English verbs without a final "e", other participles, and Chinese verbs.
_VERBS = {
    "make": (
        "book|reserv|order|plac|schedul|add",
        "confirmed|(?:made|sent|put in) (?:an?|the|your) (?:booking|reservation|order)",
        "预[订定约]|订|下单|点单|[定点](?=好)|安排|预留|提交",
    ),
    "change": ("chang|updat|mov|reschedul|switch|amend|adjust|edit", "modified", "[更修]?改|更新|换|调整"),
    "cancel": ("cancell?|delet", "called off", "取消|删除|退[订掉]"),
    "any": ("remov", "all set|done|sorted|taken care of", "[办弄](?=[好妥])|搞定"),
}
_READS = _pattern(
    r"(?:read|get|list|find|search|look|check|tell|say|show|give|report|fetch|return|what|current|calculat"
    r"|comput|convert|count|clock)(?:e|s|es|up)?(?![a-z])|(?:the )?(?:time|date|weather|price)\b|查|读|告诉"
)
_DIGITS = (
    r"(?:\d+(?:[.,]\d+)*|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(?:thir|four|for|fif|six|seven|eigh|nine|twen)(?:teen|ty))|[零一二两三四五六七八九十百千]+)"
)
_NUMBER = rf"{_DIGITS}(?:(?:-| | and ){_DIGITS}){{0,4}}"
_CURRENCIES = {"$": r"\$|dollars?|bucks?|usd|美元", "€": "€|euros?|欧元", "£": "£|pounds?|英镑"}
_CURRENCIES["¥"] = r"[¥￥]|yuan|rmb|元|块(?:钱|(?=[\W\d五]))"
_COSTS = r"(?:costs?|(?:price|total) is|comes to) (?:about |only |just )?"
_PRICE = _pattern(
    rf"(?<![a-z\d.])(?:{_COSTS}|(?:that|it)(?:'s| is|'ll be| will be) |[一总]共是?|价格是)?"
    rf"(?:[$€£¥￥]\s?(?<n>{_DIGITS})|(?<n>{_NUMBER})[\x20-]?(?:{'|'.join(_CURRENCIES.values())}|cents?)"
    rf"(?: (?:and )?(?<cents>{_NUMBER}) cents)?|(?<={_COSTS})(?<n>{_NUMBER}))(?![a-z])"
)
_SENTENCE_END = _pattern(
    r"(?:(?<![ap]\.m|\bmr|\bms|\bmrs|\bdr)\.|[!?])[\"”)]?(?=\s)|[。！？\n]"
    r"|(?<=[ap]\.m)\.(?= (?-i:Any|Are|Can|Do|I|May|See|Shall|Should|What|Will|Would|You))"
)
_CLAUSE_END = _pattern(rf"{_SENTENCE_END.pattern}|[,;:](?=\s)|[，；：—–]|\s-\s|\b(?:but|so)\s")
_DENIES = _pattern(
    r"\b(?:not|never|nothing|none|cannot)\s|^\s*no (?!problem|worries)\w|n't\b|没(?!问题)|未|无法|不[能会是]"
)
_SUPPOSES = _pattern(r"\b(?:if|once|when|whether|until|unless|before|after|as soon as)\b|如果|是否|一旦")
_OFFERS = _pattern(
    rf"{_SUPPOSES.pattern}|\b(?:tell me|give me|let me know)\b|告诉我|的话|确认后"
    r"|^(?!.*(?:else|别的|其他)).*[?？]$"
)
_ASKS = _pattern(r"[?？]|[吗呢]\W*$|的话|[以之]后\W*$")
_RECALLS = _pattern(r"\b(?:already|still|earlier|previously)\b|之前|刚才|本来|仍然")
_REQUESTS = _pattern(
    r"^(?!\W*(?:did|is|was|what|when|have you|do i|thank))(?!.*(?:了[吗没]|什么|谢谢)).*"
    rf"(?:\b(?:(?:{'|'.join(verbs for verbs, _, _ in _VERBS.values())})e?|make|another|more|instead|like|want"
    r"|yes|please|go ahead)\b|[订改换要再来加]|取消|删除)"
)
_PLAIN = str.maketrans("’*_", "'  ")  # of the same length, so that offsets hold


async def checked(pieces: AsyncGenerator[str | ToolCall], chat: Chat) -> AsyncGenerator[str | ToolCall]:
    """The reply up to its first false claim. Then its calls, or a correction if it makes none."""
    check = _Check(chat) if any(map(_kind_of, chat.tools)) else None
    called = False
    async with aclosing(pieces):
        async for piece in pieces:
            if not check or isinstance(piece, ToolCall):
                called = True
                yield piece
                continue
            for token in check.read(piece):
                yield token
            if check.has_waited_enough:
                break
    if check:
        for token in check.read("", complete=True):
            yield token
        if check.correction and not called:
            yield check.correction


def _kind_of(tool: Tool) -> str | None:
    """What its name or description says that it does. None if it only reads."""
    for words in (tool.name.replace("_", " "), tool.description):
        if not tool.cues.about and _READS.match(words):
            return None
        for kind, (verbs, _, chinese) in _VERBS.items():
            if regex.match(rf"(?i)(?:{verbs})e?s?\b|{chinese}", words):
                return "cancel" if kind == "any" else kind
    return "other"


@cache
def _claims(kind: str, tools: tuple[Tool, ...]) -> regex.Pattern[str]:
    """How people say that such an act is done, or is being done. Tools' names add verbs and nouns."""
    verbs, participles, chinese = _VERBS[kind]
    names = [tool.name.strip("_").split("_") for tool in tools if _kind_of(tool) == "other"]
    if kind == "any":
        verbs = "|".join([verbs, *(name[0].removesuffix("e") + name[0][-1] + "?" for name in names)])
    nouns = "|".join(["table|booking|reservation|order|appointment", *(name[-1] for name in names)])
    done, words = (
        rf"(?:(?:{verbs})ed|{participles})\b(?! nothing| your mind)",
        r"(?: (?:[\w'-]|[:.]\w|(?<=\.m)\.)+){0,10}?",
    )
    adverbs = r"(?:(?:now|just|already|also|all|still|successfully|been|being|gone ahead and|go ahead and) )*"
    will = rf"(?:(?:i|we)(?:'ll| will|(?:'m| am) going to)|let me) {adverbs}"
    for_you, what = "(?:成功)?(?:[为帮给][您你])?(?:成功)?", r"(?:[把将]\w{1,14}?)?"
    english = [
        rf"(?:i|we)(?:'ve| have)? (?:(?:got )?(?:you|that|it|(?:a|your) (?:{nouns})) )?{adverbs}{done}",
        rf"(?:it|that|this|everything|you|(?:your|(?:the|a) (?:{nouns})){words})"
        rf"(?:'s|'re|'ve| is| are| was| were| has| have) {adverbs}{done}",
        rf"(?:has|have) {adverbs}been {adverbs}{done}|consider it {done}",
        rf"(?<=(?:^|[.!,:—\n])\s*)(?:(?:{nouns})(?:'s|{words}) )?{adverbs}{done}"
        r"(?:\s*[^\w\s]|\s*\n| (?:for|to|at|an?|your?|it)\b)",
        rf"(?<promise>{will}(?:(?:{verbs})e?\b|(?:get|have) (?:that|it|you|your \w+) {done})"
        rf"|(?:i'm|i am|we're|we are) {adverbs}(?:{verbs})ing\b)",
    ]
    mandarin = [
        rf"已经?{for_you}{what}(?:{chinese})",
        rf"{for_you}{what}(?:{chinese})(?:[好妥掉]?[了啦]|成功|完成|[到成为]\w{{1,10}}了)",
        rf"(?<promise>(?:这就|马上|现在就|正在|(?:我[来会]?|(?<=好的，))(?=[为帮给])){for_you}{what}(?:{chinese}))",
    ]
    if kind == "make":
        english += [
            r"(?:i|we)(?:'ve| have)? (?:got |put )?you down\b",
            rf"(?<promise>coming (?:right )?up(?! with)|on (?:its|their) way|(?<=(?:is|are) )on the way"
            r"|(?:will|'ll) be (?:ready|right (?:up|out))\b"
            rf"|{will}(?:get|bring|have) (?:that|it|those|you an?)\b(?! straight| right[:,.]))",
        ]
        mandarin.append("(?<promise>马上就?(?:来|好|送|[为给]您[做送准])|正在(?:为您)?制作)")
    if kind == "change":
        english.append(
            rf"your (?:{nouns}) is now (?:for|at|an?)\b|(?<promise>{will}make (?:that|it) (?:an?|\d))"
        )
    return _pattern(
        rf"(?<![a-z\d'])(?:{'|'.join(english)})|(?:[您你]的\w{{0,14}}?|我们?)?(?:{'|'.join(mandarin)})"
    )


def _price(match: regex.Match[str]) -> tuple[float, str]:
    """Its amount, and its currency if it names one."""

    def value(words: str) -> float:
        total = 0.0
        for part in regex.findall(r"\d+(?:\.\d+)?|hundred|thousand|百|千", with_digits(words.lower())):
            if part[0].isdigit():
                total += float(part)
            else:
                total += (total % 100 or 1) * (100 if part in ("hundred", "百") else 1000) - total % 100
        return total

    amount = value(match["n"].replace(",", "")) + value(match["cents"] or "") / 100
    named = (sign for sign, names in _CURRENCIES.items() if regex.search(names, match[0].lower() + " "))
    return round(amount, 2), next(named, "")


class _Record:
    """What the chat shows to be true."""

    def __init__(self, chat: Chat) -> None:
        self._chat, tools = chat, {tool.name: tool for tool in chat.tools}
        turn = max((at for at, message in enumerate(chat.messages) if message.role == "user"), default=0)
        self._said = chat.messages[turn].text if chat.messages else ""
        facts = chat.sheet.facts if chat.sheet else ()
        self._quotable = [answer for fact in facts for answer in fact.answer.values()]
        self._priced = [m.text for m in chat.messages if m.example or m.role in ("system", "tool")]
        self._priced += [*self._quotable, *(tool.description for tool in chat.tools)]
        self._earlier: dict[str, list[str]] = {kind: [] for kind in _VERBS}
        self.done: set[str] = set()  # the kinds of act that this turn may claim
        self._results: list[str] = []
        self._running = False
        for at, (message, result) in enumerate(pairwise(chat.messages)):
            if not (message.call and (tool := tools.get(message.call.name))):
                continue
            running = result.text == STILL_RUNNING
            self._running |= running
            if at >= turn:
                self._quotable.append(result.text)
            if regex.search(r"(?i)price|cost|total|价", f"{tool.name} {result.text}") and not result.failed:
                self._priced += [f"costs {number}" for number in regex.findall(r"\d[\d.,]*", result.text)]
            # A tool about rows that wrote none has done nothing: "You have no booking to cancel."
            if result.failed or running or (tool.cues.about and result.row is None):
                continue
            kinds = self._kinds(tool, f"{message.call.arguments}" if result.text else None)
            if at >= turn:
                self.done |= kinds
                self._results.append(result.text)
            else:  # only a standing row shows that a booking still holds
                for kind in kinds - ({"make"} if tool.cues.about else set()):
                    self._earlier[kind].append(f"{result.text} {message.call.arguments}")
        abouts = {tool.cues.about.kind: tool.cues.about for tool in chat.tools if tool.cues.about}
        for row in chat.rows:
            described = abouts[row.kind].describe(row.details, chat.language) if row.kind in abouts else ""
            for kind in ("make", "any"):
                self._earlier[kind].append(f"{described} {row.details}")

    def _kinds(self, tool: Tool, arguments: str | None) -> set[str]:
        """The claims that a call makes true. `arguments` is None if it gave no result, so it read nothing."""
        match kind := _kind_of(tool):
            case None:
                return {"any"} if arguments is None else set()
            case "cancel":
                return {"any", "cancel"}
            case "change":
                return {"any", "make", "change"}
        # A tool that is not known by its name could have done whatever has no tool of its own.
        without_tool = {"change", "cancel"} - set(map(_kind_of, self._chat.tools))
        if not regex.search(_VERBS["cancel"][0], f"{tool.description} {arguments}".lower()):
            without_tool -= {"cancel"}
        return {"any", "make"} | (without_tool if kind == "other" else set())

    @cached_property
    def _prices(self) -> set[tuple[float, str]]:
        return {_price(match) for text in self._priced for match in _PRICE.finditer(text + "\n")}

    def has_price(self, match: regex.Match[str]) -> bool:
        amount, currency = _price(match)
        return any(
            amount == known and (sign == currency or not (sign and currency)) for known, sign in self._prices
        )

    def quotes(self, sentence: str) -> bool:
        return any(sentence.strip() in text.translate(_PLAIN) for text in self._quotable)

    def recalls(self, kind: str, sentence: str) -> bool:
        """Whether it repeats what is on record, and is not the answer to a new request."""
        known = self._values(" ; ".join(self._earlier[kind]))
        if not self._earlier[kind] or not self._values(sentence) <= known:
            return False
        return bool(_RECALLS.search(sentence)) or not (
            _REQUESTS.match(self._said) or self._values(self._said) - known
        )

    def _values(self, text: str) -> set[object]:
        text = normalised(text)
        slots = [
            p.slot for tool in self._chat.tools for p in tool.parameters if isinstance(p.slot, Menu | Day)
        ]
        numbers = set(regex.findall(r"\d+", text)) - {"00", "1"}  # "one" is often no number
        return {*numbers, *(mention.value for slot in slots for mention in slot.mentions(text))}

    def in_place_of_an_act(self) -> str:
        language = self._chat.language
        if self._running:
            return _NOT_YET[language]
        return join([*self._results, _NOTHING_ELSE[language]], language) if self.done else _NOT_DONE[language]


class _Check:
    def __init__(self, chat: Chat) -> None:
        self.correction = ""
        self._language, self._record = chat.language, _Record(chat)
        self._patterns = {kind: _claims(kind, chat.tools) for kind in _VERBS if kind not in self._record.done}
        self._patterns["price"] = _PRICE
        self._text = ""
        self._token_ends: list[int] = []
        self._sent = self._safe = self._skip_price = 0

    @property
    def has_waited_enough(self) -> bool:
        return bool(self.correction) and len(self._text) > self._safe + CALL_WITHIN_CHARACTERS

    def read(self, token: str, *, complete: bool = False) -> list[str]:
        """The tokens that can now pass."""
        self._text += token
        self._token_ends.append(len(self._text))
        text = self._text.translate(_PLAIN) + "\n" * complete
        while not self.correction and self._safe < len(self._text) and self._passes(text, complete):
            self._safe += 1
        end = self._safe
        # Tokens are counted, so a held one keeps its space. After a mark the space goes: it ends a chunk.
        if end < len(self._text) and not self.correction and regex.fullmatch(r"\w ", text[:end][-2:]):
            end -= 1
        cuts = sorted({self._sent, end, *(at for at in self._token_ends if self._sent < at < end)})
        if end <= self._sent:
            return []
        self._sent = end
        return [self._text[start:stop] for start, stop in pairwise(cuts)]

    def _passes(self, text: str, complete: bool) -> bool:
        """Whether it is certain that no false claim starts at the next character."""
        at = self._safe
        for kind, pattern in self._patterns.items():
            if kind == "price" and at < self._skip_price:
                continue
            if not (match := pattern.match(text, at, partial=not complete)):
                continue
            ends = _CLAUSE_END if kind == "price" else _SENTENCE_END
            if not (end := ends.search(text, at)):
                return False
            if not (match := pattern.match(text, at, end.end())):
                continue
            if not self._is_true(kind, match, text[: end.end()]):
                unfinished = _last(_SENTENCE_END, text[:at]).strip()
                gap = "… " if unfinished else " " * bool(regex.match(r"[!-~]", text[at - 1 : at]))
                words = _NO_PRICE[self._language] if kind == "price" else self._record.in_place_of_an_act()
                self.correction = gap + words
                return False
            if kind == "price":
                self._skip_price = match.end()  # "25" is not also a price of 5
        return True

    def _is_true(self, kind: str, match: regex.Match[str], text: str) -> bool:
        before = text[: match.start()]
        lead = _last(_CLAUSE_END, before) + match[0]
        if _DENIES.search(lead):
            return True
        if kind == "price":
            return self._record.has_price(match)
        sentence = (_last(_SENTENCE_END, before) + text[match.start() :]).strip()
        end = _CLAUSE_END.search(text, match.end() - 1)
        clause = text[match.start() : end.end() if end else None]
        if _SUPPOSES.search(lead) or _ASKS.search(clause) or self._record.quotes(sentence):
            return True
        return bool(_OFFERS.search(sentence)) if match["promise"] else self._record.recalls(kind, sentence)


def _last(ends: regex.Pattern[str], text: str) -> str:
    return text[max((end.end() for end in ends.finditer(text)), default=0) :]
