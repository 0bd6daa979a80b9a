"""Sections, from their headings and from how sentences open where a heading is lost."""

from collections.abc import Iterable, Iterator

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Lexicon
from kg.model import Section
from kg.text import tokens as G
from kg.text.passage import Passage

_DECORATION = T.BULLET + T.DASH + T.SYMBOL + T.COMPARE + T.EQUALS
_INLINE = T.pattern("HEADING COLON")
_LONGER_HEADING = T.pattern("[AND SLASH] [^COLON VERB TARGET]{1,3} COLON")
_CLOSES_HEADING = T.pattern("(?:OPEN [^CLOSE]{1,3} CLOSE)? (?:COLON+ DASH* | [DASH BULLET]+ COLON? | $)")
_GROSS = T.pattern("(?:THE? PIECE [LETTER NUMBER]? BE)? EXAMINED [IN PLAIN]")
_MICROSCOPIC = T.pattern("[THE METHOD QUALIFIER HEADING]* PLAIN (?:[OF FROM] [^VERB]{1,6})? SHOWS")
_WITHIN_ADDENDUM = (Section.COMMENT, Section.STUDIES, Section.MICROSCOPIC, Section.SYNOPTIC, Section.SPECIMENS)
_WITHIN_GROSS = {
    ("specimen",),
    ("description",),
    ("summary",),
    ("finding",),
    ("note",),
    ("material",),
    ("specimen", "type"),
}
# A sentence of a microscopic description, whose heading is missing
_DESCRIBES = T.pattern(
    "(?![^HISTORY]* HISTORY) (?=.* [VERB]) (?:.* [CELL FEATURE] | [SITE PIECE THE MODIFIER]+ BE RESULT)"
)
_LONGEST_HISTORY = 10  # sentences; past that, the next heading is taken to be lost

# A sentence's first item and the one after it, its section, and whether a heading stands right before it
Placed = tuple[int, int, Section | None, bool]


def split_sections(passage: Passage, sentences: Iterable[tuple[int, int]], lexicon: Lexicon) -> Iterator[Placed]:
    """The sentences without their headings and bullets."""
    marked = list(_mark_headings(passage, sentences, lexicon))
    section: Section | None = None
    history_ends, headed = 0, False
    for number, (first, stop, heading) in enumerate(marked):
        if heading:
            section, headed = heading, True
            if heading is Section.HISTORY:
                history_ends = _end_of_history(passage, marked, number)
        elif section is Section.HISTORY and number >= history_ends:
            section = None
        if first < stop:
            section = _implied(passage, first, stop, section)
            yield first, stop, section, headed
            headed = False


def _mark_headings(
    passage: Passage, sentences: Iterable[tuple[int, int]], lexicon: Lexicon
) -> Iterator[tuple[int, int, Section | None]]:
    tags, entries, headings = passage.tags, passage.entries, lexicon.headings
    inline = [found.start() for found in _INLINE.finditer(tags) if _stands_out(passage, found.start())][::-1]
    current: Section | None = None
    for first, last in sentences:
        while first < last:
            while first < last and tags[first] in _DECORATION:
                first += 1
            while inline and inline[-1] <= first:
                inline.pop()
            stop = inline[-1] if inline and inline[-1] < last else last
            heading = headings.get(entries[first].words) if first < stop else None
            if heading and (content := _after_heading(passage, first, stop)):
                heading = current = _under(current, heading, entries[first].words)
                again = content < stop and entries[content].words in headings and _after_heading(passage, content, stop)
                if again:
                    stop = content
                yield content if tags[first] != T.METHOD else first, stop, heading
            elif first < stop:
                yield first, stop, None
            first = stop


def _under(current: Section | None, heading: Section, words: tuple[str, ...]) -> Section:
    """Some headings are only keys where they stand inside another section."""
    if current is Section.ADDENDUM and (heading in _WITHIN_ADDENDUM or words == ("interpretation",)):
        return current
    if current is Section.GROSS and words in _WITHIN_GROSS:
        return current
    if heading is Section.SPECIMENS and current in (Section.DIAGNOSIS, Section.SYNOPTIC) and len(words) == 1:
        return Section.SYNOPTIC
    return heading


def _stands_out(passage: Passage, at: int) -> bool:
    """Whether a heading in the middle of a line is one, and not the end of a longer key."""
    if len(passage.entries[at].words) > 1:
        return passage.tags[at - 1] not in T.PREPOSITION
    return (
        passage.quote(at, at + 1).isupper()
        and passage.tags[at - 1]
        not in T.QUALIFIER
        + T.PREPOSITION
        + T.SITE
        + T.TUMOR
        + T.SLASH
        + T.AND
        + T.HISTORY
        + T.PIECE
        + T.BLOCK
        + T.PLAIN
    )


def _after_heading(passage: Passage, first: int, stop: int) -> int | None:
    if closed := _CLOSES_HEADING.match(passage.tags, first + 1, stop):
        return closed.end()
    if passage.entries[first].words[0] == "clinical" and (
        longer := _LONGER_HEADING.match(passage.tags, first + 1, stop)
    ):
        return longer.end()  # "Clinical diagnosis and data:"
    # Capitals set a heading off from text that follows without any punctuation.
    following = passage.quote(first + 1, first + 2)
    set_off = passage.tags[first] == T.HEADING and passage.quote(first, first + 1).isupper() and following.istitle()
    return first + 1 if set_off or passage.gaps[first + 1] in G.LINE + G.TITLE_LINE + G.PARAGRAPH else None


def _end_of_history(passage: Passage, marked: list[tuple[int, int, Section | None]], number: int) -> int:
    """At the next heading. Where none is near, at the end of the history's first paragraph."""
    ahead = marked[number + 1 : number + _LONGEST_HISTORY]
    written = marked[number][0] < marked[number][1]
    for distance, (first, stop, heading) in enumerate(ahead, 1):
        new_paragraph = first < stop and passage.gaps[first] == G.PARAGRAPH and (written or distance > 1)
        if heading or (new_paragraph and _DESCRIBES.match(passage.tags, first, stop)):
            return number + distance
    for distance, (first, _, _) in enumerate(ahead, 1):
        if written and (passage.gaps[first] in G.PARAGRAPH + G.TITLE_LINE + G.LINE or distance > 2):
            return number + distance
        written = True
    return number + _LONGEST_HISTORY


def _implied(passage: Passage, first: int, stop: int, section: Section | None) -> Section | None:
    tags, entries = passage.tags, passage.entries
    if (found := _GROSS.match(tags, first, stop)) and entries[found.end() - 2].words == ("received",):
        return Section.GROSS if section is not Section.ADDENDUM else section
    if section in (Section.HISTORY, Section.SPECIMENS) and (found := _MICROSCOPIC.match(tags, first, stop)):
        if any(entry.words == ("section",) for entry in entries[first : found.end()]):
            return Section.MICROSCOPIC
    return section
