"""Features and cell populations."""

from kg.findings.carriers import carrier_of
from kg.findings.doubts import is_observation
from kg.findings.invasion import invasion_of
from kg.findings.marker_results import is_test_result
from kg.findings.mentions import unstate_heading
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PLAIN, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Role, Section, Subject
from kg.terms.senses import completed

_ELLIPSIS = T.pattern("([QUALIFIER SITE WORD]) (?:COMMA? [AND OR] | COMMA) $")
_TEST_FOR = T.pattern("(?:METHOD|MARKER) FOR (?:[MARKER FEATURE] [COMMA AND OR]+)* $")
_ECHO = T.pattern("COLON (NUMBER)? (?:NO [QUALIFIER CARRIER]*)? [INVASION FEATURE] (?![OF INTO TO IN COLON])")
_STAINING_OF = T.pattern("SIGNAL OF THE $")
_PREFIX = T.pattern("[WORD QUALIFIER] DASH [AND OR]")
_IN_A_NODE = {"metastasis": "lymph node metastasis", "extracapsular extension": "extranodal extension"}
_NODE_AFTER = T.pattern("(?:OF LESION)? [IN TO OF] [THE QUALIFIER SIDE SITE COUNT NUMBER OF]{0,6} NODE")
_NODE_BEFORE = T.pattern("NODE [^SITE]* [WITH NO] QUALIFIER* $")


def read_feature(reading: Reading, first: int, head: int) -> None:
    entry, stance, narrower = reading.entries[head], reading.stance(head), reading.knowledge.narrower
    vague = entry.tag == T.ASPECT
    concept = narrower.exactly(reading.words(first, head + 1)) if vague else reading.narrowed(head, first, head)
    if concept in _IN_A_NODE and _is_in_node(reading, concept, first, head):
        concept = _IN_A_NODE[concept]
    if concept and (echo := _echo_in_value(reading, head, concept)):
        reading.claimed.add(echo)
        reading.add(Kind.FEATURE, first, echo + 1, reading.stance(echo), concept)
    elif entry.tag == T.CELL and concept:
        _cells(reading, first, head, concept)
    elif concept and _is_tested_for(reading, first, head, concept):
        method = reading.passage.first_value(T.METHOD, reading.sentence.first, first)
        reading.add(Kind.MARKER, head, head + 1, stance, concept, method=method if method != "test method" else None)
    elif is_observation(reading, first, head, stance):
        _prefixed(reading, first, head, stance)
        _elided(reading, first, head, stance, reading.knowledge.vocabulary.is_a(concept, "invasion"))
        unstate_heading(reading, concept, head)
        if first == reading.sentence.first and head + 1 == reading.sentence.stop:
            reading.bare_line = len(reading.findings), head + 1
        kind = Kind.DIAGNOSIS if concept and reading.concepts[concept].kind == "diagnosis" else Kind.FEATURE
        _record(reading, kind, first, head, stance, concept, carrier_of(reading, first, concept))


def _echo_in_value(reading: Reading, key: int, concept: str) -> int | None:
    """The word with which a value repeats its key: "Perineural invasion: no definite invasion seen"."""
    found = _ECHO.match(reading.tags, key + 1, reading.sentence.stop)
    if not found or reading.tags[key] != T.FEATURE or reading.stance(echo := found.end() - 1).assertion is UNSTATED:
        return None
    if reading.tags[echo] == T.INVASION:
        return echo if reading.knowledge.vocabulary.is_a(concept, "invasion") else None
    stems = {reading.entries[at].words[0][:4] for at in (key, echo)}  # "Mitotic index: 6 mitoses"
    return echo if len(stems) == 1 and (found[1] or reading.entries[echo].value == concept) else None


def _is_in_node(reading: Reading, concept: str, first: int, head: int) -> bool:
    """ "Metastases in two lymph nodes", "a positive node with extracapsular extension"."""
    tags, sentence = reading.tags, reading.sentence
    if _NODE_AFTER.match(tags, head + 1, sentence.stop):
        return True
    if concept == "metastasis":
        return False
    named = "nodal" in reading.words(head, min(head + 3, sentence.stop))
    return named or _NODE_BEFORE.search(tags, max(sentence.first, first - 16), first) is not None


