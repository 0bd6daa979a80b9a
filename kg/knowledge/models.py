"""Small learned models, each for one decision. They are tables of weights; benchmarks/train.py makes them."""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import repeat
from typing import Protocol

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry
from kg.model import Span

NO_CHOICE = ""
_BITS = 32
_BY_TAG = T.NUMBER + T.COUNT + T.DIAGNOSIS + T.LETTER + T.ROMAN


class Decider(Protocol):
    def __call__(self, features: Iterable[str], about: Span) -> str: ...


class LinearModel:
    """The first line names the answers; each other line has a feature and its weight for each of them."""

    def __init__(self, name: str) -> None:
        header, *rows = read_model(name)
        self._answers = header[1:]
        # A feature's weights are packed into one integer, so that one call of `sum` adds up all the answers' scores.
        self._weights = {
            feature: sum(round(100 * float(weight)) << (_BITS * place) for place, weight in enumerate(weights))
            for feature, *weights in rows
        }
        self._start = self._weights["bias"] + sum(
            1 << (_BITS * place + _BITS - 1) for place in range(len(self._answers))
        )
        self._unpack = struct.Struct(f"<{len(self._answers)}I")

    def __call__(self, features: Iterable[str], about: Span) -> str:
        total = sum(map(self._weights.get, features, repeat(0)), self._start)
        scores = self._unpack.unpack(total.to_bytes(self._unpack.size, "little"))
        return self._answers[scores.index(max(scores))]


def word_features(words: frozenset[str], place: str) -> Callable[[Entry], str]:
    """How a model sees an item. Only words of the lexicon show, so that a model holds no text of any report."""

    @lru_cache(1 << 14)
    def feature(entry: Entry) -> str:
        shown = entry.tag not in _BY_TAG and entry.words[-1] in words
        return f"{place} {entry.words[-1] if shown else T.NAMES[entry.tag]}"

    return feature


class Chooser(Protocol):
    def __call__(self, candidates: Mapping[str, Sequence[str]]) -> str: ...


class Ranker:
    """Picks the candidate whose features weigh most; benchmarks/train_case.py makes the weights.

    The answer is `NO_CHOICE` where the best is not ahead of the next by `lead`, in log odds.
    """

    def __init__(self, name: str, lead: float = 0.0) -> None:
        self._weights = {feature: float(weight) for feature, weight in read_model(name)[1:]}
        self._lead = lead

    def __call__(self, candidates: Mapping[str, Sequence[str]]) -> str:
        scores = {name: sum(map(self._weights.get, own, repeat(0.0))) for name, own in candidates.items()}
        best, *others = sorted(scores, key=lambda name: -scores[name])
        return NO_CHOICE if others and scores[best] - scores[others[0]] < self._lead else best


def read_model(name: str) -> list[list[str]]:
    lines = (files("kg.data.vocab") / "models" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]
