"""Lymph node counts: how many are positive, of how many."""

import re
from collections.abc import Iterator

from kg.findings.node_records import Count, named_nodes, record_count
from kg.findings.node_status import NodeStatus, node_status
from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import INCLUDED, TOTAL, UNCOUNTED, Section
from kg.text import tokens as G

_N = "(?:COUNT (?:[DASH SYMBOL BULLET]? COUNT)? (?:OPEN NUMBER CLOSE)? | NUMBER (?:OPEN COUNT CLOSE)?)"
_KINDS = "[MODIFIER RESULT SLASH AND EXAMINED HEDGE TOTAL ROMAN DASH]"  # what may stand between a number and its nodes
_FRACTION = T.pattern(f"""
    (?<!SLASH) (?: (?<!NUMBER) | (?=COUNT) ) (?P<part> {_N} | [LETTER ROMAN TIMES] | RESULT(?=OF) | NO(?=THE? AMOUNT) )
    (?: (?P<slash> SLASH ) | [MODIFIER NODE RESULT FEATURE]{{0,3}} OPEN? (?:OF|(?<=NO)) (?:THE? TOTAL OF? | THE)?
      | (?<=COUNT) IN | (?<=COLON NUMBER) (?P<ratio> COLON ) )
    (?P<whole> {_N} | [ROMAN TIMES] ) (?![SLASH UNIT PERCENT TIMES])
""")
_COUNT = T.pattern(f"""
    (?P<before> {_N} ) CLOSE? {_KINDS}{{0,6}}? (?:PLAIN [NUMBER ROMAN])? (?: NODE | (?P<spread> FEATURE ) )
  | NODE [COMMA OPEN TIMES COLON DASH]+ (?P<after> AMOUNT ) (?=[CLOSE COMMA RESULT COLON]|$)
  | [NODE DIAGNOSIS] QUALIFIER? OPEN? (?P<numero> PLAIN ROMAN ) (?=[CLOSE OPEN]|$)
  | OPEN (?P<listed> NUMBER [^OPEN CLOSE UNIT OF SLASH]{{1,30}} ) CLOSE
    (?= {_KINDS}{{0,6}} (?:NODE|OPEN NUMBER) | BE RESULT )
  | OPEN (?P<named> NUMBER ) CLOSE (?=[COMMA AND] {_KINDS}{{1,6}} OPEN NUMBER CLOSE {_KINDS}{{0,6}} NODE)
""")
_OF_THEM = T.pattern(
    f"[COMMA AND OPEN WITH SEMICOLON]+ (?:OF WHICH)? ({_N}) (?:OF [WHICH THEY THE])? [VERB RESULT WITH]"
)
_TALLY = T.pattern("""
    (?P<key> (?: [^COLON AMOUNT OPEN SEMICOLON] | SEMICOLON (?!NUMBER $)
      | OPEN (?!NUMBER CLOSE) [^CLOSE]{1,12} CLOSE )++ )
    (?P<colon> COLON [DASH EQUALS]* | SEMICOLON (?=NUMBER $) | OPEN (?=NUMBER CLOSE) )?
    (?P<number> AMOUNT | (?<=COLON) ROMAN $ | (?<=COLON) [LETTER RESULT] (?=$|OPEN) )? (?![UNIT SLASH PERCENT TIMES OF])
""")
_COUNTED = T.pattern(f"{_KINDS}{{0,4}} NODE (?![^COLON]* COLON)")
_NONE_FOUND = T.pattern("""
    NO MODIFIER* NODE PIECE? (?:OR TUMOR)? BE? [RESULT EXAMINED] | NODE [^VERB RESULT NO]{0,8} RESULT EXAMINED
""")
_RANGE = T.pattern("NUMBER [DASH TO] NUMBER | COMPARE EQUALS? AMOUNT | AMOUNT COMPARE")
_DEFINITION = T.pattern("(?:[^COLON]* COLON)? TNM [COLON OPEN DASH]")  # "pN1: metastasis in a single node"
_NO_TALLY = T.pattern("[CELL BLOCK SCORE SYSTEM] | PROCEDURE COLON $")
_AFTER_CATEGORY = T.pattern("TNM [^NUMBER]{0,3} $")
_NUMBERED = T.pattern("[AMOUNT ROMAN]")
_WITH_TUMOR = T.pattern("[WITH SHOWS] LESION")
_SUMMING = T.pattern("[TOTAL TNM]")
_ON_ANOTHER_SCALE = T.pattern("(?:[GRADE SCORE SYSTEM COMPONENT] [^NODE TNM ORIGIN TUMOR]{0,16} | MARKER .?) $")
_LABELS = ("level", "station", "no", "part", "#", "zone", "chain", "group", "specimen", "block", "segment", "number")
_SCORED = ("tubule", "nucleus", "nuclei", "mitosis", "mitoses", "pleomorphism")  # each out of three
_BY_EYE = ("grossly", "candidate", "possible")
_BEYOND_CAPSULE = ("extranodal extension", "extracapsular extension")
_INVOLVED = {"isPositive", "isInvolved", "metastatic", "metastasis", "lymph node metastasis"}
_SUBCOUNTS = {"micrometastasis", "macrometastasis", "isolated tumor cells", "isNegative", "isFree"}
_MOST = 150  # nodes in one count


