"""Makes the last question stand alone. It uses only the messages, so a kept draft is the same reply.

Only a question with no subject of its own needs the turn before: it has a pronoun there, or is a fragment.
"""

import re
from collections.abc import Sequence

from agent.documents.index import terms
from agent.rag.padding import ASKING, BE, DO, unpadded
from agent.rag.small_talk import kind_of
from agent.text.chat import Message
from agent.text.words import has_chinese

LONGEST_QUESTION = 1000  # characters. Only the end of a longer question is used
MOST_TURNS = 6
MOST_TERMS = 4  # a question with more names its own subject
_PREPOSITION = "in|on|at|to|for|from|with|by|about|during|after|before|when|if"
_PARTICIPLE = r"\w{3,}ed|held|made|built|born|known|found|written|done|due|taught|paid|kept|sold|given|taken"
_PRONOUN = re.compile(
    r"\b(?:(?P<person>he|she|him|his|her)|its|they|them|their"
    r"|it(?!\b.* (?:to|that|if) \w))\b"  # not "does it take to …"
    rf"|\b(?:that|those)(?: one)?(?=\?| (?:mean|work|happen|{_PARTICIPLE})\?)",
    re.IGNORECASE,
)
_NAME = re.compile(r"\b(?:(?:Dr|Prof|Mrs|Mr|Ms|[A-Z])\. )*[A-Z][\w-]+(?: (?:[A-Z]\. )?[A-Z][\w-]+)*")
_CHINESE_ASKING = "是|在|有|要|能|会|什么|怎么|如何|为什么|哪|谁|多少|多久|几"
_CHINESE_PRONOUN = re.compile("(?<![其吉])[它他她]们?|[这那]个(?=是|有|在|怎么|什么)")


def standalone(messages: Sequence[Message]) -> str:
    """The user's last question, tidied, with what it refers to filled in from the turns before it."""
    turns = [m for m in messages if m.role in ("user", "assistant")][-2 * MOST_TURNS :]
    question = subject = person = ""
    for message in turns:
        text = message.text[-LONGEST_QUESTION:]
        if message.role == "assistant":
            if question.startswith("Who"):
                person = person or _name_in(text)
        elif not kind_of(text):
            if has_chinese(text):
                question = _chinese(unpadded(text), question)
            else:
                question = _english(text, question, subject, person)
            if subject in text or subject not in question:  # otherwise it was carried over, and still holds
                subject = _subject(question)
            person = "" if question.startswith("Who ") else _name_in(question.partition(" ")[2])
    return question[-LONGEST_QUESTION:]


def _english(text: str, before: str, subject: str, person: str) -> str:
    question = unpadded(text)
    if not subject:
        return question
    if re.fullmatch(rf"{ASKING}\?", question, re.IGNORECASE):  # "And when?"
        rest = re.search(rf"\b(?:{BE}|{DO})\b.*", before)
        return f"{question[:-1]} {rest[0] if rest else before.partition(' ')[2]}"
    if (pronoun := _PRONOUN.search(question)) and not _has_own_subject(question, pronoun.start()):
        owning = pronoun[0].lower() in ("its", "their", "his", "her") and question[pronoun.end()] == " "
        meant = (pronoun["person"] and person) or subject
        question = question[: pronoun.start()] + meant + "'s" * owning + question[pronoun.end() :]
    if other := re.fullmatch(r"(?:what|how) about (.+)\?", question, re.IGNORECASE):
        return question if pronoun else before.replace(subject, other[1], 1)
    if re.match(r"\W*and\b", text, re.IGNORECASE) and not (
        pronoun or re.search(rf"\b(?:{ASKING}|{BE}|{DO})\b", question, re.IGNORECASE)
    ):  # "And trademarks?"
        return before.replace(subject, question[0].lower() + question[1:-1], 1)
    return question


def _has_own_subject(question: str, pronoun_at: int) -> bool:
    """As in "What is a license, and who grants it?" or "Where did Tesla build his laboratory?"."""
    start = re.sub(ASKING, "", question[:pronoun_at], flags=re.IGNORECASE)
    return len(terms(start)) > 1 or len(terms(question)) > MOST_TERMS


def _name_in(text: str) -> str:
    """The first name. Any word has a capital at the start of a sentence, so a lone one there comes last."""
    names = [name for name in _NAME.finditer(text) if terms(name[0])]
    names.sort(key=lambda name: name.start() == 0 and " " not in name[0] and text[name.end() :][:1] == " ")
    return names[0][0] if names else ""


def _subject(question: str) -> str:
    """What a question is about: "the exam" in "Where is the exam held?" and in "Who marks the exam?"."""
    text = "" if has_chinese(question) else question.rstrip("?")
    if mine := re.search(rf"\b(?:{DO}) (?:I|you|we) \w+ (.+)", text, re.IGNORECASE):
        found, verb = mine[1], ""
    elif helper := re.search(rf"(?:\b(?:({DO})|{BE})|'s) (.+)", text, re.IGNORECASE):
        found, verb = helper[2], r"\S+" if helper[1] else _PARTICIPLE
    else:
        found, verb = (
            re.sub(
                r"^(?:(?:which|what) \w+ \w+ed|(?:who|what) \w+|\w+) ",
                "",
                text,
                flags=re.IGNORECASE,
            ),
            "",
        )
    found = re.split(rf" (?:{_PREPOSITION})\b(?!-)", found)[0]
    return re.sub(rf" (?:{verb})$", "", found) if verb else found


def _chinese(question: str, before: str) -> str:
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
