"""What an engine makes of a sentence."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from kg.model import Span, Triple
from kg.text.passage import Passage

Stretch = tuple[int, int]  # its first item and the one after it


class Clause(NamedTuple):
    """An open triple as three stretches of items, any of which may be empty.

    Clauses come in the order of their relations, and may share a subject. An apposition has a subject and an object
    but no relation. It only gives a triple: its items also stand in another clause, whose assertion they share.
    """

    subject: int
    subject_stop: int
    relation: int
    relation_stop: int
    object: int
    object_stop: int
    governs: bool  # the relation is said of the object ("negative for X"), not of the subject ("X is negative in Y")
    main: bool = True  # not a participle or a relative clause that describes its subject

    @property
    def first(self) -> int:
        return min(self.subject, self.relation)

    def triple(self, passage: Passage) -> Triple:
        starts, ends = passage.starts, passage.ends
        subject, subject_stop, relation, relation_stop, first, stop, _, _ = self
        return Triple(
            Span(starts[subject], ends[subject_stop - 1]) if subject < subject_stop else None,
            Span(starts[relation], ends[relation_stop - 1]) if relation < relation_stop else None,
            Span(starts[first], ends[stop - 1]) if first < stop else None,
        )


class Engine(Protocol):
    forks: bool  # it may be used in forked workers

    def identity(self) -> str:
        """Changes with anything outside the code that may change a clause."""

    def check(self) -> None:
        """Raises an EngineError if it lacks something to run."""

    def parse(self, passage: Passage, sentences: Sequence[Stretch]) -> list[list[Clause]]:
        """The clauses of each of a report's sentences."""
