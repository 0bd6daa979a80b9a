"""A tumor's primary site and side. For a metastasis that is where it comes from, never where it was found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Finding, Kind, Origin, Section, Specimen

_SIDES = ("left", "right", "bilateral")
_SELDOM_PRIMARY = ("C48", "C49", "C76", "C77", "C47", "C40", "C41", "C57", "C42")  # for a carcinoma or a glioma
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
    findings: Sequence[Finding], mentions: list[int], labels: list[str | None], origin: Origin,
    parts: dict[str | None, Specimen], vocabulary: Vocabulary,
) -> Place:  # fmt: skip
    concepts = vocabulary.concepts
    clues = list(_clues(findings, mentions, labels, origin, parts, vocabulary))
    epithelial = any(
        vocabulary.is_a(findings[n].concept, kind)
        for n in mentions
        for kind in ("carcinoma", "glioma", "germ cell tumor", "mesothelioma")
    )

    def organ(site: str | None) -> str | None:
        code = concepts[site].icdo if site else None
        return code and _ONE_ORGAN.get(code[:3], code[:3])

    votes: dict[str, float] = defaultdict(float)
    for clue in clues:
        if code := organ(clue.site):
            votes[code] += clue.weight * (0.1 if epithelial and code in _SELDOM_PRIMARY and clue.weight < 8 else 1)
    if epithelial:
        votes.pop("C77", None)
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
            yield _Clue(site, None, 8, number)
        if vocabulary.is_a(finding.concept, "glioma"):
            yield _Clue("brain", None, 1, number)
        if finding.site not in implied or _side(finding):
            implied.add(finding.site)
            yield _Clue(finding.site, _side(finding), 8 if finding.origin is Origin.PRIMARY else 3, number)
        if not spread and finding.origin is not Origin.METASTATIC:
            primary_parts[finding.specimen] = min(4.0, primary_parts.get(finding.specimen, 1) + 1)
    seen: set[tuple[object, ...]] = set()
    for number, finding in enumerate(findings):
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


def _side(finding: Finding) -> str | None:
    return next((name for name in finding.qualifiers if name in _SIDES), None)
