"""The status of surgical margins: which margin, and what lies at it."""

from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, PLAIN, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import Kind, Section
from kg.triples.clause import Clause

_STATUSES = {"isPositive", "isNegative", "isInvolved", "isFree", "isEquivocal"}
_LESION = T.pattern("[TUMOR CELL INVASION]")
_APART = T.pattern("UNIT | DISTANCE")
_NAMES = T.pattern("[EDGE SITE SIDE AND COMMA QUALIFIER WORD SLASH OPEN CLOSE PIECE MARGIN]*$")
_AT = T.pattern("[IN TO] [THE MODIFIER OPEN CLOSE AND OR COMMA PIECE OF COUNT SLASH BLOCK PROCEDURE EXAMINED]* $")
_EDGE_KEY = T.pattern("[EDGE SITE QUALIFIER WORD OPEN CLOSE SLASH AND COMMA SIDE PIECE]* $")
_ASIDE = T.pattern("OPEN QUALIFIER+ $")  # "(minimum tumor-free margin, 4 mm)" gives only a distance
_INVOLVEMENT = T.pattern("INVASION [OF IN]? [THE MODIFIER]* MARGIN | MARGIN (?:OF PROCEDURE)? INVASION")


def read_margins(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    done = -1
    for number, (clause, says) in enumerate(zip(reading.clauses, reading.said, strict=True)):
        at = tags.rfind(T.MARGIN, clause.subject, clause.subject_stop)
        if at <= done or at < 0 or (says and says.relation and says.relation.syntax == "invades"):
            at = tags.find(T.MARGIN, clause.object, clause.object_stop)
            if at <= done:
                continue
        if (
            stance := _status(reading, at, number, clause, says)
            or (at < clause.subject_stop and _afterwards(reading, number))
        ) and not _is_key_alone(reading, at, stance):
            _add(reading, at, clause, stance)
            done = max(at, tags.rfind(T.MARGIN, at, clause.object_stop) if at >= clause.object or says else at)
    at = tags.find(T.MARGIN, sentence.first, sentence.stop)
    if done < 0 and (
        at < sentence.named or (tags[sentence.stop - 1] in T.COLON + T.MARGIN and sentence.stop - sentence.first < 9)
    ):
        reading.topic = T.MARGIN, at
    elif done < 0 and tags[at + 1 : at + 2] == T.COLON:
        reading.topic = T.MARGIN, at


def _is_key_alone(reading: Reading, at: int, stance: Stance) -> bool:
    own = reading.stance(at)
    return (
        own.assertion is UNSTATED and own.relation is None and stance.assertion is PRESENT and stance.relation is None
    )


def read_listed_margins(reading: Reading, heading: int) -> None:
    """Lines under a heading or a part that names a margin: "Proximal: negative", "No tumor seen"."""
    tags = reading.tags
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        named = _EDGE_KEY.match(tags, clause.subject, clause.subject_stop)
        if named and says and says.relation and says.relation.name in _STATUSES:
            stance: Stance | None = says
        elif (
            reading.sentence.specimen
            and reading.tags[heading - 1] != T.COLON
            and T.INVADES not in tags[reading.sentence.first : reading.sentence.stop]
        ):
            stance = _of_lesion(reading, clause.first, clause.object_stop)
        else:
            stance = None
        if stance:
            first = clause.first
            _record(
                reading,
                first,
                min(clause.object_stop, first + 8),
                clause,
                stance,
                _names(reading, first, clause.relation) or _names(reading, heading - 4, heading),
            )
            if clause.subject == clause.subject_stop or not named:
                reading.topic = None
            return


def _status(reading: Reading, at: int, number: int, clause: Clause, says: Stance | None) -> Stance | None:
    tags = reading.tags
    name = says.relation.name if says and says.relation else None
    in_subject = at < clause.subject_stop
    first, stop = (clause.subject, clause.subject_stop) if in_subject else (clause.object, clause.object_stop)
    if says and name in _STATUSES and (in_subject or clause.governs or name in ("isFree", "isNegative")):
        if in_subject or not _ASIDE.search(tags, clause.subject, clause.relation):
            return says
    if found := _INVOLVEMENT.search(tags, first, stop):
        return reading.stance(found.start() + found[0].index(T.INVASION))
    if not in_subject and says and says.relation and says.relation.syntax == "invades":
        return None if _APART.search(tags, first, at) else says
    if _AT.search(tags, first, at) or (not in_subject and tags[first - 1] == T.TO):
        if _APART.search(tags, clause.first, at):
            return None
        if lesion := _of_lesion(reading, first, at):
            return lesion
        if not in_subject and _LESION.search(tags, clause.subject, clause.subject_stop):
            return _of_lesion(reading, clause.subject, clause.subject_stop) or says or PLAIN
        return None
    if in_subject:
        if says and not clause.governs and name in ("isAbsent", "isPending"):
            return says
        if says and name == "isPresent" and (lesion := _of_lesion(reading, at, stop)):
            return lesion  # "Margins, no tumor present"
        if says and not clause.governs and tags[clause.relation] == T.COLON and name == "isPresent":
            return says
        if (
            not _APART.search(tags, clause.object, clause.object_stop)
            and T.MARGIN not in tags[clause.object : clause.object_stop]
        ):
            stop = (
                reading.sentence.stop
                if not says and T.MARGIN not in tags[clause.object_stop : reading.sentence.stop]
                else clause.object_stop
            )
            if not says and number + 1 < len(reading.clauses) and stop > clause.object_stop:
                later = reading.said[number + 1]
                if later and later.relation and later.relation.name in _STATUSES:
                    return later
            return _of_lesion(reading, clause.object, stop)
    return None


def _of_lesion(reading: Reading, first: int, stop: int) -> Stance | None:
    """What is said of the first tumor that a stretch names. A benign one in a margin's tissue doesn't involve it."""
    vocabulary = reading.knowledge.vocabulary
    for found in _LESION.finditer(reading.tags, first, stop):
        label, stance = reading.entries[found.start()].value, reading.stance(found.start())
        if vocabulary.is_a(label, "neoplastic cell") or (
            vocabulary.is_a(label, "neoplasm")
            and (vocabulary.concepts[label].behavior != "benign" or stance.assertion is ABSENT)
        ):
            return stance if stance.assertion is not UNSTATED else None
    return None


def _afterwards(reading: Reading, number: int) -> Stance | None:
    """A status that a later clause without a subject of its own gives: "… shows inflammation but no tumor"."""
    subject = reading.clauses[number].subject
    for clause, says in zip(reading.clauses[number + 1 :], reading.said[number + 1 :], strict=True):
        if (
            clause.subject not in (subject, clause.subject_stop)
            or T.MARGIN in reading.tags[clause.object : clause.object_stop]
        ):
            break
        if says and says.relation and says.relation.name in _STATUSES:
            return says
        if stance := _of_lesion(reading, clause.object, clause.object_stop):
            return stance
    return None


def _names(reading: Reading, first: int, stop: int) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(
            entry.value for entry in reading.entries[max(first, 0) : stop] if entry.tag in T.EDGE + T.SITE + T.SIDE
        )
    )


