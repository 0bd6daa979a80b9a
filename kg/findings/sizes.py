"""Linear measurements. Rules find them; for most, a small learned model says what they measure."""

from itertools import islice

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import BOUND, Kind
from kg.text import tokens as G

_SIZE = T.pattern("""
    NUMBER (?: (?:UNIT? (?:OPEN [^CLOSE]{1,5} CLOSE)? [TIMES BY] | [DASH TO])? NUMBER )* UNIT (?:TIMES NUMBER UNIT?)*
  | NUMBER [TIMES BY] NUMBER [TIMES BY] NUMBER
  | NUMBER (?= (?:COMMA NUMBER)* AND NUMBER (?P<shared>UNIT) ) (?<![PLAIN BLOCK PART GRADE COLON] NUMBER)
  | OPEN IN? (?P<before>UNIT) CLOSE COLON? (?P<numbers> NUMBER (?:TIMES NUMBER)*+ ) (?!UNIT)
""")
_NOUN = T.pattern("[TUMOR NODE PIECE FEATURE SITE MARGIN DISTANCE DEPTH INVADES INVASION CARRIER PROCEDURE]")
_RESPECTIVELY = T.pattern("([TUMOR SITE NODE PIECE]) AND THE? MODIFIER*? ([TUMOR SITE NODE PIECE]) [SIZE BE]+ $")
_LEVEL = T.pattern("[PROCEDURE SITE COMMA] IN NUMBER UNIT (?:$|[COMMA COLON CLOSE])")  # "Colon at 30 cm, biopsy"
_ATTRIBUTE_OF = T.pattern(
    "[QUALIFIER SIDE SITE GRADED]* ([TUMOR SITE NODE PROCEDURE]) (?=$|[COMMA VERB WITH IN AND OPEN])"
)
_HOLDER = T.pattern("(?<=BE RESULT) IN [THE LETTER] QUALIFIER? ([SITE PIECE]) SIZE $")
_STAGE_LIMIT = T.pattern("TNM [COLON DASH]? LESION COMPARE+ EQUALS? $")  # "pT1 Tumor <= 7 cm" defines the stage
_SAMPLE = T.pattern("THE PROCEDURE SIZE")
_LESION_ALONE = T.pattern("TUMOR | QUALIFIER? SIZE OF THE? TUMOR COLON")
_SECOND_OF_PAIR = T.pattern("AND THE? MODIFIER*? ([TUMOR SITE NODE PIECE]) [SIZE BE]+ [NUMBER TIMES UNIT]+ AND $")
_NAMES = T.NAMES
_LARGEST = 10_000  # millimeters; past it, digits are damage or a code
_ENDS_ITEM = T.COMMA + T.AND + T.CLOSE + T.NUMBER + T.PADDING
NO_FACT = "none"  # a threshold in a definition


def read_sizes(reading: Reading) -> None:
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    for found in _SIZE.finditer(tags, sentence.first, sentence.stop):
        first, stop = found.span("numbers") if found["numbers"] else found.span()
        while first + 1 < stop and tags[first + 1] == T.NUMBER and reading.passage.gaps[first + 1] != G.HYPHEN:
            first += 1
        unit = max(found.start("shared"), found.start("before"))
        largest, factor = 0.0, float(entries[unit].value) if unit >= 0 else 10.0
        for entry in reversed(entries[first:stop]):
            if entry.tag == T.UNIT:
                factor = float(entry.value)
            elif entry.tag == T.NUMBER:
                largest = max(largest, float(entry.value) * factor)
        if largest > _LARGEST or entries[first - 2].value == "optics":
            continue
        if _STAGE_LIMIT.match(tags, sentence.first, first):
            continue
        if entries[first - 1].words == ("at",) and _LEVEL.match(tags, first - 2, sentence.stop):
            continue
        last, last_stop = reading.last_size
        listed = (
            last_stop > sentence.first and not tags[last_stop:first].strip(T.COMMA + T.AND) and T.TIMES not in found[0]
        )
        if listed and tags[stop] in _ENDS_ITEM and T.RESPECTIVELY not in tags[stop : sentence.stop]:
            measures = last
        elif not (measures := _by_its_noun(reading, first, stop)):
            features = _features(reading, first, stop, largest)
            measures = reading.knowledge.size_model(features, reading.passage.span(first, stop))
        if stop < sentence.stop and entries[stop].words == ("away",) and measures == "tumor":
            measures = "margin"
        if measures != NO_FACT:
            bound = (BOUND,) if measures == "tumor" and _is_bound(reading, first, stop) else ()
            value = round(largest, 4)
            reading.add(Kind.SIZE, first, stop, reading.frame(first), value=value, measures=measures, qualifiers=bound)
            reading.last_size = measures, stop


