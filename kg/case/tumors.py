"""Which of a report's diagnoses are one tumor."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from kg.case.origins import Place, find_place, is_vague
from kg.case.phases import phase, stands
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.vocabulary import Concept
from kg.model import Assertion, Finding, Kind, Origin, Role, Section, Specimen

_RANKS = {"malignant": 3, "uncertain": 2, "in situ": 1}
_WEIGHTS = {Section.DIAGNOSIS: 3, Section.SYNOPTIC: 3, None: 2, Section.ADDENDUM: 2}
_SPREADS_ACROSS = ("C56", "C57", "C73")  # in ovaries, tubes and thyroid, one tumor is often on both sides
_MOST = 40  # tumors in one report; further diagnoses join the nearest in kind


@dataclass
class Group:
    """A tumor in the making."""

    concept: str
    mentions: list[int] = field(default_factory=list)  # its diagnoses, as indexes of findings
    specimens: dict[str | None, None] = field(default_factory=dict)  # an ordered set
    side: str | None = None  # where that tells it from another tumor
    organ: str | None = None  # the same, as an ICD-O code
    behavior: str | None = None
    origin: Origin = Origin.PRIMARY
    site: str | None = None
    place: Place | None = None
    weight: int = 0


def group_tumors(findings: Sequence[Finding], specimens: Sequence[Specimen], knowledge: Knowledge) -> list[Group]:
    """The report's tumors, the main one first."""
    concepts = knowledge.vocabulary.concepts
    parts = {specimen.label: specimen for specimen in specimens}
    stained = {
        f.specimen
        for f in findings
        if f.kind is Kind.MARKER and f.specimen and stands(f) and not (f.subject and f.subject.role is Role.BACKGROUND)
    }
    mentions = [
        (number, finding, concepts[finding.concept])
        for number, finding in enumerate(findings)
        if finding.kind is Kind.DIAGNOSIS and finding.concept and finding.assertion is Assertion.PRESENT and stands(finding)
        and "neoplasm" in concepts[finding.concept].ancestors
    ]  # fmt: skip
    # Particular names found the tumors, which vaguer mentions and metastases then join.
    mentions.sort(
        key=lambda mention: (
            _has_spread(mention[1], parts, concepts),
            is_vague(mention[2]),
            -len(mention[2].ancestors),
            mention[1].specimen is None,
        )
    )
    groups: list[Group] = []
    for number, finding, concept in mentions:
        part = parts.get(finding.specimen)
        spread = _has_spread(finding, parts, concepts)
        side, organ = (None, None) if spread else _whereabouts(finding, part, concepts)
        fitting = [
            group
            for group in groups
            if _is_kin(concepts[group.concept], concept, spread, concepts)
            and not _is_apart(group, side, organ, finding.specimen, stained, spread)
        ]
        if not fitting and len(groups) < _MOST:
            groups.append(Group(concept.label, behavior=concept.behavior))
        group = max(
            fitting or groups[-1:],
            key=lambda group: (finding.specimen in group.specimens, _RANKS.get(group.behavior or "", 0), group.weight),
        )
        group.mentions.append(number)
        group.specimens[finding.specimen] = None
        group.side, group.organ = group.side or side, group.organ or organ
        group.weight += _WEIGHTS.get(finding.section, 1)
    groups += _unnamed(groups, stained, parts)
    for group in groups:
        _describe(group, findings, parts, knowledge)
    return sorted(groups, key=lambda group: (-_RANKS.get(group.behavior or "", 0), -group.weight, group.mentions[:1]))


def _has_spread(finding: Finding, parts: dict[str | None, Specimen], concepts: dict[str, Concept]) -> bool:
    part = parts.get(finding.specimen)
    in_nodes = part is not None and part.site is not None and "lymph node" in concepts[part.site].ancestors
    return finding.origin is Origin.METASTATIC or (
        in_nodes and "lymphoma" not in concepts[finding.concept or ""].ancestors
    )


def _whereabouts(
    finding: Finding, part: Specimen | None, concepts: dict[str, Concept]
) -> tuple[str | None, str | None]:
    site = concepts[part.site] if part and part.site else None
    code = site.icdo[:3] if site and site.icdo else None
    side = next((name for name in finding.qualifiers if name in ("left", "right")), part.side if part else None)
    tells = side != "bilateral" and (site is None or site.paired) and code not in _SPREADS_ACROSS
    return side if tells else None, code if tells and site else None


