"""Which of several tumors a sentence gives a result to: "in part B", "the smaller tumor"."""

from bisect import bisect_left

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import FOCI, Kind

_PART = T.pattern("[PART PIECE] [LETTER NUMBER THE] (?![UNIT TIMES])")
_FOCUS = T.pattern("THE . MODIFIER? [TUMOR CARRIER]")
_WHICH = {"first": FOCI[0], "larger": FOCI[0], "second": FOCI[1], "smaller": FOCI[1]}


def tell_apart(reading: Reading, before: int) -> None:
    """Of the markers that the sentence has added to the `before` findings that there were."""
    passage, tags, first, stop = reading.passage, reading.tags, reading.sentence.first, reading.sentence.stop
    named = (found.end() - 1 for found in _PART.finditer(tags, first, stop))
    parts = {at: label for at in named if (label := passage.quote(at, at + 1)) in reading.specimens}
    described = (found.start() + 1 for found in _FOCUS.finditer(tags, first, stop))
    foci = {at: focus for at in described if (focus := _WHICH.get(passage.quote(at, at + 1).lower()))}
    if not foci and len(set(parts.values())) < 2:
        return
    for number, finding in enumerate(reading.findings[before:], before):
        if finding.kind is Kind.MARKER:
            at = bisect_left(passage.starts, finding.start, first, stop)
            if foci:
                finding = finding._replace(qualifiers=(*finding.qualifiers, _nearest(reading, foci, at)))
            else:
                finding = finding._replace(specimen=_nearest(reading, parts, at))
            reading.findings[number] = finding


def _nearest(reading: Reading, names: dict[int, str], at: int) -> str:
    """The name in the item's own clause, or else the last before it."""
    clause = reading.clauses[reading.clause_at(at)]
    own = [item for item in names if clause.subject <= item < clause.object_stop]
    return names[own[0] if own else max((item for item in names if item < at), default=min(names))]
