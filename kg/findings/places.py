"""Sites and procedures: where a specimen was taken, and where a tumor is said to lie or to come from."""

from collections import Counter, defaultdict

from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PLAIN, Stance
from kg.knowledge import tags as T
from kg.model import Assertion, Finding, Kind, Origin, Section, Status
from kg.text.specimens import main_site, side_in

_SOURCE = T.pattern("""
    (?P<before> SIDE? SITE+ ) ORIGIN (?![MODIFIER]* OBSERVATION)
  | ORIGIN (?: BE ADVERB* [IN]? | [IN FROM OF]+ | COLON ) THE? (?P<after> SIDE? SITE+ )
  | (?: ORIGIN [MODIFIER CELL]* TUMOR [COMMA AFFIRM ORIGIN FEATURE INVASION]* | [FEATURE INVASION] )
    FROM THE? [ORIGIN HISTORY PLAIN]* (?P<source> SIDE? SITE+ )
""")
_DOUBTED = T.pattern("(?: [NO NOT] [^COMMA SEMICOLON BUT]* | [PURPOSE IF HEDGE VERSUS] .* ) $")
_SITE_KEY = T.pattern(
    "[LESION ORIGIN QUALIFIER PIECE]* (?:PLAIN|CARRIER [ORIGIN]? LESION?) [^COLON]{0,4}? (?:COLON|DASH|(?=[SIDE SITE]))"
)
_SIDE_KEY = T.pattern("[^COLON]{1,4} COLON? DASH? SIDE")
_SIDED = T.pattern("""
    SIDE [QUALIFIER EDGE]? (SITE) | (SITE) [COMMA OPEN] SIDE | (?:PIECE COLON | ^ | TUMOR [OF IN] THE?) (SITE)
""")
_NORMAL = T.pattern("QUALIFIER [QUALIFIER SITE WORD]{0,3} [SITE PIECE] (?![OBSERVATION])")
_MORE_SAID = T.pattern("[TUMOR RESULT NO]")
_MARGIN_NAMES = T.EDGE + T.SITE + T.SIDE
_SITE = T.pattern("SITE")
_MOST_ORGANS = 4


