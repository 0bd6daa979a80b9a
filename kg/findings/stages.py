"""T, N and M categories and stage groups."""

import re

from kg.findings.reading import Reading
from kg.knowledge import tags as T
from kg.model import Kind, Section

_CATEGORY = re.compile(
    r"""(?:(?<![A-Za-z])(?P<prefix>[ycr]{0,2}[pP]|[ycr]{1,2})\ ?|(?<=\d)(?P<inner>[pc]))?(?:\(m\))?
    (?P<letter>[TNM]|(?<=p)[tnm](?=\d))(?:\)\ ?:\ ?|\.?\ ?)
    (?P<number>[0-4](?!\d|\.\d)|[OoQlIi](?=[a-cTNM]?(?:mi)?\b|[pcTNM])|is\b|(?<=T)a\b|[Xx])
    (?:\ ?(?P<detail>mic?\b|[a-dA-D][12]?(?=\b|[pcTNM])))?""",
    re.VERBOSE,
)
_GROUP = re.compile(
    r"(?i:stage|staging|figo)(?i:[\s.:=,\[(-]|group(?:ing)?|figo|ajcc|pathologic(?:al)?|is|at\ least|\))*"
    r"(?P<code>(?P<number>IV|[Il1]{1,3}|[0234])(?:\ ?(?P<detail>[A-Ca-c][12]?))?)(?![\w]|\.\d|/\d|\)\s*[A-Z]|\.\s+[A-Z][a-z]+\s)",
    re.VERBOSE,
)
_KEYED = re.compile(r"\b(?:[Pp]athologic(?:al)?|[Cc]linical) ([TNM])\W+[pc]?\1")  # a table's "Pathological T: T2"
_BRACKETED = T.pattern("[DIAGNOSIS SITE] OPEN (TNM) CLOSE")
_OF_DISEASE = re.compile(r"(?i)fibrosis|hepatitis|cirrhosis|kidney disease|ulcer")  # these have stages of their own
_DIGITS = str.maketrans("OoQlIi", "000111")
_NUMERALS = {"1": "I", "2": "II", "3": "III", "4": "IV"}


def read_stages(reading: Reading) -> None:
    passage, sentence = reading.passage, reading.sentence
    first, stop = sentence.first, sentence.stop
    text, start, end = passage.text, passage.starts[first], passage.ends[stop - 1]
    tags = reading.tags[first:stop]
    about_stage = T.STAGE in tags or (reading.topic is not None and reading.topic[0] == T.STAGE)
    about_stage = about_stage or _KEYED.search(text, max(0, start - 20), start + 3) is not None
    if (bracketed := _BRACKETED.search(tags)) and sentence.section is not Section.GROSS:
        about_stage = about_stage or passage.quote(first + bracketed.start(1), first + bracketed.end(1)) in (
            "N0",
            "T1",
            "T2",
            "T3",
            "T4",
        )
    found = [
        category
        for category in _CATEGORY.finditer(text, start, end)
        if not text[category.start() - 1 : category.start()].isalpha()
        or _CATEGORY.search(text[max(start, category.start() - 5) : category.start()])
    ]
    letters = {
        category["letter"].upper()
        for category in found
        if category["number"][0].isdigit() or category["number"] in "Xx"
    }
    sure = any(category["prefix"] for category in found) or (len(letters) > 1 and not _is_block_list(reading, found))
    prefix = None
    for category in found if sure or about_stage else ():
        number, letter = category["number"], category["letter"].upper()
        prefix = (category["prefix"] or category["inner"] or "").lower() or prefix
        if number in "Xx" or (letter == "M" and number in "234") or (letter == "N" and number == "4"):
            continue
        if not number.isdigit() and not category["prefix"] and (_is_word(text, category, end) or len(found) < 2):
            continue
        value = letter + (number if number in ("is", "a") else number.translate(_DIGITS))
        value += (category["detail"] or "").lower().replace("mic", "mi")
        span = category.end() - len(category[0].lstrip()), category.end()
        reading.add(Kind.STAGE, first, stop, reading.frame(first), value=value, system=prefix, within=span)
    if T.STAGE in tags or T.SYSTEM in tags:
        _read_groups(reading, start, end)
    if T.STAGE in tags or (found and sure):
        reading.topic = T.STAGE, first


def _is_block_list(reading: Reading, found: list[re.Match[str]]) -> bool:
    """Cassettes are numbered M1, N1, T1, T2 too, but not in the order of TNM."""
    order = "".join(category["letter"].upper() for category in found)
    return reading.sentence.section is Section.GROSS or order not in ("TN", "TNM", "TM", "NM", "TNMTNM")


def _is_word(text: str, category: re.Match[str], end: int) -> bool:
    """ "No" before a word is no N0."""
    return (
        re.match(r"\.?\s+(?![pc]?M ?[01xXOo])[A-Za-z\d]", text[category.end() : min(end, category.end() + 6)])
        is not None
    )


def _read_groups(reading: Reading, start: int, end: int) -> None:
    sentence = reading.sentence
    system = reading.passage.first_value(T.SYSTEM, sentence.first, sentence.stop)
    for group in _GROUP.finditer(reading.passage.text, start, end):
        if "stag" not in group[0].lower() and not group["detail"]:
            continue  # "FIGO 2" is a grade
        if _OF_DISEASE.search(reading.passage.text, start, end):
            continue
        number = _NUMERALS.get(group["number"]) or group["number"].replace("l", "I").replace("1", "I")
        value = number + (group["detail"] or "").upper()
        frame = reading.frame(sentence.first)
        reading.add(
            Kind.STAGE, sentence.first, sentence.stop, frame, value=value, system=system, within=group.span("code")
        )
