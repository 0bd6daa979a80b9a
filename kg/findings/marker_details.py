"""What a marker's result comes with: cells, method, test, score and percentage."""

from kg.findings.carriers import head_in, pronoun_at, subject_at
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, POSSIBLE, PRESENT
from kg.knowledge import tags as T
from kg.model import Assertion, Subject, Test
from kg.triples.clause import Clause

HER2_SCORES = {"0": ABSENT, "1+": ABSENT, "2+": POSSIBLE, "3+": PRESENT}

_OWN = T.pattern("(?:[^MARKER OPEN SEMICOLON] | OPEN [^OPEN CLOSE]* CLOSE?)*")
_SCORE = T.pattern("""
    (NUMBER) PLUS (?!NUMBER) | (?<=PLUS) (NUMBER) | SCORE [COLON EQUALS OF BE]* (NUMBER) (?![PERCENT SLASH])
  | [COLON EQUALS DASH BE] (NUMBER) (?:$|[COMMA OPEN]) | (?<=MARKER) (NUMBER) (?:$|[COMMA SEMICOLON CLOSE])
""")
_SCORED = T.pattern("SCORE [COLON EQUALS OF BE CLOSE]* (COMPARE)? (NUMBER)")
_PERCENT = T.pattern("(COMPARE)? (?:NUMBER PERCENT? [DASH TO]?)? (NUMBER) PERCENT")
_CELLS_AFTER = T.pattern("""
    [MARKER COMMA AND SLASH OR]* [^MARKER]*? (?:[IN BY]|PERCENT OF) [^MARKER CELL TUMOR COMMA]{0,7}
    [CELL TUMOR]* ([CELL TUMOR FEATURE] | (?<=QUALIFIER) [SITE WORD])
""")
_ATTRIBUTIVE = T.pattern(
    "(?: [MARKER SLASH COMMA]*+ [PLUS MINUS RESULT]++ ){1,4} [MODIFIER COMMA LETTER]{0,4} [CELL TUMOR]* ([CELL TUMOR])"
)
# "The glands are positive for A, and the spindle cells for B"
_GAPPED = T.pattern("[AND COMMA] THE? [QUALIFIER SITE WORD]* ([CELL ASPECT]) FOR [MARKER COMMA AND QUALIFIER]* $")
# Cells that a marker follows without a verb of theirs: "abnormal T cells, CD2+", "cells with spaces, which express"
_OWNER = T.pattern("""
    (?<!PERCENT OF) (?<!OF QUALIFIER) CELL ASPECT? (?:COMMA (?=MARKER) | (?:COMMA [^COMMA VERB]{1,6} COMMA)? WITH)
""")
_TESTS_OF_CHANGES = {
    "chromosomal translocation": Test.REARRANGEMENT,
    "chromosomal deletion": Test.DELETION,
    "monosomy": Test.DELETION,
}
_LEVELS = {"high", "low", "increased", "elevated", "variable", "brisk"}
_AMPLIFIED = (
    "HER2",
    "MDM2",
    "MYCN",
    "EGFR",
    "CDK4",
)  # what in situ tests count copies of; in others they look for breaks


def end_of_own(reading: Reading, at: int, concept: str | None) -> int:
    """What follows a marker is its own up to the next one that is not itself under another name."""
    while True:
        own = _OWN.match(reading.tags, at + 1, reading.sentence.stop)
        at = own.end() if own else at + 1
        if at >= reading.sentence.stop or reading.entries[at].value != concept:
            return at


def score_in(reading: Reading, first: int, stop: int, concept: str | None) -> str | None:
    if found := _SCORE.search(reading.tags, first, stop):
        number = reading.entries[found.start(found.lastindex or 0)].value
        if number == "0":
            return "0"
        if number in ("1", "2", "3") and (concept == "HER2" or found.lastindex == 1):
            return f"{number}+"
    return None


def percent_of(reading: Reading, at: int, first: int, stop: int, clause: Clause) -> float | None:
    """Of a range, its upper end. "Under 1%" is half a percent, so that it stays below the usual threshold."""
    tags = reading.tags
    found = _PERCENT.search(tags, first, stop)
    if not found and at >= clause.object:
        found = _PERCENT.search(tags, clause.subject, clause.subject_stop)
    if not found and reading.entries[at].value == "Ki-67":
        found = _PERCENT.search(tags, clause.first, at)
    if not found:
        return None
    percent = float(reading.entries[found.start(2)].value)
    if found[1] and percent == 1 and reading.entries[found.start(1)].value == "less":
        return 0.5
    return percent if percent <= 100 else None


