"""Which of a report's diagnoses are one tumor."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from kg.case.facts import Facts, differ, is_background, is_vague, own_side, stands
from kg.case.kinship import are_alike, are_kin, are_siblings, is_mixed
from kg.knowledge.vocabulary import Concept
from kg.model import ADDED, FOCI, Assertion, Finding, Kind, Section

RANKS = {"malignant": 3, "uncertain": 2, "in situ": 1}
_LISTS_TUMORS = (Section.DIAGNOSIS, None)  # elsewhere, another name mostly describes a tumor that is listed there
_SPREADS_ACROSS = ("C56", "C57", "C73")  # in ovaries, tubes and thyroid, one tumor is often on both sides
_IN_PIECES = ("glioma", "serous carcinoma")  # one tumor comes in many parts, and several are stained
_MOST = 40  # tumors in one report; further diagnoses join the last


@dataclass
class Group:
    """The diagnoses of one tumor. One without any is a lesion that only its stains tell of."""

    concepts: dict[str, Concept] = field(default_factory=dict)
    mentions: list[int] = field(default_factory=list)  # indexes of findings
    specimens: dict[str | None, None] = field(default_factory=dict)  # an ordered set
    side: str | None = None  # where that tells it from another tumor
    organ: str | None = None  # the same, as an ICD-O code
    focus: str | None = None  # the same

    @property
    def behavior(self) -> str | None:
        return next((concept.behavior for concept in self.concepts.values() if concept.behavior), None)


def group_diagnoses(facts: Facts) -> list[Group]:
    mentions = [
        (number, finding)
        for number, finding in enumerate(facts.findings)
        if facts.is_neoplasm(finding) and finding.assertion is Assertion.PRESENT and stands(finding)
    ]
    mentions.sort(key=lambda mention: _precedence(mention[1], facts))
    stained = {finding.specimen for finding in facts.findings if _is_own_stain(finding)}
    groups: list[Group] = []
    for number, finding in mentions:
        side, organ = _whereabouts(finding, facts)
        open_to = [group for group in groups if not _is_apart(group, finding, side, organ, stained, facts)]
        group = _home(open_to, finding, facts)
        if group is None and len(groups) < _MOST:
            groups.append(Group())
        group = group or groups[-1]
        group.concepts[finding.concept or ""] = facts.concept(finding)
        group.mentions.append(number)
        group.specimens[finding.specimen] = None
        group.side, group.organ = group.side or side, group.organ or organ
    for group in groups:
        group.mentions.sort()
    groups = [focus for group in groups for focus in _foci(group, groups, facts)][:_MOST]
    return groups + _unnamed(groups, facts)


def _foci(group: Group, groups: list[Group], facts: Facts) -> list[Group]:
    """One diagnosis may stand for several tumors, which the stains then tell apart by focus or by side."""
    if group.behavior != "malignant" or sum(other.behavior == "malignant" for other in groups) > 1:
        return [group]
    stains = [finding for finding in facts.findings if _is_own_stain(finding)]
    parts = dict.fromkeys(
        f.specimen for f in stains if f.specimen and "." in f.specimen and f.specimen not in group.specimens
    )
    if len(parts) > 1:
        return [replace(group, specimens={label: None}) for label in parts]
    if all(any(focus in finding.qualifiers for finding in stains) for focus in FOCI):
        return [replace(group, focus=focus) for focus in FOCI]
    sides = {own_side(finding) for finding in stains}
    may_be_two = group.side is None and not _comes_in_pieces(group.concepts.values())
    if may_be_two and {"left", "right"} <= sides:
        return [replace(group, side=side) for side in ("left", "right")]
    return [group]


def _comes_in_pieces(concepts: Iterable[Concept]) -> bool:
    return any(not concept.ancestors.isdisjoint(_IN_PIECES) for concept in concepts)


def _precedence(finding: Finding, facts: Facts) -> tuple[bool, ...]:
    """Particular names in the diagnosis found the tumors, which vaguer mentions, prose and metastases then join."""
    concept = facts.concept(finding)
    unplaced = finding.specimen is None and facts.side(finding) is None
    return (
        concept.behavior is None, facts.has_spread(finding), finding.section not in _LISTS_TUMORS, is_vague(concept),
        not is_mixed(concept), concept.icdo == "8140/3", unplaced,
    )  # fmt: skip


def _is_own_stain(finding: Finding) -> bool:
    return finding.kind is Kind.MARKER and stands(finding) and not is_background(finding)


def _whereabouts(finding: Finding, facts: Facts) -> tuple[str | None, str | None]:
    """Its side and organ, if a tumor on the other side would be another one."""
    site, side = facts.part_site(finding) or finding.site or facts.concept(finding).site, facts.side(finding)
    organ = facts.organ(site)
    paired = site is None or facts.vocabulary.concepts[site].paired
    systemic = facts.vocabulary.is_a(finding.concept, "hematolymphoid neoplasm")
    if not paired or systemic or organ in _SPREADS_ACROSS or side == "bilateral" or facts.has_spread(finding):
        return None, None
    return side, organ


def _is_apart(
    group: Group, finding: Finding, side: str | None, organ: str | None, stained: set[str | None], facts: Facts
) -> bool:
    """On the other side of one paired organ, or in another part with stains of its own."""
    if differ(side, group.side) and not differ(organ, group.organ):
        return True
    if finding.specimen is None or finding.specimen in group.specimens or facts.has_spread(finding):
        return False
    in_prostate = facts.organ(facts.part_site(finding)) == "C61"
    if in_prostate or _comes_in_pieces([facts.concept(finding)]):
        return False
    return finding.specimen in stained and any(label and label in stained for label in group.specimens)


def _home(groups: list[Group], finding: Finding, facts: Facts) -> Group | None:
    """The tumor that a diagnosis is another mention of."""
    concept = facts.concept(finding)
    fitting = [group for group in groups if _is_named(group, concept, facts)]
    fitting = fitting or [group for group in groups if _may_describe(group, finding, facts)]

    def nearness(group: Group) -> tuple[bool, bool, bool, int, int]:
        same_side = group.side is not None and group.side == facts.side(finding)
        here = finding.specimen is not None and finding.specimen in group.specimens
        return same_side, here, concept.label in group.concepts, RANKS.get(group.behavior or "", 0), len(group.mentions)

    return max(fitting, key=nearness, default=None)


def _is_named(group: Group, concept: Concept, facts: Facts) -> bool:
    """By its narrowest names: that it is also called "carcinoma" doesn't make every carcinoma one with it."""
    names = [own for own in group.concepts.values() if not is_vague(own) and own.icdo != "8140/3"]
    return any(are_kin(own, concept, facts) for own in (names or list(group.concepts.values()))[:4])


