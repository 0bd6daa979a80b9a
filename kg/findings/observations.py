"""Noun phrases: each head that may be an observation, and where its modifiers begin."""

from kg.findings.carriers import is_attribute, is_yardstick
from kg.findings.diagnoses import read_diagnosis, read_lesion
from kg.findings.features import read_feature
from kg.findings.invasion import read_invasion_noun
from kg.findings.mentions import is_only_named
from kg.findings.reading import Reading
from kg.findings.stance import PRESENT
from kg.knowledge import tags as T
from kg.text import tokens as G

_HEAD = T.pattern("OBSERVATION")
_MODIFIES = T.pattern("""
    [CELL LESION] [QUALIFIER WORD]? [OBSERVATION MARGIN MARKER] | [FEATURE CELL] [QUALIFIER WORD SITE]{0,2} DIAGNOSIS
  | [DIAGNOSIS FEATURE] (?:CELL | [SIZE GRADE STAGE DEPTH] COLON) | FEATURE [FEATURE LESION] | ASPECT OBSERVATION
""")
_ECHO = T.pattern("DIAGNOSIS OPEN DIAGNOSIS CLOSE | FEATURE OPEN FEATURE CLOSE")
_BEFORE_HEAD = T.pattern("""
    (?: [QUALIFIER WORD SITE CELL FEATURE GRADED ADVERB LETTER ORIGIN SLASH LESION PLAIN]
      | (?<=QUALIFIER) COMMA (?=[QUALIFIER GRADED]) )* $
""")
_NO_START = T.GRADED + T.SLASH + T.PLAIN + T.COMMA
_LONGEST = 8  # modifiers


def read_observations(reading: Reading) -> None:
    tags, sentence = reading.tags, reading.sentence
    taken = sentence.first
    for found in _HEAD.finditer(tags, sentence.first, sentence.stop):
        head = found.start()
        if head < taken or _is_modifier(reading, head):
            continue
        first = _start(reading, head, taken)
        tag, taken = found[0], head + 1
        if head in reading.claimed or is_only_named(reading, first, head):
            continue
        if tag == T.INVASION:
            read_invasion_noun(reading, first, head)
        elif tag == T.DIAGNOSIS:
            taken = read_diagnosis(reading, first, head)
        elif tag == T.LESION:
            read_lesion(reading, first, head)
        else:
            read_feature(reading, first, head)


def _is_modifier(reading: Reading, head: int) -> bool:
    tags, entries = reading.tags, reading.entries
    if entries[head].words == ("population",) and tags[head - 1] == T.CELL and entries[head - 1].value != "cell":
        return True  # the cells are the finding
    if found := _MODIFIES.match(tags, head, reading.sentence.stop):
        if tags[head] == T.CELL and entries[head + 1].words == ("population",):
            return entries[head].value == "cell"
        if tags[head : head + 2] == T.DIAGNOSIS + T.CELL:
            return reading.stance(head).assertion is PRESENT
        if tags[head] == T.FEATURE and entries[head].words[-1] in ("invasion", "extension"):
            return tags[head + 1] in T.SIZE + T.DEPTH
        return reading.passage.gaps[found.end() - 1] not in G.WIDE + G.TITLE_LINE + G.PARAGRAPH
    if tags[head] == T.CELL:
        return is_attribute(reading, head) or is_yardstick(reading, head)
    if head >= 2 and _ECHO.match(tags, head - 2):  # an abbreviation after its term
        return entries[head].value == entries[head - 2].value
    return False


def _start(reading: Reading, head: int, floor: int) -> int:
    tags = reading.tags
    found = _BEFORE_HEAD.search(tags, max(floor, head - _LONGEST), head)
    first = found.start() if found else head
    while first < head and tags[first] in _NO_START:
        first += 1
    return first
