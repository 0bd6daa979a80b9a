"""Diagnoses, features and cell populations: each head of a noun phrase, with its modifiers."""

from kg.findings.doubts import is_observation
from kg.findings.grades import read_grade_in_name
from kg.findings.invasion import invasion_of, read_invasion_noun
from kg.findings.marker_results import is_test_result
from kg.findings.mentions import is_only_named, unstate_heading
from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, PRESENT, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Origin, Section
from kg.terms.senses import completed
from kg.text import tokens as G
from kg.text.specimens import side_in

_HEAD = T.pattern("OBSERVATION")
_MODIFIES = T.pattern("""
    [CELL LESION] [QUALIFIER WORD]? [OBSERVATION MARGIN MARKER] | [FEATURE CELL] [QUALIFIER WORD SITE]{0,2} DIAGNOSIS
  | [DIAGNOSIS FEATURE] (?:CELL | [SIZE GRADE STAGE DEPTH] COLON) | FEATURE [FEATURE LESION] | ASPECT OBSERVATION
""")
# What may follow a diagnosis and narrow it: ", papillary type", " of the lung"
_TAIL = T.pattern("""
    (?: [COMMA OPEN DASH]*
        (?: (?:OF THE?)? [QUALIFIER WORD CELL SITE PLAIN GRADED LETTER ADVERB NUMBER ROMAN SIDE]+ | CLOSE )
        (?![DIAGNOSIS FEATURE INVASION ASPECT MARGIN NODE LESION QUALIFIER WORD CELL SITE ADVERB]) ){1,4}
""")
_ELLIPSIS = T.pattern("([QUALIFIER SITE WORD]) (?:COMMA? [AND OR] | COMMA) $")
_ORIGIN_AFTER = T.pattern("[COMMA OPEN BE]* ORIGIN (?![MODIFIER]* OBSERVATION)")
_ECHO = T.pattern("DIAGNOSIS OPEN DIAGNOSIS CLOSE | FEATURE OPEN FEATURE CLOSE")
_BEFORE_HEAD = T.pattern("""
    (?: [QUALIFIER WORD SITE CELL FEATURE GRADED ADVERB LETTER ORIGIN SLASH LESION PLAIN]
      | (?<=QUALIFIER) COMMA (?=[QUALIFIER GRADED]) )* $
""")
_TEST_FOR = T.pattern("(?:METHOD|MARKER) FOR (?:[MARKER FEATURE] [COMMA AND OR]+)* $")
_TYPE = T.pattern("[QUALIFIER WORD SITE CELL COMMA]{1,5} (?=PLAIN? (?:$|[COMMA OPEN]))")
_NO_START = T.GRADED + T.SLASH + T.PLAIN + T.COMMA
_LONGEST = 8  # modifiers


