"""Lymph node counts: how many are positive, of how many."""

from kg.findings.reading import Reading
from kg.findings.scope import ABSENT, PRESENT, UNSTATED
from kg.knowledge import tags as T
from kg.model import Kind, Section

_N = "(?:COUNT COUNT? (?:OPEN NUMBER CLOSE)? | NUMBER)"
_FRACTION = T.pattern(f"""
    (?<![SLASH NUMBER]) (?P<part> {_N} | LETTER | ROMAN | RESULT(?=OF) | NO(?=[THE]? AMOUNT) )
    (?: SLASH | (?:[MODIFIER NODE RESULT]{{0,3}}) OPEN? (?:OF|(?<=NO)) (?:THE? TOTAL OF? | THE)? | (?<=COUNT) IN ) (?P<whole> {_N} | ROMAN )
    (?![SLASH UNIT PERCENT TIMES])
""")
_COUNT = T.pattern(f"(?P<number> {_N} ) CLOSE? [MODIFIER RESULT SLASH AND EXAMINED HEDGE TOTAL]{{0,6}}? NODE | NODE [COMMA OPEN TIMES COLON DASH]+ (?P<after> AMOUNT ) (?=CLOSE|COMMA|$|RESULT)")
_TALLY = T.pattern("(?P<key> [^COLON COMMA NUMBER COUNT]* ) [COLON EQUALS DASH]* (?P<number> AMOUNT ) (?![UNIT SLASH PERCENT TIMES OF])")
_MALIGNANT = T.pattern("[TUMOR FEATURE CELL INVASION]")
_NO_COUNT = T.pattern("[PLAIN BULLET PART BLOCK PIECE]")
_MOST = 150


