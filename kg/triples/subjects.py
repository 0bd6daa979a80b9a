"""Where subjects begin: in the stretch before a sentence's first relation, and in each one between two relations."""

from kg.knowledge import tags as T
from kg.text import tokens as G
from kg.text.passage import Passage
from kg.triples.clause import Stretch
from kg.triples.relations import Group

HEAD = T.pattern("[TARGET SIGNAL SITE CODE]")
_TARGETS = T.pattern("TARGET+")
_JOINS = T.pattern("[COMMA AND OR WHICH OPEN WITH] [THEY ADVERB THE QUALIFIER]* $")
_NEXT_ITEM = T.pattern("CLOSE [COMMA AND]* ([MODIFIER]* TARGET+) OPEN $")  # "necrosis (absent), mitoses (present)"
BEFORE_NOUN = T.pattern("(?:^|[COMMA AND OR OPEN PREPOSITION THE NO AMOUNT CLOSE]) [QUALIFIER ADVERB THE]* $")
_SEPARATOR = T.pattern("[COMMA AND OR]")
_LAST_SEPARATOR = T.pattern(".* (?:COMMA(?![^COMMA]* OR)|AND|WITH|OPEN(?![^OPEN]*CLOSE))")
_LAST_PHRASE = T.pattern("(?:.* [COMMA AND OR FOR WITH BY TO INTO] (?=.))?")
_MARKER_LIST = T.pattern("""
    (?:[MARKER CODE] (?:OPEN [^CLOSE]* CLOSE)? [COMMA AND OR SLASH]+)+ [MARKER CODE] [^COMMA AND]* $
""")
_LISTED_BEFORE = T.pattern("(?:[MODIFIER THE]* [FEATURE INVASION MARGIN NODE]* [COMMA AND OR])* $")
# The value of one key where the next key follows it without a break
_VALUE = T.pattern("""
    (?:[MODIFIER CELL]* DIAGNOSIS (?:COMMA PLAIN)? | [NUMBER TIMES]+ [UNIT PERCENT]) (?=[MODIFIER SYSTEM GRADE TARGET])
""")
# Where a new clause begins, from the surest sign to the weakest; the last such place counts.
_SURE_SIGNS = [
    T.pattern(f".* {sign}")
    for sign in ("(?=THEY ADVERB* $)", "[COMMA AND] (?=THE [^COMMA]*$|NO)", "COMMA AND", "[AND OR] WHICH (?=THE)")
]
_WEAK_SIGNS = [
    T.pattern(f".* {sign}")
    for sign in (
        "AND (?=[MODIFIER]* [CELL TUMOR MARGIN NODE METHOD])",
        "WHICH",
        "AND",
        "COMMA",
        "(?=THE [^PREPOSITION]* $) (?<![PREPOSITION])",
    )
]
_BREAKS = G.WIDE + G.LINE + G.TITLE_LINE + G.TITLE_STOP + G.PARAGRAPH
_NOUNS = T.TARGET + T.SITE + T.CLOSE


def start_of_first_subject(passage: Passage, first: int, end: int, group: Group) -> int:
    """In "necrosis, carcinoma not seen" the result is of the last item; in "A, B and C are absent", of all."""
    tags = passage.tags
    if group.keyed:
        return _start_of_capitals(passage, first, end) or first
    if (marker := _hyphened_marker(passage, first, group)) is not None:
        return marker
    comma = tags.rfind(T.COMMA, first, end)
    if comma >= 0 and tags.startswith(T.AND + T.THE, comma + 1) and passage.entries[end].words[0] in ("is", "was"):
        return comma + 1  # a verb in the singular has no list as its subject
    if group.governs or end < group.first:
        return first
    if comma < 0:
        return first
    if tags[comma + 1] == T.WITH:
        return comma + 1
    if T.AND in tags[comma:end] or T.OR in tags[comma:end] or tags[first] == T.NO or T.CLOSE in tags[first:end]:
        return first
    if listed := _MARKER_LIST.search(tags, first, end):
        return listed.start() if tags[listed.start() - 1] == T.COMMA else first
    return comma + 1 if HEAD.search(tags, comma, end) and HEAD.search(tags, first, comma) else first


