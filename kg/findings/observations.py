"""Diagnoses, features and cell populations: each head of a noun phrase, with its modifiers."""

import re

from kg.findings.invasion import read_invasion_noun
from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Origin, Section, Subject
from kg.terms.senses import completed
from kg.text import tokens as G

_HEAD = T.pattern("OBSERVATION")
_MODIFIES = T.pattern("""
    [CELL LESION] [QUALIFIER WORD]? [OBSERVATION MARGIN] | [FEATURE CELL] [QUALIFIER WORD SITE]{0,2} DIAGNOSIS
  | [DIAGNOSIS FEATURE] [CELL SIZE GRADE STAGE DEPTH] | FEATURE [FEATURE LESION] | ASPECT OBSERVATION
""")
# What may follow a diagnosis and narrow it: ", papillary type", " of the lung", " with clear cell features"
_TAIL = T.pattern("""
    (?: [COMMA OPEN DASH]* (?: (?:OF THE?)? [QUALIFIER WORD CELL SITE PLAIN GRADED LETTER ADVERB NUMBER ROMAN SIDE]+ | CLOSE )
        (?![DIAGNOSIS FEATURE INVASION ASPECT MARGIN NODE LESION QUALIFIER WORD CELL SITE ADVERB]) ){1,4}
""")
_ELLIPSIS = T.pattern("([QUALIFIER SITE WORD]) (?:COMMA? [AND OR] | COMMA) $")
_METASTATIC = T.pattern("[COMMA OPEN BE]* ORIGIN (?![MODIFIER]* OBSERVATION)")
_DISEASE_WORD = re.compile(r"(?<=.{3})(?:oma|itis|osis|plasia|pathy)$")
_ECHO = T.pattern("DIAGNOSIS OPEN DIAGNOSIS CLOSE | FEATURE OPEN FEATURE CLOSE")
_MANY_WORDS = T.QUALIFIER + T.WORD + T.SITE + T.CELL + T.FEATURE + T.GRADED + T.ADVERB + T.LETTER + T.ORIGIN + T.SLASH + T.LESION + T.PLAIN


