"""Marker results, each with its cells, method, test, score and percentage."""

from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, OPPOSITE, POSSIBLE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Assertion, Kind, Subject, Test
from kg.terms.senses import completed
from kg.text import tokens as G
from kg.triples.clause import Clause

# A marker of the vocabulary, or a code or word that stands where only a marker can
_MARKER = T.pattern("""
    MARKER | (?<=MARKER [COMMA AND OR SLASH]) CODE | (?<=MARKER COMMA AND) CODE | CODE (?=COMMA? [AND COMMA OR] MARKER)
  | (?<=RESULT FOR) CODE | (?<=MARKER RESULT COMMA) [WORD CODE] (?=RESULT) | (?<=MARKER COMMA) WORD (?=[COMMA AND] MARKER)
""")
_ASIDE = "(?:OPEN [^OPEN CLOSE]{1,12} CLOSE)"
_SAME = T.pattern(f"MARKER [METHOD PLAIN WORD QUALIFIER]{{0,3}} (?:[OPEN SLASH] PLAIN?)? $")
_SIGN = T.pattern(
    "QUALIFIER? (?: PLUS SLASH MINUS | MINUS SLASH PLUS | PLUS | MINUS ) | OPEN QUALIFIER? (?:PLUS SLASH [MINUS DASH]|PLUS+|MINUS) CLOSE | COLON (?:PLUS+|MINUS)"
)
_SIGNAL_AFTER = T.pattern(
    f"(?:[MARKER CODE SLASH COMMA AND OR] | {_ASIDE})*? [QUALIFIER WORD CODE PLAIN METHOD NUMBER]{{0,3}} SIGNAL+ (?![FOR OF WITH] [MODIFIER THE]* MARKER)"
)
_SIGNAL_BEFORE = T.pattern(".* SIGNAL")
_SIGNAL = T.pattern("SIGNAL")
_OWN = T.pattern(f"(?:[^MARKER OPEN SEMICOLON] | OPEN [^OPEN CLOSE]* CLOSE?)*")
_SCORE = T.pattern(
    "(NUMBER) PLUS (?!NUMBER) | (?<=PLUS) (NUMBER) | SCORE [COLON EQUALS OF BE]* (NUMBER) (?![PERCENT SLASH]) | [COLON EQUALS DASH] (NUMBER) (?:$|[COMMA OPEN])"
)
_PERCENT = T.pattern("(COMPARE)? (?:NUMBER PERCENT? [DASH TO]?)? (NUMBER) PERCENT")
_CELLS_AFTER = T.pattern(
    "[^MARKER]*? IN [^MARKER CELL TUMOR COMMA]{0,7} [CELL TUMOR]* ([CELL TUMOR] | (?<=QUALIFIER) [SITE WORD])"
)
_ATTRIBUTIVE = T.pattern(
    "(?:[PLUS MINUS RESULT MARKER SLASH])+ [MODIFIER COMMA LETTER]{0,4} [CELL TUMOR]* ([CELL TUMOR])"
)
_SHOWN = T.pattern("[CELL FEATURE ASPECT LESION]")
_RESULTS = T.pattern("RESULT | NUMBER PERCENT")
_LEVELS = {"high", "low", "increased", "elevated", "variable", "brisk"}
_HER2_SCORES = {"0": ABSENT, "1+": ABSENT, "2+": POSSIBLE, "3+": PRESENT}
_TEST_OF_METHOD = {"molecular test": Test.MUTATION}