def by_quantity(reading: Reading, at: int, stop: int, score: str | None, percent: float | None) -> Assertion | None:
    """The result where only a number or a level is given."""
    concept = reading.entries[at].value
    if score:
        return HER2_SCORES[score] if concept == "HER2" else ABSENT if score == "0" else PRESENT
    if percent is None and concept == "PD-L1" and (scored := _SCORED.search(reading.tags, at, stop)):
        below = scored[1] and reading.entries[scored.start(1)].value == "less"
        percent = float(reading.entries[scored.start(2)].value) - (0.5 if below else 0)
    if percent is None and "allred" in reading.words(at, stop) and (scored := _SCORED.search(reading.tags, at, stop)):
        return PRESENT if float(reading.entries[scored.start(2)].value) > 2 else ABSENT
    if percent is not None:
        return PRESENT if percent >= 1 or (percent > 0 and concept == "Ki-67") else ABSENT
    return PRESENT if concept == "Ki-67" and reading.words(max(0, at - 2), stop) & _LEVELS else None


def method_of(reading: Reading, first: int, stop: int, clause: Clause) -> str | None:
    """The nearest that is named: after the marker, in its clause, or earlier in its sentence."""
    for stretch in (first, stop), (clause.first, first), (reading.sentence.first, first):
        method = reading.passage.first_value(T.METHOD, *stretch)
        if method and method != "test method":
            return method
    return None


def implied_test(reading: Reading, concept: str | None, method: str | None) -> Test:
    is_a = reading.knowledge.vocabulary.is_a
    if is_a(concept, "genetic abnormality"):
        return next((test for term, test in _TESTS_OF_CHANGES.items() if is_a(concept, term)), Test.MUTATION)
    if is_a(concept, "gene"):
        if is_a(method, "in situ hybridization") or is_a(method, "cytogenetics"):
            return Test.AMPLIFICATION if concept in _AMPLIFIED else Test.REARRANGEMENT
        if is_a(method, "molecular test") or not is_a(concept, "immunomarker"):
            return Test.MUTATION
    return Test.EXPRESSION


def _paired_cells(reading: Reading, at: int, clause: Clause) -> int | None:
    """ "CD20 and CD3 mark B cells and T cells, respectively"."""
    tags = reading.tags
    if at >= clause.subject_stop or T.RESPECTIVELY not in tags[clause.object : clause.object_stop]:
        return None
    cells = [item for item in range(clause.object, clause.object_stop) if tags[item] == T.CELL]
    paired = len(cells) == tags.count(T.MARKER, clause.subject, clause.subject_stop)
    return cells[tags.count(T.MARKER, clause.subject, at)] if paired and tags[at] == T.MARKER else None


def cells_of(reading: Reading, at: int, clause: Clause) -> Subject | None:
    """The cells that carry a marker: named after it, on the other side of its relation, or earlier in the sentence."""
    tags, sentence = reading.tags, reading.sentence
    if found := _ATTRIBUTIVE.match(tags, at + 1, sentence.stop):
        return subject_at(reading, found.start(1))
    if found := _GAPPED.search(tags, clause.object, at):
        return subject_at(reading, found.start(1))
    other = (
        (clause.object, clause.object_stop)
        if clause.subject <= at < clause.subject_stop
        else (clause.subject, clause.subject_stop)
    )
    cells = _paired_cells(reading, at, clause) or head_in(reading, *other)
    vague = cells is None or tags[cells] != T.CELL or tags[cells - 2 : cells] == T.PERCENT + T.OF
    if vague and at >= clause.object and (owner := _OWNER.search(tags, sentence.first, at)):
        cells = owner.start()
    if (cells is None or tags[cells] != T.CELL) and (found := _CELLS_AFTER.match(tags, at, clause.object_stop)):
        cells = found.start(1) if cells is None or found[1] == T.CELL else cells
    if cells is None and T.METHOD not in tags[other[0] : other[1]]:
        cells = head_in(reading, *other, any_noun=True)
    goes_on = tags[clause.subject : clause.subject_stop] in ("", T.THEY, T.NO)
    for earlier in reversed(reading.clauses):
        if cells is None and earlier.subject < at:
            completes = earlier.relation_stop == clause.subject and tags[clause.subject - 1] == T.BE
            any_noun = (completes and earlier.main) or (goes_on and earlier.governs)  # "Normal ducts are ER positive"
            cells = head_in(reading, earlier.subject, min(at, earlier.subject_stop), any_noun=any_noun)
    if cells is None:
        named_before = clause.first > sentence.first or at >= clause.subject_stop
        cells = head_in(reading, sentence.first, at, any_noun=named_before)
    if cells is None and (pronoun := tags.find(T.THEY, sentence.first, at)) >= 0:
        return pronoun_at(reading, pronoun) if reading.entries[pronoun].words[0] in ("they", "it") else None
    return subject_at(reading, cells) if cells is not None else None
