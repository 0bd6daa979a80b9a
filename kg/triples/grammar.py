"""The `grammar` engine: a clause grammar over tagged items.

A sentence is a row of relations with stretches between them. All the work is to say which part of each
stretch is the object of the relation before it, and which the subject of the one after.
"""

from kg.knowledge import tags as T
from kg.text import tokens as G
from kg.text.passage import Passage
from kg.triples.clause import Clause
from kg.triples.relations import Group, find_relations

_TURN = T.pattern("[SEMICOLON BUT]")
_LOOSE_END = T.COMMA + T.AND + T.OR + T.WHICH + T.OPEN + T.THEY + T.WITH + T.ADVERB + T.DASH
_JOINS = T.pattern("[COMMA AND OR WHICH OPEN WITH] [THEY ADVERB THE QUALIFIER]* $")
_BEFORE_NOUN = T.pattern("(?:^|[COMMA AND OR OPEN PREPOSITION THE NO AMOUNT CLOSE]) [QUALIFIER ADVERB THE]* $")
_NOUN_FOLLOWS = T.pattern("[MODIFIER METHOD THE]* [TARGET SIGNAL METHOD SITE]")
_HEAD = T.pattern("[TARGET SIGNAL SITE CODE]")
_SEPARATOR = T.pattern("[COMMA AND OR]")
_LAST_SEPARATOR = T.pattern(".* (?:COMMA(?![^COMMA]* OR)|AND|WITH|OPEN(?![^OPEN]*CLOSE))")
_LAST_PHRASE = T.pattern("(?:.* [COMMA AND OR FOR WITH BY TO INTO] (?=.))?")
_MARKER_LIST = T.pattern(
    "(?:[MARKER CODE] (?:OPEN [^CLOSE]* CLOSE)? [COMMA AND OR SLASH]+)+ [MARKER CODE] [^COMMA AND]* $"
)
_LISTED_BEFORE = T.pattern("(?:[MODIFIER THE]* [OBSERVATION MARGIN NODE]* [COMMA AND OR])* $")
# Where a new clause begins, from the surest sign to the weakest; the last such place counts.
_NEW_CLAUSE = [
    T.pattern(f"(?:.* {sign})")
    for sign in (
        "(?=THEY ADVERB* $)",
        "[COMMA AND] (?=THE [^COMMA]*$|NO)",
        "COMMA AND",
        "AND (?=[MODIFIER]* [CELL TUMOR MARGIN NODE METHOD])",
        "WHICH",
        "AND",
        "COMMA",
        "(?=THE [^PREPOSITION]* $) (?<![PREPOSITION])",
    )
]
# The value of one key where the next key follows it without a break
_VALUE = T.pattern(
    "(?:[MODIFIER CELL]* DIAGNOSIS (?:COMMA PLAIN)? | [NUMBER TIMES]+ [UNIT PERCENT]?) (?=[MODIFIER SYSTEM GRADE TARGET] .*$)(?<![NUMBER])"
)
_SINGULAR = {"is", "was", "has"}


def parse(passage: Passage, first: int, stop: int) -> list[Clause]:
    clauses: list[Clause] = []
    for turn in _TURN.finditer(passage.tags, first, stop):
        _parse_part(passage, first, turn.start(), clauses)
        first = turn.end()
    _parse_part(passage, first, stop, clauses)
    return clauses


def _parse_part(passage: Passage, first: int, stop: int, clauses: list[Clause]) -> None:
    tags = passage.tags
    while first < stop and tags[first] in T.COMMA + T.AND:
        first += 1
    groups = find_relations(passage, first, stop)
    if not groups:
        _fragment(passage, first, stop, clauses)
        return
    group = groups[0]
    subject = _first_subject(passage, first, group, stop, clauses)
    for following in [*groups[1:], None]:
        group = _directed(passage, subject, group, stop)
        end, next_subject = _divide(passage, subject, group, following, stop) if following else (stop, subject)
        while end > group.stop and tags[end - 1] in _LOOSE_END:
            end -= 1
        main = group.finite and T.WHICH not in tags[max(first, group.first - 1) : group.first]
        clauses.append(Clause(*subject, group.first, group.stop, group.stop, end, group.governs, main))
        if following:
            group, subject = following, next_subject


