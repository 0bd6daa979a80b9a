"""Lymph node counts: how many are positive, of how many."""

import re
from typing import NamedTuple

from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, PRESENT
from kg.knowledge import tags as T
from kg.model import UNCOUNTED, Finding, Kind, Section

_N = "(?:COUNT COUNT? (?:OPEN NUMBER CLOSE)? | NUMBER)"
_FRACTION = T.pattern(f"""
    (?<![SLASH NUMBER]) (?P<part> {_N} | LETTER | ROMAN | RESULT(?=OF) | NO(?=THE? AMOUNT) )
    (?: SLASH | [MODIFIER NODE RESULT]{{0,3}} OPEN? (?:OF|(?<=NO)) (?:THE? TOTAL OF? | THE)? | (?<=COUNT) IN )
    (?P<whole> {_N} | ROMAN ) (?![SLASH UNIT PERCENT TIMES])
""")
_COUNT = T.pattern(f"""
    (?P<before> {_N} ) CLOSE? [MODIFIER RESULT SLASH AND EXAMINED HEDGE TOTAL ROMAN]{{0,6}}? (?:NODE|FEATURE(?P<spread>))
  | NODE [COMMA OPEN TIMES COLON DASH]+ (?P<after> AMOUNT ) (?=[CLOSE COMMA RESULT COLON]|$)
""")
_OF_THEM = T.pattern(f"[COMMA AND OPEN WITH]+ (?:OF WHICH)? ({_N}) (?:OF [WHICH THEY THE])? [VERB RESULT WITH]")
_TALLY = T.pattern(
    "(?P<key> [^COLON NUMBER COUNT]* ) [COLON EQUALS DASH]* (?P<number> AMOUNT ) (?![UNIT SLASH PERCENT TIMES OF])"
)
_HOLDS = T.pattern("[TUMOR FEATURE CELL INVASION ORIGIN]")
_CANCER = ("malignant neoplasm", "metastasis", "neoplastic cell")
_STATUSES = ("isPositive", "isNegative", "isInvolved", "isFree")
_MOST = 150
_NEAR = 120  # characters within which two statements are one count


class _Status(NamedTuple):
    positive: bool
    at: int  # the item that says so


