"""Marker results: one finding for each stain or test that a sentence gives a result for."""

from kg.findings import marker_details as details
from kg.findings.marker_repeats import read_repeats
from kg.findings.marker_results import is_test_result, of_signal, result_of
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, OPPOSITE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Test
from kg.terms.senses import completed
from kg.text import tokens as G
from kg.triples.clause import Clause

# A marker of the vocabulary, or a code or word that stands where only a marker can
_MARKER = T.pattern("""
    MARKER | (?<=MARKER [COMMA AND OR SLASH]) CODE | (?<=MARKER COMMA AND) CODE | CODE (?=COMMA? [AND COMMA OR] MARKER)
  | (?<=RESULT FOR) CODE | (?<=MARKER RESULT COMMA) [WORD CODE] (?=RESULT)
  | (?<=MARKER COMMA) WORD (?=[COMMA AND] MARKER)
""")
_UNKNOWN_KEY = T.pattern("[CODE WORD] NUMBER? [COLON DASH] RESULT")
_ONLY_MARKERS = T.pattern("(?:[MARKER COMMA AND NOT SLASH ADVERB PLAIN] | OPEN [^CLOSE]* CLOSE)+ $")
_EXCEPTED = T.pattern("(?:[MARKER AND QUALIFIER] | COMMA (?=AND? MARKER))++ (?=$|[COMMA OPEN SEMICOLON])")
_SIGNAL = T.pattern("SIGNAL")
_NO_EXCESS = T.pattern("[NO THE QUALIFIER]+ CELL")
_SIGNED = T.pattern("MARKER [PLUS MINUS] COMMA? MARKER [PLUS MINUS]")  # "sCD3- cCD3+"
_AFTERTHOUGHT = T.pattern("[MARKER COMMA AND]+ COMMA (?:WHICH BE)? ADVERB* RESULT $")
_RATIO = T.pattern("MARKER [SLASH COLON] CODE SCORE")
_CONTROL_IS = T.pattern("CONTROL [MODIFIER PIECE BLOCK CELL THE IN]* BE $")
_ELSE = T.pattern("[MARGIN NODE CONTROL]")
_NUMBERED = T.pattern("[AND COMMA SLASH] NUMBER (?![PERCENT PLUS])")
_NAMES_CLASS = T.pattern("MARKER [COMMA OPEN]? MARKER")
_CLASSES = ("biomarker", "immunomarker", "special stain", "gene", "genetic abnormality")
_IN_A_PANEL = 200  # characters after a marker within which a line may be another of the same panel


