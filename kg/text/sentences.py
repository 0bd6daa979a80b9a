"""Where sentences end. Line breaks and full stops are only evidence: the words on both sides decide."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kg.knowledge import tags as T
from kg.text import tokens as G
from kg.text.passage import PADDING, Passage

LONGEST = 150  # items; a longer run is cut, so that no later stage takes more than linear time

_GAP = re.compile(f"[{G.WRAP}{G.FALSE_STOP}{G.LINE}{G.TITLE_LINE}{G.STOP}{G.TITLE_STOP}{G.PARAGRAPH}]")
_SOFT = G.WRAP + G.FALSE_STOP
_OPENS_SENTENCE = T.THE + T.THEY + T.NO + T.METHOD + T.IN + T.HEADING
_CANNOT_BEGIN = T.COMMA + T.CLOSE + T.COLON + T.PERCENT + T.SEMICOLON + T.SLASH + T.EQUALS
_CANNOT_END = (
    T.PREPOSITION + T.THE + T.AND + T.OR + T.BE + T.NOT + T.NO + T.COMMA + T.SLASH + T.OPEN + T.SHOWS + T.INVADES
    + T.AFFIRM + T.COMPARE + T.EQUALS + T.WHICH + T.BUT + T.VERSUS + T.STAINS + T.MAY + T.WILL
)  # fmt: skip
_SELDOM_ENDS = (
    T.QUALIFIER + T.ADVERB + T.SIDE + T.EDGE + T.ORIGIN + T.COUNT + T.CARRIER + T.HEDGE + T.SYSTEM + T.DISTANCE
)
_SELDOM_BEGINS = T.PREPOSITION + T.AND + T.OR + T.BE + T.WHICH + T.INVASION + T.ASPECT + T.SHOWS + T.STAINS + T.MAY
_ITEM = T.pattern("[BULLET DASH] | OPEN? [LETTER NUMBER ROMAN] (?:CLOSE|COLON|$) | PART | HEADING (?:COLON|$)")
_KEY_AFTER_VALUE = T.pattern("""
    [DIAGNOSIS RESULT UNIT] (?=[^MARKER SYSTEM COLON OPEN] [^COLON VERB OPEN]{0,4} COLON)
  | RESULT (?<=[DIAGNOSIS FEATURE NOT].) (?=[MARGIN NODE FEATURE DIAGNOSIS])