def read_markers(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    marks = [found.start() for found in _MARKER.finditer(tags, sentence.first, sentence.stop)]
    paired = _respectively(reading, marks) if T.RESPECTIVELY in tags[sentence.first : sentence.stop] else {}
    open_marker = None
    last: tuple[int, Stance] | None = None
    for at in marks:
        if _is_no_test(reading, at, last, marks):
            continue
        number = reading.clause_at(at)
        clause = reading.clauses[number]
        if T.CONTROL in tags[clause.subject : clause.subject_stop] or tags[at + 1 : at + 2] == T.CONTROL:
            continue
        stance = paired.get(at) or _result(reading, at, number)
        if (
            stance is None
            and last
            and clause.relation == clause.relation_stop
            and not tags[last[0] : at].strip(T.MARKER + T.SEPARATOR + T.NOT)
        ):
            stance = last[1]._replace(assertion=OPPOSITE[last[1].assertion]) if T.NOT in tags[last[0] : at] else last[1]
        if not _add(reading, at, at, clause, stance):
            open_marker = at
        elif stance:
            last = at, stance
            _other_cells(reading, at, number)
    if open_marker is not None and len({reading.entries[at].value for at in marks}) == 1:
        reading.topic = T.MARKER, open_marker


def read_late_result(reading: Reading, marker: int) -> None:
    """A result in a sentence of its own, under a line that names one marker."""
    tags, sentence = reading.tags, reading.sentence
    if T.CONTROL in tags[sentence.first : sentence.stop]:
        return
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        first = min(clause.subject, clause.relation)
        stance = says if says and says.relation and _is_test_result(says) and says.assertion is not UNSTATED else None
        if stance and T.NO in tags[first : clause.relation]:
            stance = stance._replace(assertion=ABSENT)  # "No immunoreactive cells"
        if signal := _SIGNAL.search(tags, first, clause.object_stop):
            stance = _of_signal(reading, signal.start(), clause)
        elif stance and (
            T.MARGIN in tags[first : clause.object_stop]
            or T.NODE in tags[first : clause.object_stop]
            or clause.governs
            and tags[clause.relation_stop - 1] == T.FOR
        ):
            break
        if stance and stance.assertion is not UNSTATED:
            _add(reading, marker, first - 1, clause, stance)
            reading.topic = None
            return


def _is_no_test(reading: Reading, at: int, last: tuple[int, Stance] | None, marks: list[int]) -> bool:
    """A class of markers, a second name for the last one, or a word in the name of a tumor."""
    tags, entries = reading.tags, reading.entries
    concept = entries[at].value
    if concept in ("biomarker", "immunomarker", "special stain", "gene"):
        return True
    if last and concept and entries[last[0]].value == concept and T.CELL not in tags[last[0] : at]:
        return at - last[0] < 7 or concept == "Ki-67"
    if concept == "Ki-67" and "67" not in entries[at].words and "1" not in entries[at].words:
        return any(entries[other].value == concept for other in marks if other > at)  # "proliferation index by Ki-67"
    if tags[at - 2 : at] == T.MARKER + T.OPEN and tags[at + 1 : at + 2] == T.CLOSE:
        return True
    return (
        tags[at + 1 : at + 2] == T.MARKER
        and reading.passage.gaps[at + 1] == G.SPACE
        and concept in ("cytokeratin", "keratin")
    )


def _is_test_result(stance: Stance) -> bool:
    return stance.relation is not None and stance.relation.anchor not in (None, "MorphologicStudy", "InvasionStudy")


def _result(reading: Reading, at: int, number: int) -> Stance | None:
    """What is said of a marker: by a sign, by a noun such as "loss", or by its clause's relation."""
    tags, clause, says = reading.tags, reading.clauses[number], reading.said[number]
    own = reading.stance(at)
    if sign := _SIGN.match(tags, at + 1, reading.sentence.stop):
        assertion = (
            ABSENT if T.PLUS not in sign[0] else POSSIBLE if T.SLASH in sign[0] and sign[0][0] == T.MINUS else PRESENT
        )
        if tags[sign.end() : sign.end() + 1] != T.NUMBER:
            return own._replace(assertion=assertion, cue=sign.span(), relation=None)
    if tags[at + 1 : at + 2] == T.MARKER and reading.passage.gaps[at + 1] == G.HYPHEN and T.PLUS in tags[at : at + 5]:
        return own._replace(assertion=ABSENT)
    in_subject = at < clause.subject_stop
    first, stop = (clause.subject, clause.subject_stop) if in_subject else (clause.object, clause.object_stop)
    signal = _SIGNAL_AFTER.match(tags, at + 1, stop) or _SIGNAL_BEFORE.match(tags, first, at)
    if signal and not _names_test(reading, signal.end() - 1, clause):
        stance = _of_signal(reading, signal.end() - 1, clause)
        if own.cue and own.cue[0] > signal.end():  # "positivity for A, without B"
            return own
        said_later = in_subject and says is not None and says.relation is not None and says.relation.syntax != "result"
        if not said_later or not _SIGNAL.search(tags, clause.object, clause.object_stop):
            return stance
    if in_subject or (not clause.governs and T.MARKER not in tags[clause.subject : clause.subject_stop]):
        other = (clause.object, clause.object_stop) if in_subject else (clause.subject, clause.subject_stop)
        if (signal := _SIGNAL.search(tags, *other)) and (clause.governs or not in_subject):
            return _of_signal(reading, signal.start(), clause)
        if says and says.relation and says.relation.syntax == "shows" and in_subject and _SHOWN.search(tags, *other):
            return reading.stance(_SHOWN.search(tags, *other).start())  # "CD21 shows meshworks", "PAS shows no fungi"
        if says and says.relation and says.relation.syntax not in ("shows", "invades"):
            if own.relation or own.assertion is not ABSENT or says.assertion is UNSTATED:
                return own if own.relation else says
        return own if own.assertion is ABSENT else None
    if own.relation or own.assertion is ABSENT:
        return own
    return None


def _names_test(reading: Reading, signal: int, clause: Clause) -> bool:
    """ "FISH for HER2 amplification" and "MGMT methylation assay" say what was looked for, not what was found."""
    if reading.stance(signal).relation:
        return False
    following = reading.entries[signal + 1] if signal + 1 < reading.sentence.stop else None
    if following and (
        following.tag == T.METHOD or following.words[0] in ("assay", "analysis", "study", "status", "test", "testing")
    ):
        return True
    stretch = reading.tags[min(clause.subject, clause.relation) : signal]
    return T.METHOD + T.FOR in stretch.replace(T.CLOSE, "") and reading.stance(signal).assertion is PRESENT


def _of_signal(reading: Reading, at: int, clause: Clause) -> Stance:
    """The result that a run of nouns states: "no loss of expression" is a positive one."""
    tags, relations = reading.tags, reading.knowledge.ontology.relations
    first = stop = at
    while (
        first > reading.sentence.first
        and tags[first - 1] in T.SIGNAL + T.OF + T.QUALIFIER + T.WORD + T.MARKER + T.AND + T.FEATURE
    ):
        if tags[first - 1] == T.AND and tags[first - 2 : first + 1] != T.MARKER + T.AND + T.MARKER:
            break
        first -= 1
    while stop < clause.object_stop and tags[stop] == T.SIGNAL:
        stop += 1
    named = [relations[entry.value] for entry in reading.entries[first:stop] if entry.tag == T.SIGNAL]
    stance = reading.stance(at)
    relation = next((relation for relation in named if relation.test is not Test.EXPRESSION), named[0])
    if any(relation.asserts is ABSENT for relation in named) and stance.assertion in (PRESENT, ABSENT):
        stance = stance._replace(assertion=OPPOSITE[stance.assertion])
    return stance._replace(cue=stance.cue or (at, at + 1), relation=relation)


def _respectively(reading: Reading, marks: list[int]) -> dict[int, Stance]:
    tags, sentence, relations = reading.tags, reading.sentence, reading.knowledge.ontology.relations
    results = [found.start() for found in _RESULTS.finditer(tags, sentence.first, sentence.stop)]
    words = [at for at in results if tags[at] == T.RESULT]
    if len(words) < len(marks) or len(marks) < 2:
        return {}
    stances = {}
    for mark, at in zip(marks, words[-len(marks) :], strict=True):
        relation = relations[reading.entries[at].value]
        assertion = OPPOSITE[relation.asserts] if tags[at - 1] == T.NOT else relation.asserts
        stances[mark] = reading.stance(mark)._replace(assertion=assertion, cue=(at, at + 1), relation=relation)
    return stances


def _add(reading: Reading, at: int, after: int, clause: Clause, stance: Stance | None) -> bool:
    """Record a marker with what follows item `after`. False where it has no result."""
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    concept = entries[at].value or None
    end = _end_of_own(reading, after, concept)
    score, percent = _score(reading, after + 1, end, concept), _percent(reading, at, after + 1, end, clause)
    method = _method(reading, after + 1, end, clause)
    if (
        stance is None
        or stance.assertion is UNSTATED
        and stance.relation is None
        or stance.relation
        and not _is_test_result(stance)
        and stance.assertion is PRESENT
        and (score or percent is not None)
    ):
        assertion = _by_quantity(reading, at, end, score, percent)
        if assertion is None:
            return False
        stance = reading.stance(at)._replace(assertion=assertion, relation=None)
    elif concept == "HER2" and score in _HER2_SCORES and stance.relation and stance.relation.name == "expression":
        stance = stance._replace(assertion=_HER2_SCORES[score])
    test = stance.relation.test if stance.relation and stance.relation.test else _implied_test(reading, concept, method)
    if test is not Test.EXPRESSION and stance.cue and entries[stance.cue[1] - 1].words == ("intact",):
        stance = stance._replace(assertion=OPPOSITE[stance.assertion])  # an intact gene is an unchanged one
    reading.add(
        Kind.MARKER, at, at + 1, stance, concept,
        subject=_cells(reading, at, clause) if at == after else None,
        value=score, percent=percent, method=method, test=test,
    )  # fmt: skip
    if at == after and stance.assertion is not UNSTATED:
        _elided(reading, at, stance, test)
    return stance.assertion is not UNSTATED


def _end_of_own(reading: Reading, at: int, concept: str | None) -> int:
    """What follows a marker is its own up to the next one that is not itself under another name."""
    while True:
        own = _OWN.match(reading.tags, at + 1, reading.sentence.stop)
        at = own.end() if own else at + 1
        if at >= reading.sentence.stop or reading.entries[at].value != concept:
            return at


def _by_quantity(reading: Reading, at: int, end: int, score: str | None, percent: float | None) -> Assertion | None:
    concept = reading.entries[at].value
    if score:
        return _HER2_SCORES.get(score) if concept == "HER2" else ABSENT if score == "0" else PRESENT
    if percent is not None:
        return PRESENT if percent >= 1 or (percent > 0 and concept == "Ki-67") else ABSENT
    described = {entry.words[0] for entry in reading.entries[max(0, at - 2) : end]} & _LEVELS
    return PRESENT if concept == "Ki-67" and described else None


def _score(reading: Reading, first: int, stop: int, concept: str | None) -> str | None:
    if found := _SCORE.search(reading.tags, first, stop):
        number = reading.entries[found.start(found.lastindex or 0)].value
        if number == "0":
            return "0"
        if number in ("1", "2", "3") and (concept == "HER2" or found.lastindex == 1):
            return f"{number}+"
    return None


def _percent(reading: Reading, at: int, first: int, stop: int, clause: Clause) -> float | None:
    tags = reading.tags
    found = _PERCENT.search(tags, first, stop)
    if not found and at >= clause.object:
        found = _PERCENT.search(tags, clause.subject, clause.subject_stop)
    if not found and reading.entries[at].value == "Ki-67":
        found = _PERCENT.search(tags, min(clause.subject, clause.relation), at)
    if not found:
        return None
    percent = float(reading.entries[found.start(2)].value)
    if found[1] and percent == 1 and reading.entries[found.start(1)].value == "less":
        return 0.5
    return percent if percent <= 100 else None


def _method(reading: Reading, first: int, stop: int, clause: Clause) -> str | None:
    passage = reading.passage
    for stretch in (first, stop), (min(clause.subject, clause.relation), first), (reading.sentence.first, first):
        at = passage.tags.find(T.METHOD, *stretch)
        if at >= 0 and (method := passage.entries[at].value) != "test method":
            return method
    return None


def _implied_test(reading: Reading, concept: str | None, method: str | None) -> Test:
    vocabulary = reading.knowledge.vocabulary
    if vocabulary.is_a(concept, "gene"):
        if vocabulary.is_a(method, "in situ hybridization") or vocabulary.is_a(method, "cytogenetics"):
            return Test.AMPLIFICATION if concept in ("HER2", "MDM2", "MYCN", "EGFR") else Test.REARRANGEMENT
        if vocabulary.is_a(method, "molecular test") or not vocabulary.is_a(concept, "immunomarker"):
            return Test.MUTATION
    return Test.EXPRESSION


def _cells(reading: Reading, at: int, clause: Clause) -> Subject | None:
    """The cells that carry a marker: named after it, on the other side of its relation, or earlier in the sentence."""
    tags, sentence = reading.tags, reading.sentence
    if found := _ATTRIBUTIVE.match(tags, at + 1, sentence.stop):
        if T.RESULT in found[0] or T.PLUS in found[0] or T.MINUS in found[0]:
            return reading.subject(found.start(1))
    other = (clause.object, clause.object_stop) if at < clause.subject_stop else (clause.subject, clause.subject_stop)
    found = _CELLS_AFTER.match(tags, _end_of_list(tags, at), clause.object_stop)
    choices = [
        reading.head(*other),
        found.start(1) if found else None,
        *(
            reading.head(earlier.subject, min(at, earlier.subject_stop))
            for earlier in reversed(reading.clauses)
            if earlier.subject < at
        ),
    ]
    cells = next((head for head in choices if head is not None), None)
    if cells is None and T.METHOD not in tags[other[0] : other[1]]:
        cells = reading.head(*other, any_noun=True)
    if cells is None:
        cells = reading.head(sentence.first, at)
    return reading.subject(cells) if cells is not None else None


def _end_of_list(tags: str, at: int) -> int:
    while at < len(tags) and tags[at] in T.MARKER + T.COMMA + T.AND + T.SLASH + T.OR:
        at += 1
    return at


def _other_cells(reading: Reading, at: int, number: int) -> None:
    """A second result of the same marker: "CD3 is negative in the tumor and positive in T cells"."""
    first = reading.clauses[number]
    for clause, says in zip(reading.clauses[number + 1 :], reading.said[number + 1 :], strict=True):
        if clause.subject == first.subject and at < first.subject_stop and says and _is_test_result(says):
            cells = reading.head(clause.object, clause.object_stop)
            if cells is not None and T.MARKER not in reading.tags[clause.object : clause.object_stop]:
                earlier = reading.findings[-1]
                if earlier.subject and says.assertion is not earlier.assertion:
                    reading.add(
                        Kind.MARKER,
                        at,
                        at + 1,
                        says,
                        earlier.concept,
                        subject=reading.subject(cells),
                        method=earlier.method,
                        test=earlier.test,
                    )


def _elided(reading: Reading, at: int, stance: Stance, test: Test) -> None:
    """The first of "estrogen and progesterone receptors", and the second of "cytokeratins 7 and 20"."""
    tags, entries, lexicon = reading.tags, reading.entries, reading.knowledge.lexicon
    finding = reading.findings[-1]
    if at > 1 and tags[at - 1] in T.AND + T.SLASH + T.OR and tags[at - 2] in T.WORD + T.QUALIFIER + T.PLAIN:
        if (entry := completed(lexicon, entries[at - 2].words, entries[at].words)) and entry.tag == T.MARKER:
            reading.add(
                Kind.MARKER,
                at - 2,
                at - 1,
                stance,
                entry.value,
                subject=finding.subject,
                method=finding.method,
                test=test,
            )
    stem = entries[at].words[0]
    while tags[at + 1 : at + 3] in (T.AND + T.NUMBER, T.COMMA + T.NUMBER, T.SLASH + T.NUMBER) and tags[
        at + 3 : at + 4
    ] not in (T.PERCENT, T.PLUS):
        at += 2
        entry = lexicon.entries.get(stem + entries[at].words[0])
        if not entry or entry.tag != T.MARKER:
            return
        reading.add(
            Kind.MARKER, at, at + 1, stance, entry.value, subject=finding.subject, method=finding.method, test=test
        )
