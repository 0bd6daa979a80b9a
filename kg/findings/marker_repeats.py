"""Further results of a marker that its sentence names only once: in other cells, or by another test."""

from kg.findings import marker_details as details
from kg.findings.carriers import head_in, subject_at
from kg.findings.marker_results import is_test_result
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PRESENT, Stance
from kg.knowledge import tags as T
from kg.model import Finding, Kind, Subject
from kg.triples.clause import Clause

_NOT_IN = T.pattern("[^MARKER]*? (?:NOT IN | BUT NOT) THE? [MODIFIER CELL TUMOR]* ([CELL TUMOR])")
_OTHER_MATTER = T.pattern("[MARKER CODE MARGIN NODE CONTROL FOR]")


def read_repeats(reading: Reading, at: int, number: int, first: Finding) -> None:
    """Of the marker at an item in the clause with this number, after its `first` result."""
    tags, own = reading.tags, reading.clauses[number]
    if at >= own.subject_stop:
        return
    if first.subject and first.assertion is PRESENT:
        if other := _NOT_IN.match(tags, own.object, reading.sentence.stop):
            reading.claimed.add(other.start(1))
            denial = reading.stance(at)._replace(assertion=ABSENT, cue=(own.relation, other.start(1)))
            _add(reading, at, first, denial, subject_at(reading, other.start(1)), first.method)
    for clause, says in zip(reading.clauses[number + 1 :], reading.said[number + 1 :], strict=True):
        goes_on = clause.subject == own.subject
        if _OTHER_MATTER.search(tags, clause.relation if goes_on else clause.first, clause.object_stop):
            return
        if says is None or not is_test_result(says) or (clause.governs and not clause.main):
            continue
        if goes_on:
            _of_same_marker(reading, at, first, clause, says)
        elif first.subject and not clause.governs:  # "CD3 marks T cells; the large cells are negative"
            cells = head_in(reading, clause.subject, clause.subject_stop)
            if cells is not None and reading.passage.starts[cells] > first.subject.end:
                _add(reading, at, first, says, subject_at(reading, cells), first.method)


def _of_same_marker(reading: Reading, at: int, first: Finding, clause: Clause, says: Stance) -> None:
    """ "… is negative in the tumor and positive in T cells", "… is negative by IHC but amplified by FISH"."""
    method = reading.passage.first_value(T.METHOD, clause.object, clause.object_stop)
    test = says.relation.test if says.relation else None
    if (method and method not in (first.method, "test method")) or (test and test is not first.test):
        _add(reading, at, first, says, first.subject, method)
    elif first.subject and says.assertion is not first.assertion:
        cells = head_in(reading, clause.object, clause.object_stop, any_noun=True)
        subject = subject_at(reading, cells) if cells is not None else None
        if subject and (subject.role or subject.concept not in (None, "cell")):  # not "marking only rare cells"
            _add(reading, at, first, says, subject, first.method)


def _add(reading: Reading, at: int, first: Finding, says: Stance, cells: Subject | None, method: str | None) -> None:
    test = (says.relation.test if says.relation else None) or details.implied_test(reading, first.concept, method)
    reading.add(Kind.MARKER, at, at + 1, says, first.concept, subject=cells, method=method, test=test)
