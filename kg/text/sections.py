"""Sections, from their headings and from how sentences open where a heading is lost."""

import re
from collections.abc import Iterable, Iterator

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Lexicon
from kg.model import Section
from kg.text import tokens as G
from kg.text.passage import Passage

_DECORATION = T.BULLET + T.DASH + T.SYMBOL + T.COMPARE + T.EQUALS
_INLINE = T.pattern("HEADING (?:OPEN [^CLOSE FEATURE]{1,6} CLOSE)? COLON | PART [LETTER NUMBER] COLON")
_CLOSES_HEADING = T.pattern("(?:OPEN [^CLOSE FEATURE]{1,6} CLOSE)? (?:COLON+ DASH* | [DASH BULLET]+ COLON? | $)")
_LONGER_HEADING = T.pattern("[AND SLASH] [^COLON VERB TARGET]{1,3} COLON")  # "Clinical diagnosis and data:"
_ASIDE = T.pattern("OPEN [^CLOSE] CLOSE")
_BEGINS_KEY = (
    T.QUALIFIER + T.PREPOSITION + T.SITE + T.TUMOR + T.SLASH + T.AND + T.HISTORY + T.PIECE + T.BLOCK + T.PLAIN
)  # fmt: skip
_RECEIVED = T.pattern("""
    (?:[LETTER NUMBER THE] CLOSE?)? (?:THE? [QUALIFIER WORD]? [PIECE PART] [LETTER NUMBER COUNT]? BE?)?
    (?: (?P<verb> EXAMINED ) [IN PLAIN BE] | (?<=PIECE) (?P<made> SHOWS ) )
""")
_SECTIONS_SHOW = T.pattern("[THE METHOD QUALIFIER HEADING]* PLAIN (?:[OF FROM] [^VERB]{1,6})? SHOWS")
# A sentence of a microscopic description, whose heading is missing
_DESCRIBES = T.pattern(
    "(?![^HISTORY]* HISTORY) (?=.* [VERB]) (?:.* [CELL FEATURE] | [SITE PIECE THE MODIFIER]+ BE RESULT)"
)
_OF_CELLS = T.pattern("[THE QUALIFIER]* CELL [BE SHOWS] | [^BLOCK]* SHOWS [^BLOCK]* CELL WITH [^BLOCK]* FEATURE")
_QUOTES = T.pattern("[IN THE BUT]* ([HEADING METHOD PROCEDURE]) (?=[^COLON]* [DIAGNOSIS RESULT]) [^BUT SEMICOLON]+")
_JUDGES = T.pattern("[COLON DASH AFFIRM RESULT UNIT]")
_NAMES_SPECIMEN = T.pattern("[MODIFIER NODE COMMA AND PIECE NUMBER ROMAN]* PROCEDURE")
_REASON = T.pattern("[WORD PLAIN COMMA PROCEDURE] FOR MODIFIER* DIAGNOSIS")
_SEEN_AT = T.pattern("(?=.* BE) [^SEMICOLON BUT]* DIAGNOSIS [^SEPARATOR]{0,3} IN THE? [HEADING METHOD PROCEDURE] $")
_SAMPLE_KEY = T.pattern("[PROCEDURE WORD PIECE] COLON")
_VERDICT = T.pattern("RESULT | GRADED | TNM TNM | SYSTEM")
_EMPTY_LINE = re.compile(r"\n[^\S\n]*\n|\r\r")
_VALUE_AND_KEY = T.pattern("COLON [^COLON]{2,}+ (?=COLON)")
_GOES_ON = T.PREPOSITION + T.SEPARATOR + T.OPEN + T.SLASH + T.THE + T.NO + T.NOT
_LINE_ENDS = G.PARAGRAPH + G.TITLE_LINE + G.LINE

_WITHIN_ADDENDUM = (Section.COMMENT, Section.STUDIES, Section.MICROSCOPIC, Section.SYNOPTIC, Section.SPECIMENS)
_WITHIN_GROSS = {"specimen", "description", "summary", "finding", "note", "material", "specimen type", "procedure"}
_VERDICTS = (Section.DIAGNOSIS, Section.SYNOPTIC)
_FORM = 3  # colons in one sentence
_LONGEST_KEY = 7  # items
_LONGEST_HISTORY = 10  # sentences; past that, the next heading is taken to be lost
_LONGEST_PREAMBLE = 5  # sentences
_ADDENDUM_TITLE = 25  # items after an addendum's heading within which "Diagnosis:" is the addendum's own

# A sentence's first item and the one after it, its section, and whether a heading stands right before it
Placed = tuple[int, int, Section | None, bool]
_Marked = tuple[int, int, Section | None]  # with the section that its own heading opens


