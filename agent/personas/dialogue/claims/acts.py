"""How people say that an act is done for the caller."""

from functools import lru_cache

import regex

from agent.personas.dialogue.claims.clauses import pattern
from agent.personas.slots import Menu
from agent.personas.tools import Tool

# For each kind of act: English verbs without a final "e", other participles, and Chinese verbs.
VERBS = {
    "make": (
        "book|reserv|order|plac|schedul|add",
        "confirmed|locked in|noted down",
        "预[订定约]|订|下单|点单|[定点](?=[好上])|安排|预留|留(?=好)|提交",
    ),
    "change": (
        "chang|updat|mov|reschedul|switch|swapp?|amend|adjust|edit|push|bump",
        "modified",
        "[更修]?改|更新|换|调整",
    ),
    "cancel": ("cancell?|delet", "called off", "取消|删除|退[订掉]"),
    "any": ("remov", "all set|done|sorted|taken care of", "[办弄](?=[好妥])|搞定"),
}
_READS = pattern(
    r"(?:read|get|list|find|search|look|check|tell|say|show|give|report|fetch|return|what|current|calculat"
    r"|comput|convert|count|clock)(?:e|s|es|up)?(?![a-z])|(?:the )?(?:time|date|weather|price)\b|查|读|告诉"
)
_ROWS = "table|booking|reservation|order|appointment|drink|seat|spot"
_WORD = r"(?:[\w'-]|[:.]\w|(?<=\.m)\.)+"
_DETAILS = rf"(?: (?:for|at|by|on|in|under|of|with|to\w+)(?: {_WORD}){{0,9}}?)?"
_ADVERBS = (
    r"(?:(?:now|just|already|also|all|still|successfully|officially|been|being|(?:gone|go|went) ahead and) )*"
)
_WILL = rf"(?:(?:i|we)(?:'ll| will|(?:'m| am) going to)|let me) {_ADVERBS}"
_SENTENCE_START = r"(?<=(?:^|[.!,:—\n])\s*)"


def kind_of(tool: Tool) -> str | None:
    """What its name or description says that it does. None if it only reads."""
    for words in (tool.name.replace("_", " "), tool.description):
        if tool.read_only or (not tool.cues.about and _READS.match(words)):
            return None
        for kind, (verbs, _, chinese) in VERBS.items():
            if regex.match(rf"(?i)(?:{verbs})e?s?\b|{chinese}", words):
                return "cancel" if kind == "any" else kind
    return "other"


@lru_cache(maxsize=256)
def claims_of(kind: str, tools: tuple[Tool, ...]) -> regex.Pattern[str]:
    """The group `promise` is an act that is about to be done. Tools' names add verbs and nouns."""
    verbs, participles, chinese = VERBS[kind]
    names = [tool.name.strip("_").split("_") for tool in tools if kind_of(tool) == "other"]
    if kind == "any":
        verbs = "|".join([verbs, *(name[0].removesuffix("e") + name[0][-1] + "?" for name in names)])
    menus = [each.slot for tool in tools for each in tool.parameters if isinstance(each.slot, Menu)]
    items = {item.split()[-1] for menu in menus for item in menu.items}
    nouns = "|".join([_ROWS, *map(regex.escape, sorted({*items, *(name[-1] for name in names)}))])
    english = _english(kind, verbs, participles, rf"(?:{nouns})")
    return pattern(rf"(?<![a-z\d'])(?:{'|'.join(english)})|{'|'.join(_mandarin(kind, chinese))}")


def _english(kind: str, verbs: str, participles: str, noun: str) -> list[str]:
    done = rf"(?:(?:{verbs})ed|{participles})\b"
    row = rf"(?:your|the|that|an?|one|to(?:day|night|morrow)'s) (?:{_WORD} ){{0,3}}?{noun}"
    rows = rf"(?:{row}|(?:your|both|two|three|four|\d+) (?:{_WORD} ){{0,3}}?{noun}s)\b"
    # What follows the verb tells "I moved your table" from "We moved to Main Street".
    it = rf"(?:{rows}|(?:it|that|this|those|them|you|everything)\b(?! \w+ing))"
    to_it = rf"(?=\s*[^\w\s]|\s*\n| {it}| (?:for|to|at) (?:you|\d)| the (?:time|day|date|name|size)\b)"
    forms = [
        rf"(?:i|we)(?:'ve| have)? (?:{_ADVERBS}{done}{to_it}|(?:got )?{it} {_ADVERBS}{done})",
        rf"(?:(?:it|that|this|everything|{rows}{_DETAILS})(?:'s| is| are| was| were| has| have)"
        rf"|you(?:'re| are|(?:'ve| have) been)) {_ADVERBS}{done}|consider it {done}",
        rf"{_SENTENCE_START}(?:{noun}(?:'s|{_DETAILS}) )?{_ADVERBS}{done}"
        rf"(?:{to_it}|(?= (?:for|to|at)\b))",
        rf"(?<promise>{_WILL}(?:(?:{verbs})e?{to_it}|(?:get|have) {it} {done})"
        rf"|(?:i'm|i am|we're|we are) {_ADVERBS}(?:{verbs})ing(?= {it})"
        rf"|{_SENTENCE_START}(?:{verbs})ing {it}(?: for you)? now)",
    ]
    if kind == "make":
        forms += [
            rf"(?:i|we)(?:'ve| have)? {_ADVERBS}(?:(?:got |put )?you (?:down|in for)\b"
            rf"|(?:made|put in) (?:an?|the|your) (?:booking|reservation|order)|(?:sent|put|rung) {it}"
            r"(?: (?:over|through|in|up|to)\b|(?=\s*[^\w\s])))",
            rf"(?<promise>coming (?:right )?up(?=\s*[^\w\s])|{it}(?:'s| is| are) (?:on (?:its|their|the) way"
            rf"|(?<=order.{{0,4}})in(?=\s*[^\w\s]))|{it}(?: will|'ll) be (?:ready|waiting|right (?:up|out))\b"
            rf"|{_WILL}(?:get|bring|have) (?:that|it|those|you an?)\b(?! straight| right[:,.]))",
        ]
    if kind == "change":
        forms.append(rf"your {noun} is now (?:for|at|an?)\b|(?<promise>{_WILL}make (?:that|it) (?:an?|\d))")
    return forms


def _mandarin(kind: str, verbs: str) -> list[str]:
    # A claim starts with its clause, with the caller or with the row: "聚会取消了" is about something else.
    row = r"(?:预[订定约]|订[单位座]|座位|位[子置]|桌子?|时间|人数)"
    start = rf"(?:(?<!\w)(?:我们?)?|(?:[您你]的\w{{0,12}}?)?{row}|(?=(?:已经?)?(?:成功)?[为帮给][您你]))"
    for_you, what = "(?:成功)?(?:[为帮给][您你])?(?:成功)?", r"(?:[把将]\w{1,14}?)?"
    forms = [
        rf"{start}已经?{for_you}{what}(?:{verbs})",
        rf"{start}{for_you}{what}(?:{verbs})(?:[好妥掉上]?[了啦]|(?:成功|完成)(?![后之以时的])|[到成为]\w{{1,10}}了)",
        rf"(?:我们?)?(?<promise>(?:这就|马上|现在就|正在|(?:我[来会]?|(?<=好的，))(?=[为帮给]))"
        rf"{for_you}{what}(?:{verbs}))",
    ]
    if kind == "make":
        forms.append("(?<promise>马上就?(?:来|好|送|[为给]您[做送准])|正在(?:为您)?制作)")
    return forms
