"""What a sentence as a whole says of the findings in it: where they are, and how they bear on earlier ones."""

from bisect import bisect_left, bisect_right

from kg.findings.foci import tell_apart
from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.knowledge.vocabulary import Concept
from kg.model import ADDED, REVISED, Assertion, Finding, Kind, Section, Test
from kg.text.specimens import side_in

_SIDED_KINDS = (Kind.MARKER, Kind.GRADE, Kind.STAGE, Kind.DIAGNOSIS)
_OF_A_LESION = T.pattern(
    "SIDE [QUALIFIER EDGE WORD]? [SITE TUMOR PIECE PLAIN] | IN THE SIDE | SITE [COMMA OPEN] SIDE| SIDE COLON"
)
_LIES_IN = T.pattern(
    "[^VERB TUMOR NODE MARGIN]{0,7}? (?:[OF IN FROM]|INVADES) [THE SIDE AND QUALIFIER EDGE]{0,4} (SITE)"
)
_TITLE = T.pattern(
    "[SIDE AND QUALIFIER THE]* (SITE) [^VERB TUMOR NODE MARGIN RESULT]{0,8}? (?:COLON|DASH|SHOWS|WITH|$)"
)
_MEASURED = T.pattern("(?:BE|SIZE) COMPARE? NUMBER")
_ELSEWHERE = T.pattern("[SITE NODE MARGIN]")
_REVISING = frozenset(
    {"revised", "revise", "amended", "corrected", "reclassified", "correction", "changed", "instead", "rather"}
)
_ADDING = frozenset(
    {"also", "separate", "second", "incidental", "incidentally", "another", "addition", "additionally", "component"}
)
_OF_COPIES = frozenset({"amplification", "isAmplified", "isUnamplified"})
_REFLEX = T.pattern("""
    [^MARKER]{1,14} [COMMA SEMICOLON OPEN SLASH AND BUT] [IN BY]? THE? [WORD QUALIFIER PLAIN]? (METHOD)
    (?: (?:PLAIN | THE MARKER | BE RESULT AND)? [BE COLON]* NOT? RESULT | [PLUS MINUS DASH] (?=$|[COMMA CLOSE]) )
""")
_SIGNS = {T.PLUS: Assertion.PRESENT, T.MINUS: Assertion.ABSENT, T.DASH: Assertion.ABSENT}
_IN_SITU = "in situ hybridization"
_RESOLVED = {  # by the relation, and whether it is denied
    ("isPositive", False): Assertion.PRESENT, ("isAmplified", False): Assertion.PRESENT,
    ("isNegative", False): Assertion.ABSENT, ("isUnamplified", False): Assertion.ABSENT,
    ("isAmplified", True): Assertion.ABSENT,
}  # fmt: skip
_RECENT = 40  # findings
_REVISION_REACH = 15  # items before a sentence, so that its heading counts


def read_context(reading: Reading, before: int) -> None:
    """Complete the findings that the sentence has added to the `before` that there were."""
    sentence, findings = reading.sentence, reading.findings
    tags = reading.tags[sentence.first : sentence.stop]
    if T.MARKER in tags:
        tell_apart(reading, before)
        read_reflex_test(reading, before)
    if T.DIAGNOSIS not in tags and T.SIDE not in tags:
        return
    for number in range(before, len(findings)):
        finding = findings[number]
        if finding.kind is Kind.DIAGNOSIS and finding.concept and reading.concepts[finding.concept].behavior:
            finding = finding._replace(site=finding.site or _site(reading, finding), concept=_meant(reading, number))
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


def _meant(reading: Reading, number: int) -> str | None:
    """After nothing but in situ disease, "the carcinoma" is that disease and no invasive one."""
    finding = reading.findings[number]
    at = _item(reading, finding.start)
    words = reading.entries[at].words
    measured = reading.passage.starts[at] == finding.start and _MEASURED.match(reading.tags, at + 1)
    if not (reading.tags[at - 1] == T.THE or measured) or len(words) > 1 or reading.passage.ends[at] != finding.end:
        return finding.concept
    earlier = [concept for concept in _diagnosed(reading, number) if concept.behavior in ("in situ", "malignant")]
    if earlier and all(concept.behavior == "in situ" for concept in earlier) and words[0] in earlier[0].label:
        return earlier[0].label
    return finding.concept


def _diagnosed(reading: Reading, stop: int) -> list[Concept]:
    """What has lately been diagnosed, the latest first."""
    recent = reversed(reading.findings[max(0, stop - _RECENT) : stop])
    found = (f.concept for f in recent if f.kind is Kind.DIAGNOSIS and f.assertion is Assertion.PRESENT)
    return [reading.concepts[label] for label in found if label]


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
    in_general = reading.passage.text[finding.start : finding.end].lower().endswith("mas")  # "most gliomas"
    if in_general or not words.isdisjoint(_ADDING):
        return (ADDED,)
    if not _REVISING.isdisjoint(words | reading.words(max(0, sentence.first - _REVISION_REACH), sentence.first)):
        return (REVISED,)
    return (ADDED,) if denied_elsewhere or "residual" in finding.qualifiers else ()


def read_reflex_test(reading: Reading, before: int) -> None:
    """ "HER2 2+, FISH negative" gives two results for the one name."""
    own = [n for n in range(before, len(reading.findings)) if reading.findings[n].concept == "HER2"]
    if len(own) != 1 or (stain := reading.findings[own[0]]).assertion is not Assertion.POSSIBLE:
        return
    at = _item(reading, stain.start)
    found = _REFLEX.match(reading.tags, at + 1, reading.sentence.stop)
    if not found or not reading.knowledge.vocabulary.is_a(method := reading.entries[found.start(1)].value, _IN_SITU):
        return
    assertion = _SIGNS.get(found[0][-1]) or _RESOLVED.get((reading.entries[found.end() - 1].value, T.NOT in found[0]))
    if assertion:
        reading.findings[own[0]] = stain._replace(test=Test.EXPRESSION, method=None)
        stance = reading.frame(at)._replace(assertion=assertion, cue=(found.end() - 1, found.end()))
        reading.add(Kind.MARKER, at, at + 1, stance, "HER2", method=method, test=Test.AMPLIFICATION)


def equivocal_stain(reading: Reading) -> int | None:
    """The item of the HER2 stain that "not amplified" or "FISH negative" resolves, in a sentence that names no gene."""
    sentence = reading.sentence
    values = {entry.value for entry in reading.entries[sentence.first : sentence.stop]}
    is_a = reading.knowledge.vocabulary.is_a
    if _OF_COPIES.isdisjoint(values) and not any(is_a(value, "in situ hybridization") for value in values):
        return None
    markers = [finding for finding in reading.findings[-_RECENT:] if finding.kind is Kind.MARKER]
    waiting = [finding for finding in markers if finding.assertion is Assertion.POSSIBLE]
    resolved = any(finding.test is not Test.EXPRESSION for finding in markers)
    if len(waiting) != 1 or resolved or waiting[0].concept != "HER2":
        return None
    return bisect_right(reading.passage.starts, waiting[0].start) - 1
