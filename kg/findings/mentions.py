"""Terms that a text only names: in a title, a label, an instruction or a heading without its colon."""

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import Assertion, Section, Status

_ASIDE_OF_KEY = T.pattern("[^CLOSE]* CLOSE COLON")
_OF_KEY = T.pattern("[^COLON VERB RESULT NO]{0,7} COLON")
_ABOUT = T.pattern("[CARRIER DISTANCE SIZE GRADE TOTAL] OF? [MODIFIER THE]* $")
_CATEGORY = T.pattern("OPEN [LETTER TNM] CLOSE (?:$|COLON? TNM)")
# What a stage means is not what was found: "pT3: tumor invades the adrenal gland or perinephric fat"
_DEFINITION = T.pattern("(?:[^COLON]* COLON)? TNM [COLON DASH OPEN]* LESION [^NO]* OR")
_SHARE = T.pattern("[PERCENT NUMBER] OF [THE NUMBER]? $")
_STAINED = T.pattern("MARKER [^COMMA CELL]{1,5} IN THE* $")  # "EBER is positive in many nuclei"
_IN_CONTROL = T.pattern("IN THE? CONTROL")
_COUNTED = ("nucleus", "cell", "nucleated cell")
_QUOTES = '"“”'
_KEY_NOUNS = {"site", "distance", "size", "grade", "number", "diameter", "type"}


def is_only_named(reading: Reading, first: int, head: int) -> bool:
    """Of the phrase from `first` to its head."""
    tags, entries, sentence = reading.tags, reading.entries, reading.sentence
    after = head + 1
    if after < sentence.stop:
        if entries[after].value == "title" or (tags[after] == T.STAGE and entries[after].words == ("staging",)):
            return True  # "Testis cancer protocol"
        if tags[after] == T.OPEN and _CATEGORY.match(tags, after, sentence.stop):
            return True  # "Distant metastasis (M)"
    if T.COLON in tags[after : sentence.stop]:
        opened = tags.rfind(T.OPEN, sentence.first, first)
        if opened >= 0 and T.CLOSE not in tags[opened:first] and _ASIDE_OF_KEY.match(tags, after, sentence.stop):
            return not _is_answer(reading, opened)  # "Grade (serous tumors only):"
        about = _ABOUT.search(tags, max(sentence.first, first - 4), first)
        if about and entries[about.start()].words[0] in _KEY_NOUNS and _OF_KEY.match(tags, after, sentence.stop):
            return tags[head] != T.FEATURE or tags[about.start()] == T.CARRIER  # "Site of distant metastasis:"
    if entries[head].value in _COUNTED and _SHARE.search(tags, max(0, first - 3), first):
        return True  # "in 64% of nuclei"
    if entries[head].value in ("nucleus", "cytoplasm") and _STAINED.search(tags, sentence.first, first):
        return True
    if T.CONTROL in tags[sentence.first : sentence.stop] and reading.clauses:
        clause = reading.clauses[reading.clause_at(head)]
        in_control = head < clause.subject_stop and _IN_CONTROL.match(tags, clause.object)
        if in_control or T.CONTROL in tags[clause.subject : clause.subject_stop]:
            return True
    if is_definition(reading) and tags[head] != T.DIAGNOSIS:
        return True
    return _is_label(reading, first, head)


def is_definition(reading: Reading) -> bool:
    return _DEFINITION.match(reading.tags, reading.sentence.first, reading.sentence.stop) is not None


def _is_answer(reading: Reading, opened: int) -> bool:
    """In "Blood vessel (venous invasion):" the aside is the key's only term."""
    return not any(
        tag in reading.tags[reading.sentence.first : opened] for tag in T.OBSERVATION + T.GRADE + T.SYSTEM + T.STAGE
    )


def _is_label(reading: Reading, first: int, head: int) -> bool:
    """What a surgeon has written on a container, which reports put in quotes."""
    passage, sentence = reading.passage, reading.sentence
    if (
        sentence.section not in (Section.GROSS, Section.SPECIMENS)
        and T.PROCEDURE not in reading.tags[head : sentence.stop]
    ):
        return False
    opened = max(
        passage.text.rfind(quote, passage.starts[sentence.first] - 1, passage.starts[first]) for quote in _QUOTES
    )
    inside = (
        sum(
            passage.text.count(quote, max(0, passage.starts[sentence.first] - 1), passage.starts[first])
            for quote in _QUOTES
        )
        % 2
    )
    return bool(inside) and passage.starts[first] - opened < 60


def unstate_heading(reading: Reading, concept: str | None, first: int) -> None:
    """A line with only a feature's name was a heading, if the next line speaks of that feature."""
    if not reading.findings or reading.bare_line is None:
        return
    index, stop = reading.bare_line
    earlier = reading.findings[index]
    is_a, named = reading.knowledge.vocabulary.is_a, earlier.concept or ""
    same = concept == named or (is_a(concept, named) and (is_a(named, "invasion") or is_a(named, "metastasis")))
    if stop == reading.sentence.first and same and reading.stance(first).cue:
        reading.findings[index] = earlier._replace(assertion=Assertion.UNSTATED, status=Status.PENDING)
