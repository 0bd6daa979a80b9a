"""Why a report is a hit: the findings behind each criterion, with the words around them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg.cohorts.criteria import OF_THE_REPORT, Criteria, Criterion, leaves
from kg.graph.results import Doubt, Scope
from kg.model import Case, Report, Section

_REACH = 70  # characters on each side of a finding
# A line that goes on in small letters was only wrapped.
_SENTENCE_END = re.compile(r"[.;](?=\s)|\n(?![ \t]*[a-z(])")
_BULLET = re.compile(r"\A\s*(?:[-*•]\s+)?")
_VERDICTS = (Section.DIAGNOSIS, Section.SYNOPTIC, Section.ADDENDUM)  # their quotes come first
_DOUBTS = {
    Doubt.WHOSE: "the report doesn't say which tumor this is about",
    Doubt.CONTRADICTED: "the report also gives the opposite result",
}


class Quote(NamedTuple):
    finding: int  # its index in the report's findings
    assertion: str
    start: int
    end: int
    before: str
    text: str
    after: str


class Evidence(NamedTuple):
    criterion: str
    holds: bool  # under `not`, a criterion doesn't hold; its quotes then say something else of the same term
    quotes: tuple[Quote, ...]
    doubt: str | None
    report: str | None = None  # per patient: the other report that the quotes are from
    note: str | None = None  # of a label, in place of quotes: who or what gave it


def evidence_for(criteria: Criteria, report: Report, case: Case, scopes: Sequence[Scope]) -> list[Evidence]:
    """For each criterion that the hit rests on. `scopes` are those that match."""

    def weight(index: int) -> tuple[bool, int]:
        return case.findings[index].section not in _VERDICTS, index

    found = {}
    heading = [(name, value) for name in OF_THE_REPORT if (value := getattr(report, name)) is not None]
    for criterion, wanted in leaves(criteria):
        if criterion.label:
            continue
        indexes, doubts = set(), []
        for scope in scopes:
            for result in filter(criterion.accepts, scope.results):
                indexes.update(scope.results[result])
                doubts.append(scope.doubts.get(result, Doubt.NONE))
        holds = bool(doubts) or any(map(criterion.accepts, heading))
        if holds != wanted:
            continue
        if not holds:
            indexes.update(_contrary(criterion, scopes))
        quotes = tuple(quote(report.text, case, index) for index in sorted(indexes, key=weight))
        name = criterion.text if holds else f"not {criterion.text}"
        found[name] = Evidence(name, holds, quotes, _DOUBTS.get(min(doubts, default=Doubt.NONE)))
    return list(found.values())


def _contrary(criterion: Criterion, scopes: Sequence[Scope]) -> Iterator[int]:
    for scope in scopes:
        for result in scope.stated:
            if result[1] in criterion.values:
                yield from scope.results[result]


def quote(text: str, case: Case, index: int) -> Quote:
    """A finding within its sentence, or as much of that as is near."""
    finding = case.findings[index]
    start, end = finding.start, finding.end
    cue = finding.cue or finding
    # The words that decided the assertion belong to the evidence, even from the far end of a long list.
    first = max(0, min(start - _REACH, max(cue.start - 10, start - 3 * _REACH)))
    last = max(end + _REACH, min(cue.end + 10, end + 3 * _REACH))
    opening = [found.end() for found in _SENTENCE_END.finditer(text, first, max(first, min(start, cue.start)))]
    closing = _SENTENCE_END.search(text, min(last, max(end, cue.end)), last)
    before = text[opening[-1] if opening else first : start]
    after = text[end : closing.end() if closing else last]
    if not opening and first:
        before = "…" + re.sub(r"^\S*", "", before)
    if not closing and last < len(text):
        after = re.sub(r"\S*\Z", "", after) + "…"
    parts = (re.sub(r"\s+", " ", part) for part in (_BULLET.sub("", before), text[start:end], after.rstrip()))
    return Quote(index, finding.status or finding.assertion, start, end, *parts)
