"""Invasion and extension, where they are not one term: "invades the capsule", "involvement of the cervix"."""

from kg.findings.carriers import carrier_of, head_in, subject_at
from kg.findings.doubts import is_observation
from kg.findings.mentions import is_definition
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PLAIN, POSSIBLE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Section
from kg.triples.clause import Clause

_OBJECT = T.pattern("""
    [OF INTO TO IN FROM AND THE MODIFIER PIECE COMPARE NUMBER UNIT PERCENT CARRIER COUNT SLASH TUMOR CELL
     COLON DASH DEPTH]{0,9}?
    (?P<site> SITE+ )
  | [OF INTO TO ADVERB]* THE? MODIFIER* [WORD PIECE ASPECT PLAIN DEPTH]
""")
_ELSEWHERE = T.pattern("[^COMMA AND WITH]{0,9}? [MARGIN NODE]")  # those have findings of their own
_MEASURED = T.pattern("[SIZE DEPTH DISTANCE PLAIN] OF? [THE LESION QUALIFIER SITE]* $")
_SPEAKS_FOR_ITSELF = T.pattern(".* [INVADES RESULT INVASION LESION]")
_ASIDE = T.pattern("([QUALIFIER SITE WORD SLASH]+) OPEN [^CLOSE]+ CLOSE [SITE WORD]? $")
_NO_LESION = T.pattern("[THE MODIFIER LETTER]* [SITE PIECE] [^TUMOR CELL FEATURE WHICH]* $")  # "the ureter extends to"
_LISTED = T.pattern(
    "(?:COMMA? [AND OR]|COMMA) [INTO TO]? THE? ([QUALIFIER SIDE EDGE]* SITE+)"
    " (?=$|[COMMA AND OR OPEN SEMICOLON WITH EXAMINED])"
)
_LIMIT = T.pattern("PIECE? COMMA? BUT NOT ([INTO TO]? THE? QUALIFIER* SITE+) (?=$|[COMMA OPEN])")  # "… but not the fat"
_LAST_SITE = T.pattern(".* SITE")
_WITHIN = T.pattern("([TUMOR CELL]) [BE RESULT ADVERB NOT]* IN [THE QUALIFIER]* [QUALIFIER SITE WORD]{1,3}")
_CHANNELS = {
    "lymphatic": "lymphatic invasion",
    "lymphovascular": "lymphovascular invasion",
    "angiolymphatic": "lymphovascular invasion",
    "perineural": "perineural invasion",
    "vascular": "vascular invasion",
}
_NO_GROWTHS = (
    "inflammation",
    "necrosis",
    "fibrosis",
    "hemorrhage",
    "edema",
    "ulceration",
    "mitosis",
    "perineural invasion",
)
_SPACES = {"space", "channel", "vessel"}


def invasion_of(reading: Reading, site: str | None, first: int, stop: int) -> str:
    """The vocabulary's own concept for invasion of a site, where it has one."""
    if site is None:
        return "invasion"
    named = (entry for entry in reading.entries[first:stop] if entry.tag in T.SITE + T.QUALIFIER + T.WORD)
    return reading.knowledge.narrower.invasion_of(site, frozenset(word for entry in named for word in entry.words))


def read_invasion_noun(reading: Reading, first: int, head: int) -> None:
    tags, sentence, stance = reading.tags, reading.sentence, reading.stance(head)
    named = _LAST_SITE.match(tags, first, head)
    if tags[head - 1] in T.MARGIN + T.NODE or (not named and _ELSEWHERE.match(tags, head + 1, sentence.stop)):
        return
    if (concept := _by_modifiers(reading, first, head)) != "invasion" and (
        not named or T.CLOSE in tags[head - 2 : head]
    ):
        reading.add(Kind.FEATURE, first, head + 1, stance, concept)
        return
    if named:
        _add(reading, first, head, head + 1, stance, reading.entries[named.end() - 1].value)
        return
    link = tags[head + 1 : head + 2]
    found = _OBJECT.match(tags, head + 1, sentence.stop) if link in T.OF + T.INTO + T.TO + T.IN + T.COLON else None
    if found and link == T.COLON:  # "Tumor extension: perirectal fat"
        if found["site"] and not _SPEAKS_FOR_ITSELF.match(tags, head + 1, sentence.stop):
            _add(reading, first, head, found.end(), PLAIN, reading.entries[found.end() - 1].value)
    elif found:
        _add(
            reading, first, head, found.end(), stance, reading.entries[found.end() - 1].value if found["site"] else None
        )
    elif not _MEASURED.search(tags, max(sentence.first, first - 3), first):
        _add(reading, first, head, head + 1, stance, None)


def _by_modifiers(reading: Reading, first: int, head: int) -> str:
    """Brackets may stand between them and the head: "Venous/lymphatic (large/small vessel) invasion"."""
    aside = _ASIDE.search(reading.tags, max(reading.sentence.first, first - 12), head)
    words = reading.words(*aside.span(1)) if aside else reading.words(first, head)
    return reading.knowledge.narrower.narrow("invasion", ("invasion",), words) if words else "invasion"


