"""A tumor's fields, from its findings and pointing at them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from kg.case.counts import node_fields
from kg.case.facts import EARLY, VERDICTS, Facts, Numbered, phase, stands
from kg.case.sizes import tumor_size
from kg.case.tumors import Lesion
from kg.knowledge.knowledge import Knowledge
from kg.model import FIELDS, Assertion, Field, Finding, Kind, Section, Test

PRESENT, ABSENT, POSSIBLE = Assertion.PRESENT, Assertion.ABSENT, Assertion.POSSIBLE
_RESULTS = {PRESENT: "positive", ABSENT: "negative", POSSIBLE: "equivocal"}
_RECEPTORS = {"er": "ER", "pr": "PR", "her2": "HER2"}
_INVASIONS = {"lvi": "lymphovascular invasion", "pni": "perineural invasion"}
# That one of these is free says nothing of the small vessels.
_NAMED_VEINS = ("renal vein invasion", "portal vein invasion", "hepatic vein invasion", "vena cava invasion")
_ONLY_SEEN = ("isPresent", "shows")
_PROSTATE = "C61"
_NONE_EXAMINED = "0/0"

_Rank = Callable[[Finding], tuple[object, ...]]


def derive_fields(facts: Facts, about: Sequence[int], tumor: Lesion | None, knowledge: Knowledge) -> dict[str, Field]:
    by_kind: dict[Kind, Numbered] = defaultdict(list)
    for number in about:
        finding = facts.findings[number]
        if stands(finding) or finding.value == _NONE_EXAMINED:
            by_kind[finding.kind].append((number, finding))
    grades, stages = _asserted(by_kind[Kind.GRADE], PRESENT), _asserted(by_kind[Kind.STAGE], PRESENT)
    if tumor and tumor.behavior == "malignant":
        stages = [pair for pair in stages if pair[1].value != "Tis"]
    in_prostate = tumor is not None and facts.organ(tumor.place.site) == _PROSTATE
    categories = {f"p{letter.lower()}": _category(stages, letter) for letter in "TNM"}
    fields = {
        **(dict(_identity(tumor, facts)) if tumor else {}),
        **dict(node_fields(facts, by_kind[Kind.NODES], categories["pn"], knowledge.node_model)),
        **categories,
        **{name: _invasion(by_kind[Kind.FEATURE], term, facts) for name, term in _INVASIONS.items()},
        **{name: _receptor(by_kind[Kind.MARKER], marker) for name, marker in _RECEPTORS.items()},
        "grade": None if in_prostate else _grade(grades, facts),
        "gleason": _gleason(grades) if in_prostate or not (tumor and tumor.place.stated) else None,
        "tumor_size_mm": tumor_size(facts, by_kind[Kind.SIZE], tumor, knowledge.tumor_size_model),
        "margin": _margin(by_kind[Kind.MARGIN], by_kind[Kind.SIZE], tumor, facts),
    }
    return {name: field for name in FIELDS if (field := fields.get(name))}


def _identity(tumor: Lesion, facts: Facts) -> Iterator[tuple[str, Field]]:
    concepts, place = facts.vocabulary.concepts, tumor.place
    if code := concepts[tumor.concept].icdo:
        yield "histology", Field(code[:4], tuple(tumor.mentions))
    if place.site:
        yield "site", Field((concepts[place.site].icdo or "")[:3], place.evidence)
    if place.side:
        yield "laterality", Field(place.side, place.evidence)


def _asserted(numbered: Numbered, assertion: Assertion) -> Numbered:
    return [pair for pair in numbered if pair[1].assertion is assertion]


def _best(numbered: Numbered, rank: _Rank) -> Numbered:
    """Those that rank highest."""
    ranks = [rank(finding) for _, finding in numbered]
    top = max(ranks, default=None)
    return [pair for pair, own in zip(numbered, ranks, strict=True) if own == top]


def _authority(finding: Finding) -> tuple[bool, bool]:
    """The verdict counts before a description of the slides, and that before what was seen at the bench."""
    return phase(finding) > EARLY, finding.section in VERDICTS


def _field(value: str, numbered: Numbered) -> Field | None:
    return Field(value, tuple(number for number, _ in numbered)) if numbered else None


def _commonest(numbered: Numbered) -> Field | None:
    """The value that is stated most often, and of those the highest."""
    votes = Counter(str(finding.value) for _, finding in numbered)
    value = max(votes, key=lambda value: (votes[value], value), default="")
    return _field(value, [pair for pair in numbered if pair[1].value == value])


def _grade(grades: Numbered, facts: Facts) -> Field | None:
    """A number wins over low or high, and a system's overall grade over one of its components."""

    def rank(finding: Finding) -> tuple[object, ...]:
        numbered = str(finding.value)[0] == "G"
        overall, of_primary = finding.system != "nuclear", not facts.in_nodes(finding)
        return phase(finding) > EARLY, numbered, overall, of_primary, _authority(finding), bool(finding.system)

    named = [pair for pair in grades if str(pair[1].value)[0] == "G" or pair[1].value in ("low", "high")]
    # In the gross description a bare G1 or G2 is a cassette.
    named = [pair for pair in named if pair[1].section is not Section.GROSS or pair[1].end - pair[1].start > 4]
    return _commonest(_best(named, rank))