def _by_its_noun(reading: Reading, first: int, stop: int) -> str:
    """ "The 8 cm gallbladder" and "in a lobe measuring 13 cm" leave no doubt, whatever else the sentence names."""
    tags, sentence = reading.tags, reading.sentence
    if reading.entries[stop].words == ("focus",) and stop < sentence.stop:
        return "tumor"
    if tags[stop : stop + 2].lstrip(T.COMMA).startswith(T.RESPECTIVELY):
        if pair := _SECOND_OF_PAIR.search(tags, sentence.first, first):
            return "tumor" if pair[1] in T.TUMOR else "other"
    if _LESION_ALONE.fullmatch(tags, sentence.first, first) and tags[stop] in T.COMMA + T.SEMICOLON:
        return "tumor"
    if reading.entries[stop].words == ("thick",) and tags[first - 2 : first] == T.DIAGNOSIS + T.COMMA:
        return "depth"
    gland = reading.entries[sentence.first + 1].words == ("gland",) and not _NOUN.search(tags, sentence.first, first)
    if gland or _SAMPLE.fullmatch(tags, sentence.first, first):
        return "other"
    after = _ATTRIBUTE_OF.match(tags, stop, sentence.stop) if tags[first - 1] == T.THE else None
    found = after or _HOLDER.search(tags, max(sentence.first, first - 6), first)
    return "" if not found else "tumor" if found[1] in T.TUMOR else "other"


def _is_bound(reading: Reading, first: int, stop: int) -> bool:
    """ "5 cm or less" and "aggregate size 5 cm", but not "at least 5 cm"."""
    near = reading.entries[max(reading.sentence.first, first - 2) : min(reading.sentence.stop, stop + 1)]
    if any(entry.tag == T.COMPARE and entry.words != ("at", "least") for entry in near):
        return True
    return not reading.words(max(reading.sentence.first, first - 9), first).isdisjoint(("aggregate", "sum", "combined"))


def _features(reading: Reading, first: int, stop: int, millimeters: float) -> list[str]:
    tags, entries, sentence, word = reading.tags, reading.entries, reading.sentence, reading.knowledge.word_feature
    start, end = sentence.first, sentence.stop
    before = _last_nouns(tags, start, first)
    if T.RESPECTIVELY in tags[stop:end] and (pair := _RESPECTIVELY.search(tags, start, first)):
        before = [pair.start(1)]
    after = _NOUN.search(tags, stop, min(end, stop + 7))
    last, last_stop = reading.last_size
    nearest = _NAMES[tags[before[0]]] if before else "-"
    following = _NAMES[after[0]] if after else "-"
    dimensions = tags.count(T.NUMBER, first, stop)
    features = [
        f"nouns {nearest} {following}",
        f"noun {nearest} dimensions {dimensions}",
        f"after {following} by {_NAMES[tags[stop]] if stop < end else '-'}",
        f"two {nearest} {_NAMES[tags[before[1]]] if before[1:] else '-'}",
        f"size {int(millimeters).bit_length()}",
        f"section {sentence.section} {nearest}",
        f"topic {_NAMES[reading.topic[0]] if reading.topic else '-'} {nearest}",
        f"last {last} {'near' if first - last_stop < 9 and not (before and before[0] >= last_stop) else 'far'}",
        *map(word["before"], entries[max(start, first - 7) : first]),
        *map(word["next to"], entries[max(start, first - 2) : first]),
        *map(word["behind"], entries[stop : min(end, stop + 4)]),
    ]
    if after:
        features.append(word["then"](entries[after.start()]))
    if before:
        features += word["of"](entries[before[0]]), *["has " + _NAMES[tags[at]] for at in before]
    elif earlier := _last_nouns(tags, max(0, start - 20), start):
        features.append("above " + _NAMES[tags[earlier[0]]])
    if T.MARGIN in tags[stop : min(end, stop + 12)]:
        features.append(f"margin follows {dimensions}")
    return features


def _last_nouns(tags: str, first: int, stop: int) -> list[int]:
    """Up to three, the nearest first."""
    return [stop - found.end() for found in islice(_NOUN.finditer(tags[first:stop][::-1]), 3)]
