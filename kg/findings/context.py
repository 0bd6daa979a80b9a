"""What a sentence as a whole says of the findings in it: where they are, and how they bear on earlier ones."""

from bisect import bisect_left

from kg.findings.reading import Reading
from kg.findings.scope import PLAIN
from kg.knowledge import tags as T
from kg.model import ADDED, REVISED, Assertion, Finding, Kind, Section
from kg.text.specimens import side_in

_SIDED_KINDS = (Kind.MARKER, Kind.GRADE, Kind.STAGE, Kind.DIAGNOSIS)
_OF_A_LESION = T.pattern("SIDE [QUALIFIER EDGE WORD]? [SITE TUMOR PIECE PLAIN] | IN THE SIDE | SITE [COMMA OPEN] SIDE")
_LIES_IN = T.pattern(
    "[^VERB TUMOR NODE MARGIN]{0,7}? (?:[OF IN FROM]|INVADES) [THE SIDE AND QUALIFIER EDGE]{0,4} (SITE)"
)
_TITLE = T.pattern(
    "[SIDE AND QUALIFIER THE]* (SITE) [^VERB TUMOR NODE MARGIN RESULT]{0,8}? (?:COLON|DASH|SHOWS|WITH|$)"
)
_TYPE_KEYS = {("histologic", "type"), ("tumor", "type"), ("subtype",), ("type",), ("variant",)}
_ELSEWHERE = T.pattern("[SITE NODE MARGIN]")
_REVISING = frozenset({"revised", "revise", "amended", "corrected", "reclassified", "changed", "instead", "rather"})
_ADDING = frozenset({"also", "separate", "second", "incidental", "incidentally", "another", "addition", "additionally"})
_REVISION_REACH = 15  # items before a sentence, so that its heading counts


def read_context(reading: Reading, before: int) -> None:
    """Complete the findings that the sentence has added to the `before` that there were."""
    sentence, findings = reading.sentence, reading.findings
    tags = reading.tags[sentence.first : sentence.stop]
    if T.DIAGNOSIS not in tags and T.SIDE not in tags:
        return
    for number in range(before, len(findings)):
        finding = findings[number]
        if finding.kind is Kind.DIAGNOSIS and finding.concept and reading.concepts[finding.concept].behavior:
            finding = finding if finding.site else finding._replace(site=_site(reading, finding))
        if finding.kind is Kind.DIAGNOSIS and sentence.section is Section.ADDENDUM:
            finding = finding._replace(qualifiers=finding.qualifiers + _bearing(reading, finding))
        if finding.kind in _SIDED_KINDS and T.SIDE in tags and (side := _side(reading, finding)):
            finding = finding._replace(qualifiers=(*finding.qualifiers, side))
        findings[number] = finding


def _item(reading: Reading, offset: int) -> int:
    return bisect_left(reading.passage.starts, offset, reading.sentence.first, reading.sentence.stop)


def _site(reading: Reading, finding: Finding) -> str | None:
    """The organ that opens the sentence ("Cervix: carcinoma"), or that follows the diagnosis ("… in the cervix")."""
    tags, sentence = reading.tags, reading.sentence
    for found in (
        _TITLE.match(tags, sentence.named, _item(reading, finding.start)),
        _LIES_IN.match(tags, _item(reading, finding.end), sentence.stop),
    ):
        if found and reading.concepts[site := reading.entries[found.start(1)].value].icdo:
            return None if T.INVADES in found[0] and sentence.specimen else site
    return None


def _side(reading: Reading, finding: Finding) -> str | None:
    """The side of the lesion that its clause names, or else the last that its sentence has named before it."""
    sentence, at = reading.sentence, _item(reading, finding.start)
    if not {"left", "right", "bilateral"}.isdisjoint(finding.qualifiers) or sentence.section is Section.GROSS:
        return None
    sided = list(_OF_A_LESION.finditer(reading.tags, sentence.named, sentence.stop))
    if not sided or not reading.clauses or T.NODE in reading.tags[sentence.named : sentence.stop]:
        return None
    clause = reading.clauses[reading.clause_at(at)]
    own = [found for found in sided if min(clause.subject, clause.relation) <= found.start() < clause.object_stop]
    earlier = [found for found in sided if found.start() < at]
    near = own or earlier[-1:]
    sides = {side_in(reading.passage, *found.span()) for found in near}
    both = any(reading.tags[found.start() - 2 : found.start()] == T.SIDE + T.AND for found in near)
    if len(sides) > 1 or both:
        return "bilateral" if finding.kind is Kind.DIAGNOSIS and both else None
    return sides.pop() if sides else None


def _bearing(reading: Reading, finding: Finding) -> tuple[str, ...]:
    """Whether an addendum's diagnosis is said to replace the earlier one, or is about something else."""
    sentence = reading.sentence
    words = reading.words(sentence.first, sentence.stop)
    denied_elsewhere = finding.assertion is Assertion.ABSENT and _ELSEWHERE.search(
        reading.tags, sentence.named, sentence.stop
    )
    if not words.isdisjoint(_ADDING):
        return (ADDED,)
    if not _REVISING.isdisjoint(words | reading.words(max(0, sentence.first - _REVISION_REACH), sentence.first)):
        return (REVISED,)
    return (ADDED,) if denied_elsewhere or "residual" in finding.qualifiers else ()


def read_type(reading: Reading) -> None:
    """ "Histologic type: papillary" narrows the cancer that the report has named."""
    sentence, entries = reading.sentence, reading.entries
    first = sentence.first
    key = first - 2 if reading.tags[first - 1] == T.COLON else first - 1
    if entries[key].words not in _TYPE_KEYS or T.DIAGNOSIS in reading.tags[first : sentence.stop]:
        return
    named = (
        f.concept
        for f in reversed(reading.findings[-40:])
        if f.kind is Kind.DIAGNOSIS and f.assertion is Assertion.PRESENT
    )
    cancer = next((label for label in named if label and reading.concepts[label].behavior == "malignant"), None)
    stop = min(sentence.stop, first + 5)
    if cancer and not {T.NO, T.NOT, T.COLON, T.HEDGE, T.OR} & set(reading.tags[first:stop]):
        narrowed = reading.knowledge.narrower.narrow(cancer, (cancer.rpartition(" ")[2],), reading.words(first, stop))
        if narrowed != cancer and reading.concepts[narrowed].behavior == "malignant":
            reading.add(Kind.DIAGNOSIS, first, stop, PLAIN, narrowed)
