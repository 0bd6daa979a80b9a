"""One form of the criteria language: a term as it is stated, or a marker's result."""

import re
from dataclasses import replace

from kg.cohorts.criteria import SIGNS, And, Criteria, CriteriaError, Criterion, OfLabel
from kg.cohorts.fields import COMPARISON, SIGN_WORDS, number, read_field
from kg.graph.results import MARKER_EDGES, quantity_edge
from kg.knowledge.vocabulary import Concept, Vocabulary
from kg.model import Test

_FOUND, _NOT_FOUND, _UNCERTAIN = range(3)
_STATED = {
    "present": "{} is present",
    "absent": "{} is stated as absent",
    "possible": "{} is suspected or not excluded",
    "history": "there is a history of {}",
}
_LEADS = {
    "no": "absent", "negative for": "absent", "without": "absent", "positive for": "present",
    "possible": "possible", "possibly": "possible", "suspicious for": "possible", "history of": "history",
}  # fmt: skip
_ENDS = {
    "+": "present", "positive": "present", "pos": "present", "present": "present",
    "-": "absent", "negative": "absent", "neg": "absent", "absent": "absent", "equivocal": "possible",
}  # fmt: skip
_OUTCOMES = {"present": _FOUND, "absent": _NOT_FOUND, "possible": _UNCERTAIN}
_TESTS = {
    Test.EXPRESSION: ("expressed", "expression"),
    Test.MUTATION: ("mutated", "mutation", "mutant"),
    Test.AMPLIFICATION: ("amplified", "amplification"),
    Test.REARRANGEMENT: ("rearranged", "rearrangement", "translocated", "translocation", "fusion"),
    Test.DELETION: ("deleted", "deletion"),
    Test.METHYLATION: ("methylated", "methylation"),
}
_TEST_WORDS = {word: test for test, words in _TESTS.items() for word in words}

_LEAD = re.compile(rf"({'|'.join(_LEADS)}) (.+)", re.IGNORECASE)
_END = re.compile(r"(.+?)(?: ?([+-])|[ -](positive|pos|present|negative|neg|absent|equivocal))", re.IGNORECASE)
_TEST = re.compile(rf"(.+?)[ -](not |non-?|un|possibly )?({'|'.join(_TEST_WORDS)}|wild[ -]?type|tested)", re.IGNORECASE)
_SCORE = re.compile(
    rf"(.+?)(?: (?:ihc|score)(?: score)? ?({COMPARISON})? ?([0-3])\+?|(?: ?({COMPARISON}) ?| )([123])\+)", re.IGNORECASE
)
_TNM = re.compile(r"(?i)(y?r?)p?(T\w{1,4}?),? ?(?:\1p|p)?(N[0-3]\w{0,2}?)(?:,? ?(?:\1p|p)?(M[01][a-d]?))?")
_SCORES = ("0", "1+", "2+", "3+")
_IN_SITU = re.compile(r"her-?2 (?:by )?[fcs]?ish[ -]?(\+|-|positive|negative|equivocal)", re.IGNORECASE)
_LOSS = re.compile(r"loss of (.+)|(.+) (?:(loss|lost)|(retained|intact))", re.IGNORECASE)
_PERCENT = re.compile(rf"(.+?) ?({COMPARISON}) ?([^ %]+) ?%?")
_NAME = r'"[^"]+"|(?:(?! (?:and|or|not|but)(?: |$))[^"()=!])+?'
_LABEL = re.compile(rf"(gold )?label ({_NAME}) ?(==?|!=) ?({_NAME})", re.IGNORECASE)
_ORIGIN = re.compile(r"(metastatic|recurrent|primary) (.+)", re.IGNORECASE)
# Spellings are compared without their punctuation, which must not swallow a sign that was meant, as in !necrosis.
_SPELLING = re.compile(r"\w(?:[\w ./:;,&()'+-]*[\w).])?")
_VARIANT = re.compile(r"\S+ [A-Z]\d+[A-Z]")  # BRAF V600E
_REPAIR_LOST = "mismatch repair protein- or MLH1- or MSH2- or MSH6- or PMS2-"
# A term of the vocabulary goes before any of these.
SHORTHANDS = {
    "triple negative": "ER- and PR- and HER2-",
    "tnbc": "breast carcinoma and ER- and PR- and HER2-",
    "her2 low": "HER2- and (HER2 ihc 1+ or HER2 ihc 2+)",
    **dict.fromkeys(("msi high", "msi h"), "microsatellite instability+"),
    **dict.fromkeys(("mss", "microsatellite stable"), "microsatellite instability-"),
    **dict.fromkeys(("dmmr", "mmr deficient", "mismatch repair deficient"), _REPAIR_LOST),
    **dict.fromkeys(("pmmr", "mmr proficient"), f"mismatch repair protein+ and not ({_REPAIR_LOST})"),
}


class UnknownTerm(CriteriaError):
    def __init__(self, term: str) -> None:
        super().__init__(f"the vocabulary has no term {term!r}")
        self.term = term


