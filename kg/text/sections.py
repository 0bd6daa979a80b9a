"""Sections, from their headings and from how sentences open where a heading is lost."""

import re
from collections.abc import Iterable, Iterator

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Lexicon
from kg.model import Section
from kg.text import tokens as G
from kg.text.headings import LINE_ENDS, Marked, mark_headings
from kg.text.passage import Passage
from kg.text.run_on import cut_at_headings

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

_LONGEST_HISTORY = 10  # sentences; past that, the next heading is taken to be lost
_LONGEST_PREAMBLE = 5  # sentences

# A sentence's first item and the one after it, its section, and whether a heading stands right before it
Placed = tuple[int, int, Section | None, bool]


def split_sections(passage: Passage, sentences: Iterable[tuple[int, int]], lexicon: Lexicon) -> Iterator[Placed]:
    """The sentences without their headings and bullets."""
    marked = list(mark_headings(passage, cut_at_headings(passage, sentences), lexicon))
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


def _end_of_history(passage: Passage, marked: list[Marked], number: int) -> int:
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
        if written and (passage.gaps[first] in LINE_ENDS or distance > 2):
            return number + distance
        written = True
    return number + _LONGEST_HISTORY


def _is_title(passage: Passage, first: int, stop: int) -> bool:
    """A short line in capitals after one that is not: a heading, though no known one."""
    stands_out = passage.quote(first, stop).isupper() and not passage.quote(max(0, first - 3), first).isupper()
    return (
        stands_out
        and stop - first <= 4
        and passage.gaps[stop] in LINE_ENDS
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