def read_observations(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    taken = sentence.first
    for found in _HEAD.finditer(tags, sentence.first, sentence.stop):
        head = found.start()
        if head < taken or _is_modifier(reading, head):
            continue
        first = _start(reading, head, taken)
        tag, taken = found[0], head + 1
        if head in reading.claimed or is_only_named(reading, first, head):
            continue
        if tag == T.INVASION:
            read_invasion_noun(reading, first, head)
        elif tag == T.DIAGNOSIS:
            taken = _diagnosis(reading, first, head)
        elif tag == T.LESION:
            _lesion(reading, first, head)
        else:
            _feature(reading, first, head)


def _is_modifier(reading: Reading, head: int) -> bool:
    tags, entries = reading.tags, reading.entries
    if found := _MODIFIES.match(tags, head, reading.sentence.stop):
        if tags[head : head + 2] == T.DIAGNOSIS + T.CELL:
            return reading.stance(head).assertion is PRESENT
        if tags[head] == T.FEATURE and entries[head].words[-1] in ("invasion", "extension"):
            return tags[head + 1] in T.SIZE + T.DEPTH
        return reading.passage.gaps[found.end() - 1] not in G.WIDE + G.TITLE_LINE + G.PARAGRAPH
    if head >= 2 and _ECHO.match(tags, head - 2):  # an abbreviation after its term
        return entries[head].value == entries[head - 2].value
    return False


def _start(reading: Reading, head: int, floor: int) -> int:
    tags = reading.tags
    found = _BEFORE_HEAD.search(tags, max(floor, head - _LONGEST), head)
    first = found.start() if found else head
    while first < head and tags[first] in _NO_START:
        first += 1
    return first


def _span_start(reading: Reading, first: int, head: int) -> int:
    """A grade among the modifiers is a fact of its own, and the span begins after it."""
    return max(first, reading.tags.rfind(T.GRADED, first, head) + 1)


def _span_stop(reading: Reading, head: int, stop: int) -> int:
    grade = reading.tags.find(T.GRADED, head, stop)
    stop = min(stop, head + 5) if grade < 0 else grade
    while stop > head + 1 and reading.tags[stop - 1] in T.COMMA + T.OPEN + T.OF + T.THE + T.DASH:
        stop -= 1
    return stop


def _diagnosis(reading: Reading, first: int, head: int) -> int:
    """Returns where its phrase ends."""
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    tail = _TAIL.match(tags, head + 1, sentence.stop)
    end = tail.end() if tail else head + 1
    concept, last = reading.narrowed(head, first, head), head + 1
    if tail and (narrowed := reading.narrowed(head, first, end)) != concept:
        concept, last = narrowed, end
    site = reading.passage.first_value(T.SITE, first, end)
    origin = reading.passage.first_value(T.ORIGIN, max(sentence.first, first - 1), head)
    if not origin and (after := _ORIGIN_AFTER.match(tags, end, sentence.stop)):
        origin = entries[after.end() - 1].value
    if site and reading.concepts[concept].behavior:
        concept = reading.knowledge.narrower.at_site(concept, site)
    side = side_in(reading.passage, max(sentence.first, first - 1), end)
    stance = reading.stance(head)
    if _is_generic(reading, concept) and not is_observation(reading, first, head, stance):
        return head + 1
    if (
        tags[first - 1] in T.AND + T.OR
        and entries[first - 2].value == "in situ"
        and "invasive" in reading.words(first, head + 1)
    ):
        in_situ = reading.knowledge.narrower.narrow(concept, entries[head].words, frozenset({"situ"}))
        reading.add(Kind.DIAGNOSIS, first - 2, first - 1, stance, in_situ)
    elif (
        entries[first - 2].value == "invasive"
        and tags[first - 1] == T.AND
        and reading.concepts[concept].behavior == "in situ"
    ):
        words = reading.words(first, head + 1) - {"in", "situ"} | {"invasive"}
        invasive = reading.knowledge.narrower.narrow("carcinoma", ("carcinoma",), words)
        reading.add(Kind.DIAGNOSIS, first - 2, first - 1, stance, invasive)
    if len(entries[head].words) > 2 and stance.assertion is not ABSENT:
        read_grade_in_name(reading, head)
    reading.add(
        Kind.DIAGNOSIS, _span_start(reading, first, head), _span_stop(reading, head, last), stance, concept,
        qualifiers=reading.qualifiers(first, head) + ((side,) if side else ()), site=site, origin=Origin(origin) if origin else None,
    )  # fmt: skip
    return end if last > head + 1 else head + 1


def _is_generic(reading: Reading, label: str) -> bool:
    """ "Brain tumor" says no more than "tumor"."""
    concept = reading.concepts[label]
    return concept.behavior is None and concept.site is not None and concept.parents == ("neoplasm",)


def read_type(reading: Reading) -> None:
    """Under "Histologic type:" an adjective is enough, and names a kind of the last cancer, or else of carcinoma."""
    sentence, narrower = reading.sentence, reading.knowledge.narrower
    key = reading.entries[max(0, sentence.first - 2)]
    found = _TYPE.match(reading.tags, sentence.first, sentence.stop)
    if not found or key.tag != T.HEADING or key.words[-1] != "type" or key.words[0] == "specimen":
        return
    earlier = (
        f.concept for f in reversed(reading.findings[-40:]) if f.kind is Kind.DIAGNOSIS and f.assertion is PRESENT
    )
    head = next((label for label in earlier if label and reading.concepts[label].behavior == "malignant"), "carcinoma")
    words = reading.words(*found.span())
    for label in head, *reading.concepts[head].parents:
        if (concept := narrower.narrow(label, (label.split()[-1],), words | {"cell"})) != label:
            reading.add(Kind.DIAGNOSIS, *found.span(), reading.frame(sentence.first), concept)
            reading.claimed.update(range(*found.span()))
            return


def _lesion(reading: Reading, first: int, head: int) -> None:
    """Tumor, mass and lesion mostly carry other facts; they are facts where they are denied or given a kind."""
    entry, stance = reading.entries[head], reading.stance(head)
    concept = reading.narrowed(head, first, head)
    origin = reading.passage.first_value(T.ORIGIN, first, head)
    if (
        concept != entry.value
        or origin in (Origin.METASTATIC, Origin.RECURRENT)
        or (reading.sentence.section is Section.HISTORY and T.SITE in reading.tags[first:head])
        or is_observation(reading, first, head, stance)
    ):
        kind = Kind(reading.concepts[concept].kind)
        site = reading.passage.first_value(T.SITE, first, head)
        reading.add(
            kind,
            _span_start(reading, first, head),
            head + 1,
            stance,
            concept,
            site=site,
            origin=Origin(origin) if origin else None,
        )


def _feature(reading: Reading, first: int, head: int) -> None:
    entry, stance = reading.entries[head], reading.stance(head)
    if (
        entry.tag == T.CELL
        and stance.relation
        and stance.relation.anchor == "IHCStudy"
        and stance.relation.syntax != "result"
    ):
        stance = reading.frame(head)  # the cells that a stain marks
    concept = (
        reading.narrowed(head, first, head)
        if entry.value
        else reading.knowledge.narrower.exactly(reading.words(first, head + 1))
    )
    kind = Kind.DIAGNOSIS if concept and reading.concepts[concept].kind == "diagnosis" else Kind.FEATURE
    if concept and _is_tested_for(reading, first, head, concept):
        method = reading.passage.first_value(T.METHOD, reading.sentence.first, first)
        reading.add(Kind.MARKER, head, head + 1, stance, concept, method=method if method != "test method" else None)
        return
    denied_cells = (
        entry.tag == T.CELL and stance.assertion is ABSENT and concept != "cell" and not is_test_result(stance)
    )
    if not denied_cells and not is_observation(reading, first, head, stance):
        if (
            entry.tag == T.ASPECT
            or concept == "cell"
            or reading.sentence.section is Section.GROSS
            and entry.tag == T.CELL
        ):
            return
        kind = Kind.CELL if entry.tag == T.CELL else kind
    if reading.knowledge.vocabulary.is_a(concept, "invasion"):
        _elided(reading, first, head, stance)
        unstate_heading(reading, concept, head)
        if first == reading.sentence.first and head + 1 == reading.sentence.stop:
            reading.bare_line = len(reading.findings), head + 1
    reading.add(
        kind, _span_start(reading, first, head), head + 1, stance, concept, subject=reading.carrier(first, concept),
        qualifiers=reading.qualifiers(first, head), site=reading.passage.first_value(T.SITE, first, head),
    )  # fmt: skip


def _is_tested_for(reading: Reading, first: int, head: int, concept: str) -> bool:
    """An organism with a test's result: "the stain for H. pylori is negative"."""
    is_a, sentence = reading.knowledge.vocabulary.is_a, reading.sentence
    if not is_test_result(reading.stance(head)) or not is_a(concept, "microorganism"):
        return False
    return _TEST_FOR.search(reading.tags, sentence.first, first) is not None


def _elided(reading: Reading, first: int, head: int, stance: Stance) -> None:
    """The terms that share this one's head: the first two of "lymphatic, venous or perineural invasion"."""
    words, floor = reading.entries[head].words, reading.sentence.first
    while words[1:] and (found := _ELLIPSIS.search(reading.tags, max(floor, first - 3), first)):
        first = found.start()
        entry = completed(reading.knowledge.lexicon, reading.entries[first].words, words)
        if entry is None and reading.tags[first] == T.SITE:
            site = reading.entries[first].value
            reading.add(Kind.FEATURE, first, first + 1, stance, invasion_of(reading, site, first, first + 1), site=site)
            continue
        if not entry or entry.tag != T.FEATURE or entry.value == reading.entries[head].value:
            return
        reading.add(Kind.FEATURE, first, first + 1, stance, entry.value)