def divide(passage: Passage, subject: Stretch, group: Group, following: Group) -> tuple[int, Stretch]:
    """Where the object of `group` ends, and the subject of `following`."""
    tags, first, end = passage.tags, group.stop, following.first
    if first == end:
        return end, subject
    if following.keyed:
        cut = _start_of_key(passage, first, end, group)
    elif not group.governs and not following.governs and (item := _NEXT_ITEM.match(tags, first, end)):
        return item.start(1), item.span(1)
    elif joined := _JOINS.search(tags, first, end):
        return joined.start(), _joined_subject(passage, subject, first, joined.start(), following)
    elif following.finite:
        start = _start_of_clause(passage, first, end, group, following)
        if start is None:
            return end, subject
        cut = start
    elif group.governs and (marker := _hyphened_marker(passage, first, following)) is not None:
        cut = marker
    elif _closes(passage, group, following):
        return end, (first, end)
    elif _describes(tags, first, end, group, following):
        return end, (_last_phrase(tags, first, end), end)
    else:
        cut = _start_of_list(tags, first, end, group)
    wants_object = tags[first - 1] in T.FOR + T.OF or passage.entries[first - 1].value in ("excludes", "lacks")
    if cut == first and wants_object and (own := _TARGETS.search(tags, first, end)):
        cut = own.end() if own.end() < end else cut  # "negative for" keeps at least one object
    return cut, (cut, end)


def _hyphened_marker(passage: Passage, first: int, group: Group) -> int | None:
    """In "rosettes around CD20-negative cells" the result is the marker's alone."""
    at = group.first
    if passage.gaps[at] != G.HYPHEN or at - 2 < first or passage.tags[at - 1] != T.MARKER:
        return None
    return at - 1 if passage.tags[at - 2] in T.IN + T.BY + T.WITH + T.OF + T.SHOWS else None


def _joined_subject(passage: Passage, subject: Stretch, first: int, link: int, following: Group) -> Stretch:
    """After "and" the subject goes on; "which" and a participle speak of the phrase before them."""
    tags, end = passage.tags, following.first
    verb = passage.entries[following.stop - 1]
    describes = tags[link] == T.COMMA and not following.finite and (verb.tag == T.INVADES or verb.words[-1] == "of")
    if (tags[link] == T.WHICH or describes) and HEAD.search(tags, first, link):
        link -= tags[link - 1] == T.COMMA
        return _last_phrase(tags, first, link), link
    return (end - 1, end) if passage.entries[end - 1].words == ("there",) else subject


def _closes(passage: Passage, group: Group, following: Group) -> bool:
    """The last word of "there is no A or B seen" only rounds off the clause."""
    rounds_off = passage.entries[following.core].value == "isPresent" and passage.tags[following.first] != T.NOT
    return rounds_off and group.governs and not group.keyed


def _describes(tags: str, first: int, end: int, group: Group, following: Group) -> bool:
    """A participle or an adjective that goes on from an object: "shows carcinoma invading the fat"."""
    if not group.governs or not (following.governs or BEFORE_NOUN.search(tags[first:end])):
        return False
    separated = _LAST_SEPARATOR.match(tags, first, end)
    return not (separated and T.MARGIN in tags[separated.end() : end])


def _last_phrase(tags: str, first: int, stop: int) -> int:
    found = _LAST_PHRASE.match(tags, first, stop)
    return found.end() if found else first


def _after_separator(tags: str, first: int, end: int) -> int:
    separated = _LAST_SEPARATOR.match(tags, first, end)
    return separated.end() if separated else first


def _start_of_capitals(passage: Passage, first: int, end: int) -> int | None:
    """A key in capitals that follows other text without a break."""
    if end - first < 3 or passage.tags[end - 1] in T.MARKER + T.CLOSE or not passage.quote(end - 2, end).isupper():
        return None
    start = end - 2
    while start > first and passage.quote(start - 1, start).isupper():
        start -= 1
    return start if start > first and HEAD.search(passage.tags, first, start) else None


