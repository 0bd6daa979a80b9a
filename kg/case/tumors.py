"""A report's tumors: each one's name, origin and site, and which is the main one."""

from typing import NamedTuple

from kg.case.facts import VERDICTS, Facts, differ, is_vague, stands
from kg.case.groups import RANKS, Group, group_diagnoses
from kg.case.names import choose_name
from kg.case.origins import Place, Sites
from kg.knowledge.knowledge import Knowledge
from kg.model import Assertion, Finding, Kind, Origin, Section

_WEIGHTS = {Section.DIAGNOSIS: 3, Section.SYNOPTIC: 3, Section.ADDENDUM: 3, None: 2}
# Nodes, liver, lung, pleura, bone, peritoneum, brain and adrenal: another organ's tumor in them has spread there.
_SEEDED = ("C77", "C22", "C34", "C38", "C40", "C41", "C48", "C71", "C74")
_BESIDE = 40  # characters


class Lesion(NamedTuple):
    """A tumor before the other findings are tied to it."""

    concept: str
    behavior: str | None
    origin: Origin
    place: Place
    mentions: list[int]  # its diagnoses, as indexes of findings
    specimens: dict[str | None, None]
    side: str | None  # where that tells it from another tumor
    focus: str | None  # the same


def find_tumors(facts: Facts, knowledge: Knowledge) -> list[Lesion]:
    """The main one first."""
    groups = group_diagnoses(facts)
    sites = Sites(facts, groups, knowledge) if groups else None
    lesions = [_describe(group, facts, sites, knowledge) for group in groups if sites]
    first = min(lesions, key=lambda lesion: _first_verdict(lesion, facts), default=None)
    lesions.sort(key=lambda lesion: _gravity(lesion, lesion is first, facts), reverse=True)
    return lesions


def _first_verdict(lesion: Lesion, facts: Facts) -> tuple[int, int]:
    listed = (number for number in lesion.mentions if facts.findings[number].section in VERDICTS)
    return -RANKS.get(lesion.behavior or "", 0), next(listed, len(facts.findings))


def _gravity(lesion: Lesion, is_first: bool, facts: Facts) -> tuple[int, bool, bool, bool, int]:
    """A report names its main tumor first, and most often. One that it calls only "cancer" is named in passing."""
    weight = sum(_WEIGHTS.get(facts.findings[number].section, 1) for number in lesion.mentions)
    primary = lesion.origin is not Origin.METASTATIC
    typed = not is_vague(facts.vocabulary.concepts[lesion.concept])
    return RANKS.get(lesion.behavior or "", 0), bool(lesion.mentions), typed, primary, weight * (2 if is_first else 1)


def _describe(group: Group, facts: Facts, sites: Sites, knowledge: Knowledge) -> Lesion:
    own = [facts.findings[number] for number in group.mentions]
    name, origin = choose_name(own, facts, knowledge.name_model), _origin(group.mentions, facts)
    place = sites.place(group, name, origin)
    if origin is Origin.PRIMARY and _lies_elsewhere(own, place, facts):
        origin = Origin.METASTATIC
    elif origin is Origin.PRIMARY and _is_called_metastasis(group.mentions, place, facts):
        origin = Origin.METASTATIC
        place = sites.place(group, name, origin)
    if place.site:
        name = knowledge.narrower.at_site(name, place.site)
    return Lesion(name, group.behavior, origin, place, group.mentions, group.specimens, group.side, group.focus)


def _origin(mentions: list[int], facts: Facts) -> Origin:
    """Metastatic where each part's first word on it says so; later ones speak of "the carcinoma"."""
    # What is said with a node count tells of the nodes, and not of the organ that they came with.
    own = [facts.findings[number] for number in [n for n in mentions if not _is_counted(n, facts)] or mentions]
    first: dict[str | None, Finding] = {}
    for finding in own:
        first.setdefault(finding.specimen, finding)
    unplaced = first.pop(None, None)
    openings = list(first.values())
    if unplaced and (not openings or unplaced is own[0] or unplaced.section is Section.SYNOPTIC):
        openings.append(unplaced)
    openings = [finding for finding in openings if finding.section in VERDICTS] or openings
    if openings and all(map(facts.has_spread, openings)):
        return Origin.METASTATIC
    return Origin.RECURRENT if any(finding.origin is Origin.RECURRENT for finding in own) else Origin.PRIMARY


def _is_counted(number: int, facts: Facts) -> bool:
    finding = facts.findings[number]
    counts = [other for other in facts.findings[max(0, number - 1) : number + 2] if other.kind is Kind.NODES]
    beside = any(max(finding.start - other.end, other.start - finding.end) < _BESIDE for other in counts)
    return beside and finding.origin is Origin.METASTATIC and not facts.in_nodes(finding)


def _is_called_metastasis(mentions: list[int], place: Place, facts: Facts) -> bool:
    """ "Adenocarcinoma, favor metastasis" in the liver, of a report that has no nodes or stage that it could mean."""
    if place.stated or not mentions or facts.organ(place.site) not in _SEEDED:
        return False
    if any(finding.kind in (Kind.NODES, Kind.STAGE) for finding in facts.findings):
        return False
    return any(
        finding.concept == "metastasis"
        and finding.assertion in (Assertion.PRESENT, Assertion.POSSIBLE)
        and stands(finding)
        for finding in facts.findings[mentions[0] + 1 : mentions[0] + 3]
    )


def _lies_elsewhere(own: list[Finding], place: Place, facts: Facts) -> bool:
    """A colonic adenocarcinoma in the liver is a metastasis, whether or not the report uses the word."""
    organs = {facts.organ(facts.part_site(finding)) for finding in own if finding.specimen}
    primary = facts.organ(place.site)
    if facts.vocabulary.is_a(place.site, "head and neck"):
        organs -= {"C41"}  # the jaw is invaded, not seeded
    return place.stated and bool(organs) and all(organ in _SEEDED and differ(organ, primary) for organ in organs)
