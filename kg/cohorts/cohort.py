"""The answer to criteria."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from kg.archive.index import Index
from kg.cohorts.cases import Row, rows_of
from kg.cohorts.criteria import OF_THE_REPORT, Criteria, Criterion, Or, Per, as_text, in_words, leaves, replaced
from kg.cohorts.evidence import Evidence, evidence_for
from kg.cohorts.labels import label_evidence, parse_with_labels
from kg.cohorts.parser import parse
from kg.cohorts.search import Hit, count_patients, search
from kg.cohorts.sparql import as_sparql
from kg.graph.aliases import with_stable_names
from kg.graph.results import Scope, scopes_of
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Case, Report

PAGE = 25  # hits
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


@dataclass(frozen=True)
class Source:
    """What cohorts need of a workspace."""

    index: Index
    vocabulary: Vocabulary
    read: Callable[[str], tuple[Report, Case] | None]
    shown: Callable[[Report], str]  # the text as the visitor may see it
    version: str  # of extractor and vocabulary
    stale: Callable[[], int]  # how many reports another version read

    def member(self, hit: Hit) -> Member | None:
        """None for a report that has been deleted since."""
        if not (found := self.read(hit.id)):
            return None
        scopes = [scope for scope in scopes_of(found[1], self.vocabulary) if scope.tumor in (hit.tumors or (0,))]
        return Member(hit, *found, scopes)

    def evidence(self, criteria: Criteria, per: Per, hit: Hit) -> list[Evidence]:
        """Per patient, what the report itself lacks comes from the first of the patient's others that has it."""
        found = {each.criterion: each for each in self._own_evidence(criteria, hit)}
        if per is not Per.PATIENT:
            return list(found.values())
        for criterion in (criterion for criterion, wanted in leaves(criteria) if wanted):
            if criterion.text not in found and (other := self._other_hit(criterion, hit.id)):
                found |= {e.criterion: e._replace(report=other.id) for e in self._own_evidence(criterion, other)}
        return list(found.values())

    def _other_hit(self, criterion: Criterion, report_id: str) -> Hit | None:
        for summary in self.index.summaries(self.index.of_the_same_patient(report_id)):
            heading = [(name, value) for name in OF_THE_REPORT if (value := getattr(summary, name)) is not None]
            for entry in summary.entries:
                if any(map(criterion.accepts, [*heading, *(result[:2] for result in entry.results)])):
                    return Hit(summary.id, (entry.tumor,), False)
        return None

    def _own_evidence(self, criteria: Criteria, hit: Hit) -> list[Evidence]:
        if not (member := self.member(hit)):
            return []
        report = member.report._replace(text=self.shown(member.report))
        return evidence_for(criteria, report, member.case, member.scopes) + label_evidence(
            criteria, report.id, self.index
        )


class Cohort:
    """The reports that match, as of when it was made. Iterating gives their ids, in order."""

    def __init__(self, criteria: str, per: Per | str, source: Source) -> None:
        self.criteria, self.per = " ".join(criteria.split()), Per(per)
        self.tree: Criteria = parse_with_labels(criteria, source.vocabulary, source.index)
        self._source = source
        self._matches = search(source.index, self.tree, self.per)
        self.ids = sorted(self._matches.ids())
        self.reports = len(self.ids)
        self.patient_of = self._matches.table.patient

    @cached_property
    def patients(self) -> int:
        return count_patients(self.ids, self.patient_of)

    @cached_property
    def hits(self) -> list[Hit]:
        return self._matches.hits()

    @property
    def words(self) -> str:
        return f"{_SUBJECTS[self.per]} {in_words(self.tree)}."

    @property
    def sparql(self) -> str:
        return with_stable_names(as_sparql(self.tree, self.per), self._source.vocabulary.aliases)

    @cached_property
    def stale(self) -> int:
        """How many reports were searched as another extractor or vocabulary read them."""
        return self._source.stale()

    def rows(self, hits: Sequence[Hit]) -> Iterator[Row]:
        return rows_of(hits, self._source.index.summaries([hit.id for hit in hits]))

    def facets(self) -> dict[str, list[tuple[str, str, int]]]:
        return self._matches.facets()

    @cached_property
    def asides(self) -> list[Aside]:
        asides, ids = [], set(self.ids)
        for criterion in dict.fromkeys(criterion for criterion, wanted in leaves(self.tree) if wanted):
            for other, why in criterion.kin:
                kin = parse(other, self._source.vocabulary)
                if not search(self._source.index, kin, Per.TUMOR).scopes:
                    continue
                wider = replaced(self.tree, criterion, Or((criterion, kin)))
                if more := len(search(self._source.index, wider, self.per).ids() - ids):
                    message = f"{more:,} more {'report' if more == 1 else 'reports'} would match with {other}, {why}"
                    asides.append(Aside(more, message, as_text(wider)))
        return asides

    def evidence(self, hit: Hit) -> list[Evidence]:
        return self._source.evidence(self.tree, self.per, hit)

    def as_json(self, offset: int = 0, limit: int = PAGE) -> dict[str, Any]:
        """Every hit, so that none is lost to a page's end, with the evidence for `limit` of them."""
        hits = [{"id": key, "tumors": tumors, "unsure": unsure} for key, tumors, unsure in self.hits]
        for hit, line in zip(self.hits[offset : offset + limit], hits[offset:], strict=False):
            line["evidence"] = [
                each._asdict() | {"quotes": [quote._asdict() for quote in each.quotes]} for each in self.evidence(hit)
            ]
        heading = {name: getattr(self, name) for name in ("reports", "patients", "criteria", "per", "words", "sparql")}
        return heading | {"stale": self.stale, "asides": [aside._asdict() for aside in self.asides], "hits": hits}

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return self.reports

    def __repr__(self) -> str:
        return f"<Cohort {self.criteria!r}: {self.reports} reports, {self.patients} patients>"
