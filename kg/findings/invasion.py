"""Invasion and extension, where they are not one term: "invades the capsule", "involvement of the cervix"."""

from kg.findings.doubts import is_observation
from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, PLAIN, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Section

_OBJECT = T.pattern("""
    [OF INTO TO IN AND ADVERB THE MODIFIER PIECE COMPARE NUMBER UNIT PERCENT CARRIER COUNT SLASH TUMOR CELL COLON DASH DEPTH]{0,9}?
    (?P<site> SITE+ ) | [OF INTO TO ADVERB]* THE? MODIFIER* [WORD PIECE ASPECT]
""")
_ELSEWHERE = T.pattern("[^COMMA AND WITH]{0,9}? [MARGIN NODE]")
_MEASURED = T.pattern("(?:[SIZE DEPTH DISTANCE]|PLAIN) OF? [THE LESION QUALIFIER SITE]* $")
_LAST_SITE = T.pattern(".* SITE")


def invasion_of(reading: Reading, site: str | None, first: int, stop: int) -> str:
    """The vocabulary's own concept for invasion of a site, where it has one."""
    if site is None:
        return "invasion"
    words = {
        word
        for entry in reading.entries[first:stop]
        if entry.tag in T.SITE + T.QUALIFIER + T.WORD
        for word in entry.words
    }
    return reading.knowledge.narrower.invasion_of(site, frozenset(words))


def read_invasion_noun(reading: Reading, first: int, head: int) -> None:
    tags, sentence = reading.tags, reading.sentence
    if (
        _ELSEWHERE.match(tags, head + 1, sentence.stop)
        and T.SITE not in tags[first:head]
        or tags[head - 1] in T.MARGIN + T.NODE
    ):
        return
    stance, stop = reading.stance(head), head + 1
    named = _LAST_SITE.match(tags, first, head)
    site = reading.entries[named.end() - 1].value if named else None
    if (
        not site
        and (found := _OBJECT.match(tags, head + 1, sentence.stop))
        and tags[head + 1] in T.OF + T.INTO + T.TO + T.COLON + T.IN
    ):
        if tags[head + 1] == T.COLON:
            if (
                not found["site"]
                or T.LESION in found[0]
                or any(tag in tags[head : sentence.stop] for tag in T.INVADES + T.RESULT)
                or T.INVASION in tags[head + 1 : sentence.stop]
            ):
                return
            stance = PLAIN
        stop = found.end()
        site = reading.entries[stop - 1].value if found["site"] else None
    elif _MEASURED.search(tags, max(sentence.first, first - 3), first):
        return
    _add(reading, first, head, stop, stance, site)


def read_invasion_clauses(reading: Reading) -> None:
    """Verbs of growing into something, and sites that are said to be involved or free."""
    tags = reading.tags
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if (
            not says
            or not says.relation
            or says.relation.anchor != "InvasionStudy"
            or clause.relation in reading.claimed
        ):
            continue
        if says.relation.syntax == "invades":
            found = _OBJECT.match(tags, clause.object, clause.object_stop)
            if (
                not found
                or _ELSEWHERE.match(tags, clause.object, clause.object_stop)
                and not _past_site(tags, found.end(), clause.object_stop)
            ):
                continue
            site = reading.entries[found.end() - 1].value if found["site"] else None
            _add(reading, clause.relation_stop - 1, clause.relation_stop - 1, found.end(), says, site)
        elif named := _LAST_SITE.match(tags, clause.subject, clause.subject_stop):
            subject = tags[clause.subject : clause.subject_stop]
            denies_tumor = says.assertion is ABSENT and clause.governs
            if (
                T.MARGIN not in subject
                and T.NODE not in subject
                and not denies_tumor
                and clause.subject_stop == clause.relation
                and clause.subject >= reading.sentence.named
            ):
                _add(
                    reading,
                    named.end() - 1,
                    clause.relation_stop - 1,
                    clause.relation_stop,
                    says,
                    reading.entries[named.end() - 1].value,
                )


def _past_site(tags: str, end: int, stop: int) -> bool:
    return end < stop and tags[end] in T.PREPOSITION + T.DISTANCE


def _add(reading: Reading, first: int, head: int, stop: int, stance: Stance, site: str | None) -> None:
    if not is_observation(reading, first, head, stance, stop):
        return
    subject = reading.carrier(head)
    reading.add(Kind.FEATURE, first, stop, stance, invasion_of(reading, site, first, stop), site=site, subject=subject)
