"""What a sentence says of a marker: by a sign, by a noun such as "loss", or by its clause's relation."""

from kg.findings.reading import Reading
from kg.findings.repair import repair_status
from kg.findings.stance import ABSENT, OPPOSITE, POSSIBLE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Test
from kg.text import tokens as G
from kg.triples.clause import Clause

_SIGN = T.pattern("""
    (?:SLASH MARKER)*? [QUALIFIER PLAIN]? (?P<sign> PLUS SLASH MINUS | MINUS SLASH PLUS | PLUS | MINUS )
    (?!NUMBER [^PERCENT])
  | OPEN QUALIFIER? (?P<bracketed> PLUS SLASH [MINUS DASH] | PLUS+ | MINUS ) CLOSE
  | COLON (?P<keyed> PLUS+ (?!NUMBER) | MINUS )
""")
_IN_ORDER = T.pattern(
    "MARKER (?:SLASH MARKER)* [COLON BE] ( [PLUS MINUS DASH] (?:SLASH [PLUS MINUS DASH])+ | RESULT (?:SLASH RESULT)+ )"
)
_ANY_SIGN = T.pattern("[PLUS MINUS]")
_TITLE = T.pattern("MARKER (?:SLASH MARKER)* HEADING (?=MARKER)")
_SIGNAL_AFTER = T.pattern("""
    (?: [MARKER CODE SLASH COMMA AND OR] | OPEN [^OPEN CLOSE]{1,12} CLOSE )*?
    [QUALIFIER WORD CODE PLAIN METHOD NUMBER]{0,3} SIGNAL+ (?![FOR OF WITH] [MODIFIER THE]* MARKER)
""")
_SIGNAL_BEFORE = T.pattern(".* SIGNAL")
_SIGNAL = T.pattern("SIGNAL")
_SIGNAL_RUN = T.pattern(
    """(?: [SIGNAL OF QUALIFIER WORD MARKER FEATURE]
    | (?<=MARKER) (?:COMMA MARKER)* COMMA? [AND OR SLASH] (?=MARKER) )* $"""
)
_SHOWN = T.pattern("[CELL FEATURE ASPECT TUMOR] | (?<=QUALIFIER) WORD")
_DESCRIBED = T.pattern("[BE COLON DASH ADVERB OPEN]* QUALIFIER")
_SEEN_WITH = T.pattern("[FEATURE CELL] .* RESULT [IN BY WITH] [THE MARKER METHOD AND OR COMMA QUALIFIER]* $")
_PATTERNS = {"nuclear", "cytoplasmic", "membranous", "Golgi", "strong", "weak", "diffuse", "focal", "variable"}
_LISTING = {"include", "comprise", "comprising", "consist", "consisting", "composed"}
_NAMES_OF_TESTS = {"assay", "analysis", "study", "status", "test", "testing"}


def is_test_result(stance: Stance | None) -> bool:
    relation = stance.relation if stance else None
    return relation is not None and relation.anchor not in (None, "MorphologicStudy", "InvasionStudy")


def result_of(reading: Reading, at: int, number: int) -> Stance | None:
    """Of the marker at an item, in the clause with this number."""
    clause, says = reading.clauses[number], reading.said[number]
    if (title := _TITLE.match(reading.tags, at)) and reading.entries[title.end() - 1].words == ("result",):
        return None  # "ER/PR/HER2 Results"
    return (
        repair_status(reading, at, clause, says)
        or _by_place(reading, at)
        or _by_sign(reading, at)
        or _by_noun(reading, at, clause, says)
        or _by_relation(reading, at, clause, says)
        or _by_pattern(reading, at)
        or _by_default(reading, at, clause, says)
    )


def _by_place(reading: Reading, at: int) -> Stance | None:
    """ "ER/PR/HER2: +/+/-" has a result for each marker, in their order."""
    tags = reading.tags
    if T.SLASH not in (tags[at - 1], tags[at + 1]) or not (row := _IN_ORDER.match(tags, at, reading.sentence.stop)):
        return None
    first = at
    while tags[first - 2 : first] == T.MARKER + T.SLASH:
        first -= 2
    if len(row[1]) != row.start(1) - 1 - first or row[1] in (T.PLUS + T.SLASH + T.MINUS, T.PLUS + T.SLASH + T.DASH):
        return None  # "+/-" may as well be one weak result
    result = row.start(1) + at - first
    relation = reading.knowledge.ontology.relations[reading.entries[result].value] if row[1][0] == T.RESULT else None
    assertion = relation.asserts if relation else PRESENT if tags[result] == T.PLUS else ABSENT
    return reading.frame(at)._replace(assertion=assertion, cue=(result, result + 1), relation=relation)


