"""T, N and M categories and stage groups. Their letters run together, so they are read from the characters."""

import re

from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PRESENT
from kg.knowledge import tags as T
from kg.model import Kind, Section

_CATEGORY = re.compile(
    r"""(?:(?:(?<![a-z])|(?<=sn))(?P<prefix>[ycr]{0,2}p|(?<![A-Z])[ycrY]{0,2}P|(?<![A-Z])[ycr]{1,2})\ ?
    |(?<=\d)(?P<inner>[pc]))?(?:\(m\)|(?<=p)S(?=N))?
    (?P<letter>[TNM]|(?<=p)[tnm](?=\d))(?:\)\ ?:\ ?|(?P<keyed>\ (?i:stage|category)\ ?:\ ?)|\.?\ ?)
    (?P<number>[0-4](?!\d|\.\d)|[OoQlIi](?=(?:[a-c][1il]?|[NMi]|mi)?\b|[pc]|[a-c]?[NMLVR][0-3OXx])|is\b|(?<=T)a\b|[Xx])
    (?:(?:\ (?!c[TNM]))?(?P<detail>mic?\b|[a-dA-D][12]?(?=\b|[pcTNMGLVR])|b[il]\b))?""",
    re.VERBOSE,
)
_GROUP = re.compile(
    r"""(?<!\b[TNM]\ )(?i:stage|staging|figo)
    (?i:[\s.:=,\[(-]|group(?:ing)?|figo|ajcc|pathologic(?:al)?|is|at\ least|\))*
    (?P<code>(?P<number>IV|[Il1]{1,3}|[0234])(?:\ ?(?P<detail>[A-Ca-c][12]?))?)
    (?![\w]|\.\d|/\d|\)\s*[A-Z]|\.\s+[A-Z][a-z]+\s)""",
    re.VERBOSE,
)
_DESCRIPTOR = re.compile(r"(?<![A-NP-WY-Zd-z-])(L|V|Pn|R)([012O])(?![\d/-]|[a-z]|\.\d)(?=\W|$|[LVRPG])")
_DESCRIBED = {"L": "lymphatic invasion", "V": "venous invasion", "Pn": "perineural invasion", "R": None}
_KEYED = re.compile(r"\b(?:[Pp]athologic(?:al)?|[Cc]linical) ([TNM])\W+[pc]?\1")  # a table's "Pathological T: T2"
_PROSE = T.pattern("TNM BE QUALIFIER")  # "Serum T4 was normal"
_LETTERED = T.pattern("[LESION NODE FEATURE] OPEN LETTER CLOSE COLON TNM")
_BRACKETED = T.pattern("[DIAGNOSIS SITE] OPEN (TNM) CLOSE")
_DEFINED = T.pattern("(?:^|COLON) SYMBOL? (TNM) [COLON COMMA] LESION")  # "T1a: Tumor 4 cm or less"
_CASSETTES = T.pattern("BLOCK TNM [AND COMMA DASH]")
_ALONE = re.compile(r"N[0O]|T[1-4][a-c]?")  # what is no cassette and no vertebra in those places
_WORD_FOLLOWS = re.compile(r"\.?\s+(?![pc]?M\W?(?:[01xXOo]\b|not))[A-Za-z\d]")
_TREATED = re.compile(r"(?i)\by\)? ?\Z|: ?y ?\(post.?(?:treatment|therapy)")  # the prefix, apart from its category
_DESCRIPTORS = 400  # characters before a category
_DENIES = re.compile(r"\.?\s+(?:[A-Z]{4}|[a-z]{2})")  # "NO TUMOR"
_OF_DISEASE = re.compile(r"(?i)fibrosis|hepatitis|cirrhosis|kidney disease|ulcer")  # these have stages of their own
_IN_ORDER = ("TN", "TNM", "TM", "NM", "TNMTNM")
_DIGITS = str.maketrans("OoQlIi", "000111")
_NUMERALS = {"1": "I", "2": "II", "3": "III", "4": "IV"}
_IMPOSSIBLE = ("M2", "M3", "M4", "N4", "Nis", "Mis")


def read_stages(reading: Reading) -> None:
    passage, sentence = reading.passage, reading.sentence
    start, end = passage.span(sentence.first, sentence.stop)
    tags = reading.tags[sentence.first : sentence.stop]
    found = _categories(passage.text, start, end)
    sure = bool(found) and _speak_for_themselves(reading, found)
    if sure or (found and _is_about_stage(reading, tags, start)):
        _add_categories(reading, found, end)
    if sure:
        _read_descriptors(reading, found[0].start(), end)
    if T.STAGE in tags or T.SYSTEM in tags:
        _read_groups(reading, start, end)
    if T.STAGE in tags or sure:
        reading.topic = T.STAGE, sentence.first