def read_nodes(reading: Reading) -> None:
    sentence = reading.sentence
    if _is_about_other_deposits(reading):
        return
    status = node_status(reading, sentence.first, sentence.stop)
    counts: list[Count] = []
    if _NUMBERED.search(reading.tags, sentence.first, sentence.stop):
        counts = _fractions(reading, status) or list(_tallies(reading)) or list(_counts(reading, status))
    if not counts and sentence.section is not Section.GROSS:
        counts = list(_tallies(reading)) or list(_none_found(reading)) or list(_uncounted(reading, status))
    if status and not status.positive and any(count.kind != UNCOUNTED for count in counts):
        reading.claimed.add(status.at)
    for count in counts:
        record_count(reading, count)


def _is_about_other_deposits(reading: Reading) -> bool:
    """ "Non-lymph node tumor deposits"."""
    at = reading.tags.find(T.NODE, reading.sentence.first, reading.sentence.stop)
    return at > 0 and reading.entries[at - 1].words == ("non",)


def _number(reading: Reading, at: int) -> int | None:
    entry = reading.entries[at]
    if entry.tag == T.COUNT and int(entry.value) >= 20:
        ones = reading.tags.find(T.COUNT, at + 1, at + 3)
        joined = ones > 0 and reading.tags[ones - 1] in T.COUNT + T.DASH + T.SYMBOL + T.BULLET
        return int(entry.value) + (int(reading.entries[ones].value) if joined else 0)
    if entry.tag not in T.AMOUNT + T.ROMAN:
        return {"o": 0, "none": 0, "no": 0, "l": 1, "i": 1, "x": 10}.get(entry.words[0])
    is_whole = len(entry.value) < 4 and entry.value.isdecimal()
    return int(entry.value) if is_whole and int(entry.value) <= _MOST else None


def _is_label(reading: Reading, at: int) -> bool:
    """The number of a level, a station or a part."""
    before = reading.entries[at - 1]
    if at == reading.sentence.first:
        return before.words == ("no",) and reading.tags[at] == T.NUMBER  # the stop of "No." has ended a sentence
    if reading.tags[at] == T.COUNT:
        return before.words == ("level",)
    return before.words[-1] in _LABELS or before.tag in T.CODE + T.LETTER


def _fractions(reading: Reading, status: NodeStatus | None) -> list[Count]:
    """ "3/12", "three of twelve"."""
    tags, sentence = reading.tags, reading.sentence
    counts: list[Count] = []
    in_words = False  # the last count has no slash, so that digits may repeat it
    for found in _FRACTION.finditer(tags, sentence.first, sentence.stop):
        first, stop = found.span()
        part, whole = _number(reading, first), _number(reading, found.start("whole"))
        if whole is not None and tags[first - 1] + tags[stop : stop + 2] == T.OPEN + T.NUMBER + T.CLOSE:
            whole = _with_digit(reading, whole, stop)
        if part is None or whole is None or part > whole or not _counts_nodes(reading, found, status):
            continue
        last = counts[-1] if counts else None
        bracketed = tags[first - 1] == T.OPEN
        if last and in_words and bracketed and (part == last.positive or whole == last.examined):
            in_words = False
            if whole != last.examined and tags[stop : stop + 1] == T.CLOSE:
                counts[-1] = last._replace(examined=whole)  # words are misread more often than digits
            continue
        if last and (part, whole) == last[2:4] and T.NODE not in tags[stop : sentence.stop] and not bracketed:
            continue
        if status and not status.positive and part == whole and not last and _covers_all(reading, status, stop):
            part = 0
        counts.append(Count(first, stop, part, whole, _kind(reading, first, last)))
        in_words = not found["slash"]
    return counts