def _by_sign(reading: Reading, at: int) -> Stance | None:
    tags, own = reading.tags, reading.stance(at)
    if found := _SIGN.match(tags, at + 1, reading.sentence.stop):
        sign = found[found.lastgroup or 0]
        assertion = PRESENT if sign[0] == T.PLUS else POSSIBLE if T.PLUS in sign else ABSENT
        return own._replace(assertion=assertion, cue=found.span(found.lastgroup or 0), relation=None)
    hyphened = tags[at + 1 : at + 2] == T.MARKER and reading.passage.gaps[at + 1] == G.HYPHEN
    return (
        own._replace(assertion=ABSENT) if hyphened and _ANY_SIGN.search(tags, at - 1, at + 5) else None
    )  # "CD5-CD10+"


def _by_noun(reading: Reading, at: int, clause: Clause, says: Stance | None) -> Stance | None:
    """The noun may stand beside the marker ("loss of MLH1") or across the relation ("MLH1 shows loss")."""
    tags, own = reading.tags, reading.stance(at)
    subject, object_ = (clause.subject, clause.subject_stop), (clause.object, clause.object_stop)
    in_subject = at < clause.subject_stop
    side, other = (subject, object_) if in_subject else (object_, subject)
    if in_subject:
        reaches_across = clause.governs and tags[clause.relation_stop - 1] != T.RESULT
    else:
        reaches_across = not clause.governs and T.MARKER not in tags[subject[0] : subject[1]]
    across = _SIGNAL.search(tags, *other) if reaches_across else None
    nouns = _SIGNAL_AFTER.match(tags, at + 1, side[1]), _SIGNAL_BEFORE.match(tags, side[0], at)
    beside = next((noun for noun in nouns if noun and not _names_test(reading, noun.end() - 1, clause)), None)
    if beside and not (across and in_subject and says):
        if own.cue and beside.end() < own.cue[0] < at:  # "positivity for A, without B"
            return own
        names_stain = reading.entries[beside.end() - 1].words[0].endswith(("staining", "labeling"))
        if not (names_stain and in_subject and _shows_something(reading, clause, says)):
            return of_signal(reading, beside.end() - 1, clause)
    return of_signal(reading, across.start(), clause) if across else None


def _shows_something(reading: Reading, clause: Clause, says: Stance | None) -> bool:
    shows = says is not None and says.relation is not None and says.relation.name in ("shows", "states")
    if shows and "normal" in reading.words(clause.object, clause.object_stop):
        return False
    return shows and _SHOWN.search(reading.tags, clause.object, clause.object_stop) is not None


def _by_relation(reading: Reading, at: int, clause: Clause, says: Stance | None) -> Stance | None:
    own = reading.stance(at)
    if at >= clause.subject_stop:
        if own.relation and own.relation.name == "shows":
            lists = reading.entries[clause.relation_stop - 1].words[0] in _LISTING
            if lists and (before := _result_before(reading, clause)):
                return before  # "Antigens not expressed include CD34"
            if lists and T.METHOD in reading.tags[clause.subject : clause.subject_stop]:
                return _by_pattern(reading, at)  # "The stains include p16"
            if len("".join(reading.entries[at].words)) == 2 and T.CELL not in reading.tags[clause.subject : at]:
                return None  # "The scan showed PR"
        if own.relation or own.assertion is ABSENT:
            return own
        return says if is_test_result(says) and T.MARKER not in reading.tags[clause.subject : clause.relation] else None
    if _shows_something(reading, clause, says):  # "CD21 shows meshworks", "PAS shows no fungi"
        shown = _SHOWN.search(reading.tags, clause.object, clause.object_stop)
        return reading.stance(shown.start()) if shown else None
    if clause.governs and is_test_result(says) and own.cue and own.cue[0] >= clause.object_stop:
        if T.CELL in reading.tags[clause.object : clause.object_stop]:
            return says  # "CD34 stains endothelial cells and is negative in the tumor"
    if own.relation:
        return own
    if says and says.relation and says.relation.syntax not in ("shows", "invades"):
        return says._replace(earlier=says.earlier or own.earlier)
    return own if own.assertion is ABSENT else None


