"""Makes the last question stand alone. It uses only the messages, so a kept draft is the same reply."""

import re
from collections.abc import Sequence

from agent.documents.index import terms
from agent.text.chat import Message
from agent.text.words import has_chinese

LONGEST_QUESTION = 1000  # characters. Only the end of a longer question is used
MOST_TURNS = 6
MOST_TERMS = 4  # a question with more names its own subject
_OPENING = re.compile(r"^(?:(?:and|but|so|then|also|okay|ok|well|um|uh)\b[, ]+)+", re.IGNORECASE)
_ASKING = r"(?:how (?:many|much|long|often)|who|what|when|where|why|which|how)\b"
_BE, _DO = "is|are|was|were|has|have|had", "do|does|did|can|could|will|would|should|must|may"
_PREPOSITION = "in|on|at|to|for|from|with|by|about|during|after|before|when|if"
_PARTICIPLE = r"\w{3,}ed|held|made|built|born|known|found|written|done|due|taught|paid|kept|sold|given|taken"
_PERSON, _OWNING = ("he", "she", "him", "his", "her"), ("its", "their", "his", "her")
_PRONOUN = re.compile(
    r"\b(?:it(?!\b.* (?:to|that) \w)|its|they|them|their|he|she|him|his|her)\b"  # not "does it take to …"
    rf"|\b(?:that|this|those|these)(?: one)?(?=\?| (?:mean|work|happen|{_PARTICIPLE})\?)",
    re.IGNORECASE,
)
_CHINESE_ASKING = "是|在|有|要|能|会|什么|怎么|如何|为什么|哪|谁|多少|多久|几"
_CHINESE_PRONOUN = re.compile("(?<!其)[它他她]们?|[这那]个(?=是|有|在|怎么|什么)")


def standalone(messages: Sequence[Message]) -> str:
    """The user's last question, tidied, with what it refers to filled in from the turns before it."""
    question = reply = ""
    for message in [m for m in messages if m.role in ("user", "assistant")][-2 * MOST_TURNS :]:
        if message.role == "assistant":
            reply = message.text
        else:
            resolve = _chinese if has_chinese(message.text) else _english
            question, reply = resolve(message.text[-LONGEST_QUESTION:], question, reply), ""
    return question[-LONGEST_QUESTION:]


def _english(text: str, before: str, reply: str) -> str:
    question = _tidied(text)
    if not (subject := _subject(before)):
        return question
    if other := re.fullmatch(r"(?:what|how) about (.+)\?", question, re.IGNORECASE):
        return before.replace(subject, other[1], 1)
    if re.fullmatch(rf"{_ASKING}\?", question, re.IGNORECASE):  # "And when?"
        if rest := re.search(rf"\b(?:{_BE}|{_DO})\b.*", before):
            return f"{question[:-1]} {rest[0]}"
        return f"{question[:-1]} {before.partition(' ')[2]}"
    if re.match(r"\W*and\b", text, re.IGNORECASE) and not re.search(
        rf"\b(?:{_ASKING}|{_BE}|{_DO})\b", question, re.IGNORECASE
    ):  # "And trademarks?"
        return before.replace(subject, question[0].lower() + question[1:-1], 1)
    pronoun = _PRONOUN.search(question)
    if not pronoun or len(terms(question)) > MOST_TERMS or _has_own_subject(question[: pronoun.start()]):
        return question
    word = pronoun[0].lower()
    if (
        word in _PERSON
        and before.startswith("Who")
        and (name := re.match(r"(?:[A-Z][\w.'-]* ?){1,4}", reply))
    ):
        subject = re.split(r"(?<=\w\w)\. ", name[0])[0].strip(" .")
    owning = word in _OWNING and question[pronoun.end()] == " "
    return question[: pronoun.start()] + subject + "'s" * owning + question[pronoun.end() :]


def _has_own_subject(start: str) -> bool:
    """As in "What is a license, and who grants it?" or "Where did Tesla build his laboratory?"."""
    return len(terms(re.sub(_ASKING, "", start, flags=re.IGNORECASE))) > 1


def _tidied(text: str) -> str:
    """A recogniser ends a sentence at each pause, and may write in capitals. The reader is misled by both."""
    text = " ".join(re.sub(r"…|\.{2,}|(?<=[a-z]{3})[.?!](?= )", " ", text).split()).rstrip(" .,?!")
    text = _OPENING.sub("", text.lower() if text.isupper() else text)
    return f"{text[:1].upper()}{text[1:]}?"


def _subject(question: str) -> str:
    """What a question is about: "the exam" in "Where is the exam held?" and in "Who marks the exam?"."""
    text = "" if has_chinese(question) else question.rstrip("?")
    if mine := re.search(rf"\b(?:{_DO}) (?:I|you|we) \w+ (.+)", text, re.IGNORECASE):
        found, verb = mine[1], ""
    elif helper := re.search(rf"(?:\b(?:({_DO})|{_BE})|'s) (.+)", text, re.IGNORECASE):
        found, verb = helper[2], r"\S+" if helper[1] else _PARTICIPLE
    else:
        found, verb = (
            re.sub(
                r"^(?:tell me about|(?:which|what) \w+ \w+ed|(?:who|what) \w+|\w+) ",
                "",
                text,
                flags=re.IGNORECASE,
            ),
            "",
        )
    found = re.split(rf" (?:{_PREPOSITION})\b(?!-)", found)[0]
    return re.sub(rf" (?:{verb})$", "", found) if verb else found


def _chinese(text: str, before: str, _reply: str) -> str:
    question = re.sub("…+|^(?:那么|还有)[，,]?", "", text).strip()
    parts = re.split(_CHINESE_ASKING, before.rstrip("？?。")) if has_chinese(before) else [""]
    if not (subject := parts[0] or re.sub("^.*?了", "", parts[-1])):  # it comes last in "谁发明了电话"
        return question
    if other := re.fullmatch("那?((?:(?!" + _CHINESE_ASKING + ").)+)呢[？?。]?", question):
        return before.replace(subject, other[1], 1)
    if (pronoun := _CHINESE_PRONOUN.search(question)) and pronoun.start() <= 4:
        return question[: pronoun.start()].removeprefix("那") + subject + question[pronoun.end() :]
    if re.match(
        "那?(?:是?谁.{0,3}的|为什么|在哪里?|什么时候|多久)呢?[？?。]?$", question
    ):  # no subject at all
        return subject + question.removeprefix("那")
    return question