def _categories(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Each begins a word, has a prefix, or is glued to the one before it."""
    found: list[re.Match[str]] = []
    for category in _CATEGORY.finditer(text, start, end):
        glued = bool(found) and category.start() - found[-1].end() < 2
        if glued or category["prefix"] or not text[category.start() - 1 : category.start()].isalpha():
            found.append(category)
    return found


def _speak_for_themselves(reading: Reading, found: list[re.Match[str]]) -> bool:
    """Cassettes are numbered M1, N1, T1, T2 too, but without a prefix and not in the order of TNM."""
    if any(category["prefix"] or category["keyed"] for category in found):
        return True
    if _CASSETTES.search(reading.tags, reading.sentence.first, reading.sentence.stop):
        return False
    order = "".join(category["letter"] for category in found)
    legible = sum(category["number"] in "01234Xx" for category in found)
    glued = len(found) > 1 and found[0].end() == found[1].start()
    return reading.sentence.section is not Section.GROSS and order in _IN_ORDER and legible + glued > 1


def _is_about_stage(reading: Reading, tags: str, start: int) -> bool:
    under_heading = reading.topic is not None and reading.topic[0] == T.STAGE and not _PROSE.search(tags)
    if T.STAGE in tags or under_heading or _LETTERED.search(tags):
        return True
    if _KEYED.search(reading.passage.text, max(0, start - 20), start + 3):
        return True
    placed = _BRACKETED.search(tags) or _DEFINED.search(tags)
    if not placed or reading.sentence.section is Section.GROSS:
        return False
    at = reading.sentence.first + placed.start(1)
    return _ALONE.fullmatch(reading.passage.quote(at, at + 1)) is not None


def _add_categories(reading: Reading, found: list[re.Match[str]], end: int) -> None:
    first, stop = reading.sentence.first, reading.sentence.stop
    text = reading.passage.text
    prefix = None  # "ypT2 N0": one prefix holds for the categories after it
    for last, category in zip([None, *found], found, strict=False):
        prefix = (category["prefix"] or category["inner"] or "").lower() or prefix
        if prefix in (None, "p") and _TREATED.search(text, max(0, found[0].start() - _DESCRIPTORS), found[0].start()):
            prefix = "yp"
        number = category["number"]
        value = category["letter"].upper() + (number if number in ("is", "a") else number.translate(_DIGITS))
        if number in "Xx" or value in _IMPOSSIBLE or _is_word(text, category, last, len(found), end):
            continue
        value += (category["detail"] or "").lower().replace("mic", "mi").replace("bl", "b1").replace("bi", "b1")
        reading.add(Kind.STAGE, first, stop, reading.frame(first), value=value, system=prefix, within=category.span())


def _is_word(text: str, category: re.Match[str], last: re.Match[str] | None, found: int, end: int) -> bool:
    """ "No" is N0 beside other categories, but not before a word."""
    if category["number"].isdigit() or category["prefix"]:
        return False
    if category[0] == "To":
        return True
    if last and not text[last.end() : category.start()].strip("/"):
        return False
    after_t = last is not None and last["letter"] == "T" and not text[last.end() : category.start()].strip(" ,/")
    if after_t and category[0] == "NO" and not _DENIES.match(text, category.end()):
        return False
    if found < 2 and not text.startswith("(", category.start() - 1) and text[category.end() : end].strip():
        return True
    return _WORD_FOLLOWS.match(text, category.end(), min(end, category.end() + 8)) is not None


def _read_descriptors(reading: Reading, start: int, end: int) -> None:
    """UICC's codes beside the categories: invasion of lymphatics (L), veins (V) and nerves (Pn); residual tumor (R)."""
    first, stop = reading.sentence.first, reading.sentence.stop
    for code in _DESCRIPTOR.finditer(reading.passage.text, start, end):
        stance = reading.frame(first)._replace(assertion=ABSENT if code[2] in "0O" else PRESENT)
        concept = _DESCRIBED[code[1]]
        reading.add(Kind.FEATURE if concept else Kind.MARGIN, first, stop, stance, concept, within=code.span())


def _read_groups(reading: Reading, start: int, end: int) -> None:
    text, first, stop = reading.passage.text, reading.sentence.first, reading.sentence.stop
    system = reading.passage.first_value(T.SYSTEM, first, stop)
    for group in _GROUP.finditer(text, start, end):
        is_grade = "stag" not in group[0].lower() and not group["detail"]  # "FIGO 2"
        if is_grade or _OF_DISEASE.search(text, start, end):
            continue
        number = _NUMERALS.get(group["number"]) or group["number"].replace("l", "I").replace("1", "I")
        value = number + (group["detail"] or "").upper()
        reading.add(
            Kind.STAGE, first, stop, reading.frame(first), value=value, system=system, within=group.span("code")
        )
