"""Criteria as a tree, which can be written back as criteria or in plain words."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from kg.errors import PathKGError
from kg.graph.results import Result, Value

SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
OF_THE_REPORT = ("date", "sex", "age")  # edges that start at the report, and hold for each of its tumors


class CriteriaError(PathKGError):
    """Criteria can't be read. `suggestions` are the whole criteria again, each with a near term in its place."""

    def __init__(self, message: str, suggestions: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.suggestions = suggestions


class Per(StrEnum):
    """What all the criteria must hold of."""

    TUMOR = "tumor"
    REPORT = "report"
    PATIENT = "patient"

    @classmethod
    def _missing_(cls, value: object) -> Per:
        raise CriteriaError("per is tumor, report or patient")


class OfLabel(NamedTuple):
    name: str
    sign: str
    gold: bool  # only a person's answer counts


@dataclass(frozen=True)
class Criterion:
    """Holds where one of the `edges` leads to one of the `values`, or to a value within all the `bounds`."""

    words: str
    edges: tuple[str, ...]
    values: tuple[Value, ...] = ()
    bounds: tuple[tuple[str, Value], ...] = ()
    text: str = ""  # as it was typed
    kin: tuple[tuple[str, str], ...] = ()  # criteria that it leaves out though a user may not expect so, and why
    label: OfLabel | None = None  # then the values are its answers

    def accepts(self, result: Result) -> bool:
        edge, value = result
        if edge not in self.edges or (self.values and value not in self.values):
            return False
        return all(SIGNS[sign](value, bound) for sign, bound in self.bounds)


@dataclass(frozen=True)
class Not:
    part: Criteria


@dataclass(frozen=True)
class And:
    parts: tuple[Criteria, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Criteria, ...]


Criteria = Criterion | Not | And | Or


def leaves(criteria: Criteria, wanted: bool = True) -> Iterator[tuple[Criterion, bool]]:
    """Each criterion, and whether a hit wants it to hold."""
    if isinstance(criteria, Criterion):
        yield criteria, wanted
    elif isinstance(criteria, Not):
        yield from leaves(criteria.part, not wanted)
    else:
        for part in criteria.parts:
            yield from leaves(part, wanted)


def replaced(criteria: Criteria, old: Criterion, new: Criteria) -> Criteria:
    if isinstance(criteria, Criterion):
        return new if criteria == old else criteria
    if isinstance(criteria, Not):
        return Not(replaced(criteria.part, old, new))
    return type(criteria)(tuple(replaced(part, old, new) for part in criteria.parts))


def as_text(criteria: Criteria) -> str:
    return _written(criteria, lambda criterion: criterion.text, "not {}")


def in_words(criteria: Criteria) -> str:
    return _written(criteria, lambda criterion: criterion.words, "it is not stated that {}")


def _written(criteria: Criteria, leaf: Callable[[Criterion], str], denial: str) -> str:
    def inner(part: Criteria) -> str:
        written = _written(part, leaf, denial)
        return f"({written})" if isinstance(part, And | Or) and type(part) is not type(criteria) else written

    if isinstance(criteria, Criterion):
        return leaf(criteria)
    if isinstance(criteria, Not):
        return denial.format(inner(criteria.part))
    return (" and " if isinstance(criteria, And) else " or ").join(map(inner, criteria.parts))