def _start_of_key(passage: Passage, first: int, end: int, before: Group) -> int:
    tags = passage.tags
    breaks = _BREAKS + G.STOP if before.core >= 0 else _BREAKS
    for at in range(end - 1, first, -1):
        if passage.gaps[at] in breaks:
            return at
    if start := _start_of_capitals(passage, first, end):
        return start
    after_value = before.keyed and before.core < 0
    closed = tags.rfind(T.CLOSE, first, end - 1)
    if closed > 0 and before.core >= 0 and tags[closed + 1] in T.MARGIN + T.NODE + T.QUALIFIER:
        return closed + 1
    if after_value and (value := _VALUE.match(tags, first, end)):
        return value.end()
    if after_value and tags[end] != T.COLON and not _MARKER_LIST.match(tags, first, end):
        return _last_phrase(tags, first, end)
    separated = _LAST_SEPARATOR.match(tags, first, end) if before.governs else _SEPARATOR.search(tags, first, end)
    if separated and (tags[separated.end() - 1] == T.COMMA or not before.governs):
        if HEAD.search(tags, separated.end(), end):
            return separated.end()
    if before.keyed or not before.governs:
        return first
    start = _last_phrase(tags, first, end)
    return end if start == first and before.finite else start  # the colon of "it shows X: …" follows no key


def _start_of_list(tags: str, first: int, end: int, before: Group) -> int:
    """The subject of a bare result: the last item, or all the markers or margins that are listed up to it."""
    takes_markers = before.governs and before.core >= 0 and tags[before.core] != T.SHOWS
    if not takes_markers and (listed := _MARKER_LIST.search(tags, first, end)):
        return listed.start()
    if before.core < 0 and not before.keyed and tags[first] == tags[end - 1] == T.MARKER:
        return first  # "The tumor is A, B and C positive"
    margin = tags.rfind(T.MARGIN, first, end)
    if margin >= 0 and (not before.governs or before.core < 0):
        named = _LISTED_BEFORE.search(tags, first, margin)
        if named and not HEAD.search(tags, first, named.start()):
            return named.start()
    return _after_separator(tags, first, end)


def _start_of_clause(passage: Passage, first: int, end: int, before: Group, verb: Group) -> int | None:
    """Where the subject of a finite verb begins; None where it is the earlier subject, as in "cells with X are"."""
    tags = passage.tags
    subordinate = not before.finite or tags[before.first - 1] == T.WHICH
    if before.keyed and before.core < 0:
        return first
    if not before.governs and not subordinate and tags[first] in T.COMMA + T.AND:
        return first + 1 + (tags[first + 1] == T.AND)
    if subordinate and before.governs and tags[before.stop - 1] == T.RESULT:
        return None  # "Positive stains for A and B show"
    for sign in _SURE_SIGNS:
        if (found := sign.match(tags, first, end)) and found.end() < end:
            return found.end()
    stop = passage.gaps.rfind(G.FALSE_STOP, first + 1, end)
    if (
        stop > 0
        and tags[stop - 1] in _NOUNS
        and tags[stop] not in T.PREPOSITION + T.SEPARATOR
        and HEAD.search(tags, stop, end)
    ):
        return stop  # that full stop was a true one
    if subordinate:
        return None if before.governs or tags[first] in T.PREPOSITION else first
    for sign in _WEAK_SIGNS:
        if (found := sign.match(tags, first, end)) and found.end() < end:
            return _with_its_pair(passage, first, found.end(), end, verb)
    return first


def _with_its_pair(passage: Passage, first: int, start: int, end: int, verb: Group) -> int:
    """ "Are" wants two items, so after "… and A and B" both are its subject."""
    tags = passage.tags
    plural = passage.entries[verb.first].words[0] in ("are", "were")
    single = (
        tags[end - 1] == T.MARKER
        or passage.text[passage.ends[end - 1] - 1].lower() not in "sia"
        or passage.entries[end - 1].words[-1].endswith("is")
    )
    if plural and single and tags[start - 1] == T.AND and tags[start - 2] != T.COMMA:
        earlier = _after_separator(tags, first, start - 1)
        return earlier if earlier > first or tags[end - 1] == T.MARKER else start
    return start