def read_invasion_clauses(reading: Reading) -> None:
    """Verbs of growing into something, and sites that are said to be involved or free."""
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if (
            says
            and says.relation
            and says.relation.anchor == "InvasionStudy"
            and clause.relation not in reading.claimed
        ):
            read = _read_verb if says.relation.syntax == "invades" else _read_involved
            read(reading, clause, says)


def read_tumor_in_channels(reading: Reading) -> None:
    """ "Tumor is seen in lymphatic spaces" is lymphatic invasion."""
    for found in _WITHIN.finditer(reading.tags, reading.sentence.first, reading.sentence.stop):
        lesion, place = found.start(), reading.tags.index(T.IN, found.start())
        words = reading.words(place, found.end())
        kinds = [concept for word, concept in _CHANNELS.items() if word in words]
        if kinds and (words & _SPACES or reading.entries[found.end() - 1].words == ("lymphatic",)):
            if reading.tags[lesion] != T.CELL or reading.concepts[reading.entries[lesion].value].role == "lesional":
                reading.add(Kind.FEATURE, place + 1, found.end(), reading.stance(lesion), kinds[0])


def _read_verb(reading: Reading, clause: Clause, says: Stance) -> None:
    tags, verb = reading.tags, clause.relation_stop - 1
    found = _OBJECT.match(tags, clause.object, clause.object_stop)
    if (
        not found
        or is_definition(reading)
        or (clause.main and _NO_LESION.match(tags, clause.subject, clause.subject_stop))
    ):
        return
    grower = head_in(reading, clause.subject, clause.subject_stop, any_noun=True)
    if grower is not None and _is_no_growth(reading, grower):
        return
    goes_on = found.end() < clause.object_stop and tags[found.end()] in T.PREPOSITION + T.DISTANCE
    if goes_on or not _ELSEWHERE.match(tags, clause.object, clause.object_stop):
        _add(reading, verb, verb, found.end(), says, reading.entries[found.end() - 1].value if found["site"] else None)
    if says.assertion is PRESENT and (limit := _LIMIT.match(tags, found.end(), reading.sentence.stop)):
        first, stop = limit.span(1)
        denial = says._replace(assertion=ABSENT, cue=(first - 1, first))
        site = reading.entries[stop - 1].value
        reading.add(Kind.FEATURE, first, stop, denial, invasion_of(reading, site, first, stop), site=site)


def _is_no_growth(reading: Reading, noun: int) -> bool:
    """Inflammation, necrosis and mitoses may extend into a layer, but they invade nothing."""
    entry, is_a = reading.entries[noun], reading.knowledge.vocabulary.is_a
    if entry.tag == T.DIAGNOSIS:
        return not is_a(entry.value, "neoplasm")
    return entry.tag == T.FEATURE and any(is_a(entry.value, kind) for kind in _NO_GROWTHS)


def _read_involved(reading: Reading, clause: Clause, says: Stance) -> None:
    tags = reading.tags
    subject = tags[clause.subject : clause.subject_stop]
    named = _LAST_SITE.match(tags, clause.subject, clause.subject_stop)
    if not named or T.MARGIN in subject or T.NODE in subject or clause.subject_stop != clause.relation:
        return
    in_parts_name = clause.subject < reading.sentence.named
    # "The cervix is free of tumor" denies the tumor, which is that fact.
    if (
        in_parts_name
        or (says.relation and says.relation.name == "isFree" and clause.governs)
        or (says.assertion is ABSENT and clause.governs)
    ):
        return
    if (by := head_in(reading, clause.object, clause.object_stop, any_noun=True)) is not None:
        if _is_no_growth(reading, by) or (tags[by] == T.CELL and subject_at(reading, by).concept != "neoplastic cell"):
            return
    site = named.end() - 1
    _add(reading, site, clause.relation_stop - 1, clause.relation_stop, says, reading.entries[site].value)
    if tags[clause.object : clause.object + 1] == T.LESION:
        reading.claimed.add(clause.object)


def _add(reading: Reading, first: int, head: int, stop: int, stance: Stance, site: str | None) -> None:
    # Invasion of a named structure is too important to lose, unless the naked eye has judged it.
    sure = site is not None and stance.assertion is not UNSTATED and reading.sentence.section is not Section.GROSS
    concept = invasion_of(reading, site, first, stop)
    suspected = stance.assertion is POSSIBLE and reading.sentence.section is not Section.GROSS
    if (sure and concept != "invasion") or suspected or is_observation(reading, first, head, stance, stop):
        reading.add(Kind.FEATURE, first, stop, stance, concept, site=site, subject=carrier_of(reading, head))
        while site and (listed := _LISTED.match(reading.tags, stop, reading.sentence.stop)):
            first, stop = listed.span(1)
            site = reading.entries[stop - 1].value
            reading.add(Kind.FEATURE, first, stop, stance, invasion_of(reading, site, first, stop), site=site)
