"""The answer to criteria."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from kg.archive.index import Index
from kg.cohorts.criteria import Criteria, Or, Per, as_text, in_words, leaves, replaced
from kg.cohorts.evidence import Evidence, evidence_for
from kg.cohorts.parser import parse
from kg.cohorts.search import Hit, search
from kg.cohorts.sparql import as_sparql
from kg.graph.results import Scope, scopes_of
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Case, Report

Reader = Callable[[str], tuple[Report, Case] | None]

_SUBJECTS = {Per.TUMOR: "Reports with a tumor where", Per.REPORT: "Reports where", Per.PATIENT: "Patients where"}


class Aside(NamedTuple):
    """Reports that the criteria leave out, though a user may not expect so."""

    reports: int
    message: str
    criteria: str  # with those reports in


class Member(NamedTuple):
    """A hit with its report."""

    hit: Hit
    report: Report
    case: Case
    scopes: list[Scope]  # those that match


class Cohort:
    """The reports that match, as of when it was made. Iterating gives their ids, in order."""

    def __init__(self, criteria: str, per: Per | str, index: Index, vocabulary: Vocabulary, read: Reader) -> None:
        self.criteria, self.per = " ".join(criteria.split()), Per(per)
        self.tree: Criteria = parse(criteria, vocabulary)
        self._index, self._vocabulary, self._read = index, vocabulary, read
        self._matches = search(index, self.tree, self.per)
        self.ids = sorted(self._matches.ids())
        self.reports = len(self.ids)

    @cached_property
    def patients(self) -> int:
        return self._matches.patients(self.ids)

    @cached_property
    def hits(self) -> list[Hit]:
        return self._matches.hits()

    @property
    def words(self) -> str:
        return f"{_SUBJECTS[self.per]} {in_words(self.tree)}."

    @property
    def sparql(self) -> str:
        return as_sparql(self.tree, self.per)

    def facets(self) -> dict[str, list[tuple[str, str, int]]]:
        return self._matches.facets()

    @cached_property
    def asides(self) -> list[Aside]:
        asides, ids = [], set(self.ids)
        for criterion in dict.fromkeys(criterion for criterion, wanted in leaves(self.tree) if wanted):
            for other, why in criterion.kin:
                kin = parse(other, self._vocabulary)
                if not search(self._index, kin, Per.TUMOR).scopes:
                    continue
                wider = replaced(self.tree, criterion, Or((criterion, kin)))
                if more := len(search(self._index, wider, self.per).ids() - ids):
                    message = f"{more:,} more {'report' if more == 1 else 'reports'} would match with {other}, {why}"
                    asides.append(Aside(more, message, as_text(wider)))
        return asides

    def member(self, hit: Hit) -> Member | None:
        """None for a report that has been deleted since."""
        return member_of(hit, self._read, self._vocabulary)

    def evidence(self, hit: Hit) -> list[Evidence]:
        member = self.member(hit)
        return evidence_for(self.tree, member.report, member.case, member.scopes) if member else []

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return self.reports

    def __repr__(self) -> str:
        return f"<Cohort {self.criteria!r}: {self.reports} reports, {self.patients} patients>"


def member_of(hit: Hit, read: Reader, vocabulary: Vocabulary) -> Member | None:
    if not (found := read(hit.id)):
        return None
    scopes = [scope for scope in scopes_of(found[1], vocabulary) if scope.tumor in (hit.tumors or (0,))]
    return Member(hit, *found, scopes)
