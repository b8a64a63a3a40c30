"""Turns a span of a passage into a reply to be spoken. Every word of it is the passage's own."""

import re

from agent.documents.index import terms
from agent.documents.passages import sentences
from agent.text.words import has_chinese, has_words

Range = tuple[int, int]  # a start and an end in a passage's text

QUOTE_WORDS = 24  # a longer sentence loses the clauses that are furthest from the answer
EXPLANATION_WORDS = 45  # the same, for a question that a few words cannot answer
LONGEST_CLAUSE = 32  # words. After a short answer, a quotation that cannot be cut to this is left unsaid
SHORT_ANSWER_WORDS = 8  # a longer answer is not said twice
PHRASE_WORDS = 4  # the same, for an explanation
_YES_OR_NO = re.compile(
    r"(?:is|are|was|were|do|does|did|can|will|should|must) (?!you\b)(?!.* or )", re.IGNORECASE
)
_CLAUSE_END = re.compile(r"[,;:](?= )|(?= [–—] )|(?=—)")
_EXPLAINING = re.compile(
    r"\b(why|explain|describe|define|means?|meant|happens?|difference|purpose)\b"
    r"|\bhow (?!many|much|long|old|often|far|big|large|high)"
    r"|^what(?:'s| is| are) (?:an? |the )?\S+(?: \S+)?(?: for)?$",
    re.IGNORECASE,
)


def sentence_spans(text: str) -> list[Range]:
    spans, start = [], 0
    for sentence in sentences(text):
        if has_words(sentence):
            spans.append(_trimmed(text, start, start + len(sentence)))
        start += len(sentence)
    return spans


def whole_words(text: str, start: int, end: int) -> Range | None:
    """The reader points at tokens, which can be parts of words or numbers. None if there is no word."""
    if not has_words(text[start:end]):
        return None
    if text.count("(", start, end) != text.count(")", start, end):
        start, end = start + (text[start] == "("), end - (text[end - 1] == ")")
    start, end = _trimmed(text, start, end)
    for word in re.finditer(r"[A-Za-zÀ-ž\d]+(?:(?<=\d)[.,]\d+)*", text):
        if word.start() < end and start < word.end():
            start, end = min(start, word.start()), max(end, word.end())
    return start, end


def quote_around(text: str, span: Range, question: str, is_clear: bool = True) -> Range:
    """The span's sentence, or as many of its clauses as are quick to say.

    If the span is not clearly the answer, another sentence may be, so the whole text is said if it fits.
    """
    if (not is_clear or _YES_OR_NO.match(question)) and _words(text) <= EXPLANATION_WORDS:
        return _trimmed(text, 0, len(text))
    own = [(start, end) for start, end in sentence_spans(text) if start < span[1] and span[0] < end]
    first, last = min(own[0][0], span[0]), max(own[-1][1], span[1])
    most = QUOTE_WORDS if is_clear and not _asks_to_explain(question) else EXPLANATION_WORDS
    cuts = [
        mark.end() for mark in _CLAUSE_END.finditer(text, first, last) if not _in_brackets(text[: mark.end()])
    ]
    starts = [first, *(cut for cut in cuts if cut <= span[0])]
    ends = [*(cut for cut in cuts if cut >= span[1]), last]
    fitting = [(start, end) for start in starts for end in ends if _words(text[start:end]) <= most]
    # The sentence's own start is best, since it usually has the subject.
    start, end = max(fitting, key=lambda r: (r[0] == first, r[1] - r[0]), default=(starts[-1], ends[0]))
    start, end = _trimmed(text, start, end)
    return min(start, span[0]), max(end, span[1])


def spoken(question: str, answer: str, quote: str) -> str:
    """The short answer, then the quotation if that adds something. No long run of words is said twice."""
    longest = PHRASE_WORDS if _asks_to_explain(question) else SHORT_ANSWER_WORDS
    adds_little = _words(quote) <= max(_words(answer) + 2, 2 * _words(answer))
    says_nothing_new = set(terms(answer)) <= set(terms(question))  # as "In room" to "Which room?"
    if adds_little or says_nothing_new or _words(answer) > longest or _YES_OR_NO.match(question):
        return ended(quote)
    lead = ended(answer[0].upper() + answer[1:] if answer.split()[0].islower() else answer)
    if _words(quote) > LONGEST_CLAUSE and not _asks_to_explain(question):
        return lead
    if _words(quote.partition(answer)[0]) <= 1:  # the quotation starts with the answer
        return ended(quote)
    return f"{lead} {ended(quote)}"


def whole_or(text: str, quote: str) -> str:
    """The whole passage, if it is short enough to say."""
    return text if _words(text) <= EXPLANATION_WORDS else quote


def _asks_to_explain(question: str) -> bool:
    return _EXPLAINING.search(question.rstrip("?")) is not None


def _in_brackets(before: str) -> bool:
    return before.count("(") > before.count(")")


def _trimmed(text: str, start: int, end: int) -> Range:
    piece, marks = text[start:end], " \n,;:–—，；：、"
    return end - len(piece.lstrip(marks)), start + len(piece.rstrip(marks))


def _words(text: str) -> int:
    return len(text.split())


def ended(text: str) -> str:
    if re.search(r"[.!?。！？][\"'”’)）]*$", text):
        return text
    return text + ("。" if has_chinese(text[-2:]) else ".")