def _with_digit(reading: Reading, number: int, at: int) -> int:
    """ "(0/1 1)": a space has come between the digits."""
    digit = reading.entries[at].value
    return int(f"{number}{digit}") if number < 10 and len(digit) == 1 and digit.isdecimal() else number


def _covers_all(reading: Reading, status: NodeStatus, stop: int) -> bool:
    """ "12/12 nodes are negative", but not "metastasis (1/1), not seen in the frozen section"."""
    tags = reading.tags
    if status.at > stop:
        return T.SEMICOLON not in tags[stop : status.at]
    return T.COMMA + T.NOT not in tags[stop : reading.sentence.stop] and T.SEMICOLON not in tags[status.at : stop]


def _counts_nodes(reading: Reading, found: re.Match[str], status: NodeStatus | None) -> bool:
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    first, stop = found.span()
    following = entries[stop] if stop < sentence.stop else None
    if following and (following.words[0] in ("hpf", "high") or following.tag in T.BLOCK + T.PIECE):
        return False
    if _ON_ANOTHER_SCALE.search(tags, sentence.first, first) and not _COUNTED.match(tags, stop, sentence.stop):
        return False
    is_numero = tags[first] == T.NO and reading.passage.gaps[first + 1] == G.STOP and tags[first + 1] == T.NUMBER
    if is_numero or entries[first - 1].words[-1] in _SCORED:
        return False
    if entries[first - 1].words[-1].endswith("page") or (
        found["ratio"] and T.TOTAL not in tags[sentence.first : first]
    ):
        return False
    if _is_label(reading, first) and entries[first - 1].words != ("no",):
        return bool(found["slash"]) and tags[first - 1] != T.PLAIN
    if not _is_about_nodes(reading):
        return False
    if status or T.NODE in tags[sentence.first : sentence.stop] or first == sentence.first:
        return True
    if found["slash"] and _AFTER_CATEGORY.search(tags, sentence.first, first):
        return True
    return tags[first - 1] in T.OPEN + T.COLON + T.RESULT + T.PLAIN or (
        bool(found["slash"]) and T.SITE in tags[sentence.first : first]
    )


def _is_about_nodes(reading: Reading) -> bool:
    """The sentence names them, their metastases, their dissection or their stage, or stands under them."""
    if named_nodes(reading) is not None or reading.in_nodes():
        return True
    return any(
        entry.tag in T.TNM + T.ORIGIN + T.TOTAL or "node" in entry.words or entry.value == "metastasis"
        for entry in reading.entries[reading.sentence.first : reading.sentence.stop]
    )


def _kind(reading: Reading, first: int, last: Count | None) -> str | None:
    """Whether a count sums up others, or is a share of the one before it."""
    tags = reading.tags
    if last:
        between = reading.entries[last.stop : first]
        in_brackets = tags.count(T.OPEN, last.stop, first) > tags.count(T.CLOSE, last.stop + 1, first)
        alone = tags[first - 1] == T.OPEN and tags[first + 3 : first + 4] == T.CLOSE
        if (in_brackets and not alone) or any(entry.words == ("including",) for entry in between):
            return INCLUDED
        if last.kind == INCLUDED and T.CLOSE not in tags[last.stop : first]:
            return INCLUDED
    floor = last.stop if last else reading.sentence.named
    subject = reading.passage.first_value(T.FEATURE, floor, first)
    if subject in _BEYOND_CAPSULE and reading.last_count and T.DIAGNOSIS not in tags[floor:first]:
        return INCLUDED  # "Extranodal extension in 2 of 14 nodes"
    return TOTAL if _SUMMING.search(tags, floor, first + 2) else None


def _tallies(reading: Reading) -> Iterator[Count]:
    """ "Number examined: 12" and "Number involved: 2" are one count, in either order."""
    tags, sentence = reading.tags, reading.sentence
    for found in _TALLY.finditer(tags, sentence.named, sentence.stop):
        first, at = found.start(), found.start("number")
        number = _number(reading, at) if at > 0 else None
        if number is None or T.SIZE in found["key"] or _COUNTED.match(tags, at + 1, sentence.stop):
            continue
        if not found["colon"] and tags[at - 1] not in T.EQUALS + T.DASH + T.EXAMINED + T.RESULT + T.BE:
            continue
        if tags[at - 1] == T.OPEN and T.TOTAL not in found["key"]:
            continue
        if (positive := _tallied(reading, first, at)) is not None:
            reading.claimed.update(range(first, at))
            if not positive and (number == 0 or tags[first : first + 2] == T.NOT + T.RESULT):
                yield Count(first, at + 1, 0, number, TOTAL)  # "Not involved Number examined: 17"
                continue
            yield Count(max(first, at - 5), at + 1, number if positive else None, None if positive else number, TOTAL)