def _gleason(grades: Numbered) -> Field | None:
    scores = [pair for pair in grades if "+" in str(pair[1].value)]
    scores = _best(scores, lambda finding: (*_authority(finding), finding.section is not None))
    firsts = {finding.specimen: (number, finding) for number, finding in reversed(scores) if finding.specimen}
    if len(firsts) > 1:  # of several cores, the worst counts
        scores = sorted(firsts.values())
        scores = _best(scores, lambda finding: (sum(map(int, str(finding.value).split("+"))), finding.value))
    first = str(scores[0][1].value) if scores else ""
    return _field(first, [pair for pair in scores if pair[1].value == first])


def _category(stages: Numbered, letter: str) -> Field | None:
    """A clinical T or N is no pathologic one. "T2a" says the same as "T2", and more."""
    own = [pair for pair in stages if str(pair[1].value)[0] == letter and (letter == "M" or pair[1].system != "c")]
    own = _best(own, lambda finding: (phase(finding), finding.value not in ("Tis", "Ta")))
    votes = Counter(str(finding.value)[:2] for _, finding in own)
    if (
        len(votes) > 2
        and len({finding.specimen for _, finding in own}) == 1
        and max(votes.values()) < 3
        and len(own) > 3
    ):
        return None  # a form that lists them all
    stem = max(votes, key=lambda stem: (votes[stem], stem), default=None)
    agreeing = [pair for pair in own if str(pair[1].value)[:2] == stem]
    return _commonest(_best(agreeing, lambda finding: (len(str(finding.value)),)))


def _margin(margins: Numbered, sizes: Numbered, tumor: Lesion | None, facts: Facts) -> Field | None:
    """Only invasive tumor makes a margin positive."""
    invasive = [pair for pair in margins if _is_invasive(pair[1], facts)]
    if tumor and tumor.behavior == "in situ":
        return None if _asserted(margins, PRESENT) else _field("negative", _asserted(margins, ABSENT))
    involved = [
        pair for pair in _asserted(invasive, PRESENT) if pair[1].section not in (Section.GROSS, Section.SPECIMENS)
    ]
    all_clear = [pair for pair in _asserted(invasive, ABSENT) if not pair[1].qualifiers and pair[1].section in VERDICTS]
    if all_clear:  # "Margins negative" in the verdict has weighed what the prose says of one of them
        involved = [pair for pair in involved if pair[1].section in VERDICTS]
    summed_up = any(finding.section is Section.SYNOPTIC for _, finding in all_clear)
    if summed_up and all(finding.section is not Section.SYNOPTIC for _, finding in _asserted(margins, PRESENT)):
        involved = [pair for pair in involved if pair[0] > all_clear[-1][0]]  # the summary is of the final margins
    if involved:
        return _field("positive", involved)
    if _asserted(invasive, POSSIBLE):
        return None
    apart = [pair for pair in sizes if pair[1].measures == "margin" and pair[1].value and phase(pair[1]) > EARLY]
    return _field("negative", _asserted(margins, ABSENT) or apart or _lesser_at_margins(facts))


def _lesser_at_margins(facts: Facts) -> Numbered:
    """A report that names in situ disease at a margin would have named invasive tumor there."""
    margins = [pair for pair in enumerate(facts.findings) if pair[1].kind is Kind.MARGIN and stands(pair[1])]
    return [pair for pair in _asserted(margins, PRESENT) if not _is_invasive(pair[1], facts)]


def _is_invasive(margin: Finding, facts: Facts) -> bool:
    """What lies at a margin is the tumor itself unless it is named as something less."""
    return margin.concept in (None, "neoplasm") or facts.concept(margin).behavior == "malignant"


def _invasion(features: Numbered, term: str, facts: Facts) -> Field | None:
    own = [pair for pair in features if facts.vocabulary.is_a(pair[1].concept, term)]
    own = [pair for pair in own if pair[1].assertion is PRESENT or pair[1].concept not in _NAMED_VEINS]
    own = _best(own, _authority)
    if present := _asserted(own, PRESENT):
        return _field("present", present)
    return None if _asserted(own, POSSIBLE) else _field("absent", _asserted(own, ABSENT))


def _receptor(markers: Numbered, marker: str) -> Field | None:
    """For HER2, an in situ result that is not itself equivocal wins over the immunostain."""

    def rank(finding: Finding) -> tuple[object, ...]:
        decided = finding.assertion is not POSSIBLE
        in_situ = finding.test is Test.AMPLIFICATION
        return in_situ and decided, phase(finding), not in_situ

    markers = [pair for pair in markers if _is_result(pair[1])]
    tests = (Test.EXPRESSION, Test.AMPLIFICATION)
    own = _best([pair for pair in markers if pair[1].concept == marker and pair[1].test in tests], rank)
    votes = Counter(finding.assertion for _, finding in own).most_common(2)
    if not votes or (votes[1:] and votes[0][1] == votes[1][1]):
        return None
    return _field(_RESULTS[votes[0][0]], _asserted(own, votes[0][0]))


def _is_result(marker: Finding) -> bool:
    """ "HER2 signals were present" speaks of the method, and a positive 1+ of a broken table."""
    if marker.assertion is not PRESENT:
        return True
    if marker.concept == "HER2" and marker.value in ("0", "1+"):
        return False
    quantified = marker.value is not None or marker.percent is not None
    return quantified or marker.relation not in _ONLY_SEEN and (marker.relation or marker.cue) is not None
