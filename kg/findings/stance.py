"""What a sentence says of one of its items, and the assertion that comes of it."""

from typing import NamedTuple

from kg.knowledge.ontology import Relation
from kg.model import Assertion, Status

PRESENT, ABSENT, POSSIBLE, HISTORY, UNSTATED = Assertion
OPPOSITE = {PRESENT: ABSENT, ABSENT: PRESENT, POSSIBLE: ABSENT, UNSTATED: UNSTATED}


class Stance(NamedTuple):
    assertion: Assertion
    cue: tuple[int, int] | None = None  # the items that say it
    relation: Relation | None = None
    earlier: Assertion | None = None  # HISTORY where it is said of another specimen
    relative: bool = False

    def settled(self, history: bool, tested: bool) -> tuple[Assertion, Status | None]:
        """The assertion, and why it doesn't stand. An earlier negative test is history; "no history of X" is absent."""
        if self.assertion is UNSTATED:
            return UNSTATED, Status.PENDING
        if self.relative:
            return HISTORY if self.assertion is PRESENT else self.assertion, Status.RELATIVE
        if not (history or self.earlier):
            return self.assertion, None
        if self.assertion is ABSENT:
            return HISTORY if tested else ABSENT, Status.EARLIER_NEGATIVE
        if self.assertion is POSSIBLE:
            return (HISTORY, Status.EARLIER_NEGATIVE) if tested else (POSSIBLE, None)
        return HISTORY, None


PLAIN = Stance(PRESENT)
