"""Grades, each with its system."""

import re

from kg.findings.gleason import read_gleason
from kg.findings.reading import Reading
from kg.findings.stance import PRESENT, UNSTATED
from kg.knowledge import tags as T
from kg.model import Kind
from kg.text import tokens as G

_N = "[NUMBER ROMAN COUNT LETTER WORD CODE TNM]"
_GRADE = T.pattern(f"""
    (?P<named> GRADED )
  | (?: SYSTEM | GRADE | COMPONENT )
    (?: [SYSTEM GRADE SCORE COMPONENT QUALIFIER HEADING SLASH CLOSE] | OPEN [^CLOSE]{{1,9}} CLOSE )*?
    (?: [COLON DASH EQUALS BE OF COMMA]+ OPEN? GRADE? )?
    (?P<number> {_N} ) (?: (?:[DASH TO]|(?=[NUMBER ROMAN])) (?P<upper> [NUMBER ROMAN] ) )?
""")
_LEVEL = T.pattern(
    "(?:GRADE|COMPONENT) (?:OPEN [^CLOSE]{1,9} CLOSE)? [COLON DASH BE]+ (?:QUALIFIER TO)? (QUALIFIER|ADVERB|WORD)"
)
_CASSETTES = T.pattern("[CODE WORD GRADED] GRADED CODE CODE")  # "F1 G1 H1 H2"
_STAGING = T.pattern("[STAGE TNM]")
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
_NO_OVERALL_GRADE = {"", "first", "second", "Gleason", "AJCC", "Masaoka"}  # components, and systems of other things
_TWO_WORDS = re.compile(r"\w+\W+\w+")


def read_grades(reading: Reading) -> None:
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    first, stop = sentence.first, sentence.stop
    system = reading.passage.first_value(T.SYSTEM, first, stop)
    of_patterns = reading.passage.first_value(T.COMPONENT, first, stop) in ("first", "second")
    if system == "Gleason" or of_patterns or (reading.topic and reading.topic[0] == T.SYSTEM):
        read_gleason(reading)
    system = system if system not in ("AJCC", "Gleason") else None
    last: tuple[int, str] | None = None
    for found in _GRADE.finditer(tags, first, stop):
        value = entries[found.start()].value if found["named"] else _numbered(reading, found)
        if found["named"] and _CASSETTES.match(tags, found.start() - 1) and T.TNM not in tags[first:stop]:
            continue
        if value and not (last and _repeats(tags, last, found.start(), value)):
            in_words = found["named"] and value[0] == "G" and len(entries[found.start()].words[0]) > 3
            nuclear = system in (None, "Nottingham", "FIGO") and "nuclear" in reading.words(*found.span())
            _add(reading, found.start(), found.end(), value, None if in_words else "nuclear" if nuclear else system)
            last = found.end(), value
    if not last and (level := _LEVEL.search(tags, first, stop)):
        value = _LEVELS.get(entries[level.start(1)].words[0])
        if value and (
            tags[level.start()] == T.GRADE or (entries[level.start()].value == "nuclear" and value[0] != "G")
        ):
            _add(reading, level.start(), level.end(), value, system)


def _repeats(tags: str, last: tuple[int, str], at: int, value: str) -> bool:
    """The second of "grade 2, moderately differentiated"."""
    return last[1] == value and at - last[0] < 7 and T.DIAGNOSIS not in tags[last[0] : at]


def _numbered(reading: Reading, found: re.Match[str]) -> str | None:
    tags, entries = reading.tags, reading.entries
    first, at = found.start(), found.start("number")
    kinds = {entry.value for entry in entries[first - 1 : at] if entry.tag in T.COMPONENT + T.SYSTEM}
    is_score = T.SCORE in found[0] and T.GRADE not in found[0].rpartition(T.SCORE)[2]
    is_amount = tags[found.end()] in T.UNIT + T.PLUS + T.PERCENT + T.TIMES
    sentence = reading.sentence
    is_stage = kinds == {"FIGO"} and T.GRADE not in found[0] and _STAGING.search(tags, sentence.first, first)
    if is_stage or (tags[first - 1] == T.SCORE and entries[first - 1].words == ("intensity",)):
        return None
    if kinds & _NO_OVERALL_GRADE or is_score or is_amount or tags[at - 1] == T.COMMA:
        return None
    upper = found.start("upper")
    if upper > 0 and (tags[upper - 1] in T.DASH + T.TO or reading.passage.gaps[upper] == G.HYPHEN):
        at = upper  # a range takes the higher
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