def read_places(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    if sentence.named > sentence.first:
        _read_part(reading)
    elif not _read_key(reading) and sentence.specimen is None:
        _read_unheaded(reading)
    if sentence.section in (Section.DIAGNOSIS, None):
        _read_normal_tissue(reading)
    if T.ORIGIN in tags[sentence.first : sentence.stop] or T.FROM in tags[sentence.first : sentence.stop]:
        _read_sources(reading)


def _read_normal_tissue(reading: Reading) -> None:
    """ "Benign breast tissue" is a verdict; on a part that is a margin, it says that the margin is clear."""
    tags, (first, stop, _, specimen, named, _) = reading.tags, reading.sentence
    normal = _NORMAL.search(tags, named, stop)
    if not normal or reading.entries[normal.start()].value != "background":
        return
    reading.add(Kind.TISSUE, *normal.span(), PLAIN)
    above = reading.topic[1] if reading.topic and reading.topic[0] == T.MARGIN else -1
    margin = max(tags.find(T.MARGIN, first, named), above)
    if specimen and margin >= 0 and normal.start() <= named + 1 and not _MORE_SAID.search(tags, normal.end(), stop + 8):
        names = tuple(
            entry.value for entry in reading.entries[max(0, margin - 4) : margin] if entry.tag in _MARGIN_NAMES
        )
        reading.add(Kind.MARGIN, *normal.span(), Stance(ABSENT, normal.span()), qualifiers=names)


def _read_part(reading: Reading) -> None:
    """Each organ that a part's name lists, and its procedure."""
    tags, (first, _, _, _, stop, _) = reading.tags, reading.sentence
    main = main_site(reading.passage, first, stop, reading.knowledge.vocabulary)
    if main:
        _add(reading, first, stop, main, None)
    if T.AND in tags[first:stop] and not reading.in_nodes():
        organs = {_organ(reading, main)}
        for found in _SITE.finditer(tags, first, stop):
            site = reading.entries[found.start()].value
            if _organ(reading, site) not in organs | {None}:
                organs.add(_organ(reading, site))
                _add(reading, max(first, found.start() - 1), found.end(), site, None)
    if (at := tags.find(T.PROCEDURE, first, stop)) >= 0:
        reading.add(Kind.PROCEDURE, at, at + 1, PLAIN, reading.entries[at].value)


def _organ(reading: Reading, site: str | None) -> str | None:
    code = reading.concepts[site].icdo if site else None
    return code and code[:3]


def _read_key(reading: Reading) -> bool:
    """ "Tumor site: cecum", "Laterality: left"."""
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    first, stop = sentence.first, sentence.stop
    key = _SITE_KEY.match(tags, first, stop)
    if key and any(entry.words[0] in ("site", "location") for entry in entries[first : key.end()]):
        of_tumor = T.LESION in key[0] or T.ORIGIN in key[0]
        primary = of_tumor and reading.passage.first_value(T.ORIGIN, first, key.end()) != "metastatic"
        if site := main_site(reading.passage, key.end(), stop, reading.knowledge.vocabulary):
            _add(reading, key.end(), stop, site, Origin.PRIMARY if primary else None)
        elif primary and (at := tags.find(T.SIDE, key.end(), stop)) >= 0:
            _add_side(reading, at)
        return True
    side = _SIDE_KEY.match(tags, first, stop)
    if side and any(entry.words[0] in ("laterality", "side", "focality") for entry in entries[first : side.end()]):
        _add_side(reading, side.end() - 1)
        return True
    return False


def _read_unheaded(reading: Reading) -> None:
    """Outside any part, a procedure or an organ with its side still says where the case is from."""
    tags, sentence = reading.tags, reading.sentence
    at = tags.find(T.PROCEDURE, sentence.first, sentence.stop)
    if at >= 0 and T.HISTORY not in tags[sentence.first : at]:
        procedure, side = reading.entries[at].value, side_in(reading.passage, sentence.first, sentence.stop)
        site = reading.concepts[procedure].site
        reading.add(Kind.PROCEDURE, at, at + 1, PLAIN, procedure, qualifiers=(side,) if side else (), site=site)
    if found := _SIDED.search(tags, sentence.first, sentence.stop):
        site = reading.entries[found.start(found.lastindex or 0)].value
        if _organ(reading, site):
            _add(reading, *found.span(), site, None)


def _read_sources(reading: Reading) -> None:
    """ "Colonic primary", "metastasis from the breast"."""
    tags, sentence = reading.tags, reading.sentence
    for found in _SOURCE.finditer(tags, sentence.first, sentence.stop):
        first, stop = found.span(found.lastgroup or 0)
        values = {entry.value for entry in reading.entries[found.start() : found.end()]}
        spread_from = T.FROM in found[0] and not values.isdisjoint(("metastatic", "metastasis"))
        spread_from = spread_from or {"spread", "from"} <= reading.words(*found.span())
        says_origin = spread_from or "primary" in values
        one_of_two = tags[first - 1] in T.OR + T.VERSUS + T.SLASH
        if says_origin and not one_of_two and not _is_doubted(reading, found.start()):
            _add(reading, first, stop, reading.entries[stop - 1].value, Origin.PRIMARY)


def _is_doubted(reading: Reading, at: int) -> bool:
    """Denied, or only suspected: "not of lung origin", "suggests a lung primary"."""
    first = reading.sentence.first
    if {"similar", "patient"} <= reading.words(max(first, at - 4), at):  # "similar to the patient's gastric primary"
        at = max(first, reading.tags.rfind(T.PURPOSE, first, at))
    suspected = any(entry.value in ("suggests", "excludes") for entry in reading.entries[max(first, at - 4) : at])
    return suspected or _DOUBTED.search(reading.tags, first, at) is not None


def _add(reading: Reading, first: int, stop: int, site: str, origin: Origin | None) -> None:
    at = next(at for at in range(first, stop) if reading.entries[at].value == site)
    side = side_in(reading.passage, first, stop)
    reading.add(Kind.SITE, at, at + 1, PLAIN, site, qualifiers=(side,) if side else (), origin=origin)


def _add_side(reading: Reading, at: int) -> None:
    reading.add(
        Kind.SITE, at, at + 1, PLAIN, qualifiers=(side_in(reading.passage, at, at + 1) or "",), origin=Origin.PRIMARY
    )


def read_organs(reading: Reading) -> None:
    """The organs that the text names most. They assert nothing, but tell where a case without parts is from."""
    mentions: dict[str, list[int]] = defaultdict(list)
    for found in _SITE.finditer(reading.tags):
        if code := reading.concepts[reading.entries[found.start()].value].icdo:
            mentions[code[:3]].append(found.start())
    anchor = reading.knowledge.anchor(Kind.SITE, None, None, None)
    for items in sorted(mentions.values(), key=len, reverse=True)[:_MOST_ORGANS]:
        at = items[0]
        finding = Finding(Kind.SITE, Assertion.UNSTATED, *reading.passage.span(at, at + 1), reading.entries[at].value)
        sides = _usual_side(reading, items)
        reading.findings.append(
            finding._replace(value=len(items), anchor=anchor, status=Status.PENDING, qualifiers=sides)
        )


def _usual_side(reading: Reading, items: list[int]) -> tuple[str, ...]:
    if not reading.concepts[reading.entries[items[0]].value].paired:
        return ()
    sides = Counter(side_in(reading.passage, max(0, item - 2), item + 1) for item in items)
    left, right = sides["left"], sides["right"]
    return ("left",) if left > 2 * right else ("right",) if right > 2 * left else ()
