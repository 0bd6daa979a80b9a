"""Which of several tumors a sentence gives a result to: "in part B", "the smaller tumor"."""

from bisect import bisect_left

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import FOCI, Kind

_PART = T.pattern("[PART PIECE] [LETTER NUMBER THE] (?![UNIT TIMES]) | BLOCK CODE")
_FOCUS = T.pattern("THE (?=. MODIFIER? [TUMOR CARRIER WORD] | FEATURE)")
_NUMBERED = T.pattern("""
    THE (NUMBER) UNIT (?=TUMOR) | THE TUMOR IN (NUMBER) LETTER | [TUMOR WORD] BULLET? (NUMBER) (?=[BE SHOWS STAINS])
  | (COUNT) (?=BE MARKER) | THE (QUALIFIER) (?=BE MARKER)
""")
_FOCAL = {"focus", "nodule"}
_NOUNS = T.TUMOR + T.CARRIER
_PAIRS = (
    ("first", "second"), ("larger", "smaller"), ("largest", "smallest"), ("main", "satellite"), ("dominant", "other"),
    ("index", "additional"), ("medial", "lateral"), ("upper", "lower"), ("superior", "inferior"),
    ("anterior", "posterior"), ("proximal", "distal"),
)  # fmt: skip
_WHICH = {word: focus for pair in _PAIRS for word, focus in zip(pair, FOCI, strict=True)}


def tell_apart(reading: Reading, before: int) -> None:
    """Of the markers that the sentence has added to the `before` findings that there were."""
    passage, tags, first, stop = reading.passage, reading.tags, reading.sentence.first, reading.sentence.stop
    named = (found.end() - 1 for found in _PART.finditer(tags, first, stop))
    parts = {at: label for at in named if (label := _label(reading, at)) in reading.specimens}
    described = (found.end() for found in _FOCUS.finditer(tags, first, stop) if _is_focus(reading, found.end()))
    foci = {at: focus for at in described if (focus := _WHICH.get(passage.quote(at, at + 1).lower().split()[0]))}
    foci |= _counted(reading)
    if not foci and not (parts and len(reading.specimens) > 1):
        return
    for number, finding in enumerate(reading.findings[before:], before):
        if finding.kind is Kind.MARKER:
            at = bisect_left(passage.starts, finding.start, first, stop)
            if foci:
                finding = finding._replace(qualifiers=(*finding.qualifiers, _nearest(reading, foci, at)))
            else:
                finding = finding._replace(specimen=_nearest(reading, parts, at))
            reading.findings[number] = finding


def _counted(reading: Reading) -> dict[int, str]:
    """Foci that go by a number: "focus 2", "the 8 mm tumor", "the tumor at 4 o'clock", "one … the other"."""
    foci = {}
    for found in _NUMBERED.finditer(reading.tags, reading.sentence.first, reading.sentence.stop):
        at = found.start(found.lastindex or 0)
        if _is_focus(reading, found.start()) or T.UNIT in found[0] or reading.entries[at].words[0] in ("one", "other"):
            first = reading.first_focus = reading.first_focus or reading.entries[at].words
            foci[at] = FOCI[reading.entries[at].words != first]
    return foci


def _label(reading: Reading, at: int) -> str:
    """Block B2 is of part B."""
    mark = reading.passage.quote(at, at + 1)
    return mark[0] if reading.tags[at] == T.CODE and mark[1:].isdecimal() else mark


def _is_focus(reading: Reading, at: int) -> bool:
    return not (_FOCAL.isdisjoint(reading.words(at, at + 3)) and set(reading.tags[at : at + 3]).isdisjoint(_NOUNS))


def _nearest(reading: Reading, names: dict[int, str], at: int) -> str:
    """The name in the item's own clause, or else the last before it."""
    clause = reading.clauses[reading.clause_at(at)]
    own = [item for item in names if clause.subject <= item < clause.object_stop]
    return names[own[0] if own else max((item for item in names if item < at), default=min(names))]