def read_markers(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    marks = [found.start() for found in _MARKER.finditer(tags, sentence.first, sentence.stop)]
    # Neither the control probe of "HER2/CEP17 ratio" nor "the gene" is a marker of its own.
    marks = [at for at in marks if not (_RATIO.match(tags, at - 2) or reading.entries[at].value == "gene")]
    unanswered, last = None, -1
    for at in marks:
        number = reading.clause_at(at)
        clause = reading.clauses[number]
        if _is_no_test(reading, at, last, marks) or _is_control(tags, at, clause) or _is_supposed(reading, clause):
            continue
        stance = _as_exception(reading, at, number) or result_of(reading, at, number) or _as_listed(reading, at, clause)
        if stance is None or (stance.assertion is UNSTATED and not stance.relation):
            stance = _as_afterthought(reading, at) or stance
        if _RATIO.match(tags, at) and not is_test_result(stance):
            stance = None  # that a ratio is shown is no result
        known = len(reading.findings)
        if not _add(reading, at, at, clause, stance):
            unanswered = at
        else:
            last = at
            reading.last_marker = (at, stance) if stance and at >= clause.object and is_test_result(stance) else None
            if len(reading.findings) > known:
                read_repeats(reading, at, number, reading.findings[known])
    if unanswered is not None and len({reading.entries[at].value for at in marks}) == 1:
        reading.topic = T.MARKER, unanswered
        read_late_result(reading, unanswered)


def read_late_result(reading: Reading, marker: int) -> None:
    """A result in a later clause or sentence than the one that names the marker."""
    tags = reading.tags
    if _ELSE.search(tags, reading.sentence.first, reading.sentence.stop):
        return
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if clause.relation <= marker or clause.subject <= marker < clause.subject_stop:
            continue
        stance = says if is_test_result(says) else None
        if signal := _SIGNAL.search(tags, clause.first, clause.object_stop):
            stance = of_signal(reading, signal.start(), clause)
        elif stance and tags[clause.relation_stop - 1] == T.FOR:
            return  # it is the result of something else
        elif stance and T.NO in tags[clause.first : clause.relation]:
            stance = stance._replace(assertion=ABSENT)  # "No immunoreactive cells"
        scored = tags[clause.first] == T.SCORE and reading.entries[marker].value == "HER2"
        if (scored or (stance and stance.assertion is not UNSTATED)) and _add(
            reading, marker, clause.first - 1, clause, stance
        ):
            reading.topic = None
            return


def read_unknown_marker(reading: Reading) -> None:
    """A line such as "XY2: positive" among the results of a panel."""
    first, last = reading.sentence.first, reading.findings[-1] if reading.findings else None
    if last and last.kind is Kind.MARKER and reading.passage.starts[first] - last.end < _IN_A_PANEL:
        named = _UNKNOWN_KEY.match(reading.tags, first, reading.sentence.stop)
        if named and is_test_result(reading.said[0]) and not reading.passage.quote(first, first + 1)[1:].islower():
            _add(reading, first, first, reading.clauses[0], reading.said[0])


def _is_no_test(reading: Reading, at: int, last: int, marks: list[int]) -> bool:
    """A class of markers, or another name for the one beside it."""
    tags, entries = reading.tags, reading.entries
    concept = entries[at].value
    if concept in _CLASSES or (_NAMES_CLASS.match(tags, at) and entries[at].words[-2:] == ("repair", "protein")):
        return True  # "the mismatch repair proteins MLH1 and PMS2"
    if (
        last >= 0
        and concept
        and entries[last].value == concept
        and T.CELL not in tags[last:at]
        and not _SIGNED.match(tags, last)
    ):
        return (at - last < 7 and T.BUT not in tags[last:at]) or concept == "Ki-67"
    if concept == "Ki-67":  # "proliferation index by Ki-67"
        named = any(map(str.isdecimal, entries[at].words))
        return not named and any(entries[other].value == concept for other in marks if other > at)
    if at > 1 and tags[at - 2 : at + 2] in (
        T.MARKER + T.OPEN + T.MARKER + T.CLOSE,
        T.MARGIN + T.OPEN + T.MARKER + T.CLOSE,
    ):
        return True
    return concept == "cytokeratin" and tags[at + 1 : at + 2] == T.MARKER and reading.passage.gaps[at + 1] == G.SPACE


def _is_control(tags: str, at: int, clause: Clause) -> bool:
    if _CONTROL_IS.search(tags, max(0, at - 10), at):
        return True
    return T.CONTROL in tags[clause.subject : clause.subject_stop] or tags.startswith(
        T.CONTROL, at + 1, clause.object_stop
    )


def _is_supposed(reading: Reading, clause: Clause) -> bool:
    """ "If EBER is positive, …"."""
    return reading.entries[clause.first].words in (("if",), ("unless",))


def _as_exception(reading: Reading, at: int, number: int) -> Stance | None:
    """ "All are negative except CD10", and "Except for CD10, all are negative"."""
    first, stop = reading.sentence.first, reading.sentence.stop
    turn = reading.tags.rfind(T.BUT, first, at)
    if turn < 0 or reading.entries[turn].value != "except":
        return None
    excepted = _EXCEPTED.match(reading.tags, turn + 1, stop)
    rule = reading.said[number if turn == first else number - 1]
    if not excepted or at >= excepted.end() or rule is None or not is_test_result(rule):
        return None
    return rule._replace(assertion=OPPOSITE[rule.assertion], cue=(turn, turn + 1))


def _as_afterthought(reading: Reading, at: int) -> Stance | None:
    """ "… in contrast to CK19 and CK20, which are negative"."""
    found = _AFTERTHOUGHT.match(reading.tags, at, reading.sentence.stop)
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if found and clause.relation_stop == found.end() and is_test_result(says):
            return says
    return None


def _as_listed(reading: Reading, at: int, clause: Clause) -> Stance | None:
    """A list goes on past a semicolon or a line's end: "Positive: CK7; CK20", "positive for A, but not B"."""
    if reading.last_marker is None or clause.relation < clause.relation_stop:
        return None
    before, stance = reading.last_marker
    if at - before > 10 or not _ONLY_MARKERS.match(reading.tags, clause.object, clause.object_stop):
        return None
    return stance._replace(assertion=OPPOSITE[stance.assertion]) if T.NOT in reading.tags[before:at] else stance


def _add(reading: Reading, at: int, after: int, clause: Clause, stance: Stance | None) -> bool:
    """Record the marker at an item, with the details that follow item `after`. False where it has no result."""
    concept = reading.entries[at].value or None
    end = details.end_of_own(reading, after, concept)
    score = details.score_in(reading, after + 1, end, concept)
    percent = details.percent_of(reading, at, after + 1, end, clause)
    if stance is None or _yields_to_numbers(stance, score is not None or percent is not None):
        assertion = details.by_quantity(reading, at, end, score, percent)
        if assertion is None:
            return False
        stance = reading.frame(at)._replace(assertion=assertion)
    elif concept == "HER2" and score and stance.relation and stance.relation.name == "expression":
        stance = stance._replace(assertion=details.HER2_SCORES[score])
    method = details.method_of(reading, after + 1, end, clause)
    test = (stance.relation.test if stance.relation else None) or details.implied_test(reading, concept, method)
    if test is Test.DELETION and "exon" in reading.words(max(reading.sentence.first, at - 4), end):
        test = Test.MUTATION  # the gene is changed, not lost
    if test is not Test.EXPRESSION and stance.cue and reading.entries[stance.cue[1] - 1].words == ("intact",):
        stance = stance._replace(assertion=OPPOSITE[stance.assertion])  # an intact gene is an unchanged one
    subject = details.cells_of(reading, at, clause) if at == after or at >= reading.sentence.first else None
    if subject and stance.assertion is ABSENT and _NO_EXCESS.match(reading.tags, clause.object, clause.object_stop):
        if "increased" in reading.qualifiers(clause.object, clause.object + 3):
            return True  # "CD34 shows no increase in blasts" gives no result of the stain
    reading.add(
        Kind.MARKER,
        at,
        at + 1,
        stance,
        concept,
        subject=subject,
        value=score,
        percent=percent,
        method=method,
        test=test,
    )
    if at == after:
        for other, label in _elided(reading, at):
            reading.add(Kind.MARKER, other, other + 1, stance, label, subject=subject, method=method, test=test)
    return stance.assertion is not UNSTATED


def _yields_to_numbers(stance: Stance, numbered: bool) -> bool:
    """A bare key says nothing, and "shows" or "is seen" less than a score does."""
    if stance.relation is None:
        return stance.assertion is UNSTATED
    return numbered and stance.assertion is PRESENT and not is_test_result(stance)


def _elided(reading: Reading, at: int) -> list[tuple[int, str]]:
    """The first of "estrogen and progesterone receptors", and the second of "cytokeratins 7 and 20"."""
    tags, entries, lexicon = reading.tags, reading.entries, reading.knowledge.lexicon
    found = []
    if at > 1 and tags[at - 1] in T.AND + T.SLASH + T.OR and tags[at - 2] in T.WORD + T.QUALIFIER + T.PLAIN:
        found.append((at - 2, completed(lexicon, entries[at - 2].words, entries[at].words)))
    stem = entries[at].words[0]
    while _NUMBERED.match(tags, at + 1, reading.sentence.stop):
        at += 2
        found.append((at, lexicon.entries.get(stem + entries[at].words[0])))
    return [(item, entry.value) for item, entry in found if entry and entry.tag == T.MARKER]
