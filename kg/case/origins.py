"""A tumor's primary site and side. For a metastasis that is where it comes from, never where it was found.

The findings offer the organs. Where the plain clues name one, that is the site; else a small model weighs them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from kg.case.facts import VERDICTS, Facts, differ, is_vague, own_side
from kg.case.groups import Group
from kg.case.kinship import family
from kg.knowledge.knowledge import Knowledge
from kg.model import Assertion, Finding, Kind, Origin, Section

_OF_AN_ORGAN = ("carcinoma", "glioma", "germ cell tumor", "mesothelial neoplasm")
_BODY_WALL = ("C49", "C76", "C47", "C40", "C41", "C42")  # soft tissue, regions and bone
_ONLY_INVADED = ("C77", *_BODY_WALL)  # by the tumor of an organ
_BOTH_SIDES = ("C56", "C57", "C73")  # tumor in both ovaries, or both lobes of the thyroid, is bilateral
_SKIN = "C44"  # has sides wherever it is off the midline
_USUAL_SITES = {"invasive ductal carcinoma": "breast"}  # by ICD-O's rule for a report that names no site
_MOST = 200  # clues that are no one tumor's


class Place(NamedTuple):
    site: str | None = None
    side: str | None = None
    evidence: tuple[int, ...] = ()
    stated: bool = False  # by the tumor's name or as its origin, and not only by where it was found


class _Why(StrEnum):
    NAME = "name"  # hepatocellular carcinoma
    VAGUE_NAME = "vague name"  # lung cancer
    ORIGIN = "origin"  # colonic primary; tumor site: cecum
    PHRASE = "phrase"  # carcinoma in the cervix
    PART = "part"
    PROCEDURE = "procedure"
    OTHER_PART = "other part"
    OTHER_PROCEDURE = "other procedure"
    HISTORY = "history"
    MENTIONS = "mentions"


_STATED = (_Why.NAME, _Why.VAGUE_NAME, _Why.ORIGIN)
_PLAIN = (*_STATED, _Why.PHRASE, _Why.PART)
_PLACING = (*_PLAIN, _Why.PROCEDURE)
_SIDE_WEIGHTS = {_Why.ORIGIN: 12, _Why.NAME: 6, _Why.VAGUE_NAME: 6, _Why.PHRASE: 6, _Why.PART: 8, _Why.PROCEDURE: 4}


class _Clue(NamedTuple):
    why: _Why
    site: str | None
    side: str | None
    finding: int


class Sites:
    """What a report says of places, for each of its tumors to draw on."""

    def __init__(self, facts: Facts, groups: list[Group], knowledge: Knowledge) -> None:
        self.facts, self.knowledge = facts, knowledge
        self._holding = {label for group in groups for label in group.specimens if label}
        distinct = {
            (f.kind, f.concept, f.site, f.specimen, f.section, f.origin, f.qualifiers): number
            for number, f in reversed(list(enumerate(facts.findings)))
            if f.kind in (Kind.SITE, Kind.PROCEDURE) or self._is_known_tumor(f)
        }
        self._about_places = sorted(distinct.values())[:_MOST]

    @cached_property
    def _setting(self) -> list[str]:
        """What is invaded and what was done: myometrial invasion is staged in a cancer of the uterus."""
        is_a, found = self.facts.vocabulary.is_a, self.facts.findings
        told = {
            f.concept
            for f in found
            if f.kind is Kind.PROCEDURE or (f.kind is Kind.FEATURE and is_a(f.concept, "invasion"))
        }
        return sorted(filter(None, told))

    @cached_property
    def _largest_in(self) -> str | None:
        sizes = (f for f in self.facts.findings if f.measures == "tumor" and f.specimen and f.section in VERDICTS)
        return max(((float(f.value or 0), f.specimen) for f in sizes), default=(0, None))[1]

    @cached_property
    def _first_part(self) -> str | None:
        facts = self.facts
        tumors = (
            f for f in facts.findings if f.specimen in self._holding and f.section in VERDICTS and facts.is_neoplasm(f)
        )
        return next((f.specimen for f in tumors if f.assertion is Assertion.PRESENT and not facts.has_spread(f)), None)

    def _is_known_tumor(self, finding: Finding) -> bool:
        if finding.section is not Section.HISTORY or finding.kind is not Kind.DIAGNOSIS or finding.status:
            return False
        return self.facts.is_neoplasm(finding) or finding.concept in ("mass", "lesion", "nodule")

    def place(self, group: Group, name: str, origin: Origin) -> Place:
        facts = self.facts
        clues = [*self._own_clues(group, origin), *self._other_clues(group, origin)]
        kind = family(facts.vocabulary.concepts[name])
        if kind == "melanocytic neoplasm":  # "melanoma of the thigh" is of its skin
            clues = [clue._replace(site="skin") if facts.organ(clue.site) in _BODY_WALL else clue for clue in clues]
        by_organ: dict[str, list[_Clue]] = defaultdict(list)
        for clue in clues:
            if (organ := facts.organ(clue.site)) and not (kind in _OF_AN_ORGAN and organ in _ONLY_INVADED):
                by_organ[organ].append(clue)
        if not by_organ and origin is not Origin.METASTATIC and name in _USUAL_SITES:
            clues.append(_Clue(_Why.MENTIONS, _USUAL_SITES[name], None, group.mentions[0]))
            by_organ[facts.organ(clues[-1].site) or ""].append(clues[-1])
        if not by_organ:
            return Place()
        organ = self._choose(self._without_regions(by_organ), group, name)
        agreeing = sorted(by_organ[organ], key=lambda clue: list(_Why).index(clue.why))
        sided = agreeing + [clue for clue in clues if clue.site is None]
        paired = organ == _SKIN or any(facts.vocabulary.concepts[clue.site or ""].paired for clue in agreeing)
        side = (group.side or _side(sided, organ) or _only_side(clues, organ)) if paired else None
        return Place(
            self._narrowest(agreeing, organ),
            None if side == "bilateral" and organ == _SKIN else side,
            tuple(sorted({clue.finding for clue in agreeing if clue.why in _PLAIN} or {agreeing[0].finding})),
            agreeing[0].why in _STATED,
        )

    def _without_regions(self, by_organ: dict[str, list[_Clue]]) -> dict[str, list[_Clue]]:
        """ "Oral cavity" doesn't speak against the tongue, where the tumor is said to lie."""
        is_a = self.facts.vocabulary.is_a
        placed = {(organ, clue.site) for organ, clues in by_organ.items() for clue in clues if clue.why in _PLACING}
        regions = {
            organ
            for organ, clues in by_organ.items()
            if all(any(own != organ and is_a(site, clue.site or "") for own, site in placed) for clue in clues)
        }
        return {organ: clues for organ, clues in by_organ.items() if organ not in regions} or by_organ

    def _narrowest(self, clues: list[_Clue], organ: str) -> str | None:
        concepts = self.facts.vocabulary.concepts
        sites = [concepts[clue.site or ""] for clue in clues]
        return next((site for site in sites if (site.icdo or "")[:3] == organ), sites[0]).label

    def _own_clues(self, group: Group, origin: Origin) -> Iterator[_Clue]:
        facts = self.facts
        for number in group.mentions:
            finding = facts.findings[number]
            concept, spread = facts.concept(finding), facts.has_spread(finding) or origin is Origin.METASTATIC
            side = None if spread else own_side(finding)
            # "Metastatic carcinoma of the liver" only says where it was found.
            if concept.site and not (spread and facts.organ(concept.site) == facts.organ(facts.part_site(finding))):
                yield _Clue(_Why.VAGUE_NAME if is_vague(concept) else _Why.NAME, concept.site, side, number)
            if finding.origin is Origin.PRIMARY and finding.site:
                yield _Clue(_Why.ORIGIN, finding.site, side, number)
            elif not spread and (finding.site or side):
                yield _Clue(_Why.PHRASE, finding.site, side, number)
            if family(concept) == "glioma":
                yield _Clue(_Why.MENTIONS, "brain", None, number)

    def _other_clues(self, group: Group, origin: Origin) -> Iterator[_Clue]:
        facts = self.facts
        own = (facts.findings[number] for number in group.mentions)
        parts = {finding.specimen for finding in own if not facts.has_spread(finding)} or set(group.specimens)
        for number in self._about_places:
            finding = facts.findings[number]
            is_anothers = finding.specimen in self._holding and finding.specimen not in group.specimens
            if (is_anothers and None not in group.specimens) or differ(facts.side(finding), group.side):
                continue
            why = _why(finding, finding.specimen is not None and finding.specimen in parts)
            site = finding.concept if finding.kind is Kind.SITE else facts.concept(finding).site or finding.site
            if why is _Why.ORIGIN:
                yield _Clue(why, site, own_side(finding), number)
            elif origin is not Origin.METASTATIC and (site or why is _Why.HISTORY):
                yield _Clue(why, site, own_side(finding) if finding.kind is Kind.SITE else facts.side(finding), number)

    def _choose(self, by_organ: dict[str, list[_Clue]], group: Group, name: str) -> str:
        for kinds in (_Why.ORIGIN, _Why.NAME), _PLAIN:
            plain = [organ for organ, clues in by_organ.items() if any(self._is_plain(clue, kinds) for clue in clues)]
            if len(plain) == 1 and (kinds is not _PLAIN or self._can_arise(name, plain[0])):
                return plain[0]
        first = group.mentions[0] if group.mentions else 0
        features = {organ: list(self._features(organ, clues, name, first)) for organ, clues in by_organ.items()}
        return self.knowledge.site_model(features)

    def _is_plain(self, clue: _Clue, kinds: tuple[_Why, ...]) -> bool:
        return clue.why in kinds and (clue.why is _Why.ORIGIN or self.facts.findings[clue.finding].section in VERDICTS)

    def _can_arise(self, name: str, organ: str) -> bool:
        """Whether the vocabulary knows this tumor in that organ, or in none in particular."""
        usual = self.knowledge.narrower.organs(name)
        return not usual or organ in usual

    def _features(self, organ: str, clues: list[_Clue], name: str, first: int) -> Iterator[str]:
        findings, concept = self.facts.findings, self.facts.vocabulary.concepts[name]
        yield f"{organ} for {family(concept)}"
        yield f"{organ} for {(concept.icdo or '')[:3]}"
        if usual := self.knowledge.narrower.organs(name):
            yield "usual" if organ in usual else "unusual"
        for why, count in Counter(clue.why for clue in clues).items():
            yield why
            yield from (f"{why} {times} times" for times in (2, 4) if count >= times)
        yield from sorted({f"{clue.why} in {findings[clue.finding].section}" for clue in clues})
        yield from (f"{organ} with {concept}" for concept in self._setting)
        parts = {findings[clue.finding].specimen for clue in clues if clue.why in _PLACING}
        if self._largest_in in parts - {None}:
            yield "holds the largest"
        if self._first_part in parts - {None}:
            yield "first part with tumor"
        if any(clue.finding == first for clue in clues):
            yield "first diagnosis"
        mentions = max(
            (float(findings[clue.finding].value or 0) for clue in clues if clue.why is _Why.MENTIONS), default=0
        )
        yield from (f"named {times} times" for times in (2, 4, 8, 16, 32) if mentions >= times)