def _may_describe(group: Group, finding: Finding, facts: Facts) -> bool:
    """Whether a name that is not the tumor's may yet be said of it: of a component, a metastasis or its looks."""
    known, concept = next(iter(group.concepts.values())), facts.concept(finding)
    in_its_part = finding.specimen is None or not group.specimens.keys().isdisjoint((None, finding.specimen))
    if is_mixed(known) and concept.behavior == known.behavior:
        return in_its_part or facts.has_spread(finding)
    if not are_alike(known, concept, facts) or ADDED in finding.qualifiers:
        return False
    if facts.has_spread(finding):
        return are_siblings(known, concept)
    return in_its_part and finding.section not in _LISTS_TUMORS


def _unnamed(groups: list[Group], facts: Facts) -> list[Group]:
    """Places with stains and no diagnosis are lesions of their own, so that their results don't mix."""
    places = dict.fromkeys(
        (f.specimen, facts.side(f)) for f in facts.findings if _is_own_stain(f) and not facts.in_nodes(f)
    )
    places.pop((None, None), None)
    if groups:
        sides = {group.side for group in groups}
        named = {label for group in groups for label in group.specimens if label}
        apart = [place for place in places if place[0] not in named and all(differ(place[1], side) for side in sides)]
    else:
        apart = list(places) if len(places) > 1 else []
    return [Group(specimens={label: None}, side=side) for label, side in apart[:_MOST]]
