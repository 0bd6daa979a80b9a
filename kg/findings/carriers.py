"""What carries a marker or a feature: the cells, the lesion or the structure that its sentence names."""

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import Role, Subject
from kg.text import tokens as G

_NOUN = T.pattern("""
    (?:[CELL TUMOR FEATURE ASPECT SITE NODE] | (?<=[QUALIFIER SITE THE]) [WORD PIECE] (?![WORD METHOD]))
    (?![CELL TUMOR FEATURE SITE NODE BLOCK] | MARKER (?![PLUS MINUS OPEN RESULT]))
""")
_HAS = T.pattern("""
    (?:[CELL TUMOR] | (?<=QUALIFIER) [WORD ASPECT]) (?:OPEN [^CLOSE]* CLOSE)? COMMA? ADVERB?
    (?:WITH | WHICH | SHOWS | (?<=CELL) OF)
""")
_IN_CELLS = T.pattern("MODIFIER* FEATURE [IN OF] [THE ADVERB NUMBER PERCENT OF CARRIER QUALIFIER]* (CELL)")
_YARDSTICK = T.pattern("(?:SIZE OF|QUALIFIER PLAIN) [THE LETTER]? QUALIFIER* $")  # "twice the size of a red cell"
_NO_TUMORS = ("epidermis", "nerve", "muscularis propria", "muscularis mucosae")
_HOST = frozenset({"overlying", "underlying", "residual", "preexisting", "uninvolved", "neighboring"})
_ANTECEDENT_REACH = 60  # items
_ANY_NOUN = T.FEATURE + T.ASPECT + T.SITE + T.NODE + T.WORD + T.PIECE


def subject_at(reading: Reading, head: int) -> Subject:
    first, entry, entries = reading.phrase_start(head), reading.entries[head], reading.entries
    concept = entry.value if entry.tag in T.TUMOR + T.CELL + T.FEATURE else None
    roles = {other.value for other in entries[first:head]}
    of_tumor = reading.tags[head - 1] in T.TUMOR and first > reading.sentence.first
    is_host = entry.tag == T.SITE and (entry.value in _NO_TUMORS or not _HOST.isdisjoint(reading.words(first, head)))
    if entry.tag in T.TUMOR or "lesional" in roles or of_tumor:
        role: str | None = Role.LESIONAL
    elif "background" in roles or is_host or any(other.words == ("background",) for other in entries[first - 1 : head]):
        role = Role.BACKGROUND
    else:
        role = reading.concepts[concept].role if concept else None
    return Subject(reading.passage.starts[first], reading.passage.ends[head], concept, Role(role) if role else None)


def head_in(reading: Reading, first: int, stop: int, *, any_noun: bool = False) -> int | None:
    """The cells that a stretch names, or else its lesion, or else, if any will do, its first noun."""
    nouns = (found.start() for found in _NOUN.finditer(reading.tags, first, stop))
    heads = [at for at in nouns if not _carries_nothing(reading, at)]
    for wanted in T.CELL, T.TUMOR, _ANY_NOUN if any_noun else "":
        for at in heads:
            if reading.tags[at] in wanted:
                return at
    return None


def carrier_of(reading: Reading, at: int, concept: str | None = None) -> Subject | None:
    """What the sentence gives the feature at an item to: its clause's subject, or cells that stand "with" it."""
    if not reading.clauses:
        return None
    tags, first, clause = reading.tags, reading.sentence.first, reading.clauses[reading.clause_at(at)]
    best = head_in(reading, clause.subject, min(at, clause.subject_stop)) if at >= clause.relation else None
    if best is None and at >= clause.relation and T.SHOWS in tags[clause.relation : clause.relation_stop]:
        if tags[clause.subject_stop - 1] in T.FEATURE + T.ASPECT + T.SITE + T.WORD:
            best = clause.subject_stop - 1
    if (best is None or tags[best] != T.CELL) and T.CELL in tags[first:at]:
        if reading.knowledge.vocabulary.is_a(concept, "cytologic feature"):  # only cells have nuclei
            cells = (item for item in range(at - 1, first - 1, -1) if tags[item] == T.CELL)
            best = next((item for item in cells if not _carries_nothing(reading, item)), best)
    for found in _HAS.finditer(tags, first, at):
        owner = found.start()
        nearer_cells = best is not None and tags[owner] == T.CELL and (owner > best or tags[best] != T.CELL)
        if (best is None or nearer_cells) and not _carries_nothing(reading, owner):
            best = owner
    if best is None and (after := _IN_CELLS.match(tags, at, reading.sentence.stop)):
        best = after.start(1)
    return subject_at(reading, best) if best is not None else None


def pronoun_at(reading: Reading, at: int) -> Subject:
    """ "They" are the cells of the sentence before, if it names only one kind."""
    first = max(0, at - _ANTECEDENT_REACH)
    start = max(reading.passage.gaps.rfind(gap, first, reading.sentence.first) for gap in G.TITLE_STOP + G.PARAGRAPH)
    cells = [item for item in range(max(first, start), reading.sentence.first) if reading.tags[item] == T.CELL]
    subjects = (subject_at(reading, item) for item in cells if not _carries_nothing(reading, item))
    kinds = {(subject.concept, subject.role) for subject in subjects}
    concept, role = kinds.pop() if len(kinds) == 1 else (None, None)
    return Subject(*reading.passage.span(at, at + 1), concept, role)


def is_attribute(reading: Reading, noun: int) -> bool:
    """The "cell" of "cell membranes"."""
    singular = reading.entries[noun].value == "cell" and reading.passage.text[reading.passage.ends[noun] - 1] in "lL"
    return singular and reading.tags[noun + 1] in T.WORD + T.PIECE + T.BLOCK + T.SIZE + T.PLAIN


def is_yardstick(reading: Reading, noun: int) -> bool:
    """Cells that others are only measured against."""
    found = _YARDSTICK.search(reading.tags, max(reading.sentence.first, noun - 5), noun)
    if not found or reading.tags[noun] != T.CELL:
        return False
    return found[0][0] == T.SIZE or reading.entries[found.start() + 1].words == ("than",)


def _carries_nothing(reading: Reading, noun: int) -> bool:
    """A way of staining, or something that is only brought in for comparison."""
    if reading.tags[noun] == T.ASPECT:
        return reading.entries[noun].value != "group"
    if reading.tags[noun] == T.CELL and (is_attribute(reading, noun) or is_yardstick(reading, noun)):
        return True
    if reading.entries[noun - 1].words == ("their",):
        return True
    cue = reading.stance(noun).cue
    return cue is not None and reading.tags[cue[0]] == T.PURPOSE and reading.entries[cue[0]].words[-1] != "for"
