"""Signs, in the words alone, that the speaker has not finished.

A full stop is ignored, because Whisper puts one on nearly anything.
"""

import re

from agent.text.words import comparable, has_words

# A turn looks unfinished if the end detector gives less than this. benchmarks.endpoints measures it.
UNLIKELY_END = 0.001


def _any_of(words: str) -> str:
    return "(?:" + "|".join(words.split()) + ")"


_NEVER_LAST = _any_of(
    "and or but because if unless whether although than um uh er erm uhm a an the my your our their its "
    "every i i'm i'd i'll i've we we're we'd we'll they they're he she it's that's there's what's you're "
    "very just also into onto regarding wanna gonna whose"
)
# These can end a question that opens with a question word: "What is it for?"
_PREPOSITION = _any_of("to for of with at from about by without as in on like via per between")
_AUXILIARY = _any_of(
    "am is are was were be been being do does did have has had can could will would should may might "
    "can't cannot don't doesn't didn't won't haven't hasn't isn't wasn't couldn't not"
)
_WANTS_AN_OBJECT = _any_of(
    "want wanted need needed make making get give tell take put set send find show let add bring buy use "
    "know see check ask trying wondering looking going calling having some any which what how when where why "
    "who so then new"
)
_QUESTION_WORD = _any_of("what what's which who who's where where's how when why")
_PHRASAL = (
    r"(?:log|logged|sign|signed|check|come|get|go|going|turn it|switch it|lights?|hold|hang|dine) (?:in|on)"
)

_COMPLETE = re.compile(
    rf"""
    \b{_PHRASAL.replace(" ", "[ ]")}$
    | \b{_QUESTION_WORD}\ .+\ {_PREPOSITION}$
    | \b(?:what|how|where|who|whatever)\ (?:\S+\ )*(?:to|i|you|we|it|that|this|they)\ (?:can\ |should\ )?
      (?:do|is|are|have|need|want|know|get|use|make)$
    | \b(?:what|which|who)\ (?:\S+\ )?(?:does|did)\ (?:\S+\ ){{1,4}}
      (?:do|have|need|want|know|get|use|make|show|take|give|tell|find|see|check|add)$
    | ^(?:yes|yeah|no|sure|ok|okay)\ (?:i|we|it|you|they)\ {_AUXILIARY}(?:\ not)?$
    | \b(?:i\ don't\ know|i\ see|think\ so|hope\ so|why\ not|of\ course\ not|let\ me\ know|\d+\ am)$
    | ^{_QUESTION_WORD}$
    """,
    re.VERBOSE,
)
_ENGLISH = re.compile(
    rf"""
    (?<!\S)(?: {_NEVER_LAST} | {_PREPOSITION} | {_AUXILIARY} | {_WANTS_AN_OBJECT}
      | (?:can|could|would|will|do|did|if)\ you(?:\ please)? | (?:tell|give|show|send|get|make|brew)\ me
      | (?:to|can\ i|do\ i|could\ i|may\ i)\ (?:open|change|pay|order|book|speak|talk)
      | (?:and|but|because|if|when|that|so)\ it | (?:said|says|think|noticed|seems|so|know)\ that | i\ mean )$
    """,
    re.VERBOSE,
)
# Chinese has no spaces, so a cue may be only the end of a longer word: the 额 of 余额, the 请 of 申请.
_CHINESE_COMPLETE = re.compile(
    _any_of(
        "不[要想是用能会需加]+ 不知道 没有 [重主摘必]要 谢谢你? [现存实]在 [余金限名总]额 [申邀]请 "
        "[功性智技]能 [理思梦感]想 方向 [暖温]和 [参增]加 "
        "(?:再[来要]|[改换]成|取消|就要?|少)(?:一杯|[这那]个)"
    )
    + "$"
)
_CHINESE_LINK = (
    "然后 就是 还有 而且 但是 可是 不过 因为 所以 如果 或者 还是 以及 另外 关于 对于 比如 的话 呃 额 "
    "和 跟 把 被 从 在 给 向"
)
_CHINESE_WANTS_AN_OBJECT = (
    "我想 我要 想要 需要 请问 帮我 给我 告诉我 麻烦 打算 知道 了解 查询 咨询 想问 问一下 "
    "是 想 要 请 帮 有 能 加 [改换][成为到] [想要我再忙]预?[订定](?:一下)? [想要我再][来点买喝办开做]"
)
_CHINESE_OPENS_A_PHRASE = (
    "我 我们 [我你]们?的 那个 这个 [一这那哪]些 一[个张杯份笔家] [订定来要][一两]?[个张杯份] 大概 最近 最好 "
    "如何 是否 能否 怎么 可不可以 能不能 (?<=[我你们])可以 [今明后]天 [早晚]上 [上中下]午 [今明]晚 下个?月 "
    "两 (?<=[我来要订定买点])一"
)
_CHINESE = re.compile(_any_of(f"{_CHINESE_LINK} {_CHINESE_WANTS_AN_OBJECT} {_CHINESE_OPENS_A_PHRASE}") + "$")
_CHINESE_LAST_WORD = re.compile(r"(?:[吗吧呢]|谢谢你?)\W*$")


def unfinished_cue(text: str) -> str | None:
    """The last words of `text`, if they show that more is coming."""
    words = [word for word in comparable(text) if has_words(word)]
    spaced, joined = " ".join(words), "".join(words)
    if _COMPLETE.search(spaced) or _CHINESE_COMPLETE.search(joined):
        return None
    cue = _ENGLISH.search(spaced) or _CHINESE.search(joined)
    return cue[0] if cue else None


def ends_in_a_particle(text: str) -> bool:
    """As a Chinese question or request does. Whisper often leaves out its question mark."""
    return bool(_CHINESE_LAST_WORD.search(text))


def last_word(text: str) -> str:
    return next(word for word in reversed(comparable(text)) if has_words(word))


def left_open(text: str) -> str:
    """`text` without the closing mark that a recogniser gave it."""
    return text.rstrip(" .,;:!?…-—。，、；：！？")


def breaks_off(text: str) -> bool:
    return text.rstrip().endswith(("...", "…", "-", "—", ",", "，", "、"))