def read_nodes(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    status = _status(reading, sentence.first, sentence.stop)
    if (
        T.NUMBER in tags[sentence.first : sentence.stop]
        or T.COUNT in tags[sentence.first : sentence.stop]
        or T.ROMAN in tags[sentence.first : sentence.stop]
    ):
        if _fractions(reading, status) or _tallies(reading) or (status and _counts(reading, status)):
            return
    if status and sentence.section is not Section.GROSS:
        _uncounted(reading, status)


def _named(reading: Reading) -> int | None:
    """The item that names the nodes that the sentence is about."""
    at = reading.tags.rfind(T.NODE, reading.sentence.first, reading.sentence.stop)
    return at if at >= 0 else reading.topic[1] if reading.topic and reading.topic[0] == T.NODE else None


def _status(reading: Reading, first: int, stop: int) -> _Status | None:
    """Whether a stretch says that nodes hold tumor."""
    tags, entries, vocabulary = reading.tags, reading.entries, reading.knowledge.vocabulary
    first = max(first, reading.sentence.named)
    for found in _HOLDS.finditer(tags, first, stop):
        at = found.start()
        value, stance = entries[at].value, reading.stance(at)
        cancer = any(vocabulary.is_a(value, kind) for kind in _CANCER) and not vocabulary.is_a(value, "lymphoma")
        if not (cancer or value == "neoplasm" or (tags[at] == T.INVASION and tags[at - 1] == T.NODE)):
            continue
        if stance.assertion is ABSENT:
            return _Status(False, at)
        if stance.assertion is PRESENT and (cancer or stance.relation or tags[at + 1 : at + 2] == T.IN):
            return _Status(True, at)
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if says and says.relation and says.relation.name in _STATUSES and says.assertion in (PRESENT, ABSENT):
            about = tags[clause.subject : clause.object_stop]
            of_nodes = T.NODE in about or clause.subject_stop <= first or tags[clause.subject] == T.THEY
            of_other = (
                T.MARKER in about
                or T.MARGIN in about
                or clause.governs
                and (T.FEATURE in about or T.DIAGNOSIS in about)
            )
            if of_nodes and not of_other and first <= clause.relation_stop <= stop:
                return _Status(says.assertion is PRESENT, clause.relation_stop - 1)
    for at in range(first, stop):
        if (
            entries[at].words[0] in ("benign", "reactive")
            and T.NODE in tags[at : at + 5] + tags[max(first, at - 2) : at]
        ):
            return _Status(False, at)
    return None


def _number(reading: Reading, at: int) -> int | None:
    entry = reading.entries[at]
    if entry.tag == T.COUNT and reading.tags[at + 1 : at + 2] == T.COUNT:
        return int(entry.value) + int(reading.entries[at + 1].value)
    if entry.tag in T.AMOUNT + T.ROMAN:
        return (
            int(entry.value) if len(entry.value) < 4 and entry.value.isdecimal() and int(entry.value) <= _MOST else None
        )
    return {"o": 0, "none": 0, "no": 0, "l": 1}.get(entry.words[0])


def _is_label(reading: Reading, at: int) -> bool:
    """The number of a level, a station or a part."""
    before = reading.entries[at - 1]
    return (
        reading.tags[at] == T.NUMBER
        and at > reading.sentence.first
        and (before.words[0] in ("level", "station", "no", "part", "#") or before.tag in T.CODE + T.LETTER)
    )


def _fractions(reading: Reading, status: _Status | None) -> bool:
    tags, sentence = reading.tags, reading.sentence
    named = T.NODE in tags[sentence.first : sentence.stop]
    last: tuple[int, int, int] | None = None
    for found in _FRACTION.finditer(tags, sentence.first, sentence.stop):
        first, stop = found.span()
        part, whole = _number(reading, first), _number(reading, found.start("whole"))
        if part is None or not whole or part > whole or _counts_something_else(reading, first, stop):
            continue
        if not (named or status or tags[first - 1] in T.OPEN + T.COLON + T.RESULT + T.PLAIN or first == sentence.first):
            continue
        if (
            last
            and last[1] == whole
            and tags[first - 1] == T.OPEN
            and part in (last[0], whole)
            and T.SLASH not in tags[last[2] : first]
        ):
            continue  # the digits that repeat the words
        if status and not status.positive and part == whole and not last:
            part = 0  # "12/12 nodes are negative"
        last = part, whole, first
        _add(reading, first, stop, part, whole, status)
    return last is not None


def _counts_something_else(reading: Reading, first: int, stop: int) -> bool:
    tags = reading.tags
    following = reading.entries[stop] if stop < reading.sentence.stop else None
    if following and (following.words[0] in ("hpf", "high") or following.tag in T.BLOCK + T.PIECE):
        return True
    return tags[first - 1] in T.GRADE + T.SCORE + T.MARKER + T.SYSTEM + T.COMPONENT or (
        _is_label(reading, first) and tags[first + 1] != T.SLASH
    )


def _tallies(reading: Reading) -> bool:
    """ "Number examined: 12" and "Number involved: 2" are one count, in either order."""
    tags, sentence, counted = reading.tags, reading.sentence, False
    for found in _TALLY.finditer(tags, sentence.first, sentence.stop):
        first, at = found.start(), found.start("number")
        number = _number(reading, at)
        if number is None or first == at or tags[at - 1] not in T.COLON + T.EQUALS + T.DASH + T.EXAMINED + T.RESULT:
            continue
        if (
            T.SIZE in found["key"]
            or _COUNT.match(tags, at, sentence.stop)
            and tags[at + 1] != T.NODE
            or tags[at + 1 : min(at + 2, sentence.stop)] == T.NODE
            and T.COLON not in tags[at : sentence.stop]
        ):
            continue
        key = [entry for entry in reading.entries[first:at]]
        values = {entry.value for entry in key}
        positive = (
            bool(values & {"isPositive", "isInvolved", "metastatic", "metastasis", "lymph node metastasis"})
            or T.DIAGNOSIS in found["key"]
        )
        if values & {"micrometastasis", "macrometastasis"} or T.CELL in found["key"] or "isNegative" in values:
            continue
        if (
            positive
            or T.EXAMINED in found["key"]
            or T.TOTAL in found["key"]
            or values & {"isPresent", "isPending"}
            or ("number", "of") in (e.words for e in key)
        ):
            counted = True
            reading.claimed.update(range(first, at))
            _add(reading, max(first, at - 5), at + 1, number if positive else None, None if positive else number, None)
    return counted


def _counts(reading: Reading, status: _Status) -> bool:
    """ "Four lymph nodes, negative for tumor", "Thirty nodes were found, two of which contain carcinoma"."""
    tags, sentence = reading.tags, reading.sentence
    counts = [found for found in _COUNT.finditer(tags, sentence.named, sentence.stop) if _is_count(reading, found)]
    for found in counts:
        number = _number(reading, max(found.start("before"), found.start("after")))
        own = status
        if len(counts) > 1:
            clause = reading.clauses[reading.clause_at(found.start())]
            own = _status(reading, min(clause.subject, clause.relation), clause.object_stop) or status
        some = _OF_THEM.search(tags, found.end(), sentence.stop) if own.positive else None
        part = _number(reading, some.start(1)) if some else None
        if part is not None and number is not None and part <= number:
            _add(reading, *found.span(), part, number, own)
        else:
            every = not own.positive or number == 1 or tags[found.start() - 1] == T.THE
            _add(reading, *found.span(), number if own.positive else 0, number if every else None, own)
    return bool(counts)


def _is_count(reading: Reading, found: re.Match[str]) -> bool:
    at = max(found.start("before"), found.start("after"))
    if found["spread"] is not None and reading.entries[found.end() - 1].value != "lymph node metastasis":
        return False
    return _number(reading, at) is not None and not _is_label(reading, at)


def _uncounted(reading: Reading, status: _Status) -> None:
    """A status without a number, where the sentence or the part that it opens names the nodes."""
    tags, sentence = reading.tags, reading.sentence
    named = _named(reading)
    if (
        named is None
        or T.SIZE in tags[sentence.first : sentence.stop]
        or T.MARGIN in tags[min(named, status.at) : max(named, status.at)]
    ):
        return
    if named < sentence.first and (sentence.first - named > 12 or T.SITE in tags[sentence.first : sentence.stop]):
        return
    single = (
        not reading.passage.quote(named, named + 1).lower().endswith("s") and "node" in reading.entries[named].words
    )
    if status.positive and not single:
        return
    near = named >= sentence.first and abs(status.at - named) < 8
    first, stop = (min(status.at, named), max(status.at, named) + 1) if near else (status.at, status.at + 1)
    _add(reading, first, stop, int(status.positive), 1 if single else None, status, vague=True)


def _add(
    reading: Reading,
    first: int,
    stop: int,
    positive: int | None,
    examined: int | None,
    status: _Status | None,
    vague: bool = False,
) -> None:
    """Record a count. One that completes or repeats the count just before it becomes one with it."""
    start, named = reading.passage.starts[first], _named(reading)
    if status and not status.positive and not vague and reading.tags[status.at] in T.OBSERVATION:
        reading.claimed.add(status.at)
    last = reading.last_count
    if (
        last
        and (earlier := reading.findings[last[0]]).specimen == reading.sentence.specimen
        and start - earlier.end < _NEAR
        and not reading.sentence.fresh
    ):
        if vague and last[2] >= reading.sentence.first - 12:
            return
        if (
            earlier.value == _written(positive, examined)
            and last[2] > reading.sentence.first
            and reading.tags[first - 1] == T.OPEN
        ):
            return
        if merged := _merged(earlier, last[1], positive, examined, status is None):
            near = reading.passage.ends[stop - 1] - earlier.start < 60
            reading.findings[last[0]] = earlier._replace(
                value=merged, qualifiers=(), start=earlier.start if near else start, end=reading.passage.ends[stop - 1]
            )
            reading.last_count = last[0], False, stop
            return
    reading.last_count = len(reading.findings), vague, stop
    site = reading.entries[named].value if named is not None else None
    reading.add(
        Kind.NODES,
        first,
        stop,
        reading.frame(first),
        value=_written(positive, examined),
        site=site,
        qualifiers=(UNCOUNTED,) if vague else (),
    )


def _merged(earlier: Finding, vague: bool, positive: int | None, examined: int | None, tally: bool) -> str | None:
    old_positive, old_examined = (None if number == "?" else int(number) for number in str(earlier.value).split("/"))
    if vague and (positive is None or bool(positive) == bool(old_positive)):
        return _written(0 if positive is None and not old_positive else positive, examined)
    if (
        old_positive is None
        and examined is None
        and positive is not None
        and old_examined is not None
        and positive <= old_examined
    ):
        return _written(positive, old_examined)
    if (
        old_examined is None
        and old_positive is not None
        and examined is not None
        and old_positive <= examined
        and (positive == old_positive or (tally and positive is None))
    ):
        return _written(old_positive, examined)
    return None


def _written(positive: int | None, examined: int | None) -> str:
    return "/".join("?" if number is None else str(number) for number in (positive, examined))
