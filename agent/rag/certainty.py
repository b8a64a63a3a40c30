"""How sure the librarian is that a passage answers the question, and is not just on its subject.

The weights and limits were fitted on students' questions about course files. docs/rag.md has the figures.
"""

from collections.abc import Sequence

SURE = 4.5  # from here on a draft is said as the answer. Below it, only as the nearest thing found
NEAR = 0.0  # below this it is not said at all
_ENOUGH_PASSAGES = 6
# The logit of an unrelated text, from the English reranker and from the Chinese one.
_UNRELATED = {False: -11.0, True: -8.0}


def lead(relevance: Sequence[float], rank: int, chinese: bool) -> float:
    """How far a passage is ahead of the worst one found. In terse notes, even the right one scores low."""
    rivals = [*relevance, _UNRELATED[chinese]] if len(relevance) < _ENOUGH_PASSAGES else relevance
    return relevance[rank] - min(rivals)


def of_span(answers: float, lead: float, span: float) -> float:
    """`answers` is the judge's logit, and `span` the reader's log probability."""
    return answers + 0.55 * lead + 0.1 * span


def of_sentence(lead: float) -> float:
    """The reader and the judge know only English, so in Chinese the lead decides alone."""
    return lead - 1.5