def _by_pattern(reading: Reading, at: int) -> Stance | None:
    """A stain that has a pattern or a strength is positive: "β-catenin nuclear", "dim CD20"."""
    after = _DESCRIBED.match(reading.tags, at + 1, reading.sentence.stop)
    for word in (at - 1, after.end() - 1) if after else (at - 1,):
        if word >= reading.sentence.first and reading.entries[word].value in _PATTERNS:
            return reading.frame(at)._replace(cue=(word, word + 1))
    return None


def _by_default(reading: Reading, at: int, clause: Clause, says: Stance | None) -> Stance | None:
    """Prose has more verbs for staining than any list. A marker that a clause ties to cells is found in them."""
    own, stretch = reading.stance(at), reading.tags[clause.first : clause.object_stop]
    if own.assertion is UNSTATED or (says and says.assertion is UNSTATED):
        return None
    if reading.knowledge.vocabulary.is_a(reading.entries[at].value, "genetic abnormality"):
        in_karyotype = reading.entries[clause.first].words == ("karyotype",) and at >= clause.object
        return None if T.METHOD + T.FOR in stretch or (T.COLON in stretch and not in_karyotype) else own
    if T.COLON in stretch:
        return None
    if (
        says
        and says.relation
        and says.relation.name == "isPresent"
        and _SEEN_WITH.search(reading.tags, clause.subject, at)
    ):
        return says  # "No organisms are seen on the Giemsa stain"
    if before := _result_before(reading, clause):
        return before  # "Negative in the blasts are CD34 and CD117"
    tied = T.CELL in stretch and T.BLOCK not in stretch and T.METHOD + T.FOR not in stretch
    return (says or own) if tied and clause.relation < clause.relation_stop else None


def _result_before(reading: Reading, clause: Clause) -> Stance | None:
    """That of the clause before, if it names no marker of its own."""
    number = reading.clauses.index(clause)
    if number and is_test_result(before := reading.said[number - 1]):
        earlier = reading.clauses[number - 1]
        if T.MARKER not in reading.tags[earlier.first : earlier.object_stop]:
            return before
    return None


def _names_test(reading: Reading, signal: int, clause: Clause) -> bool:
    """ "FISH for HER2 amplification" and "MGMT methylation assay" say what was looked for, not what was found."""
    stance = reading.stance(signal)
    if stance.relation:
        return False
    bare = (
        reading.tags[signal - 1] not in T.QUALIFIER + T.ADVERB + T.FEATURE + T.OF + T.WORD
        and stance.assertion is PRESENT
    )
    if bare and reading.entries[signal].words[0].endswith(("staining", "labeling")):
        return True
    if signal + 1 < reading.sentence.stop:
        following = reading.entries[signal + 1]
        if following.tag == T.METHOD or following.words[0] in _NAMES_OF_TESTS:
            return True
    before = reading.tags[clause.first : signal].replace(T.CLOSE, "")
    titled = reading.entries[clause.first].words[0] in _NAMES_OF_TESTS and clause.relation == clause.relation_stop
    return (T.METHOD + T.FOR in before or titled) and stance.assertion is PRESENT


def of_signal(reading: Reading, at: int, clause: Clause) -> Stance:
    """The result that a run of nouns states: "no loss of expression" is a positive one."""
    tags, relations = reading.tags, reading.knowledge.ontology.relations
    run = _SIGNAL_RUN.search(tags, max(reading.sentence.first, at - 16), at)
    stop = at + 1
    while stop < clause.object_stop and tags[stop] == T.SIGNAL:
        stop += 1
    named = [relations[e.value] for e in reading.entries[run.start() if run else at : stop] if e.tag == T.SIGNAL]
    stance = reading.stance(at)
    if any(relation.asserts is ABSENT for relation in named) and stance.assertion in (PRESENT, ABSENT):
        stance = stance._replace(assertion=OPPOSITE[stance.assertion])
    relation = next((relation for relation in named if relation.test is not Test.EXPRESSION), named[0])
    return stance._replace(cue=stance.cue or (at, at + 1), relation=relation)
