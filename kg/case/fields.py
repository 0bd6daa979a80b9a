"""A tumor's fields, from its findings and pointing at them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from kg.case.counts import total_nodes
from kg.case.phases import phase, stands
from kg.case.tumors import Group
from kg.knowledge.vocabulary import Vocabulary
from kg.model import FIELDS, Assertion, Field, Finding, Kind, Test

Numbered = list[tuple[int, Finding]]

_RESULTS = {Assertion.PRESENT: "positive", Assertion.ABSENT: "negative", Assertion.POSSIBLE: "equivocal"}
_RECEPTORS = {"er": "ER", "pr": "PR", "her2": "HER2"}
_INVASIONS = {"lvi": "lymphovascular invasion", "pni": "perineural invasion"}


def derive_fields(
    findings: Sequence[Finding], about: Sequence[int], tumor: Group | None, vocabulary: Vocabulary
) -> dict[str, Field]:
    by_kind: dict[Kind, Numbered] = defaultdict(list)
    for number in about:
        if stands(finding := findings[number]):
            by_kind[finding.kind].append((number, finding))
    fields = dict(_identity(tumor, vocabulary)) if tumor else {}
    prostate = "site" in fields and fields["site"].value == "C61"
    found = {
        "grade": None if prostate else _grade(_present(by_kind[Kind.GRADE])),
        "gleason": _gleason(_present(by_kind[Kind.GRADE])),
        **{f"p{letter.lower()}": _category(_present(by_kind[Kind.STAGE]), letter) for letter in "TNM"},
        "tumor_size_mm": _size(by_kind[Kind.SIZE]),
        "margin": _margin(by_kind[Kind.MARGIN], tumor, vocabulary),
        **{name: _invasion(by_kind[Kind.FEATURE], term, vocabulary) for name, term in _INVASIONS.items()},
        **{name: _receptor(by_kind[Kind.MARKER], marker) for name, marker in _RECEPTORS.items()},
    }
    if nodes := total_nodes(by_kind[Kind.NODES]):
        found["nodes_positive"] = None if nodes.positive is None else Field(nodes.positive, nodes.evidence)
        found["nodes_examined"] = Field(nodes.examined, nodes.evidence) if nodes.examined else None
    fields |= {name: value for name, value in found.items() if value}
    return {name: fields[name] for name in FIELDS if name in fields}


def _identity(tumor: Group, vocabulary: Vocabulary) -> Iterator[tuple[str, Field]]:
    if code := vocabulary.concepts[tumor.concept].icdo:
        yield "histology", Field(code[:4], tuple(tumor.mentions))
    if tumor.place and tumor.place.site:
        yield "site", Field((vocabulary.concepts[tumor.place.site].icdo or "")[:3], tumor.place.evidence)
        if tumor.place.side:
            yield "laterality", Field(tumor.place.side, tumor.place.evidence)


def _present(numbered: Numbered) -> Numbered:
    return [(number, finding) for number, finding in numbered if finding.assertion is Assertion.PRESENT]


def _best(numbered: Numbered, rank: Callable[[Finding], object]) -> Numbered:
    """Those that rank highest."""
    ranks = [rank(finding) for _, finding in numbered]
    top = max(ranks, default=None)  # type: ignore[type-var]
    return [pair for pair, own in zip(numbered, ranks, strict=True) if own == top]


def _field(value: str | float, numbered: Numbered) -> Field:
    return Field(value, tuple(number for number, _ in numbered))


def _commonest(numbered: Numbered) -> Field | None:
    """The value that is stated most often, and of those the highest."""
    votes = Counter(str(finding.value) for _, finding in numbered)
    value = max(votes, key=lambda value: (votes[value], value), default=None)
    return _field(value, [pair for pair in numbered if pair[1].value == value]) if value else None


def _grade(grades: Numbered) -> Field | None:
    named = [pair for pair in grades if str(pair[1].value)[0] == "G" or pair[1].value in ("low", "high")]
    return _commonest(
        _best(named, lambda f: (str(f.value)[0] == "G", phase(f) > 0, f.system != "nuclear", f.system is not None))
    )


def _gleason(grades: Numbered) -> Field | None:
    scores = _best([pair for pair in grades if "+" in str(pair[1].value)], lambda finding: phase(finding) > 0)
    if len({finding.specimen for _, finding in scores} - {None}) > 1:  # of several cores, the worst counts
        scores = _best(scores, lambda finding: (sum(map(int, str(finding.value).split("+"))), finding.value))
    return (
        _field(str(scores[0][1].value), [pair for pair in scores if pair[1].value == scores[0][1].value])
        if scores
        else None
    )


def _category(stages: Numbered, letter: str) -> Field | None:
    own = [pair for pair in stages if str(pair[1].value)[0] == letter and not (letter != "M" and pair[1].system == "c")]
    own = _best(own, phase)
    votes = Counter(str(finding.value)[:2] for _, finding in own)
    if not votes:
        return None
    stem = max(votes, key=lambda stem: (votes[stem], stem))
    return _commonest(_best([pair for pair in own if str(pair[1].value)[:2] == stem], lambda f: len(str(f.value))))


def _size(sizes: Numbered) -> Field | None:
    own = _best([pair for pair in sizes if pair[1].measures == "tumor" and pair[1].value], lambda f: phase(f) > 0)
    largest = _best(own, lambda finding: finding.value)
    if not largest:
        return None
    millimeters = float(largest[0][1].value or 0)
    return _field(int(millimeters) if millimeters.is_integer() else millimeters, largest)


def _margin(margins: Numbered, tumor: Group | None, vocabulary: Vocabulary) -> Field | None:
    """Only invasive tumor makes a margin positive. Where other disease reaches one, the field is negative."""

    def invasive(finding: Finding) -> bool:
        return (
            finding.concept is None
            or vocabulary.concepts[finding.concept].behavior == "malignant"
            or finding.concept == "neoplasm"
        )

    in_situ = tumor is not None and tumor.behavior == "in situ"
    if not in_situ and (involved := [pair for pair in _present(margins) if invasive(pair[1])]):
        return _field("positive", involved)
    if any(finding.assertion is Assertion.POSSIBLE and invasive(finding) for _, finding in margins):
        return None
    clear = [pair for pair in margins if pair[1].assertion is Assertion.ABSENT]
    return _field("negative", clear) if clear else None


def _invasion(features: Numbered, term: str, vocabulary: Vocabulary) -> Field | None:
    own = [pair for pair in features if vocabulary.is_a(pair[1].concept, term)]
    if present := _present(own):
        return _field("present", present)
    absent = [pair for pair in own if pair[1].assertion is Assertion.ABSENT]
    return _field("absent", absent) if absent and len(absent) == len(own) else None


def _receptor(markers: Numbered, marker: str) -> Field | None:
    """For HER2, an in situ result that is not itself equivocal wins over the immunostain."""
    own = [
        pair for pair in markers if pair[1].concept == marker and pair[1].test in (Test.EXPRESSION, Test.AMPLIFICATION)
    ]
    own = _best(own, lambda f: (f.test is Test.AMPLIFICATION and f.assertion is not Assertion.POSSIBLE, phase(f)))
    if not own:
        return None
    votes = Counter(finding.assertion for _, finding in own)
    result = max(votes, key=lambda assertion: votes[assertion])
    return _field(_RESULTS[result], [pair for pair in own if pair[1].assertion is result])
