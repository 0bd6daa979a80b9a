"""Linear measurements, and what each measures."""

from kg.findings.reading import Reading
from kg.findings.scope import PLAIN
from kg.knowledge import tags as T
from kg.model import Kind

_SIZE = T.pattern("""
    NUMBER (?: (?:UNIT? (?:OPEN [^CLOSE]{1,5} CLOSE)? [TIMES BY] | [DASH TO])? NUMBER )* UNIT (?:[TIMES] NUMBER UNIT?)*
  | NUMBER TIMES NUMBER TIMES NUMBER
""")
_UNIT_FIRST = T.pattern("OPEN IN? (UNIT) CLOSE COLON? (NUMBER (?:TIMES NUMBER)*) (?!UNIT)")
_TO_MARGIN = T.pattern("(?:[IN SIZE QUALIFIER]{0,3} OPEN? CLOSE?) (?:DISTANCE? FROM | DISTANCE | [TO OF] [^COMMA AND NUMBER]{0,7} MARGIN | EDGE? MARGIN | COMMA EDGE+ MARGIN)")
_DEEP = T.pattern("CLOSE? (?:IN QUALIFIER*)? DEPTH | INTO")
_NAMED_AFTER = T.pattern("(?:IN QUALIFIER* SIZE)? CLOSE? [MODIFIER COMMA SIZE CELL]{0,8}? ([TUMOR NODE PIECE FEATURE CARRIER])")
_NOUN = T.pattern("[TUMOR NODE PIECE FEATURE SITE MARGIN DISTANCE DEPTH INVADES INVASION PROCEDURE CARRIER]")
_LESIONAL = {"focus", "area"}


def read_sizes(reading: Reading) -> None:
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    for found in _SIZE.finditer(tags, sentence.first, sentence.stop):
        first, stop = found.span()
        while first + 1 < stop and tags[first + 1] == T.NUMBER and reading.passage.gaps[first + 1] != "h":
            first += 1
        largest, factor = 0.0, 10.0
        for entry in reversed(entries[first:stop]):
            if entry.tag == T.UNIT:
                factor = float(entry.value)
            elif entry.tag == T.NUMBER:
                largest = max(largest, float(entry.value) * factor)
        _add(reading, first, stop, largest)
    if found := _UNIT_FIRST.search(tags, sentence.first, sentence.stop):
        first, stop = found.span(2)
        numbers = (float(entry.value) for entry in entries[first:stop:2])
        _add(reading, first, stop, max(numbers) * float(entries[found.start(1)].value))


def _add(reading: Reading, first: int, stop: int, millimeters: float) -> None:
    measures = _measures(reading, first, stop)
    reading.add(Kind.SIZE, first, stop, reading.frame(first), value=round(millimeters, 4), measures=measures)
    reading.last_size = measures


def _measures(reading: Reading, first: int, stop: int) -> str:
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    before = tags[sentence.first : first]
    if _TO_MARGIN.match(tags, stop, sentence.stop):
        return "margin" if T.MARGIN in tags[sentence.first : sentence.stop] or T.EDGE in tags[stop : sentence.stop] else "other"
    nouns = [found.start() for found in _NOUN.finditer(tags, sentence.first, first)]
    if _DEEP.match(tags, stop, sentence.stop) or T.DEPTH in before[-7:]:
        organ = [at for at in nouns[-2:] if tags[at] in T.SITE + T.PIECE]
        invasive = any(tag in before[-9:] for tag in T.INVADES + T.INVASION) or any("invasion" in e.words for e in entries[max(sentence.first, first - 6) : first])
        thickness = any(e.words[0] in ("thickness", "thick") for e in entries[max(sentence.first, first - 4) : stop + 3])
        return "other" if organ and (thickness or not invasive) else "depth"
    if named := _NAMED_AFTER.match(tags, stop, sentence.stop):
        nouns.append(named.start(1))
    for at in reversed(nouns):
        tag = tags[at]
        if tag in T.MARGIN + T.DISTANCE:
            return "margin" if T.TIMES not in tags[first:stop] else "other"
        if tag in T.TUMOR + T.FEATURE:
            return "depth" if "invasion" in entries[at].words and T.SIZE not in before else "tumor"
        if tag == T.CARRIER:
            if entries[at].words[0] in _LESIONAL:
                return "tumor"
        elif tag in T.INVADES + T.INVASION:
            return "depth"
        elif tag != T.SITE or not (T.TUMOR[0] in before or T.TUMOR[1] in before) or tags[at + 1] in T.SIZE + T.BE:
            return "other"
    if reading.topic and reading.topic[0] == T.MARGIN:
        return "margin"
    return reading.last_size or "tumor"