def _organ(site: str | None, concepts: dict[str, Concept]) -> str | None:
    code = concepts[site].icdo if site else None
    return code and code[:3]


def _is_kin(known: Concept, other: Concept, spread: bool, concepts: dict[str, Concept]) -> bool:
    if other.label in known.ancestors or known.label in other.ancestors:
        return other.behavior == known.behavior or other.behavior is None
    if known.behavior != other.behavior or known.behavior is None:
        return False
    if other.icdo == known.icdo or other.label in known.related or known.label in other.related:
        return True
    same_organ = _organ(known.site, concepts) == _organ(other.site, concepts)
    vague = is_vague(other) or (other.icdo == "8140/3" and "adenocarcinoma" in known.ancestors)
    return (vague and (known.site is None or other.site is None or same_organ)) or (
        spread and bool(set(other.parents) & known.ancestors - {"malignant neoplasm", "carcinoma"})
    )


def _is_apart(
    group: Group, side: str | None, organ: str | None, specimen: str | None, stained: set[str], spread: bool
) -> bool:
    """On the other side of one paired organ, or in another part with stains of its own."""
    if specimen in group.specimens:
        return bool(side and group.side and side != group.side)
    if side and group.side and side != group.side and (organ == group.organ or None in (organ, group.organ)):
        return True
    return not spread and specimen in stained and not stained.isdisjoint(group.specimens)


def _unnamed(groups: list[Group], stained: set[str], parts: dict[str | None, Specimen]) -> list[Group]:
    """Parts with stains and no diagnosis are lesions of their own, so that their results don't mix."""
    if (
        len(stained) < 2
        or any(None in group.specimens for group in groups)
        and len({parts[label].side for label in stained}) < 2
    ):
        return []
    named = {label for group in groups for label in group.specimens}
    sides = {group.side for group in groups}
    return [
        Group("lesion", specimens={label: None}, side=part.side)
        for label, part in parts.items()
        if label in stained and label not in named and (not groups or part.side not in sides | {None})
    ][:_MOST]


def _describe(
    group: Group, findings: Sequence[Finding], parts: dict[str | None, Specimen], knowledge: Knowledge
) -> None:
    """Settle a tumor's name, origin and site, now that all its mentions are known."""
    concepts = knowledge.vocabulary.concepts
    group.mentions.sort()
    own = [findings[number] for number in group.mentions]
    if own:
        votes: Counter[str] = Counter()
        for finding in own:
            votes[finding.concept or ""] += _WEIGHTS.get(finding.section, 1) * (1 + phase(finding))
        narrowest = [
            label
            for label in votes
            if not any(label != other and label in concepts[other].ancestors for other in votes)
        ]
        group.concept = max(
            narrowest,
            key=lambda label: (
                not is_vague(concepts[label]),
                votes[label],
                len(concepts[label].ancestors),
            ),
        )
        primary = [finding for finding in own if not _has_spread(finding, parts, concepts)]
        if any(finding.origin is Origin.RECURRENT for finding in own):
            group.origin = Origin.RECURRENT
        elif not primary or (
            len(primary) < len(own) and all(finding.specimen in _spread_to(own, parts, concepts) for finding in primary)
        ):
            group.origin = Origin.METASTATIC
    group.place = find_place(
        findings, group.concept, group.mentions, list(group.specimens), group.origin, parts, knowledge
    )
    group.site = group.place.site
    if group.site:
        group.concept = knowledge.narrower.at_site(group.concept, group.site)


def _spread_to(own: list[Finding], parts: dict[str | None, Specimen], concepts: dict[str, Concept]) -> set[str | None]:
    """The parts whose first word on this tumor is that it is metastatic. What no part claims follows the first mention."""
    first: dict[str | None, Finding] = {}
    for finding in own:
        first.setdefault(finding.specimen, finding)
    spread = {label for label, finding in first.items() if _has_spread(finding, parts, concepts)}
    unplaced_primary = None in first and first[None].section is Section.SYNOPTIC and None not in spread
    return spread | {None} if own[0].specimen in spread and not unplaced_primary else spread - {None}
