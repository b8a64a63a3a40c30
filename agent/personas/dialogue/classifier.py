"""Tells which group of example sentences a new sentence is most like, by ridge regression.

The scores are near 1 for a group whose examples fit, and near 0 for all groups if the sentence is like none.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Embed = Callable[[str], Floats]
_TOKEN = re.compile(r"<\w+>|[a-z']+|[^\W\d]|[,.;?!，。；？！]")
_NEGATES = re.compile(r"not|never|cannot|\w+n't|dont|cant|wont|[不别没]")


class ByMeaning:
    """Compares sentence embeddings, so it knows paraphrases that share no word with an example."""

    RIDGE, SHARPNESS = 0.1, 3

    def __init__(self, texts: Sequence[str], targets: Floats, embed: Embed) -> None:
        self._embed = lru_cache(maxsize=1024)(embed)  # every draft reads the earlier turns again
        self._vectors = np.array([embed(text) for text in texts])
        self._weights = np.linalg.solve(
            self._likeness(self._vectors) + self.RIDGE * np.eye(len(texts)), targets
        )

    def scores(self, text: str) -> Floats:
        return self._likeness(self._embed(text)) @ self._weights

    def _likeness(self, vectors: Floats) -> Floats:
        return np.asarray(np.exp(self.SHARPNESS * (vectors @ self._vectors.T - 1)))


class ByWords:
    """Compares TF-IDF features: words, pairs of words and pieces of words. It needs no model."""

    RIDGE = 0.3

    def __init__(self, texts: Sequence[str], targets: Floats) -> None:
        rows = [_features(text) for text in texts]
        counts = Counter(feature for features in rows for feature in features)
        self._unseen_idf = math.log(len(rows) + 1)
        self._idf = {feature: math.log((len(rows) + 1) / count) for feature, count in counts.items()}
        columns: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for row, features in enumerate(rows):
            for feature, value in self._vector(features).items():
                columns[feature][row] = value
        sparse = {name: (list(column), np.array(list(column.values()))) for name, column in columns.items()}
        kernel = self.RIDGE * np.eye(len(rows))
        for places, values in sparse.values():
            kernel[np.ix_(places, places)] += np.outer(values, values)
        duals = np.linalg.solve(kernel, targets)
        self._weights = {feature: values @ duals[places] for feature, (places, values) in sparse.items()}
        self._zeros = np.zeros(targets.shape[1])

    def scores(self, text: str) -> Floats:
        known = ((self._weights.get(name), value) for name, value in self._vector(_features(text)).items())
        return sum((value * weights for weights, value in known if weights is not None), self._zeros)

    def _vector(self, features: dict[str, float]) -> dict[str, float]:
        vector = {name: weight * self._idf.get(name, self._unseen_idf) for name, weight in features.items()}
        length = math.hypot(*vector.values()) or 1
        return {name: value / length for name, value in vector.items()}


def _features(text: str) -> dict[str, float]:
    """A word after a negation is a feature of its own, so "do not cancel" is unlike "cancel"."""
    features: dict[str, float] = {}
    words, negated = ["^"], False
    for token in _TOKEN.findall(text):
        if not token[0].isalpha() and token[0] != "<":
            negated = False
        elif _NEGATES.fullmatch(token):
            words.append("not")
            negated = True
        else:
            words.append(token)
            mark = "!" if negated else ""
            features[mark + token] = 1
            pieces = [f" {token} "[at : at + 4] for at in range(len(token) - 1)] if token[0] != "<" else []
            features |= {f"{mark}~{piece}": len(pieces) ** -0.5 for piece in pieces}
    return features | {f"{one} {other}": 0.6 for one, other in pairwise([*words, "$"])}
