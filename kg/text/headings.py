"""Which sentences open with a heading, and of which section."""

import re
from collections.abc import Iterable, Iterator

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Lexicon
from kg.model import Section
from kg.text import tokens as G
from kg.text.passage import Passage

_DECORATION = T.BULLET + T.DASH + T.SYMBOL + T.COMPARE + T.EQUALS
_CLOSES_HEADING = T.pattern("(?:OPEN [^CLOSE FEATURE]{1,6} CLOSE)? (?:COLON+ DASH* | [DASH BULLET]+ COLON? | $)")
_LONGER_HEADING = T.pattern("[AND SLASH] [^COLON VERB TARGET]{1,3} COLON")  # "Clinical diagnosis and data:"
_NAMED_ON: dict[Section | None, re.Pattern[str]] = {  # "Frozen section, pancreas:", "Addendum 03/04/2021:"
    Section.FROZEN: T.pattern(
        "COMMA (?=[SIDE SITE NODE] [MODIFIER NODE LESION MARGIN]{0,4} COLON) | WITH? HEADING COLON"
    ),
    Section.ADDENDUM: T.pattern("[COMMA BULLET]? NUMBER [NUMBER SLASH DASH]* (?:COLON|$)"),
}
_FROZEN_BLOCK = re.compile(r"fs[a-z]?\d*|[a-z]\d*fs\d?")
_ASIDE = T.pattern("OPEN [^CLOSE] CLOSE")
LINE_ENDS = G.PARAGRAPH + G.TITLE_LINE + G.LINE
_WITHIN_ADDENDUM = (Section.COMMENT, Section.STUDIES, Section.MICROSCOPIC, Section.SYNOPTIC, Section.SPECIMENS)
_WITHIN_GROSS = {"specimen", "description", "summary", "finding", "note", "material", "specimen type", "procedure"}
_VERDICTS = (Section.DIAGNOSIS, Section.SYNOPTIC)
_ADDENDUM_TITLE = 25  # items after an addendum's heading within which "Diagnosis:" is the addendum's own
Marked = tuple[int, int, Section | None]  # with the section that its own heading opens


def mark_headings(passage: Passage, sentences: Iterable[tuple[int, int]], lexicon: Lexicon) -> Iterator[Marked]:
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
            if heading in _NAMED_ON and not content and (named := _NAMED_ON[heading].match(tags, first + 1, stop)):
                content = named.end()
            elif current is None and tags[first + 1] == T.COLON and _FROZEN_BLOCK.fullmatch(entries[first].words[0]):
                heading, content = Section.FROZEN, first + 2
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
    return first + 1 if set_off or passage.gaps[first + 1] in LINE_ENDS else None


def _set_off(passage: Passage, at: int) -> bool:
    return passage.gaps[at] == G.FALSE_STOP or passage.text[passage.starts[at] : passage.starts[at] + 2].istitle()