def read_observations(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    taken = sentence.first
    for found in _HEAD.finditer(tags, sentence.first, sentence.stop):
        head = found.start()
        if head < taken or _is_modifier(reading, head):
            continue
        first = _start(reading, head, taken)
        tag, taken = found[0], head + 1
        if head in reading.claimed:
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
    tags, stop = reading.tags, reading.sentence.stop
    if found := _MODIFIES.match(tags, head, stop):
        if tags[head] == T.DIAGNOSIS and tags[head + 1] == T.CELL:
            return reading.stance(head).assertion is PRESENT
        return reading.passage.gaps[found.end() - 1] not in G.WIDE + G.TITLE_LINE + G.PARAGRAPH
    if head >= 2 and _ECHO.match(tags, head - 2):  # an abbreviation after its term
        return reading.entries[head].value == reading.entries[head - 2].value
    return False


def _start(reading: Reading, head: int, floor: int) -> int:
    tags, first = reading.tags, head
    floor = max(floor, head - 8)
    while first > floor and (tags[first - 1] in _MANY_WORDS or tags[first - 2 : first] == T.QUALIFIER + T.COMMA and tags[first] in T.QUALIFIER + T.GRADED and first - 1 > floor):
        first -= 1
    while first < head and tags[first] in T.GRADED + T.SLASH + T.PLAIN + T.COMMA:
        first += 1
    return first


def _words(reading: Reading, first: int, stop: int) -> frozenset[str]:
    return frozenset(word for entry in reading.entries[first:stop] for word in entry.words)


def qualifiers(reading: Reading, first: int, stop: int) -> tuple[str, ...]:
    values = (entry.value for entry in reading.entries[first:stop] if entry.tag == T.QUALIFIER)
    return tuple(value for value in values if value not in ("", "lesional", "background"))


def _diagnosis(reading: Reading, first: int, head: int) -> int:
    tags, entries, stop = reading.tags, reading.entries, reading.sentence.stop
    entry, narrower = entries[head], reading.knowledge.narrower
    tail = _TAIL.match(tags, head + 1, stop)
    end = tail.end() if tail else head + 1
    concept, last = entry.value, head + 1
    if first < head:
        concept = narrower.narrow(concept, entry.words, _words(reading, first, head))
    if tail:
        words = _words(reading, first, head) | _words(reading, head + 1, end)
        if (narrowed := narrower.narrow(entry.value, entry.words, words)) != concept:
            concept, last = narrowed, min(end, head + 5)
    site = reading.passage.first_value(T.SITE, first, end)
    origin = reading.passage.first_value(T.ORIGIN, max(reading.sentence.first, first - 1), head)
    if not origin and (after := _METASTATIC.match(tags, end, stop)):
        origin = entries[after.end() - 1].value
    if site and origin != Origin.METASTATIC and reading.concepts[concept].behavior:
        concept = narrower.at_site(concept, site)
    stance = reading.stance(head)
    _elided(reading, Kind.DIAGNOSIS, first, head, stance)
    reading.add(
        Kind.DIAGNOSIS, first, last, stance, concept,
        qualifiers=qualifiers(reading, first, head), site=site, origin=Origin(origin) if origin else None,
    )  # fmt: skip
    return end if last > head + 1 else head + 1


def _lesion(reading: Reading, first: int, head: int) -> None:
    """Tumor, mass and lesion are facts where they are denied, hedged or given a kind; otherwise they only carry one."""
    entry, stance = reading.entries[head], reading.stance(head)
    concept = entry.value
    if first < head:
        concept = reading.knowledge.narrower.narrow(concept, entry.words, _words(reading, first, head))
    origin = reading.passage.first_value(T.ORIGIN, first, head)
    stated = stance.assertion is ABSENT and entry.value == "neoplasm" or origin in (Origin.METASTATIC, Origin.RECURRENT)
    described = entry.words == ("neoplasm",) and first < head
    if (concept != entry.value or stated or described) and reading.sentence.section is not Section.GROSS:
        kind = Kind(reading.concepts[concept].kind)
        reading.add(kind, first, head + 1, stance, concept, origin=Origin(origin) if origin else None)


def _feature(reading: Reading, first: int, head: int) -> None:
    entry, stance = reading.entries[head], reading.stance(head)
    kind, concept = Kind.FEATURE, entry.value or None
    if concept and first < head:
        concept = reading.knowledge.narrower.narrow(concept, entry.words, _words(reading, first, head))
    if entry.tag == T.ASPECT:
        if first == head or reading.sentence.section is Section.GROSS:
            return
    elif entry.tag == T.CELL and concept in ("cell", "neoplastic cell") and stance.assertion is PRESENT:
        if first == head:
            return
        kind = Kind.CELL if concept != "cell" else kind
    elif concept and reading.concepts[concept].kind == "diagnosis":
        kind = Kind.DIAGNOSIS
    _elided(reading, kind, first, head, stance)
    reading.add(
        kind, first, head + 1, stance, concept,
        subject=reading.carrier(first), qualifiers=qualifiers(reading, first, head),
        site=reading.passage.first_value(T.SITE, first, head),
    )  # fmt: skip


def _elided(reading: Reading, kind: Kind, first: int, head: int, stance: Stance) -> None:
    """The terms that share this one's head: the first two of "lymphatic, venous or perineural invasion"."""
    words = reading.entries[head].words
    floor = reading.sentence.first
    while words[1:] and (found := _ELLIPSIS.search(reading.tags, max(floor, first - 3), first)):
        first = found.start()
        entry = completed(reading.knowledge.lexicon, reading.entries[first].words, words)
        if not entry or entry.tag != reading.tags[head] or entry.value == reading.entries[head].value:
            return
        reading.add(kind, first, first + 1, stance, entry.value)
