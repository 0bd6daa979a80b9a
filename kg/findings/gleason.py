"""Gleason scores."""

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import Kind

_PAIR = T.pattern("(NUMBER) (?:OPEN [^CLOSE]{1,4} CLOSE)? PLUS (NUMBER) (?![UNIT PLUS])")
_ONE = T.pattern("COMPONENT [^NUMBER COMPONENT]{0,6} NUMBER")
_SUM = T.pattern("SYSTEM [^NUMBER]{0,9} NUMBER")
_PATTERNS = ("2", "3", "4", "5")
_SUMS = ("6", "7", "8", "9", "10")


def read_gleason(reading: Reading) -> None:
    """A score as two patterns, as a sum, or as a primary pattern on one line and a secondary on the next."""
    tags, entries, first, stop = reading.tags, reading.entries, reading.sentence.first, reading.sentence.stop
    reading.topic = T.SYSTEM, first
    paired = False
    for found in _PAIR.finditer(tags, first, stop):
        primary, secondary = entries[found.start(1)].value, entries[found.start(2)].value
        if primary in _PATTERNS and secondary in _PATTERNS:
            _add(reading, *found.span(), f"{primary}+{secondary}")
            paired = True
    if paired:
        return
    for found in _ONE.finditer(tags, first, stop):
        which, pattern = entries[found.start()].value, entries[found.end() - 1].value
        if pattern in _PATTERNS and which == "first":
            reading.first_pattern = found.start(), pattern
        elif pattern in _PATTERNS and which == "second" and reading.first_pattern:
            start, primary = reading.first_pattern
            _add(reading, start, found.end(), f"{primary}+{pattern}")
            reading.first_pattern = None
    if (total := _SUM.search(tags, first, stop)) and entries[total.end() - 1].value in _SUMS:
        _add(reading, *total.span(), entries[total.end() - 1].value)


def _add(reading: Reading, first: int, stop: int, score: str) -> None:
    reading.add(
        Kind.GRADE, first, stop, reading.frame(max(first, reading.sentence.first)), value=score, system="Gleason"
    )
