"""Where lines have run together, headings and keys stand in the middle of a sentence."""

from collections.abc import Iterable, Iterator

from kg.knowledge import tags as T
from kg.text.passage import Passage

_INLINE = T.pattern("HEADING (?:(?:OPEN [^CLOSE FEATURE]{1,6} CLOSE)? COLON)? | PART [LETTER NUMBER] COLON")
_BEGINS_KEY = (
    T.QUALIFIER + T.PREPOSITION + T.SITE + T.TUMOR + T.SLASH + T.AND + T.HISTORY + T.PIECE + T.BLOCK + T.PLAIN
)  # fmt: skip
_VALUE_AND_KEY = T.pattern("COLON [^COLON]{2,}+ (?=COLON)")
_GOES_ON = T.PREPOSITION + T.SEPARATOR + T.OPEN + T.SLASH + T.THE + T.NO + T.NOT
_FORM = 3  # colons in one sentence
_LONGEST_KEY = 7  # items


def cut_at_headings(passage: Passage, sentences: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Where line breaks are lost, a heading or "Part 2:" stands in the middle of a sentence."""
    cuts = [
        found.start()
        for found in _INLINE.finditer(passage.tags)
        if _stands_out(passage, found.start(), len(found[0]) > 1)
    ][::-1]
    for first, stop in sentences:
        while cuts and cuts[-1] < stop:
            if (cut := cuts.pop()) > first:
                yield from _cut_at_keys(passage, first, cut)
                first = cut
        yield from _cut_at_keys(passage, first, stop)


def _cut_at_keys(passage: Passage, first: int, stop: int) -> Iterator[tuple[int, int]]:
    """In a form whose lines have run together, each key begins with its capital: "Site: Cecum Tumor size: 4 cm"."""
    tags = passage.tags
    if tags.count(T.COLON, first, stop) >= _FORM:
        for found in _VALUE_AND_KEY.finditer(tags, first, stop):
            cut = _start_of_key(passage, found.start() + 2, found.end())
            if cut and (tags[cut - 1] not in _GOES_ON or tags[cut - 2 : cut] == T.COLON + T.NO):
                yield first, cut
                first = cut
    yield first, stop


def _start_of_key(passage: Passage, floor: int, colon: int) -> int | None:
    """Where its capitals begin, or at its only capital."""
    start = colon
    while start >= floor and not any(map(str.islower, passage.quote(start - 1, start))):
        start -= 1
    while start < colon and not passage.text[passage.starts[start]].isupper():
        start += 1
    if start < colon:
        return start if start >= floor and not passage.quote(start - 1, start).isupper() else None
    for at in range(colon - 1, max(floor, colon - _LONGEST_KEY) - 1, -1):
        if passage.text[passage.starts[at]].isupper():
            in_title = passage.quote(at - 1, at).istitle() and passage.tags[at - 2] not in T.COLON + T.NOT
            return at if passage.quote(at, colon)[1:].islower() and not in_title else None
    return None


def _stands_out(passage: Passage, at: int, closed: bool) -> bool:
    """Whether a heading in the middle of a line is one, and not the end of a longer key."""
    before = passage.tags[at - 1]
    if passage.tags[at] == T.PART:
        return before not in T.PREPOSITION + T.OPEN
    if not closed:
        words = passage.entries[at].words  # without a colon, only capitals set one off
        return (
            len(words) > 1
            and words[0] in ("microscopic", "final")
            and passage.quote(at, at + 1).isupper()
            and passage.quote(at + 1, at + 2).istitle()
        )
    if len(passage.entries[at].words) > 1:
        return before not in T.PREPOSITION
    if passage.entries[at].words == ("comment",):
        return passage.text[passage.starts[at]].isupper() and before not in T.QUALIFIER + T.SLASH + T.HEADING
    set_off = before not in _BEGINS_KEY or passage.quote(at - 1, at).islower()
    return set_off and passage.quote(at, at + 1).isupper()