def read_form(typed: str, vocabulary: Vocabulary) -> Criteria:
    if found := _LABEL.fullmatch(typed):  # kg.cohorts.labels looks it up
        name, answer = (each.strip('"') for each in found.group(2, 4))
        return Criterion(typed, ("label",), (answer,), label=OfLabel(name, found[3].replace("==", "="), bool(found[1])))
    if concept := _find(typed, vocabulary):
        return _bare(concept, vocabulary)
    if found := _TNM.fullmatch(typed):  # a prefix holds for the categories after it too
        return And(tuple(_spelled_out(f"{found[1]}p{each}", vocabulary) for each in found.groups()[1:] if each))
    if field := read_field(typed, lambda spelling: _term(spelling, vocabulary), vocabulary):
        return field
    if found := _SCORE.fullmatch(typed):
        return _score(_marker(found[1], vocabulary).label, found[2] or found[4] or "=", found[3] or found[5])
    if found := _IN_SITU.fullmatch(typed):
        return _result("HER2", Test.AMPLIFICATION, _OUTCOMES[_ENDS[found[1].lower()]])
    if found := _PERCENT.fullmatch(typed):
        return _percentage(_marker(found[1], vocabulary).label, found[2], found[3])
    if found := _LEAD.fullmatch(typed):
        return _stated(_LEADS[found[1].lower()], found[2], vocabulary)
    if found := _END.fullmatch(typed):
        return _stated(_ENDS[(found[2] or found[3]).lower()], found[1], vocabulary)
    if found := _LOSS.fullmatch(typed):
        return _loss(_marker(found[1] or found[2], vocabulary), bool(found[4]))
    if _TEST.fullmatch(typed):
        return _stated("present", typed, vocabulary)
    if found := _ORIGIN.fullmatch(typed):
        return And((_spelled_out(found[2], vocabulary), _spelled_out(f"origin = {found[1]}", vocabulary)))
    if typed[0] == typed[-1] == '"' and typed.count('"') == 2 and typed[1:-1].strip():
        return read_form(typed[1:-1].strip(), vocabulary)
    raise UnknownTerm(typed)


def marker_result(marker: str, edge: str) -> str:
    """The form that asks for one edge of a marker."""
    test = next(test for test, edges in MARKER_EDGES.items() if edge in edges)
    outcome = MARKER_EDGES[test].index(edge)
    if test is Test.EXPRESSION:
        return marker + ("+", "-", " equivocal")[outcome]
    return f"{marker} {('', 'not ', 'possibly ')[outcome]}{_TESTS[test][0]}"


def _spelled_out(typed: str, vocabulary: Vocabulary) -> Criteria:
    form = read_form(typed, vocabulary)
    return replace(form, text=typed) if isinstance(form, Criterion) else form


def _find(spelling: str, vocabulary: Vocabulary) -> Concept | None:
    if spelling[:1] == spelling[-1:] == '"':
        spelling = spelling[1:-1].strip()
    return vocabulary.find(spelling) if _SPELLING.fullmatch(spelling) else None


def _term(spelling: str, vocabulary: Vocabulary) -> Concept:
    if concept := _find(spelling, vocabulary):
        return concept
    raise UnknownTerm(spelling.strip('"'))


def _marker(spelling: str, vocabulary: Vocabulary) -> Concept:
    if (concept := _term(spelling, vocabulary)).kind != "marker":
        raise CriteriaError(f"{concept.label} is a {concept.kind}, and only a marker has such a result")
    return concept


def _bare(concept: Concept, vocabulary: Vocabulary) -> Criterion:
    label = concept.label
    if concept.kind == "method":
        raise CriteriaError(f"{label} is a test method; ask for its result, as in: HER2 amplified")
    if concept.kind != "marker":
        return _observation("present", concept, vocabulary)
    if _VARIANT.fullmatch(label):
        return _standing(concept, _FOUND)
    if _is_stain(concept):
        results = (f"{label}+", f"{label}-", f"{label} tested")
    elif "gene" in concept.ancestors and "fusion gene" not in concept.ancestors:
        results = (f"{label} mutated", f"{label} rearranged", f"{label} tested")
    else:
        return _standing(concept, _FOUND)  # the name is a result by itself: 1p/19q codeletion
    raise CriteriaError(f"{label} is a marker; say which result: {', '.join(results)}")