""")
_KEY = T.pattern("[^COLON VERB]{1,9} COLON")
_BARE_RESULT = T.pattern(
    "DASH? (?:[NOT BE ADVERB QUALIFIER]* RESULT (?![^COLON]* [TARGET COLON SHOWS] | SIDE? SITE)"
    "| NO $ | COMPARE? NUMBER PERCENT $)"
)
_OPEN_QUESTION = T.pattern(
    "[^RESULT VERB COLON NO]* [TARGET SITE] [^RESULT VERB COLON NO]{0,6} (?:OPEN [^CLOSE]* CLOSE)? $"
)
_QUANTITY = T.pattern("[NUMBER] (?:[UNIT TIMES]) | [NUMBER UNIT] TIMES NUMBER | TIMES NUMBER [UNIT TIMES]")
_WANTS_NUMBER = T.pattern("[SIZE DEPTH GRADE COMPONENT SCORE STAGE] (?:OPEN [^CLOSE]{1,5} CLOSE)? $")
_PROSE = T.pattern("[BE SHOWS STAINS]")
_STATEMENT = T.pattern("[VERB RESULT TUMOR COLON]")
_VALUE = T.pattern("[COLON COMMA DASH] [QUALIFIER ADVERB SIDE EDGE COUNT ORIGIN]+ $")


def split_sentences(passage: Passage) -> Iterator[tuple[int, int]]:
    tags, gaps = passage.tags, passage.gaps
    first = line = PADDING
    stop = len(tags) - PADDING
    if first == stop:
        return
    small_letters = passage.text.islower()
    breaks = [found.start() for found in _GAP.finditer(gaps, first + 1, stop)]
    keys = set(_keys_in_lines(passage))
    for at, following in pairwise([*sorted(keys.union(breaks)), stop] if keys else [*breaks, stop]):
        gap = G.TITLE_LINE if at in keys else gaps[at]
        if gap == G.FALSE_STOP and (small_letters or not passage.flattened):
            gap = G.TITLE_STOP
        if not _goes_on(passage, gap, first, line, at, following):
            yield from _cut(tags, first, at)
            first = at
        line = at
    yield from _cut(tags, first, stop)


def _keys_in_lines(passage: Passage) -> Iterator[int]:
    """Where a line break is lost, only its capital shows a key: "Type: lobular carcinoma Grade: 2"."""
    text, starts = passage.text, passage.starts
    for found in _KEY_AFTER_VALUE.finditer(passage.tags):
        at = found.start() + 1
        if passage.gaps[at] == G.SPACE and text[passage.ends[at - 1] - 1].islower():
            if text[starts[at] : starts[at] + 2].istitle() and passage.quote(at - 1, at).split()[-1].islower():
                yield at


def _goes_on(passage: Passage, gap: str, first: int, line: int, at: int, following: int) -> bool:
    """Whether the line from `at` to `following` continues the line before it, in the sentence from `first`."""
    tags = passage.tags
    before, after = tags[at - 1], tags[at]
    if after in _CANNOT_BEGIN:
        return True
    if gap in _SOFT:
        if after == T.LETTER and following == at + 1:
            return False
        new_key = gap == G.WRAP and _KEY.match(tags, at, following) and T.COLON in tags[line : at - 1]
        return not new_key or before in _CANNOT_END
    if T.NUMBER in (before, after) or after == T.TIMES:
        if _QUANTITY.match(tags, at - 1) or (before == T.TIMES and _QUANTITY.match(tags, at - 2)):
            return True
    if after in (T.NUMBER, T.ROMAN) and before == T.PLAIN and passage.entries[at - 1].words == ("no",):
        return True
    if after in (T.NUMBER, T.ROMAN) and _WANTS_NUMBER.search(tags, max(line, at - 8), at):
        return before != T.STAGE or after == T.ROMAN
    bare = _BARE_RESULT.match(tags, at, following) and not (after == T.NO and passage.gaps[following] in _SOFT)
    if before == T.COLON:
        if after == T.ROMAN and tags[at - 2] in T.GRADE + T.COMPONENT:
            return True
        if bare:
            return True
        if after == T.NUMBER and following == at + 1:
            return at - line > 2 and tags[at - 2] != T.PROCEDURE
        return not _ITEM.match(tags, at, following) and T.COLON not in tags[at:following]
    if _ITEM.match(tags, at, following) and not bare:
        return before in (T.OF, T.SLASH, T.EQUALS, T.PLUS) and after == T.NUMBER
    real_stop = gap == G.PARAGRAPH or (gap in (G.STOP, G.TITLE_STOP) and not passage.flattened)
    if after in _OPENS_SENTENCE and gap in (G.TITLE_STOP, G.PARAGRAPH):
        return False  # where a name was taken out, a sentence ends in "performed at."
    if before in _CANNOT_END:
        return not (gap != G.LINE and gap != G.STOP and _KEY.match(tags, at, following)) and (
            not real_stop or before not in (T.NO, T.NOT, T.SHOWS, T.BE, T.INVADES)
        )
    if bare and real_stop and _PROSE.search(tags, first, at):
        return False
    if bare:
        starts = line, max(first, at - 30), max(line, tags.rfind(T.COLON, line, at) + 1)
        return any(_OPEN_QUESTION.match(tags, start, at) for start in starts)
    if after == T.OPEN:
        return tags[at + 1 : at + 3] == T.NUMBER + T.SLASH or not (real_stop or _KEY.match(tags, at, following))
    if real_stop or gap in (G.TITLE_STOP, G.TITLE_LINE):
        return False
    if after in _SELDOM_BEGINS or (before == T.SEMICOLON and not _KEY.match(tags, at, following)):
        return True
    if _KEY.match(tags, at, following) and T.COLON in tags[line:at]:
        return False
    if before in _SELDOM_ENDS:
        return not _VALUE.search(tags, max(line, at - 5), at)
    return (before, after) in _PAIRS and not (before == T.SITE and _STATEMENT.search(tags, line, at))


_PAIRS = {
    (T.SITE, T.MARGIN), (T.SITE, T.NODE), (T.NUMBER, T.NODE), (T.PLUS, T.NUMBER),
    (T.SITE, T.PIECE), (T.LESION, T.RESULT), (T.NUMBER, T.PLUS),
}  # fmt: skip


def _cut(tags: str, first: int, stop: int) -> Iterator[tuple[int, int]]:
    while stop - first > LONGEST:
        cut = max(tags.rfind(tag, first + LONGEST // 2, first + LONGEST) for tag in T.SEMICOLON + T.NO + T.THE)
        cut = cut if cut > 0 else first + LONGEST
        yield first, cut
        first = cut
    yield first, stop
