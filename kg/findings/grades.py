"""Grades, each with its system."""

import re

from kg.findings.reading import Reading
from kg.findings.scope import PRESENT, UNSTATED
from kg.knowledge import tags as T
from kg.model import Kind

_N = "[NUMBER ROMAN COUNT LETTER WORD CODE TNM]"
_GRADE = T.pattern(f"""
    (?P<named> GRADED )
  | (?: SYSTEM | GRADE | COMPONENT ) (?: [SYSTEM GRADE SCORE COMPONENT QUALIFIER HEADING SLASH CLOSE] | OPEN [^CLOSE]{{1,9}} CLOSE )*?
    (?: [COLON DASH EQUALS BE OF COMMA]+ OPEN? GRADE? )?
    (?P<number> {_N} ) (?: (?:[DASH TO]|(?=[NUMBER ROMAN])) (?P<upper> [NUMBER ROMAN] ) )?
""")
_LEVEL = T.pattern(
    "(?:GRADE|COMPONENT) (?:OPEN [^CLOSE]{1,9} CLOSE)? [COLON DASH BE]+ (?:QUALIFIER TO)? (QUALIFIER|ADVERB|WORD)"
)
_PATTERNS = T.pattern("(NUMBER) (?:OPEN [^CLOSE]{1,4} CLOSE)? PLUS (NUMBER) (?![UNIT PLUS])")
_SUM = T.pattern("SYSTEM [^NUMBER]{0,9} (NUMBER)")
_NUMERAL = re.compile(r"g?(iv|[il1]{1,3}|[1-4])(?:[il/]?(?:iv|iii))?")
_LEVELS = {
    "low": "low",
    "intermediate": "intermediate",
    "high": "high",
    "moderate": "G2",
    "poor": "G3",
    "poorly": "G3",
    "well": "G1",
    "moderately": "G2",
}
_TWO_WORDS = re.compile(r"\w+\W+\w+")


def read_grades(reading: Reading) -> None:
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    first, stop = sentence.first, sentence.stop
    system = reading.passage.first_value(T.SYSTEM, first, stop)
    if (
        system == "Gleason"
        or (reading.topic and reading.topic[0] == T.SYSTEM)
        or reading.passage.first_value(T.COMPONENT, first, stop) in ("first", "second")
    ):
        _read_gleason(reading)
    system = system if system not in ("AJCC", "Gleason") else None
    last: tuple[int, str] | None = None
    for found in _GRADE.finditer(tags, first, stop):
        value = entries[found.start()].value if found["named"] else _numbered(reading, found)
        if value and not (last and _repeats(tags, last, found.start(), value)):
            in_words = found["named"] and value[0] == "G" and len(entries[found.start()].words[0]) > 3
            nuclear = "nuclear" if not system and "nuclear" in reading.words(*found.span()) else None
            _add(reading, found.start(), found.end(), value, None if in_words else system or nuclear)
            last = found.end(), value
    if (
        not last
        and (level := _LEVEL.search(tags, first, stop))
        and (value := _LEVELS.get(entries[level.start(1)].words[0], ""))
    ):
        if tags[level.start()] == T.GRADE or entries[level.start()].value == "nuclear" and value[0] != "G":
            _add(reading, level.start(), level.end(), value, system)


def _repeats(tags: str, last: tuple[int, str], at: int, value: str) -> bool:
    """The second of "grade 2, moderately differentiated"."""
    return last[1] == value and at - last[0] < 7 and T.DIAGNOSIS not in tags[last[0] : at]


def _numbered(reading: Reading, found: re.Match[str]) -> str | None:
    tags, entries = reading.tags, reading.entries
    first, at = found.start(), found.start("number")
    words = entries[first:at]
    kinds = {entry.value for entry in words if entry.tag in T.COMPONENT + T.SYSTEM}
    if kinds & {"", "first", "second", "Gleason", "AJCC", "Masaoka"} or (
        T.SCORE in found[0] and T.GRADE not in found[0].rpartition(T.SCORE)[2]
    ):
        return None
    if tags[found.end() : found.end() + 1] in (T.UNIT, T.PLUS, T.PERCENT, T.TIMES) or T.COMMA in tags[at - 1]:
        return None
    if tags[first - 1] == T.SYSTEM and entries[first - 1].value == "Gleason":
        return None
    if found["upper"] and (
        tags[found.start("upper") - 1] in T.DASH + T.TO or reading.passage.gaps[found.start("upper")] == "h"
    ):
        at = found.start("upper")
    entry = entries[at]
    numeral = _NUMERAL.fullmatch(entry.value if entry.tag == T.COUNT else reading.passage.quote(at, at + 1).lower())
    if not numeral:
        return None
    digits = numeral[1]
    return "G" + ("4" if digits == "iv" else digits if digits in "234" else str(len(digits)))


def _add(reading: Reading, first: int, stop: int, value: str, system: str | None) -> None:
    stance = reading.stance(first)
    of_a_noun = reading.tags[first] == T.GRADED and stance.assertion is not UNSTATED
    if stance.assertion is not PRESENT and not of_a_noun:
        stance = reading.frame(first)
    reading.add(Kind.GRADE, max(first, stop - 3), stop, stance, value=value, system=system)


def read_grade_in_name(reading: Reading, at: int) -> None:
    """The grade that a lesion's name begins with: high-grade serous carcinoma."""
    entry = reading.entries[at]
    named = reading.knowledge.lexicon.entries.get("".join(entry.words[:2]))
    if named and named.tag == T.GRADED:
        start = reading.passage.starts[at]
        words = _TWO_WORDS.match(reading.passage.text, start)
        reading.add(
            Kind.GRADE, at, at + 1, reading.stance(at), value=named.value, within=words.span() if words else None
        )


def _read_gleason(reading: Reading) -> None:
    """A score as two patterns, as a sum, or as a primary pattern on one line and a secondary on the next."""
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    first, stop = sentence.first, sentence.stop
    reading.topic = T.SYSTEM, first
    pairs = [
        found
        for found in _PATTERNS.finditer(tags, first, stop)
        if all(entries[found.start(n)].value in tuple("2345") for n in (1, 2))
    ]
    for found in pairs:
        value = f"{entries[found.start(1)].value}+{entries[found.start(2)].value}"
        reading.add(Kind.GRADE, found.start(), found.end(), reading.frame(found.start()), value=value, system="Gleason")
    if pairs:
        return
    for at in range(first, stop):
        which = entries[at].value if tags[at] == T.COMPONENT else None
        number = tags.find(T.NUMBER, at, min(stop, at + 8))
        if which in ("first", "second") and number > 0 and entries[number].value in tuple("2345"):
            if which == "first":
                reading.first_pattern = at, entries[number].value
            elif reading.first_pattern:
                start, pattern = reading.first_pattern
                reading.add(
                    Kind.GRADE,
                    start,
                    number + 1,
                    reading.frame(at),
                    value=f"{pattern}+{entries[number].value}",
                    system="Gleason",
                )
                reading.first_pattern = None
    if (total := _SUM.search(tags, first, stop)) and entries[total.start(1)].value in ("6", "7", "8", "9", "10"):
        reading.add(
            Kind.GRADE,
            total.start(),
            total.end(),
            reading.frame(first),
            value=entries[total.start(1)].value,
            system="Gleason",
        )
