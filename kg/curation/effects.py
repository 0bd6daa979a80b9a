"""What an edit would do to a report and to the saved cohorts, in a curator's words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kg.archive import Database
from kg.archive.cohorts import Saved
from kg.archive.index import Index
from kg.cohorts.criteria import CriteriaError, Per
from kg.cohorts.labels import parse_with_labels
from kg.cohorts.search import search
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Case, Finding

_AROUND = 50  # characters
_NAMED = 5


class Snippet(NamedTuple):
    before: str
    quote: str
    after: str

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Snippet:
        """Cut between words, on one line."""
        before, after = text[max(0, start - _AROUND) : start], text[end : end + _AROUND]
        before = "… " + before.partition(" ")[2] if start > _AROUND else before
        after = after.rpartition(" ")[0] + " …" if end + _AROUND < len(text) else after
        return cls(*(" ".join(f"|{part}|".split())[1:-1] for part in (before, text[start:end], after)))


class Example(NamedTuple):
    report: str
    before: str
    quote: str
    after: str
    lost: list[str]
    gained: list[str]


class CohortEffect(NamedTuple):
    number: int
    name: str
    hits: int  # now
    gained: int
    lost: int
    examples: list[str]  # reports
    error: str | None = None  # why its criteria could no longer be read


def example(
    report_id: str, text: str, before: Case, after: Case, vocabularies: tuple[Vocabulary, Vocabulary]
) -> Example:
    """The first place at which the findings differ, and the fields that do."""
    old, new = (Counter((each.start, each.end, described(each)) for each in case.findings) for case in (before, after))
    if old == new:
        old, new = (_under(case, vocabulary) for case, vocabulary in zip((before, after), vocabularies, strict=True))
    lost, gained = sorted(old - new), sorted(new - old)
    start, end, _ = (gained or lost or [(0, 0, "")])[0]
    here = ([what for first, last, what in side if first < end and start < last] for side in (lost, gained))
    lost_here, gained_here = here
    for name in sorted(before.fields.keys() | after.fields.keys()):
        was, now = (case.fields[name].value if name in case.fields else None for case in (before, after))
        if was != now:
            lost_here += [f"{name} = {was}"] * (was is not None)
            gained_here += [f"{name} = {now}"] * (now is not None)
    return Example(report_id, *Snippet.of(text, start, end), lost_here, gained_here)


def _under(case: Case, vocabulary: Vocabulary) -> Counter[tuple[int, int, str]]:
    known = ((each, vocabulary.concepts.get(each.concept or "")) for each in case.findings)
    return Counter(
        (each.start, each.end, f"is a {label}") for each, concept in known if concept for label in concept.ancestors
    )


def described(finding: Finding) -> str:
    value = finding.value if finding.kind != "site" else None
    term = finding.concept or (finding.kind if value or finding.kind == "margin" else f"unmatched {finding.kind}")
    return f"{term}{f' {value}' if value is not None else ''}: {finding.status or finding.assertion}"


def cohort_effects(
    database: Database, cohorts: Sequence[Saved], old: Vocabulary, new: Vocabulary, results: Mapping[str, bytes]
) -> list[CohortEffect]:
    """`results` are the changed reports' new entries for the index. Frozen cohorts never change."""
    if not (live := [each for each in cohorts if not each.frozen]):
        return []
    with database.rehearsal():
        index = Index(database)
        before = [_hits(index, each, old) for each in live]
        for report_id, entries in results.items():
            database.rows("UPDATE reports SET results = ? WHERE id = ?", entries, report_id)
        after = [_hits(index, each, new) for each in live]
    effects = []
    for cohort, (was, old_error), (now, error) in zip(live, before, after, strict=True):
        if was != now or (error and not old_error):
            examples = sorted(now - was)[:_NAMED] + sorted(was - now)[:_NAMED]
            effects.append(CohortEffect(*cohort[:2], len(was), len(now - was), len(was - now), examples, error))
    return effects


def _hits(index: Index, cohort: Saved, vocabulary: Vocabulary) -> tuple[set[str], str | None]:
    try:
        return search(index, parse_with_labels(cohort.criteria, vocabulary, index), Per(cohort.per)).ids(), None
    except CriteriaError as error:
        return set(), str(error)
