"""The grammar of questions, answers, corrections and refusals. All on normalised text."""

import re
from collections.abc import Sequence

from agent.text.words import has_chinese

_FILLERS = r"^\W*(?:(?:and|so|hi|hello|ok|okay|oh|actually|well|um|uh|erm)\W+)*"

QUESTION = re.compile(
    rf"{_FILLERS}(?:(?:what(?! about)|how(?! about)|why|when|where|which|who)\b"
    r"(?!.*\b(?:i'd like|i want|i'll)\b)"
    r"|(?:is|are|was|does|did|do (?:you|i)|have you)\b)|\bhow much\b"
    r"|\bwondering (?:if|whether) (?!(?:i|we|you) c)|多少|什么|哪|怎么|吗|有没有"
)
# It has no subject or verb of its own, or it only insists.
FOLLOWS_UP = re.compile(
    r"^\W*(?:(?:ok|okay|oh|well|so|then)\W+)*(?:"
    r"(?:(?:and )?(?:what|how) about|and|in|for|at|tomorrow|tonight|next)\b"
    r"(?!.*\b(?:what|what's|how|why|who|who's|when|where|which|is|are|do|does|can|tell|you|joke|time|date)\b)"
    r"(?:\W+\w+){0,4}|(?:please|just|can you|take a|have a|make a| )*guess|are you sure|please)\W*$"
    r"|^那?[^你]{1,6}呢\W*$"
)
SUPPOSES = re.compile(r"\b(?:if|in case|later|can i|could i|may i|would|might)\b|如果|以后|能不能")
FORBIDS = re.compile(
    rf"{_FILLERS}(?:please |i )?(?:do not|don'?t|never|no need to)\b(?!.*\b(?:instead|just|mind|forget)\b)"
    r"|^(?:请|我)?(?:不要|别|不用)[改换订]"
)
AGREES = re.compile(
    rf"{_FILLERS}(?:(?:yes|yeah|yep|yup|sure|ok|okay|please|go ahead|go on|do it|mm hm|uh huh"
    r"|correct|right|fine|that's (?:right|fine|it)|sounds good"
    r"|of course|absolutely|perfect)\b|好|是|对|可以|嗯|行|要)"
)
DECLINES = re.compile(
    rf"{_FILLERS}(?:(?:no|nope|nah|please don't|please do not|don't|do not|not|wait)\b|不|别|否|没)"
)
WANTS_NONE = re.compile(r"^\W*(?:no|none|nothing|没有|都?不[要用]了?)(?:\W+(?:thanks|thank you|谢谢))?\W*$")
GIVES_UP = re.compile(
    r"\b(?:never ?mind|forget (?:it|that)|no,? thanks|no,? thank you|(?:cancel|scrap|scratch) that(?=\W*$))\b"
    r"|算了|不用了|不要了"
)
CORRECTS = re.compile(
    r"\b(?:no|sorry|actually|i meant?|make it|make that|scratch that|instead|rather|wait|to)\b|不|改|换|还是"
)
AMENDS = re.compile(r"^\W*(?:(?:no|sorry|actually|wait|i meant?|(?:and )?with)\b(?!.*\bcan i\b)|不|加)")
ANOTHER = re.compile(
    r"\b(?:another|second|also|as well|too|more(?! pe| gu)|again|separate|new|and)\b|再|另|还要|还想"
)
NEGATIVE = re.compile(r"\b(?:no(?= \w)|not|never|cannot|\w+n't|dont|cant|wont)\b|[不别没]")
_CLAUSE_END = re.compile(r"[,.;!?，。；！？](?!\d)|\b(?:so|but|just)\b")
FUNCTION_WORDS = frozenset(
    """
    a an the this that these those my our your his her their its it it's i i'm i'd i'll i've me we we're
    we'd we'll us you he she they them and or but so if then than as at on in by for from to of with without
    about around under up is are am was were be been will would can could may might shall should do does did
    have has had not no yes please pls plz thanks thank thx ta cheers just also too very really some any all
    both each there here now again instead hi hello hey oh ok okay um uh er erm well actually sorry wait
    maybe what when where which who how why want like need get next table booking reservation party name
    wrong right fine great good perfect
    请 吧 就 谢
    """.split()  # noqa: SIM905
)

_NEGATION = re.compile(
    r"""
    (?: \b(?:no|not|without|never|instead\ of|rather\ than|hold\ the|away\ from|anything\ but|cannot|\w+n't
            |remove|drop|skip|lose|(?:take|leave)\ (?:out|off|away))
        (?:\ (?:want|need|like|do|make|manage|drink|put|sit|to|a|an|any|the|my|for|at|by|on|near|add))*
        (?:(?:\ \w+){1,2}\ (?:or|and|nor))?[ ]
      | (?:不[要用是想]?|别|无|去掉)[加放喝坐]?(?:\w{1,3}[和或跟])? )$
    """,
    re.VERBOSE,
)


def is_refused(text: str, start: int, end: int) -> bool:
    if text[:start].endswith(" no ") and re.search(r"\d", text[start:end]):  # "for 5 no 6" corrects the 5
        return False
    return bool(_NEGATION.search(text[max(0, start - 60) : start])) or bool(
        re.match(r" (?:free|out)\b(?! at| on| for)|不要了", text[end:])
    )


def clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if clause.strip()]


def phrases_in(phrases: Sequence[str], text: str) -> list[tuple[int, int]]:
    any_phrase = "|".join(re.escape(p) if has_chinese(p) else rf"\b{re.escape(p)}\b" for p in phrases)
    return [phrase.span() for phrase in re.finditer(any_phrase, text)] if phrases else []


def places_of(phrases: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Where any of the phrases is said, and not refused."""
    return [place for place in phrases_in(phrases, text) if not is_refused(text, *place)]


def blanked(text: str, places: Sequence[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