def _fragment(passage: Passage, first: int, stop: int, clauses: list[Clause]) -> None:
    """A stretch without a verb: "No necrosis" has a relation and an object, "Adenocarcinoma" only an object."""
    if first < stop:
        split = first + 1 if passage.tags[first] == T.NO and stop > first + 1 else first
        clauses.append(Clause(first, first, first, split, split, stop, True))


def _first_subject(passage: Passage, first: int, group: Group, stop: int, clauses: list[Clause]) -> tuple[int, int]:
    tags, end = passage.tags, group.first
    if not _HEAD.search(tags, first, end) and clauses and clauses[-1].subject < clauses[-1].subject_stop:
        if end == first or tags[end - 1] in _LOOSE_END + T.QUALIFIER:  # after "but", the subject goes on
            return clauses[-1].subject, clauses[-1].subject_stop
    while end > first and tags[end - 1] in _LOOSE_END:
        end -= 1
    if group.keyed and (start := _start_of_capitals(passage, first, end)):
        _fragment(passage, first, start, clauses)
        return start, end
    if not group.governs and not group.keyed and end == group.first and T.COMMA in tags[first:end]:
        start = _start_of_subject(passage, first, end, group)
        _fragment(passage, first, start - 1, clauses)
        first = start
    return first, end


def _start_of_subject(passage: Passage, first: int, end: int, group: Group) -> int:
    """In "fat necrosis, carcinoma not identified" the result is of the last item; in "A, B and C are absent", of all."""
    tags = passage.tags
    comma = tags.rfind(T.COMMA, first, end)
    if T.AND in tags[comma:end] or T.OR in tags[comma:end] or tags[first] == T.NO or tags[first:end].count(T.CLOSE):
        return first
    if listed := _MARKER_LIST.search(tags, first, end):
        return listed.start() if tags[listed.start() - 1] == T.COMMA and listed.start() > first else first
    return comma + 1 if _HEAD.search(tags, comma, end) and _HEAD.search(tags, first, comma) else first


def _directed(passage: Passage, subject: tuple[int, int], group: Group, stop: int) -> Group:
    """A bare result that stands before its noun, as in "with negative margins", is said of that noun."""
    if group.governs or group.finite or not _NOUN_FOLLOWS.match(passage.tags, group.stop, stop):
        return group
    before = passage.tags[max(subject[0], group.first - 4) : group.first]
    if subject[1] == group.first and not _BEFORE_NOUN.search(before):
        return group
    if before.endswith(T.CLOSE) and T.MARKER in passage.tags[subject[0] : subject[1]]:
        return group
    return group._replace(governs=True)


def _divide(
    passage: Passage, subject: tuple[int, int], group: Group, following: Group, stop: int
) -> tuple[int, tuple[int, int]]:
    """Where the object of `group` ends, and the subject of `following`."""
    tags, first, end = passage.tags, group.stop, following.first
    if first == end:
        return end, subject
    if (joined := _JOINS.search(tags, first, end)) and not following.keyed:
        link = joined.start()
        describes = tags[link] == T.WHICH or (
            tags[link] == T.COMMA and not following.finite and _is_verb(tags, following)
        )
        if describes and _HEAD.search(tags, first, link):
            while tags[link - 1] == T.COMMA:
                link -= 1
            return link, (_last_phrase(tags, first, link), link)
        return link, (end - 1, end) if tags[end - 1] == T.THEY and passage.entries[end - 1].words == (
            "there",
        ) else subject
    if following.keyed:
        cut = _start_of_key(passage, first, end, group)
    elif not following.finite:
        if _closes(passage, group, following):
            return end, (first, end)
        if following.governs or _BEFORE_NOUN.search(tags[first:end]):
            separated = _LAST_SEPARATOR.match(tags, first, end)
            if not (separated and T.MARGIN in tags[separated.end() : end]) and group.governs:
                return end, (_last_phrase(tags, first, end), end)
        cut = _start_of_list(passage, first, end, group)
    else:
        start = _start_of_clause(passage, first, end, group, following)
        if start is None:
            return end, subject
        cut = start
    return cut, (cut, end)


def _closes(passage: Passage, group: Group, following: Group) -> bool:
    """The last word of "there is no A or B seen" only rounds off the clause."""
    tags = passage.tags
    if following.core < 0 or passage.entries[following.core].value != "isPresent" or tags[following.first] == T.NOT:
        return False
    return group.governs and not group.keyed