def _why(finding: Finding, in_own_part: bool) -> _Why:
    if finding.kind is Kind.DIAGNOSIS:
        return _Why.HISTORY
    if finding.kind is Kind.PROCEDURE:
        return _Why.PROCEDURE if in_own_part else _Why.OTHER_PROCEDURE
    if finding.assertion is Assertion.UNSTATED:
        return _Why.MENTIONS
    if finding.origin is Origin.PRIMARY and finding.section is not Section.HISTORY:
        return _Why.ORIGIN
    return _Why.PART if in_own_part else _Why.OTHER_PART


def _only_side(clues: list[_Clue], organ: str) -> str | None:
    """The one side that the whole case is from: a breast's is that of its axillary nodes."""
    sides = {clue.side for clue in clues} - {None}
    return sides.pop() if len(sides) == 1 and organ not in _BOTH_SIDES else None


def _side(clues: list[_Clue], organ: str) -> str | None:
    """The side that the weightiest kind of clue gives."""
    votes: Counter[str] = Counter()
    for why, side in dict.fromkeys((clue.why, clue.side) for clue in clues):
        if side:
            votes[side] += _SIDE_WEIGHTS.get(why, 1)
    with_tumor = {clue.side for clue in clues if clue.why in _PLAIN}
    said_of_tumor = any(clue.side == "bilateral" and clue.why in (*_STATED, _Why.PHRASE) for clue in clues)
    if organ in _BOTH_SIDES and ({"left", "right"} <= with_tumor or said_of_tumor):
        return "bilateral"
    if votes["left"] == votes["right"] > votes["bilateral"]:
        named = Counter(clue.side for clue in clues if clue.why in _PLAIN)
        return max(("left", "right"), key=lambda side: named[side]) if named["left"] != named["right"] else None
    return max(votes, key=lambda side: votes[side], default=None)