def read_nodes(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    first, stop = sentence.first, sentence.stop
    named = tags.find(T.NODE, first, stop)
    status = _status(reading, first, stop)
    if _fractions(reading, status, named) or _tallies(reading):
        return
    if status is None or sentence.section is Section.GROSS:
        return
    counts = [found for found in _COUNT.finditer(tags, sentence.named, stop) if _is_count(reading, found.start(found.lastgroup or 0))]
    for found in counts:
        number = _number(reading, found.start(found.lastgroup or 0))
        if len(counts) > 1:
            clause = reading.clauses[reading.clause_at(found.start())]
            status = _status(reading, min(clause.subject, clause.relation), clause.object_stop) or status
        if number is not None:
            _add(reading, found.start(), found.end(), number if status[0] else 0, number if not status[0] or number == 1 or T.THE in tags[found.start() - 1] else None, status)
    if not counts:
        site = _last_named(reading)
        single = site is not None and not reading.passage.quote(site, site + 1).lower().endswith("s") and "node" in reading.entries[site].words
        at = status[1]
        span = (min(at, site), max(at, site) + 1) if site is not None and abs(at - site) < 8 and site >= first else (at, at + 1)
        _add(reading, *span, (1 if single else None) if status[0] else 0, 1 if single else None, status)


def _last_named(reading: Reading) -> int | None:
    at = reading.tags.rfind(T.NODE, reading.sentence.first, reading.sentence.stop)
    return at if at >= 0 else reading.topic[1] if reading.topic and reading.topic[0] == T.NODE else None


def _is_count(reading: Reading, at: int) -> bool:
    """Not a level, a station or a part's number."""
    if reading.tags[at] == T.NUMBER and at > reading.sentence.first:
        before = reading.entries[at - 1]
        return before.words[0] not in ("level", "station", "no", "part", "#") and before.tag not in T.CODE + T.LETTER
    return True


def _status(reading: Reading, first: int, stop: int) -> tuple[bool, int] | None:
    """Whether the stretch says that nodes hold tumor, and the item that says so."""
    tags, entries, vocabulary = reading.tags, reading.entries, reading.knowledge.vocabulary
    benign = None
    for found in _MALIGNANT.finditer(tags, max(first, reading.sentence.named), stop):
        at = found.start()
        value, stance = entries[at].value, reading.stance(at)
        if tags[at] == T.INVASION:
            if tags[at - 1] != T.NODE:
                continue
        elif not (value == "neoplasm" or vocabulary.is_a(value, "malignant neoplasm") or vocabulary.is_a(value, "metastasis") or vocabulary.is_a(value, "neoplastic cell")):
            continue
        if stance.assertion is ABSENT:
            return False, at
        if stance.assertion is PRESENT and not vocabulary.is_a(value, "lymphoma") and (value != "neoplasm" or stance.relation or tags[at + 1 : at + 2] == T.IN):
            return True, at
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if says and says.relation and says.relation.name in ("isPositive", "isNegative", "isInvolved", "isFree") and first <= clause.relation < stop:
            if T.MARKER not in tags[first:stop] and says.assertion in (PRESENT, ABSENT) and T.MARGIN not in tags[first:stop]:
                about = tags[clause.subject : clause.object_stop]
                if (T.NODE in about or clause.subject == clause.subject_stop or clause.subject_stop <= reading.sentence.named) and not (clause.governs and (T.FEATURE in about or T.DIAGNOSIS in about)):
                    return says.assertion is PRESENT, clause.relation_stop - 1
    for at in range(max(first, reading.sentence.named), stop):
        if entries[at].words[0] in ("benign", "reactive") and T.NODE in tags[at : at + 5] + tags[max(first, at - 2) : at]:
            return False, at
    return benign


def _number(reading: Reading, at: int) -> int | None:
    entry = reading.entries[at]
    if entry.tag == T.COUNT and reading.tags[at + 1 : at + 2] == T.COUNT:
        return int(entry.value) + int(reading.entries[at + 1].value)
    if entry.tag in T.AMOUNT + T.ROMAN:
        return int(entry.value) if entry.value.isdigit() and int(entry.value) <= _MOST else None
    return 0 if entry.words[0] in ("o", "none", "no") else 1 if entry.words[0] == "l" else None


def _fractions(reading: Reading, status: tuple[bool, int] | None, named: int) -> bool:
    tags, sentence = reading.tags, reading.sentence
    seen: list[tuple[int, int, int]] = []
    for found in _FRACTION.finditer(tags, sentence.first, sentence.stop):
        first, stop = found.span()
        part, whole = _number(reading, first), _number(reading, found.start("whole"))
        if part is None or not whole or part > whole or tags[first - 1] in T.GRADE + T.SCORE + T.MARKER + T.SYSTEM or not _is_count(reading, first) and tags[first] != T.LETTER:
            continue
        if reading.entries[first - 1].words[0] == "page" or stop < sentence.stop and reading.entries[stop].words[0] in ("hpf", "high"):
            continue
        if named < 0 and status is None and not (tags[first - 1] in T.OPEN + T.COLON + T.RESULT or first == sentence.first):
            continue
        if status and not status[0] and part == whole and not seen:
            part = 0  # "12/12 nodes are negative"
        if seen and seen[-1][1] == whole and tags[first - 1] == T.OPEN and (seen[-1][0] == part or part == whole) and T.SLASH not in tags[seen[-1][2] : first]:
            continue  # the digits that repeat the words
        seen.append((part, whole, first))
        _add(reading, first, stop, part, whole, status)
    return bool(seen)


def _tallies(reading: Reading) -> bool:
    """ "Number examined: 12" and "Number involved: 2" are one count, in either order."""
    tags, sentence, found_any = reading.tags, reading.sentence, False
    for found in _TALLY.finditer(tags, sentence.first, sentence.stop):
        first, at = found.start(), found.start("number")
        key = reading.entries[first:at]
        number = _number(reading, at)
        if number is None or not key or T.SIZE in found["key"] or tags[at - 1] not in T.COLON + T.EQUALS + T.DASH + T.EXAMINED + T.RESULT:
            continue
        if T.NODE in tags[at + 1 : at + 5]:
            continue
        positive = any(e.value in ("isPositive", "isInvolved", "metastatic", "metastasis") or e.tag == T.DIAGNOSIS for e in key)
        if not positive and T.EXAMINED not in found["key"] and T.TOTAL not in found["key"] and not any(e.value in ("isPresent", "isPending") for e in key):
            continue
        found_any = True
        last = reading.findings[reading.half_count] if reading.half_count is not None else None
        if last and str(last.value).startswith("?") == positive and reading.passage.starts[first] - last.end < 100:
            assert reading.half_count is not None
            value = str(last.value).replace("?", str(number))
            reading.findings[reading.half_count] = last._replace(value=value, end=reading.passage.ends[at])
            reading.half_count = None
            reading.claimed.update(range(first, at))
        else:
            reading.half_count = len(reading.findings)
            _add(reading, max(first, at - 5), at + 1, number if positive else None, None if positive else number, None)
            reading.claimed.update(range(first, at))
    return found_any


def _add(reading: Reading, first: int, stop: int, positive: int | None, examined: int | None, status: tuple[bool, int] | None) -> None:
    site = _last_named(reading)
    value = "/".join("?" if number is None else str(number) for number in (positive, examined))
    reading.add(Kind.NODES, first, stop, reading.frame(first), value=value, site=reading.entries[site].value if site is not None else None)
    if status and not status[0]:
        tags = reading.tags
        at = status[1]
        reading.claimed.add(at)