def _cells(reading: Reading, first: int, head: int, concept: str) -> None:
    """Cells are an observation where they are abnormal by name, denied, or stated as part of the picture."""
    stance, tags = reading.stance(head), reading.tags
    tested = stance.cue is not None and stance.cue[0] > head  # "the large cells are negative"
    marked = is_test_result(stance) and stance.relation and (stance.relation.syntax != "result" or tested)
    marked = marked or bool(_STAINING_OF.search(tags, max(reading.sentence.first, first - 3), first))
    if marked and "increased" not in reading.qualifiers(first, head):
        stance = reading.frame(head)  # the cells that a stain marks
    generic = concept in ("cell", "neoplastic cell")
    denied = stance.assertion is ABSENT and concept != "cell" and not is_test_result(stance)
    abnormal = not generic and reading.concepts[concept].role == "lesional"
    only_carries = generic and first == head and tags[head + 1] in T.VERB + T.ADVERB and stance is PLAIN
    stained = not generic and _is_stained(reading, head)
    if denied or abnormal or stained or (not only_carries and is_observation(reading, first, head, stance)):
        beside = any(tag in tags[first - 4 : first] for tag in T.IN + T.WITH)  # other cells are company, not a property
        _record(reading, Kind.FEATURE, first, head, stance, concept, None if beside else carrier_of(reading, first))
    elif concept != "cell" and reading.sentence.section is not Section.GROSS:
        _record(reading, Kind.CELL, first, head, stance, concept, None)


def _is_stained(reading: Reading, head: int) -> bool:
    """Cells that the sentence has given a marker to are part of the picture, unless they are bystanders."""
    subject = reading.findings[-1].subject if reading.findings else None
    return subject is not None and subject.end == reading.passage.ends[head] and subject.role is not Role.BACKGROUND


def _record(
    reading: Reading, kind: Kind, first: int, head: int, stance: Stance, concept: str | None, subject: Subject | None
) -> None:
    qualifiers, site = reading.qualifiers(first, head), reading.passage.first_value(T.SITE, first, head)
    start = reading.span_start(first, head)
    reading.add(kind, start, head + 1, stance, concept, subject=subject, qualifiers=qualifiers, site=site)


def _prefixed(reading: Reading, first: int, head: int, stance: Stance) -> None:
    """The first of "bi- and multi-nucleation"."""
    if _PREFIX.match(reading.tags, first - 3, first):
        prefix, word = reading.entries[first - 3].words[0], "".join(reading.entries[head].words)
        named = (reading.knowledge.lexicon.entries.get(prefix + word[cut:]) for cut in range(2, 7))
        if entry := next((entry for entry in named if entry and entry.tag == T.FEATURE), None):
            carrier = carrier_of(reading, first, entry.value)
            _record(reading, Kind.FEATURE, first - 3, first - 3, stance, entry.value, carrier)


def _is_tested_for(reading: Reading, first: int, head: int, concept: str) -> bool:
    """An organism with a test's result: "the stain for H. pylori is negative"."""
    is_a, sentence = reading.knowledge.vocabulary.is_a, reading.sentence
    if not is_test_result(reading.stance(head)) or not is_a(concept, "microorganism"):
        return False
    return _TEST_FOR.search(reading.tags, sentence.first, first) is not None


def _elided(reading: Reading, first: int, head: int, stance: Stance, invasion: bool) -> None:
    """The terms that share this one's head: the first two of "lymphatic, venous or perineural invasion"."""
    words, floor = reading.entries[head].words, reading.sentence.first
    if reading.tags[head] == T.ASPECT and first < head:  # "solid and focally acinar patterns"
        words = ("", *words)
    while words[1:] and (found := _ELLIPSIS.search(reading.tags, max(floor, first - 3), first)):
        first = found.start()
        entry = completed(reading.knowledge.lexicon, reading.entries[first].words, words)
        if entry is None and invasion and reading.tags[first] == T.SITE:
            site = reading.entries[first].value
            reading.add(Kind.FEATURE, first, first + 1, stance, invasion_of(reading, site, first, first + 1), site=site)
            continue
        if not entry or entry.tag != T.FEATURE or entry.value == reading.entries[head].value:
            return
        reading.add(
            Kind.FEATURE, first, first + 1, stance, entry.value, subject=carrier_of(reading, first, entry.value)
        )
