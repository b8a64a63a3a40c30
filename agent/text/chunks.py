"""Cuts a reply into chunks for the voice while it is still being written.

A cut depends only on the text, not on how it was split into tokens. There is one exception, which saves a
pass of the model: text that stops at a linking word such as "is" is taken to stop at the end of that word.
"""

import re

from agent.text.words import has_words, word_ends

SHORT_SENTENCE_WORDS = 3  # never split
FIRST_CHUNK_WORDS = 3  # from here on, the first chunk may end between two phrases
LONGEST_CHUNK_WORDS = 40

_CLOSERS = "\"'”’)\\]）」』*_"
_SENTENCE_END = re.compile(
    rf"[.!?…]+[{_CLOSERS}]*(?=\s)|[。！？][。！？{_CLOSERS}]*(?=[^。！？{_CLOSERS}])|(?<=\S)(?=[^\S\n]*\n)"
)
_CLAUSE_END = re.compile(r"[,;:](?=\s+[^\s\d])|[，；：、](?=\D)")
_PHRASE_START = re.compile(
    r"(?<=[a-z])(?= (?:and|but|or|so|because|that|which|when|where|while|if|with|for|from|in|on|at|by"
    r"|to|into|about|around|through|during|after|before|between"
    r"|is|are|was|were|has|have|had|will|can)(?: |\Z))"
)
# These lead into a name or a number, so no sentence ends with them.
_TITLE = re.compile(r"\b(?:mrs?|ms|dr|prof|st|mt|vs|e\.g|i\.e|fig|approx|rev|gen|sgt|capt|lt|gov)\.$", re.I)
_INITIAL_OR_ITEM = re.compile(r"(?:(?<![\w.'’°])[A-HJ-Z]|^\s*\d{1,2})\.$")
# These end a sentence only when a capital follows.
_ABBREVIATION = re.compile(
    r"\b(?:[ap]\.m|et al|etc|inc|ltd|co|jr|sr|no|ave|rd|blvd|apt|oz|lbs?|ft|min"
    r"|nos|vol|ch|pp?|ca?|ext|sq|fl|tb?sp|hrs?|sec|corp|dept|tues?|thu(?:rs)?|fri"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$",
    re.I,
)
# The sentence goes on in "the U.S. Army", so these end a sentence only before a word that plainly starts one.
_ACRONYM = re.compile(r"\b(?:[A-Z][a-z]?\.){2,}$")
_SENTENCE_START = re.compile(
    r"(?:The|This|That|It|He|She|We|They|You|I|There|What|Would|Do|But|And|Please)\b"
)
# A number, symbol, Roman numeral or abbreviation is read together with the words beside it.
_PART_OF_FORM = re.compile(r"[\d$€£¥%°+=×÷*/^–]|\s-\s|\b[IVXL]+\b|\w\.")


def _ends_sentence(before: str, after: str) -> bool:
    """False also while `after` is too short to tell."""
    if after.lstrip(" \t\r").startswith("\n"):
        return True
    if _TITLE.search(before) or _INITIAL_OR_ITEM.search(before):
        return False
    if _ABBREVIATION.search(before):
        return after.lstrip()[:1].isupper()
    if _ACRONYM.search(before):
        next_word = re.match(r"\s*(\w+)\W", after)
        return bool(next_word and _SENTENCE_START.match(next_word[1]))
    return True


def sentence_ends(text: str) -> list[int]:
    """The offset after each sentence that is certainly over."""
    ends: list[int] = []
    for mark in _SENTENCE_END.finditer(text):
        sentence = text[ends[-1] if ends else 0 : mark.end()]
        if has_words(sentence) and _ends_sentence(sentence, text[mark.end() :]):
            ends.append(mark.end())
    return ends


def _early_ends(sentence: str) -> list[int]:
    """Where a first chunk can end and still sound natural."""
    words = word_ends(sentence)
    if len(words) <= SHORT_SENTENCE_WORDS:
        return []
    # After a single word the voice would finish speaking before the next chunk is ready.
    clauses = [mark.end() for mark in _CLAUSE_END.finditer(sentence) if mark.end() >= words[1]]
    phrases = [m.end() for m in _PHRASE_START.finditer(sentence) if m.end() >= words[FIRST_CHUNK_WORDS - 1]]
    return clauses + phrases


def _last_plain_gap(sentence: str, words: list[int]) -> int:
    """The last word end within the longest chunk that has a plain word on each side."""
    for index in range(LONGEST_CHUNK_WORDS - 1, LONGEST_CHUNK_WORDS // 2, -1):
        if not _PART_OF_FORM.search(sentence[words[index - 1] : words[index + 1]]):
            return words[index]
    return words[LONGEST_CHUNK_WORDS - 1]


def chunk_end(text: str, *, first: bool, complete: bool) -> int | None:
    """The length of the chunk that `text` starts with, or None while more text is needed."""
    ends = sentence_ends(text)[:1]
    sentence = text[: ends[0]] if ends else text
    if first:
        ends += _early_ends(sentence)
    if len(words := word_ends(sentence)) > LONGEST_CHUNK_WORDS + 1:
        longest = words[LONGEST_CHUNK_WORDS - 1]
        clauses = [mark.end() for mark in _CLAUSE_END.finditer(sentence, 0, longest)]
        ends.append(clauses[-1] if clauses else _last_plain_gap(sentence, words))
    if complete:
        ends.append(len(text))
    return min((end for end in ends if has_words(text[:end])), default=None)
