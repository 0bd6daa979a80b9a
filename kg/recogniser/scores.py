"""How well entities were found. One counts only with its exact words and category."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kg.recogniser.sentences import Entity


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


def score(marked: Sequence[Iterable[Entity]], found: Sequence[Iterable[Entity]]) -> Score:
    wanted, given = ({(at, e) for at, entities in enumerate(side) for e in entities} for side in (marked, found))
    right = len(wanted & given)
    return Score(right / (len(given) or 1), right / (len(wanted) or 1), 2 * right / (len(wanted) + len(given) or 1))