def _tallied(reading: Reading, first: int, stop: int) -> bool | None:
    """Whether a key counts the positive nodes or all of them. None where it counts neither."""
    key, tags = reading.entries[first:stop], reading.tags[first:stop]
    numbered = [at for at, entry in enumerate(key) if entry.tag == T.TOTAL or entry.words == ("number", "of")]
    if numbered and T.NODE in tags[: numbered[-1]] + T.NODE * (T.RESULT in tags[: numbered[-1]]):
        key, tags = key[numbered[-1] :], tags[numbered[-1] :]  # "Not involved Number examined"
    values = {entry.value for entry in key}
    if values & _SUBCOUNTS or _NO_TALLY.search(tags):
        return None
    if values & _INVOLVED or T.DIAGNOSIS in tags or _WITH_TUMOR.search(tags):
        return None if T.NO in tags else True
    if not numbered and named_nodes(reading) is None and not reading.in_nodes() and T.RESULT in tags:
        return None  # "I found one"
    return False if numbered or T.EXAMINED in tags or values & {"isPresent", "isPending"} else None


def _counts(reading: Reading, status: NodeStatus | None) -> Iterator[Count]:
    """ "Four lymph nodes, negative for tumor", "Thirty nodes were found, two of which contain carcinoma"."""
    tags, sentence = reading.tags, reading.sentence
    numbers = [
        (found, number)
        for found in _COUNT.finditer(tags, sentence.first, sentence.stop)
        if (number := _counted(reading, found)) is not None
    ]
    if numbers and numbers[0][0].start() < sentence.named and (len(numbers) > 1 or (status and status.positive)):
        del numbers[0]  # the part's name gives the same number, or tells nothing of how many are positive
    if _DEFINITION.match(tags, sentence.first, sentence.stop) and status and status.positive:
        return
    if status and status.positive and _is_at_the_bench(reading):
        return
    if status is None:
        if len(numbers) == 1 and sentence.section is not Section.GROSS:
            reading.waiting_count = numbers[0][1], sentence.stop
        return
    if any(found["listed"] or found["named"] for found, _ in numbers) and not status.positive:
        yield Count(numbers[0][0].start(), numbers[-1][0].end(), 0, sum(number for _, number in numbers))
        return
    last = None
    for found, number in numbers:
        own = status
        if len(numbers) > 1:
            clause = reading.clauses[reading.clause_at(found.start())]
            own = node_status(reading, min(clause.subject, clause.relation), clause.object_stop) or status
        last = Count(*found.span(), *_share(reading, found, number, own), _kind(reading, found.start(), last))
        yield last


def _is_at_the_bench(reading: Reading) -> bool:
    """ "One grossly positive node", or a list of cassettes, outside a gross description that is known as one."""
    first, stop = reading.sentence.first, reading.sentence.stop
    tags = reading.tags[first:stop]
    if T.DIAGNOSIS in tags or T.ORIGIN in tags:
        return False
    return tags.count(T.CODE) > 1 or not reading.words(first, stop).isdisjoint(_BY_EYE)


def _counted(reading: Reading, found: re.Match[str]) -> int | None:
    """The number of nodes that a phrase gives."""
    tags, entries = reading.tags, reading.entries
    if found["listed"]:
        items = range(*found.span("listed"))
        return sum(_number(reading, at) or 0 for at in items if tags[at] == T.NUMBER and not _is_label(reading, at))
    if found["numero"]:  # "reactive nodes (No XV)"; in a part's name it is the part's number
        at = found.end() - 1
        return _number(reading, at) if entries[at - 1].words == ("no",) and at >= reading.sentence.named else None
    at = max(found.start("before"), found.start("after"), found.start("named"))
    if found["spread"] and entries[found.end() - 1].value != "lymph node metastasis":
        return None
    if found["after"] and tags[at - 1] == T.COLON and (tags[at + 1] == T.COLON or at - 1 == reading.sentence.named):
        if tags[at + 1] == T.COLON or at + 1 == reading.sentence.stop:
            return None  # the first item of a list
    in_range = tags[at - 1] == T.COMPARE or (tags[at - 1] == T.NUMBER and reading.passage.gaps[at] == G.HYPHEN)
    if in_range or _RANGE.search(tags, max(reading.sentence.first, at - 2), at + 2) or _is_label(reading, at):
        return None  # the definition of a stage: "metastasis in 4-6 nodes"
    if found["before"] and at < reading.sentence.named and tags[at] == T.NUMBER:
        return None  # in a part's name it is a station's
    return _number(reading, at)


