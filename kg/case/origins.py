"""A tumor's primary site and side. For a metastasis that is where it comes from, never where it was found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg.knowledge.knowledge import Knowledge
from kg.knowledge.vocabulary import Concept, Vocabulary
from kg.model import Assertion, Finding, Kind, Origin, Section, Specimen

_SIDES = ("left", "right", "bilateral")
_OF_AN_ORGAN = ("carcinoma", "glioma", "germ cell tumor", "mesothelioma")
_NO_ORGAN = (
    "C77",
    "C49",
    "C76",
    "C47",
    "C40",
    "C41",
    "C42",
)  # nodes, soft tissue and bone: those tumors only invade them
_SELDOM_PRIMARY = ("C48", "C57")
_REGIONS = ("C06", "C14", "C26", "C39", "C68")  # "mouth" or "pharynx" gives way to any part of it
_ONE_ORGAN = {"C55": "C54"}


class Place(NamedTuple):
    site: str | None
    side: str | None
    evidence: tuple[int, ...]


class _Clue(NamedTuple):
    site: str | None
    side: str | None
    weight: float
    finding: int


def find_place(
    findings: Sequence[Finding], concept: str, mentions: list[int], labels: list[str | None], origin: Origin,
    parts: dict[str | None, Specimen], knowledge: Knowledge,
) -> Place:  # fmt: skip
    vocabulary = knowledge.vocabulary
    concepts = vocabulary.concepts
    clues = list(_clues(findings, mentions, labels, origin, parts, vocabulary))
    of_an_organ = any(vocabulary.is_a(concept, kind) for kind in _OF_AN_ORGAN)
    usual = knowledge.narrower.organs(concept)

    def organ(site: str | None) -> str | None:
        code = concepts[site].icdo if site else None
        return code and _ONE_ORGAN.get(code[:3], code[:3])

    votes: dict[str, float] = defaultdict(float)
    for clue in clues:
        if (code := organ(clue.site)) and not (of_an_organ and code in _NO_ORGAN):
            seldom = of_an_organ and code in _SELDOM_PRIMARY and clue.weight < 8
            votes[code] += (
                clue.weight * (0.2 if seldom else 1) * (2 if code in usual else 1) * (0.4 if code in _REGIONS else 1)
            )
    if (
        vocabulary.is_a(concept, "melanoma")
        and (limbs := sum(votes.pop(code, 0) for code in _NO_ORGAN[1:]))
        and origin is not Origin.METASTATIC
    ):
        votes["C44"] += limbs
        clues.append(_Clue("skin", next((clue.side for clue in clues if clue.side), None), limbs, mentions[0]))
    if not votes:
        return Place(None, None, ())
    best = max(votes, key=lambda code: votes[code])
    agreeing = [clue for clue in clues if organ(clue.site) == best]
    site = max(agreeing, key=lambda clue: ((concepts[clue.site or ""].icdo or "")[:3] == best, clue.weight)).site
    sides: Counter[str] = Counter()
    for clue in clues:
        if clue.side and (clue.site is None or organ(clue.site) == best):
            sides[clue.side] += round(10 * clue.weight)
    side = max(sides, key=lambda name: sides[name]) if sides else None
    if best in ("C56", "C57") and sides["left"] and sides["right"]:
        side = "bilateral"
    paired = any(concepts[clue.site or ""].paired for clue in agreeing)
    return Place(site, side if paired else None, tuple(dict.fromkeys(clue.finding for clue in agreeing)))


def _clues(
    findings: Sequence[Finding], mentions: list[int], labels: list[str | None], origin: Origin,
    parts: dict[str | None, Specimen], vocabulary: Vocabulary,
) -> Iterator[_Clue]:  # fmt: skip
    """What speaks for a site, and how strongly."""
    concepts = vocabulary.concepts
    spread = origin is Origin.METASTATIC
    primary_parts: dict[str | None, float] = {} if mentions else dict.fromkeys(labels, 3.0)
    implied: set[str | None] = set()
    for number in mentions:
        finding = findings[number]
        site = concepts[finding.concept or ""].site
        if site not in implied:
            implied.add(site)
            yield _Clue(site, None, 4 if is_vague(concepts[finding.concept or ""]) else 8, number)
        if vocabulary.is_a(finding.concept, "glioma"):
            yield _Clue("brain", None, 1, number)
        if finding.site not in implied or _side(finding):
            implied.add(finding.site)
            yield _Clue(finding.site, _side(finding), 8 if finding.origin is Origin.PRIMARY else 3, number)
        if not spread and finding.origin is not Origin.METASTATIC:
            primary_parts[finding.specimen] = min(4.0, primary_parts.get(finding.specimen, 1) + 1)
    seen: set[tuple[object, ...]] = set()
    for number, finding in enumerate(findings):
        if finding.kind is Kind.SITE and finding.assertion is Assertion.UNSTATED and not spread:
            yield _Clue(finding.concept, _side(finding), min(3.0, 0.25 * float(finding.value or 0)), number)
        elif (
            finding.kind is Kind.DIAGNOSIS
            and finding.section is Section.HISTORY
            and finding.status is None
            and finding.concept
            and not spread
        ):
            if concepts[finding.concept].behavior == "malignant" or finding.concept in ("mass", "neoplasm"):
                yield _Clue(concepts[finding.concept].site or finding.site, _side(finding), 1, number)
        if finding.kind not in (Kind.SITE, Kind.PROCEDURE) or finding.assertion not in (
            Assertion.PRESENT,
            Assertion.HISTORY,
        ):
            continue
        site = finding.concept if finding.kind is Kind.SITE else concepts[finding.concept or ""].site
        side = _side(finding) or (parts[finding.specimen].side if finding.specimen and finding.origin is None else None)
        if (key := (site, side, finding.specimen, finding.origin, finding.kind, finding.section)) in seen or (
            site is None and finding.kind is Kind.PROCEDURE
        ):
            continue
        seen.add(key)
        own = finding.specimen is None or finding.specimen in labels or labels == [None]
        if finding.origin is Origin.PRIMARY and own:
            yield _Clue(site, side, 5, number)
        elif not spread and finding.specimen is not None and finding.specimen in primary_parts:
            yield _Clue(
                site,
                side,
                primary_parts[finding.specimen]
                * (1 if finding.kind is Kind.SITE else 0.6)
                / (1 if finding.section in (Section.DIAGNOSIS, None) else 3),
                number,
            )
        elif not spread and own:
            yield _Clue(site, side, 0.6 if finding.kind is Kind.PROCEDURE else 0.3, number)


def is_vague(concept: Concept) -> bool:
    """ "Prostate cancer" and "lung carcinoma" name any cancer of their organ."""
    return (concept.icdo or "8000")[:4] in ("8000", "8010")


def _side(finding: Finding) -> str | None:
    return next((name for name in finding.qualifiers if name in _SIDES), None)