def split_sections(passage: Passage, sentences: Iterable[tuple[int, int]], lexicon: Lexicon) -> Iterator[Placed]:
    """The sentences without their headings and bullets."""
    marked = list(_mark_headings(passage, _cut_at_headings(passage, sentences), lexicon))
    section: Section | None = None
    history_ends, headed, opens = 0, False, True
    for number, (first, stop, heading) in enumerate(marked):
        if heading:
            section, headed = heading, True
            if heading is Section.HISTORY:
                history_ends = _end_of_history(passage, marked, number)
        elif section is Section.HISTORY and number >= history_ends:
            section = None
        if first < stop:
            implied = _implied(passage, first, stop, section)
            section, headed = implied, headed or implied is not section
            opens = opens and section is None and number < _LONGEST_PREAMBLE
            if opens and _is_clinical(passage, first, stop):
                yield first, stop, Section.HISTORY, headed
                continue
            if section is Section.COMMENT and _was_frozen(passage, first, stop, lexicon):
                yield first, stop, Section.FROZEN, headed
                first = stop
            elif (quoted := _quoted_frozen(passage, first, stop, lexicon)) and section is not Section.GROSS:
                yield first, quoted, Section.FROZEN, headed
                first, headed = quoted, False
            if first < stop:
                yield first, stop, section, headed
            headed = False


def _is_clinical(passage: Passage, first: int, stop: int) -> bool:
    """A sentence of the opening paragraphs that tells of the patient, though no heading says so."""
    tags, entries = passage.tags[first:stop], passage.entries[first:stop]
    if _JUDGES.search(tags) or any(e.tag == T.SHOWS and e.words[0] not in ("has", "had") for e in entries):
        return False
    if _NAMES_SPECIMEN.match(tags):
        return False
    told = _REASON.search(tags) or any(e.value == "clinical" or e.words == ("patient",) for e in entries)
    return bool(told and _EMPTY_LINE.search(passage.text, passage.ends[stop - 1], passage.ends[stop - 1] + 300))


def _quoted_frozen(passage: Passage, first: int, stop: int, lexicon: Lexicon) -> int | None:
    """Where a frozen section's result ends that prose opens with: "Frozen section showed carcinoma, but …"."""
    found = _QUOTES.match(passage.tags, first, stop)
    if found and lexicon.headings.get(passage.entries[found.start(1)].words) is Section.FROZEN:
        return found.end()
    return None


def _was_frozen(passage: Passage, first: int, stop: int, lexicon: Lexicon) -> bool:
    """ "Carcinoma was reported at frozen section"."""
    found = _SEEN_AT.match(passage.tags, first, stop)
    return found is not None and lexicon.headings.get(passage.entries[stop - 1].words) is Section.FROZEN


