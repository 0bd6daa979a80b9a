"""The stretches of a report that the vocabulary might learn."""

from collections.abc import Iterator

from kg.archive.phrases import Candidate
from kg.knowledge.knowledge import Knowledge
from kg.model import Case, Kind
from kg.text.passage import Passage

_UNMATCHED = (Kind.DIAGNOSIS, Kind.FEATURE, Kind.MARKER, Kind.PHRASE)


def candidates(passage: Passage, case: Case, knowledge: Knowledge) -> Iterator[Candidate]:
    for finding in case.findings:
        if not finding.concept and finding.kind in _UNMATCHED:
            yield Candidate(finding.start, finding.end, finding.kind.value)


def labels_in(case: Case) -> set[str]:
    """Every concept that a case names, in whatever role."""
    labels = {label for each in case.findings for label in (each.concept, each.site, each.method)}
    labels.update(each.subject.concept for each in case.findings if each.subject)
    labels.update(label for each in case.specimens for label in (each.site, each.procedure))
    labels.update(label for each in case.tumors for label in (each.concept, each.site))
    return {label for label in labels if label}