def _is_verb(tags: str, group: Group) -> bool:
    return group.core >= 0 and tags[group.core] == T.INVADES


def _last_phrase(tags: str, first: int, stop: int) -> int:
    found = _LAST_PHRASE.match(tags, first, stop)
    return found.end() if found else first


def _start_of_capitals(passage: Passage, first: int, end: int) -> int | None:
    """A key in capitals that follows other text without a break."""
    if end - first < 3 or not passage.quote(end - 2, end).isupper() or passage.tags[end - 1] in T.MARKER + T.CLOSE:
        return None
    start = end - 2
    while start > first and passage.quote(start - 1, start).isupper():
        start -= 1
    return start if start > first and _HEAD.search(passage.tags, first, start) else None


def _start_of_key(passage: Passage, first: int, end: int, before: Group) -> int:
    tags = passage.tags
    for at in range(end - 1, first, -1):
        if passage.gaps[at] in G.WIDE + G.LINE + G.TITLE_LINE + G.TITLE_STOP + G.PARAGRAPH:
            return at
    if start := _start_of_capitals(passage, first, end):
        return start
    if (
        (closed := tags.rfind(T.CLOSE, first, end - 1)) > 0
        and before.core >= 0
        and tags[closed + 1] in T.MARGIN + T.NODE + T.QUALIFIER
    ):
        return closed + 1
    if before.core < 0 and before.keyed and (value := _VALUE.match(tags, first, end)):
        return value.end()
    if before.core < 0 and before.keyed and tags[end] != T.COLON and not _MARKER_LIST.match(tags, first, end):
        return _last_phrase(tags, first, end)
    separated = _SEPARATOR.search(tags, first, end) if not before.governs else _LAST_SEPARATOR.match(tags, first, end)
    if (
        separated
        and (tags[separated.end() - 1] == T.COMMA or not before.governs)
        and _HEAD.search(tags, separated.end(), end)
    ):
        return separated.end()
    return first if before.keyed or not before.governs else _last_phrase(tags, first, end)


def _start_of_list(passage: Passage, first: int, end: int, before: Group) -> int:
    """The subject of a bare result: the last item, or all the markers that are listed up to it."""
    tags = passage.tags
    takes_markers = before.governs and before.core >= 0 and tags[before.core] != T.SHOWS
    if not takes_markers and (listed := _MARKER_LIST.search(tags, first, end)):
        return listed.start()
    if T.MARGIN in tags[first:end] and (named := _LISTED_BEFORE.search(tags, first, tags.rfind(T.MARGIN, first, end))):
        if not before.governs or before.core < 0:
            return named.start() if not _HEAD.search(tags, first, named.start()) else _after_separator(tags, first, end)
    return _after_separator(tags, first, end)


def _after_separator(tags: str, first: int, end: int) -> int:
    separated = _LAST_SEPARATOR.match(tags, first, end)
    return separated.end() if separated else first


def _start_of_clause(passage: Passage, first: int, end: int, before: Group, verb: Group) -> int | None:
    """Where the subject of a finite verb begins; None where it is the earlier subject, as in "cells with X are"."""
    tags = passage.tags
    subordinate = not before.finite or tags[before.first - 1] == T.WHICH
    if before.keyed and before.core < 0:
        return first
    if not before.governs and not subordinate and tags[first] in T.COMMA + T.AND:
        return first + 1 + (tags[first + 1 : first + 2] == T.AND)
    if subordinate and before.governs and tags[before.core] == T.RESULT and before.stop == before.core + 1:
        return None  # "Positive stains for A and B show"
    for rank, sign in enumerate(_NEW_CLAUSE):
        if subordinate and rank > 2:
            return None if before.governs or tags[first] in T.PREPOSITION else first
        if (found := sign.match(tags, first, end)) and found.end() < end:
            plural = passage.entries[verb.first].words[0] not in _SINGULAR and tags[verb.first] == T.BE
            if plural and tags[found.end() - 1 : end] == T.AND + T.MARKER and tags[found.end() - 2] != T.COMMA:
                return _after_separator(tags, first, found.end() - 1)  # "are" wants two markers
            return found.end()
    return first
