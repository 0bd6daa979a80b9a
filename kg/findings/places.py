"""Sites and procedures: where a specimen was taken, and where a tumor is said to lie or to come from."""

from collections import Counter, defaultdict

from kg.findings.reading import Reading
from kg.findings.scope import PLAIN
from kg.knowledge import tags as T
from kg.model import Assertion, Finding, Kind, Origin, Section, Status
from kg.text.specimens import main_site, side_in

_SOURCE = T.pattern("""
    (?P<before> SIDE? SITE+ ) ORIGIN (?![MODIFIER]* OBSERVATION)
  | ORIGIN [IN FROM OF]+ THE? (?P<after> SIDE? SITE+ )
  | ORIGIN [MODIFIER CELL]* TUMOR [COMMA AFFIRM ORIGIN]* FROM THE? [ORIGIN HISTORY PLAIN]* (?P<source> SIDE? SITE+ )
""")
_SIDE_KEY = T.pattern("[^COLON]{1,4} COLON? SIDE")
_SIDED = T.pattern(
    "SIDE [QUALIFIER EDGE]? (SITE) | (SITE) COMMA SIDE | (?:PIECE COLON | ^ | TUMOR [OF IN] THE?) (SITE)"
)
_NORMAL = T.pattern("QUALIFIER [QUALIFIER SITE WORD]{0,3} [SITE PIECE] (?![OBSERVATION])")
_SITE = T.pattern("SITE")
_MOST_ORGANS = 3
_SITE_KEY = T.pattern("[LESION ORIGIN QUALIFIER]* (?:PLAIN|CARRIER LESION) [^COLON]{0,4} COLON")


def read_places(reading: Reading) -> None:
    tags, passage, sentence = reading.tags, reading.passage, reading.sentence
    first, stop = sentence.first, sentence.stop
    vocabulary = reading.knowledge.vocabulary
    if sentence.named > first:
        if site := main_site(passage, first, sentence.named, vocabulary):
            _add(reading, first, sentence.named, site, None)
        if (at := tags.find(T.PROCEDURE, first, sentence.named)) >= 0:
            reading.add(Kind.PROCEDURE, at, at + 1, PLAIN, reading.entries[at].value)
    elif (key := _SITE_KEY.match(tags, first, stop)) and any(
        e.words[0] in ("site", "location") for e in reading.entries[first : key.end()]
    ):
        if site := main_site(passage, key.end(), stop, vocabulary):
            of_tumor = T.LESION in key[0] or T.ORIGIN in key[0]
            _add(
                reading,
                key.end(),
                stop,
                site,
                Origin.PRIMARY
                if of_tumor and passage.first_value(T.ORIGIN, first, key.end()) != "metastatic"
                else None,
            )
        elif (at := tags.find(T.SIDE, key.end(), stop)) >= 0 and T.LESION in key[0]:
            reading.add(Kind.SITE, at, at + 1, PLAIN, qualifiers=(reading.entries[at].value,), origin=Origin.PRIMARY)
    elif T.SIDE in tags[first:stop] and (side := _SIDE_KEY.match(tags, first, stop)):
        if any(entry.words[0] in ("laterality", "side") for entry in reading.entries[first : side.end()]):
            at = side.end() - 1
            reading.add(Kind.SITE, at, at + 1, PLAIN, qualifiers=(reading.entries[at].value,), origin=Origin.PRIMARY)
    if sentence.named == first and sentence.specimen is None and sentence.section is not Section.GROSS:
        _unheaded(reading)
    if sentence.section is Section.DIAGNOSIS and (normal := _NORMAL.search(tags, sentence.named, stop)):
        if reading.entries[normal.start()].value == "background":
            reading.add(Kind.TISSUE, *normal.span(), PLAIN)
    if T.ORIGIN in tags[first:stop]:
        for found in _SOURCE.finditer(tags, first, stop):
            named = found.span(found.lastgroup or 0)
            origin = passage.first_value(T.ORIGIN, *found.span())
            if (origin == "primary" or found["source"]) and not {T.NO, T.NOT, T.PURPOSE, T.IF} & set(
                tags[first : found.start()]
            ):
                _add(reading, *named, reading.entries[named[1] - 1].value, Origin.PRIMARY)


def _unheaded(reading: Reading) -> None:
    """Outside any part, a procedure or an organ with its side still says where the case is from."""
    tags, sentence = reading.tags, reading.sentence
    if (at := tags.find(T.PROCEDURE, sentence.first, sentence.stop)) >= 0 and T.HISTORY not in tags[
        sentence.first : at
    ]:
        side = reading.passage.first_value(T.SIDE, sentence.first, sentence.stop)
        site = reading.concepts[reading.entries[at].value].site
        reading.add(
            Kind.PROCEDURE, at, at + 1, PLAIN, reading.entries[at].value, qualifiers=(side,) if side else (), site=site
        )
    if found := _SIDED.search(tags, sentence.first, sentence.stop):
        site = reading.entries[found.start(found.lastindex or 0)].value
        if reading.concepts[site].icdo and not (reading.findings and reading.findings[-1].concept == site):
            _add(reading, *found.span(), site, None)


def _add(reading: Reading, first: int, stop: int, site: str, origin: Origin | None) -> None:
    at = next(at for at in range(first, stop) if reading.entries[at].value == site)
    side = side_in(reading.passage, first, stop)
    reading.add(Kind.SITE, at, at + 1, PLAIN, site, qualifiers=(side,) if side else (), origin=origin)


def read_organs(reading: Reading) -> None:
    """The organs that the text names most. They assert nothing, but tell where a case without parts is from."""
    mentions: dict[str, list[int]] = defaultdict(list)
    for found in _SITE.finditer(reading.tags):
        if code := reading.concepts[reading.entries[found.start()].value].icdo:
            mentions[code[:3]].append(found.start())
    for items in sorted(mentions.values(), key=len, reverse=True)[:_MOST_ORGANS]:
        at = items[0]
        sides = Counter(side_in(reading.passage, max(0, item - 1), item + 1) for item in items)
        side = tuple(
            name for name in ("left", "right") if sides[name] > 2 * (sides["left"] + sides["right"] - sides[name])
        )
        start, end = reading.passage.span(at, at + 1)
        anchor = reading.knowledge.anchor(Kind.SITE, None, None, None)
        reading.findings.append(
            Finding(
                Kind.SITE,
                Assertion.UNSTATED,
                start,
                end,
                reading.entries[at].value,
                value=len(items),
                anchor=anchor,
                status=Status.PENDING,
                qualifiers=side,
            )
        )
