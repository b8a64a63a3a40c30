"""The words round a claim, which can make it no claim: a denial, a condition, a question, another subject."""

import regex


def pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source.replace(" ", r"\x20+"), regex.IGNORECASE)


SENTENCE_END = pattern(
    r"(?:(?<![ap]\.m|\bmr|\bms|\bmrs|\bdr)\.|[!?])[\"”)]?(?=\s)|[。！？\n]"
    r"|(?<=[ap]\.m)\.(?= (?-i:Any|Are|Can|Do|I|May|See|Shall|Should|What|Will|Would|You))"
)
CLAUSE_END = pattern(rf"{SENTENCE_END.pattern}|[,;:](?=\s)|[，；：—–]|\s-\s|\b(?:but|so)\s")
_NOT = r"(?:\b(?:not|never|nothing|none|cannot)\b|n't\b)"
# Of the words before a claim. A denial counts only if it governs the claim, which "don't worry" does not.
DENIES = pattern(
    rf"(?:{_NOT}|\bno)(?: of| yet| really| quite)? $"
    rf"|{_NOT}.*\b(?:think|believe|say|saying|said|tell|sure|confirm|see|mean|promise|guarantee|claim|true)\b"
    r"|(?:没有?|未|无法|不[能会是]|不代表)说?$"
)
SUPPOSES = pattern(r"\b(?:if|once|when|whether|until|unless|before|after|as soon as)\b|如果|是否|一旦")
OFFERS = pattern(
    rf"{SUPPOSES.pattern}|\b(?:tell me|give me|let me know|just say)\b|告诉我|的话|确认后"
    r"|^(?!.*(?:else|别的|其他)).*[?？]$"
)
# Of the clause that a claim starts: it asks, denies, or tells of a rule or of the past.
TAKES_BACK = pattern(
    rf"[?？]|[吗呢]\W*$|的话|[后时前]\W*$|^(?:\S+ ){{0,12}}?{_NOT}(?: \w+){{0,2}} (?:\w+ed|done|set)\b"
    r"|\b(?:once|as soon as|only (?:when|if|after)|usually|often|always|ago|menu|in (?:19|20)\d\d"
    r"|last (?:year|month|week|spring|summer|autumn|fall|winter))\b|去年|以前|上个?[周月]|菜单|通常"
)
RECALLS = pattern(r"\b(?:already|still|earlier|previously)\b|之前|刚才|本来|仍然")
NAMES_THE_CALLER = pattern(r"\byour?\b|[您你]|\b(?:i|we)\b.*\b(?:table|booking|reservation|order)\b")


def last(ends: regex.Pattern[str], text: str) -> str:
    """The sentence or clause that `text` ends in."""
    return text[max((end.end() for end in ends.finditer(text)), default=0) :]