def _add(reading: Reading, at: int, clause: Clause, stance: Stance) -> None:
    part = clause.subject if at < clause.subject_stop else clause.object
    named = _NAMES.search(reading.tags, max(part, at - 12), at)
    first = named.start() if named else at
    cue = stance.cue or (at, at + 1)
    near = abs(cue[0] - at) < 8
    _record(
        reading,
        min(max(first, at - 3), cue[0]) if near else at,
        max(at + 1, cue[1]) if near else at + 1,
        clause,
        stance,
        _names(reading, first, at),
    )


def _record(reading: Reading, first: int, stop: int, clause: Clause, stance: Stance, names: tuple[str, ...]) -> None:
    tags = reading.tags
    lesion = None
    for part in (clause.object, clause.object_stop), (clause.subject, clause.subject_stop):
        for found in _LESION.finditer(tags, *part):
            at = found.start()
            if lesion is None and tags[at] == T.DIAGNOSIS:
                lesion = reading.narrowed(at, reading.phrase_start(at), at + 1)
            of_tumor = tags[at] != T.DIAGNOSIS or reading.concepts[reading.entries[at].value].behavior
            if of_tumor and (reading.stance(at).assertion is not PRESENT or tags[at] != T.DIAGNOSIS):
                reading.claimed.add(at)
    if lesion is None and any(entry.value == "in situ" for entry in reading.entries[clause.first : clause.object_stop]):
        lesion = "in situ neoplasm"
    reading.claimed.add(clause.relation)
    reading.add(Kind.MARGIN, first, stop, stance, lesion, qualifiers=names)