def _cut_at_headings(passage: Passage, sentences: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Where line breaks are lost, a heading or "Part 2:" stands in the middle of a sentence."""
    cuts = [found.start() for found in _INLINE.finditer(passage.tags) if _stands_out(passage, found.start())][::-1]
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


def _stands_out(passage: Passage, at: int) -> bool:
    """Whether a heading in the middle of a line is one, and not the end of a longer key."""
    before = passage.tags[at - 1]
    if passage.tags[at] == T.PART:
        return before not in T.PREPOSITION + T.OPEN
    if len(passage.entries[at].words) > 1:
        return before not in T.PREPOSITION
    if passage.entries[at].words == ("comment",):
        return passage.text[passage.starts[at]].isupper() and before not in T.QUALIFIER + T.SLASH + T.HEADING
    set_off = before not in _BEGINS_KEY or passage.quote(at - 1, at).islower()
    return set_off and passage.quote(at, at + 1).isupper()


def _mark_headings(passage: Passage, sentences: Iterable[tuple[int, int]], lexicon: Lexicon) -> Iterator[_Marked]:
    tags, entries, headings = passage.tags, passage.entries, lexicon.headings
    current: Section | None = None
    opened = 0  # where the current section's heading stands
    for first, stop in sentences:
        while first < stop:
            if tags[first] in _DECORATION or (stop == first + 2 and _is_history_title(passage, first + 1)):
                first += 1
                continue
            heading = headings.get(entries[first].words)
            content = _after_heading(passage, first, stop) if heading else None
            if not heading or not content:
                yield first, stop, None
                break
            if (meant := _under(current, heading, " ".join(entries[first].words), first - opened)) is heading:
                opened = first
            current = meant
            stacked = content < stop and entries[content].words in headings and _after_heading(passage, content, stop)
            end = content if stacked else stop
            # "Immunohistochemistry:" is a heading, and also the method of what follows it.
            yield first if tags[first] == T.METHOD else content, end, current
            first = end


def _is_history_title(passage: Passage, at: int) -> bool:
    """A line of one word more than such a heading is still that heading."""
    entry = passage.entries[at]
    return entry.tag == T.HEADING and entry.words[0] == "clinical" and passage.tags[at - 1] in T.WORD + T.PLAIN


def _under(current: Section | None, heading: Section, name: str, distance: int) -> Section:
    """Some headings are only keys where they stand inside another section."""
    if current is Section.ADDENDUM:
        own_verdict = heading is Section.DIAGNOSIS and distance < _ADDENDUM_TITLE and "final" not in name
        if heading in _WITHIN_ADDENDUM or name == "interpretation" or own_verdict:
            return current
    if current is Section.GROSS and name in _WITHIN_GROSS:
        return current
    if heading is Section.SPECIMENS and current in _VERDICTS and " " not in name:
        return Section.SYNOPTIC
    return heading


def _after_heading(passage: Passage, first: int, stop: int) -> int | None:
    """Where the content begins, if the item is set off as a heading."""
    if closed := _CLOSES_HEADING.match(passage.tags, first + 1, stop):
        return closed.end()
    if passage.entries[first].words[0] == "clinical" and (
        longer := _LONGER_HEADING.match(passage.tags, first + 1, stop)
    ):
        return longer.end()
    if passage.entries[first].words[0] == "clinical" and passage.entries[first].words[1:]:
        if (aside := _ASIDE.match(passage.tags, first + 1, stop)) or _set_off(passage, first + 1):
            return first + 2 if aside else first + 1  # what "(suspicion)" says holds for the content
    # Capitals set a heading off from text that follows without any punctuation.
    in_capitals = passage.tags[first] == T.HEADING and passage.quote(first, first + 1).isupper()
    set_off = in_capitals and passage.quote(first + 1, first + 2).istitle()
    return first + 1 if set_off or passage.gaps[first + 1] in _LINE_ENDS else None


def _set_off(passage: Passage, at: int) -> bool:
    return passage.gaps[at] == G.FALSE_STOP or passage.text[passage.starts[at] : passage.starts[at] + 2].istitle()


def _end_of_history(passage: Passage, marked: list[_Marked], number: int) -> int:
    """At the next heading. Where none is near, at the end of the history's first paragraph."""
    ahead = marked[number + 1 : number + _LONGEST_HISTORY]
    written = marked[number][0] < marked[number][1]
    paragraph = 0  # the distance to the last sentence after an empty line
    for distance, (first, stop, heading) in enumerate(ahead, 1):
        if heading:
            return number + distance
        new_paragraph = first < stop and passage.gaps[first] == G.PARAGRAPH and (written or distance > 1)
        if (
            new_paragraph
            and _EMPTY_LINE.search(passage.text, passage.ends[first - 1], passage.starts[first])
            or passage.gaps[first] == G.PARAGRAPH
            and _SAMPLE_KEY.match(passage.tags, first, stop)
        ):
            paragraph = distance
        if T.HISTORY in passage.tags[first:stop]:
            paragraph = 0
        if paragraph == distance and _is_title(passage, first, stop):
            return number + distance
        if (new_paragraph or paragraph) and _DESCRIBES.match(passage.tags, first, stop):
            return number + (paragraph or distance)
    for distance, (first, _, _) in enumerate(ahead, 1):
        if written and (passage.gaps[first] in _LINE_ENDS or distance > 2):
            return number + distance
        written = True
    return number + _LONGEST_HISTORY


def _is_title(passage: Passage, first: int, stop: int) -> bool:
    """A short line in capitals after one that is not: a heading, though no known one."""
    stands_out = passage.quote(first, stop).isupper() and not passage.quote(max(0, first - 3), first).isupper()
    return (
        stands_out
        and stop - first <= 4
        and passage.gaps[stop] in _LINE_ENDS
        and T.DIAGNOSIS not in passage.tags[first:stop]
    )


def _implied(passage: Passage, first: int, stop: int, section: Section | None) -> Section | None:
    """The section that a sentence's own words put it in."""
    tags = passage.tags
    if section is Section.GROSS:  # the naked eye sees no cells
        return Section.MICROSCOPIC if T.CELL in tags[first:stop] and _OF_CELLS.match(tags, first, stop) else section
    found = _RECEIVED.match(tags, first, stop) if section is not Section.ADDENDUM else None
    if found and _opens_gross(passage, max(found.start("verb"), found.start("made")), section):
        return Section.GROSS
    if section is not Section.HISTORY and section is not Section.SPECIMENS:
        return section
    found = _SECTIONS_SHOW.match(tags, first, stop)
    if found and any(entry.words == ("section",) for entry in passage.entries[first : found.end()]):
        return Section.MICROSCOPIC
    # A list of specimens names things and judges none.
    return None if section is Section.SPECIMENS and _VERDICT.search(tags, first, stop) else section


def _opens_gross(passage: Passage, verb: int, section: Section | None) -> bool:
    """ "Received in formalin is" and "The specimen consists of", but not the key "Received date"."""
    word = passage.entries[verb].words[0]
    if word == "received":
        return passage.entries[verb + 1].words[0] not in ("date", "time", "on") and section is not Section.SYNOPTIC
    return word == "consist" and section in (Section.SPECIMENS, Section.HISTORY, Section.FROZEN)
