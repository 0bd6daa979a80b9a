"""Small learned models, each for one decision. They are tables of weights; benchmarks/train.py makes them."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Protocol

from kg.model import Span


class Decider(Protocol):
    def __call__(self, features: Iterable[str], about: Span) -> str: ...


class LinearModel:
    """The first line names the answers; each other line has a feature and its weight for each of them."""

    def __init__(self, name: str) -> None:
        header, *lines = (files("kg.data.vocab") / "models" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
        self._answers = header.split("\t")[1:]
        rows = (line.split("\t") for line in lines)
        self._weights = {row[0]: tuple(map(float, row[1:])) for row in rows}

    def __call__(self, features: Iterable[str], about: Span) -> str:
        rows = filter(None, map(self._weights.get, ("bias", *features)))
        scores = list(map(sum, zip(*rows, strict=True)))
        return self._answers[scores.index(max(scores))]
