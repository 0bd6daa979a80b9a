"""Diagnoses, and the words for a lesion that stand in for one."""

from kg.findings.cues import come_back
from kg.findings.doubts import is_observation
from kg.findings.grades import read_grade_in_name
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PRESENT
from kg.knowledge import tags as T
from kg.model import Kind, Origin, Section
from kg.text.specimens import side_in

# What may follow a diagnosis and narrow it: ", papillary type", " of the lung"
_TAIL = T.pattern("""
    (?: [COMMA OPEN DASH]*
        (?: (?:OF THE?)? [QUALIFIER WORD CELL SITE PLAIN GRADED LETTER ADVERB NUMBER ROMAN SIDE]+ | CLOSE )
        (?![DIAGNOSIS FEATURE INVASION ASPECT MARGIN NODE LESION QUALIFIER WORD CELL SITE ADVERB]) ){1,4}
""")
_ASIDE = T.pattern("OPEN (?: (?P<name> DIAGNOSIS ) | [NUMBER TIMES]+ UNIT ) CLOSE (?=COMMA)")
_FROM_ELSEWHERE = ("secondary", "unknown")  # "secondary carcinoma", "carcinoma, primary unknown"
_ORIGIN_AFTER = T.pattern("[COMMA OPEN BE]* (?:HEDGE (?=ORIGIN $))? ORIGIN (?![MODIFIER]* OBSERVATION)")
_WITH_INVASION = T.pattern("COMMA? WITH [THE LETTER COUNT CARRIER QUALIFIER]* FEATURE")
_EARLY = ("microinvasion", "stromal invasion")
_TYPE = T.pattern("[QUALIFIER WORD SITE CELL COMMA]{1,5} (?=PLAIN? (?:$|[COMMA OPEN]))")


def read_diagnosis(reading: Reading, first: int, head: int) -> int:
    """Returns where its phrase ends."""
    passage, sentence, stance = reading.passage, reading.sentence, reading.stance(head)
    tail = _TAIL.match(reading.tags, _past_aside(reading, head), sentence.stop)
    if tail and stance.assertion is ABSENT and tail[0][0] == T.COMMA and T.CELL in tail[0]:
        tail = None  # the next item of a list
    end = tail.end() if tail else head + 1
    concept, stop = reading.narrowed(head, first, head), head + 1
    if tail and (narrowed := reading.narrowed(head, first, end)) != concept:
        concept, stop = narrowed, end
    site = passage.first_value(T.SITE, first, end)
    if site and reading.concepts[concept].behavior:
        concept = reading.knowledge.narrower.at_site(concept, site)
    if _is_generic(reading, concept) and not is_observation(reading, first, head, stance):
        return head + 1
    if other := other_behavior(reading, first, head, concept):
        reading.add(Kind.DIAGNOSIS, first - 2, first - 1, stance, other)
    if len(reading.entries[head].words) > 2 and stance.assertion is not ABSENT:
        read_grade_in_name(reading, head)
    side = side_in(passage, max(sentence.first, first - 1), end)
    qualifiers = reading.qualifiers(first, head) + ((side,) if side else ())
    span = reading.span_start(first, head), _span_stop(reading, head, stop)
    origin = _origin(reading, first, head, end)
    reading.add(Kind.DIAGNOSIS, *span, stance, concept, qualifiers=qualifiers, site=site, origin=origin)
    _read_early_invasion(reading, end, concept)
    return stop


def _read_early_invasion(reading: Reading, end: int, concept: str) -> None:
    """ "DCIS with microinvasion" is also an invasive carcinoma."""
    found, is_a = _WITH_INVASION.match(reading.tags, end, reading.sentence.stop), reading.knowledge.vocabulary.is_a
    if found and reading.entries[at := found.end() - 1].value in _EARLY and is_a(concept, "carcinoma in situ"):
        words = frozenset(concept.split()) - {"in", "situ"}
        name = reading.knowledge.narrower.narrow("microinvasive carcinoma", ("microinvasive", "carcinoma"), words)
        reading.add(Kind.DIAGNOSIS, at, at + 1, reading.stance(at), name)


def _past_aside(reading: Reading, head: int) -> int:
    """Its abbreviation or its size may stand between a diagnosis and its type: "carcinoma (2 cm), clear cell type"."""
    aside, entries = _ASIDE.match(reading.tags, head + 1, reading.sentence.stop), reading.entries
    return aside.end() if aside and (not aside["name"] or entries[head + 2].value == entries[head].value) else head + 1


def _origin(reading: Reading, first: int, head: int, end: int) -> Origin | None:
    """ "Metastatic carcinoma", or "carcinoma, metastatic"."""
    named = reading.passage.first_value(T.ORIGIN, max(reading.sentence.first, first - 1), head)
    if not named and (after := _ORIGIN_AFTER.match(reading.tags, end, reading.sentence.stop)):
        named = reading.entries[after.end() - 1].value
    near = reading.words(max(reading.sentence.first, first - 2), head) | reading.words(
        end, min(reading.sentence.stop, end + 3)
    )
    if named in (None, "primary") and not near.isdisjoint(_FROM_ELSEWHERE) and _spreads(reading, head):
        named = "metastatic" if named or "unknown" not in near else None
    return Origin(named) if named else come_back(reading.passage, reading.sentence.first, reading.phrase_start(head))


def _spreads(reading: Reading, head: int) -> bool:
    """A secondary glioblastoma or leukemia is no metastasis."""
    return any(
        reading.knowledge.vocabulary.is_a(reading.entries[head].value, kind) for kind in ("carcinoma", "melanoma")
    )


def other_behavior(reading: Reading, first: int, head: int, concept: str) -> str | None:
    """The first of the two tumors in "in situ and invasive ductal carcinoma", in either order."""
    if reading.tags[first - 1] not in T.AND + T.OR:
        return None
    narrow, before, words = (
        reading.knowledge.narrower.narrow,
        reading.entries[first - 2].value,
        reading.words(first, head + 1),
    )
    if before == "in situ" and "invasive" in words:
        return narrow(concept, reading.entries[head].words, frozenset({"situ"}))
    if before == "invasive" and reading.concepts[concept].behavior == "in situ":
        return narrow("carcinoma", ("carcinoma",), words - {"in", "situ"} | {"invasive"})
    return None


def _span_stop(reading: Reading, head: int, stop: int) -> int:
    grade = reading.tags.find(T.GRADED, head, stop)
    stop = min(stop, head + 5) if grade < 0 else grade
    while stop > head + 1 and reading.tags[stop - 1] in T.COMMA + T.OPEN + T.OF + T.THE + T.DASH:
        stop -= 1
    return stop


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


def read_lesion(reading: Reading, first: int, head: int) -> None:
    """Tumor, mass and lesion mostly carry other facts; they are facts where they are denied or given a kind."""
    entry, stance = reading.entries[head], reading.stance(head)
    concept = reading.narrowed(head, first, head)
    origin, site = _origin(reading, first, head, head + 1), reading.passage.first_value(T.SITE, first, head)
    particular = concept != entry.value or origin in (Origin.METASTATIC, Origin.RECURRENT)
    if (
        particular
        or (site and reading.sentence.section is Section.HISTORY)
        or is_observation(reading, first, head, stance)
    ):
        kind = Kind(reading.concepts[concept].kind)
        reading.add(kind, reading.span_start(first, head), head + 1, stance, concept, site=site, origin=origin)