def _share(reading: Reading, found: re.Match[str], number: int, status: NodeStatus) -> tuple[int | None, int | None]:
    """How many of so many nodes are positive, and whether they are all that were examined."""
    if not status.positive:
        return 0, number
    some = _OF_THEM.search(reading.tags, found.end(), reading.sentence.stop)
    part = _number(reading, some.start(1)) if some else None
    if part is not None and part <= number:
        return part, number
    before = found.start() - 1
    if number > 1 and reading.tags[before] == T.OF and reading.tags[before - 1] in T.WORD + T.CODE + T.CLOSE:
        return None, number  # the share before "of 15 nodes" is illegible
    all_of_them = (
        reading.tags[found.start() - 1] == T.THE or found["after"] or found.start() < status.at and not found["spread"]
    )
    return number, number if number == 1 or (all_of_them and reading.in_nodes()) else None


def _none_found(reading: Reading) -> Iterator[Count]:
    """ "No lymph nodes identified", "Lymph nodes: none sampled"."""
    found = _NONE_FOUND.search(reading.tags, reading.sentence.named, reading.sentence.stop)
    if not found:
        return
    values = {entry.value for entry in reading.entries[found.start() : found.end()]}
    denied = found[0][0] == T.NO or "isAbsent" in values
    if denied and values.isdisjoint(_INVOLVED) and T.QUALIFIER not in found[0]:
        yield Count(*found.span(), 0, 0)


def _uncounted(reading: Reading, status: NodeStatus | None) -> Iterator[Count]:
    """A status without a number, where the sentence or the part that it opens names the nodes."""
    sentence, named = reading.sentence, named_nodes(reading)
    if status is None:
        return
    number, said = reading.waiting_count
    if said >= sentence.first - 2 and not (status.positive and number > 1):
        yield Count(said - 1, status.at + 1, number if status.positive else 0, number)
    elif named is not None and _is_said_of(reading, named, status):
        single = _is_single(reading, named)
        near = named >= sentence.first and abs(status.at - named) < 8
        first, last = sorted((status.at, named if near else status.at))
        if not status.positive or (single and _is_deposit(reading, named, status)):
            yield Count(first, last + 1, int(status.positive), 1 if single else None, UNCOUNTED)


def _is_said_of(reading: Reading, named: int, status: NodeStatus) -> bool:
    tags, sentence = reading.tags, reading.sentence
    if named < sentence.named and T.SITE in tags[sentence.named : status.at]:
        return False  # "Left pelvic nodes: fatty tissue, no tumor"
    if (
        T.SIZE in tags[sentence.first : sentence.stop]
        or T.MARGIN in tags[min(named, status.at) : max(named, status.at)]
    ):
        return False
    if status.positive and _DEFINITION.match(tags, sentence.first, sentence.stop):
        return False
    return named >= sentence.first or (
        sentence.first - named <= 12 and T.SITE not in tags[sentence.first : sentence.stop]
    )


def _is_deposit(reading: Reading, named: int, status: NodeStatus) -> bool:
    """A cancer that is named some way from a node need not be in it."""
    sentence = reading.sentence
    spread = any(entry.value in _INVOLVED for entry in reading.entries[sentence.named : sentence.stop])
    beside = abs(status.at - named) < 8 or (named < sentence.named and status.at < sentence.named + 5)
    return (spread or beside) and not _is_at_the_bench(reading)


def _is_single(reading: Reading, named: int) -> bool:
    """ "Lymph node", but not "lymph node status" or "fragments of lymph node"."""
    plural = reading.passage.quote(named, named + 1).lower().endswith("s")
    following = reading.entries[named + 1 : named + 2]
    modifies = any(entry.tag in T.INVASION + T.PIECE or entry.words == ("status",) for entry in following)
    plural = plural or reading.passage.quote(named + 1, named + 2).lower() == "metastases"
    in_pieces = "fragment" in reading.words(min(max(0, named - 3), reading.sentence.first), reading.sentence.stop)
    return "node" in reading.entries[named].words and not (plural or modifies or in_pieces)