def _stated(assertion: str, spelling: str, vocabulary: Vocabulary) -> Criterion:
    tested = None if _find(spelling, vocabulary) else _TEST.fullmatch(spelling)
    concept = _marker(tested[1], vocabulary) if tested else _term(spelling, vocabulary)
    if concept.kind == "site":
        # "Liver negative" means free of tumor, and no report says that there is no liver.
        raise CriteriaError(f"{concept.label} is a site; ask for site = {concept.label}, or specimen = {concept.label}")
    if concept.kind not in ("marker", "method"):
        return _observation(assertion, concept, vocabulary)
    if assertion == "history" or concept.kind == "method":
        raise CriteriaError(f"{concept.label} is a {concept.kind}, which can't be asked for in this way")
    if not tested:
        return _standing(concept, _OUTCOMES[assertion])
    denial, word = (tested[2] or "").lower(), tested[3].lower()
    if assertion != "present" and (denial or word not in _TEST_WORDS) or denial and word not in _TEST_WORDS:
        raise CriteriaError(f"say it once: {concept.label} mutated, {concept.label} not mutated, or not before either")
    if word == "tested":
        every = tuple(edge for edges in MARKER_EDGES.values() for edge in edges)
        return Criterion(f"{concept.label} has a result", every, (concept.label,))
    if word not in _TEST_WORDS:
        return _result(concept.label, Test.MUTATION, _NOT_FOUND)
    outcome = _UNCERTAIN if denial == "possibly " else _NOT_FOUND if denial else _OUTCOMES[assertion]
    return _result(concept.label, _TEST_WORDS[word], outcome)


def _observation(assertion: str, concept: Concept, vocabulary: Vocabulary) -> Criterion:
    label = concept.label
    words = _STATED[assertion].format(label)
    if assertion == "present" and concept.kind in ("site", "procedure"):
        words = f"the report names the {concept.kind} {label}"
    lead = {"present": "", "possible": "possible ", "history": "history of "}.get(assertion)
    kin = () if lead is None else tuple((f'{lead}"{name}"', why) for name, why in _renamed(concept, vocabulary))
    if (assertion, label) == ("absent", "lymphovascular invasion"):
        kin = (("lvi = absent", "where only one kind of vessel is named"),)
    return Criterion(words, (assertion,), (label,), kin=kin)


def _renamed(concept: Concept, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """The other names, outdated or of today, that the hierarchy doesn't bring in."""
    label = concept.label
    return [(today, f"today's name for {label}") for today in concept.related] + [
        (old.label, f"an outdated name for {today}")
        for old in vocabulary.outdated
        for today in old.related
        if vocabulary.is_a(today, label) and label not in old.ancestors
    ]


def _is_stain(concept: Concept) -> bool:
    return not concept.ancestors.isdisjoint(("immunomarker", "special stain"))


def _standing(concept: Concept, outcome: int) -> Criterion:
    """A plain + or -: expression, and for a marker that is no stain, what that marker is tested for."""
    words = f"{concept.label} is {MARKER_EDGES[Test.EXPRESSION][outcome]}"
    tests = [Test.EXPRESSION]
    others: tuple[str, ...] = ()
    if _is_stain(concept) and not _VARIANT.fullmatch(concept.label):
        if concept.label == "HER2":
            words += " (after any in situ test)"
        elif "gene" in concept.ancestors:
            words += " (by expression)"
            others = ("mutated", "rearranged", "amplified") if outcome == _FOUND else ()
    elif "gene" in concept.ancestors and "fusion gene" not in concept.ancestors:
        tests.append(Test.MUTATION)
        words += " (by expression or for a mutation)"
    else:
        tests = list(Test)
    kin = tuple((f"{concept.label} {other}", "which is another test") for other in others)
    return Criterion(words, tuple(MARKER_EDGES[test][outcome] for test in tests), (concept.label,), kin=kin)


def _loss(concept: Concept, retained: bool) -> Criterion:
    if not _is_stain(concept):
        return _result(concept.label, Test.DELETION, _NOT_FOUND if retained else _FOUND)
    if retained:
        return _standing(concept, _FOUND)
    edges = (MARKER_EDGES[Test.EXPRESSION][_NOT_FOUND], MARKER_EDGES[Test.DELETION][_FOUND])
    return Criterion(f"{concept.label} is negative or deleted", edges, (concept.label,))


def _score(marker: str, sign: str, digit: str) -> Criterion:
    score = _SCORES[int(digit)]
    if not (scores := tuple(each for each in _SCORES if SIGNS[sign](each, score))):
        raise CriteriaError(f"no score is {SIGN_WORDS[sign]}{score}")
    words = f"the stain for {marker} is scored {SIGN_WORDS[sign]}{score}"
    return Criterion(words, (quantity_edge("value", marker),), scores)


def _result(marker: str, test: Test, outcome: int) -> Criterion:
    how = ("is", "was tested and is not", "may be")[outcome]
    return Criterion(f"{marker} {how} {_TESTS[test][0]}", (MARKER_EDGES[test][outcome],), (marker,))


def _percentage(marker: str, sign: str, typed: str) -> Criterion:
    if not 0 <= (percent := number(typed, f"{marker} is compared with a percentage, such as 20%")) <= 100:
        raise CriteriaError("a percentage is from 0 to 100")
    words = f"{marker} stains {SIGN_WORDS[sign]}{percent:g}% of cells"
    return Criterion(words, (quantity_edge("percent", marker),), bounds=((sign, percent),))
