"""Phases: a final statement supersedes frozen and gross ones on the same thing, and an addendum those before it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from kg.case.facts import (
    EARLY,
    LATE,
    SIDES,
    Facts,
    differ,
    is_background,
    is_labelled,
    is_vague,
    phase,
    stands,
)  # fmt: skip
from kg.findings.node_records import counted
from kg.model import ADDED, REVISED, Assertion, Finding, Kind, Origin, Section, Status

PRESENT, ABSENT, POSSIBLE = Assertion.PRESENT, Assertion.ABSENT, Assertion.POSSIBLE
_ON_TISSUE = (Kind.TISSUE, Kind.NODES, Kind.MARGIN, Kind.FEATURE)  # in a diagnosis, each says what a part has shown
_LEVELS = {"G1": "low", "G2": "low", "G3": "high", "G4": "high"}
_MOST = 60  # statements on one thing that an earlier one is held against, so that the work stays linear


def supersede(facts: Facts) -> tuple[Finding, ...]:
    standing = [finding for finding in facts.findings if stands(finding)]
    record = _Record(facts, standing)
    overruled = {id(finding) for finding in standing if record.overrules(finding)}
    return tuple(f._replace(status=Status.SUPERSEDED) if id(f) in overruled else f for f in facts.findings)


def _thing(finding: Finding) -> Hashable:
    """What a finding is a statement on; None where no other can take its place."""
    match finding.kind:
        case Kind.DIAGNOSIS | Kind.MARGIN | Kind.NODES:
            return finding.kind
        case Kind.MARKER | Kind.FEATURE if finding.concept:
            return finding.concept, finding.test, is_background(finding)
        case Kind.STAGE:
            return finding.kind, str(finding.value)[0] if str(finding.value)[0] in "TNM" else finding.system
        case Kind.GRADE:
            return finding.kind, finding.system == "nuclear"
    return None


class _Record:
    """The statements that may overrule others, by the thing that they are on."""

    def __init__(self, facts: Facts, standing: list[Finding]) -> None:
        self.facts = facts
        self._said: dict[tuple[Hashable, str | None], list[Finding]] = defaultdict(list)  # by thing and labelled part
        self._all: dict[Hashable, list[Finding]] = defaultdict(list)
        self._places: dict[Hashable, set[tuple[str | None, str | None]]] = defaultdict(set)  # before any addendum
        self._amended = any(finding.section is Section.ADDENDUM for finding in standing)
        for finding in standing:
            if (thing := _thing(finding)) and phase(finding) < LATE and self._is_placed(finding):
                self._places[thing].add((finding.specimen, facts.side(finding)))
            if phase(finding) == EARLY:
                continue
            is_verdict = finding.kind in _ON_TISSUE and finding.section is Section.DIAGNOSIS
            for key in filter(None, (thing, Kind.DIAGNOSIS if is_verdict else None)):
                self._said[key, finding.specimen if is_labelled(finding.specimen) else None].append(finding)
                self._all[key].append(finding)

    def _is_placed(self, finding: Finding) -> bool:
        """Whether it marks a place that an addendum without one might mean."""
        if finding.kind is Kind.DIAGNOSIS and not self.facts.is_neoplasm(finding):
            return False
        return phase(finding) > EARLY and bool(finding.specimen or self.facts.side(finding))

    def overrules(self, finding: Finding) -> bool:
        if finding.kind is Kind.MARGIN and finding.assertion is not ABSENT and self._is_reexcised(finding):
            return True
        thing = _thing(finding)
        if thing not in self._all or not (self._amended or phase(finding) == EARLY):
            return False
        later = list(self._later(finding, thing))
        if not later:
            return False
        if finding.kind is Kind.DIAGNOSIS:
            return self._is_settled(finding, later) if phase(finding) == EARLY else self._is_revised(finding, later)
        if finding.kind is Kind.MARGIN:
            return _margin_is_restated(finding, later)
        if finding.kind is Kind.NODES:
            return phase(finding) == EARLY or any(_recounts(other, finding) for other in later)
        if finding.kind is Kind.GRADE:
            later = [other for other in later if other.assertion is PRESENT]
        return bool(later) and not any(_agree(other, finding) for other in later)

    def _later(self, finding: Finding, thing: Hashable) -> Iterator[Finding]:
        """What later phases say on the same thing in the same place."""
        if is_labelled(finding.specimen):
            others = self._said[thing, finding.specimen][-_MOST:] + self._said[thing, None][-_MOST:]
        else:
            others = self._all[thing][-_MOST:]
        return (other for other in others if phase(other) > phase(finding) and self._same_place(finding, other, thing))

    def _same_place(self, earlier: Finding, later: Finding, thing: Hashable) -> bool:
        facts = self.facts
        if differ(facts.side(earlier), facts.side(later)):
            return False
        if earlier.specimen and later.specimen:
            organs = facts.organ(facts.part_site(earlier)), facts.organ(facts.part_site(later))
            return earlier.specimen == later.specimen or not differ(*organs)
        # An addendum that names no part could mean any of those that have such a statement.
        unplaced = phase(later) == LATE and not later.specimen and not facts.side(later)
        return not (unplaced and len(self._places[thing]) > 1 and earlier.kind is not Kind.NODES)

    def _is_settled(self, finding: Finding, later: list[Finding]) -> bool:
        """Whether the permanent sections have had their say on a frozen or gross diagnosis."""
        if finding.section is not Section.FROZEN and not self.facts.is_neoplasm(finding):
            # A cyst seen by eye is not undone by a carcinoma beside it.
            return any(other.concept == finding.concept and other.assertion is not finding.assertion for other in later)
        return any(
            other.section is Section.DIAGNOSIS or other.assertion is PRESENT or self._covers(other, finding)
            for other in later
        )

    def _covers(self, other: Finding, finding: Finding) -> bool:
        return self.facts.vocabulary.is_a(finding.concept, other.concept or "")

    def _is_revised(self, finding: Finding, later: list[Finding]) -> bool:
        """Whether an addendum denies or settles a diagnosis, or puts another in its place."""
        rivals = [other for other in later if other.kind is Kind.DIAGNOSIS and other.concept]
        rivals = [other for other in rivals if ADDED not in other.qualifiers]
        if not finding.concept or any(self._repeats(other, finding) for other in rivals):
            return False
        return any(self._contradicts(other, finding) or self._replaces(other, finding) for other in rivals)

    def _repeats(self, other: Finding, finding: Finding) -> bool:
        is_kin = self._covers(other, finding) or self._covers(finding, other)
        # Any addendum speaks of "the tumor" or "the cancer", whatever it then makes of it.
        says_little = other.concept != finding.concept and not self.facts.concept(other).icdo
        return is_kin and other.assertion is finding.assertion and not says_little

    def _contradicts(self, other: Finding, finding: Finding) -> bool:
        if other.origin is Origin.METASTATIC and finding.origin is not Origin.METASTATIC:
            return False
        if other.assertion is ABSENT:
            # "No tumor in the deeper sections" undoes a suspicion, but no diagnosis.
            in_passing = (
                other.concept == "neoplasm" and finding.assertion is PRESENT and REVISED not in other.qualifiers
            )
            return finding.assertion is not ABSENT and self._covers(other, finding) and not in_passing
        if other.assertion is PRESENT:
            return finding.assertion is not PRESENT and self._covers(finding, other)
        return REVISED in other.qualifiers and other.concept == finding.concept

    def _replaces(self, other: Finding, finding: Finding) -> bool:
        old, new = self.facts.concept(finding), self.facts.concept(other)
        if other.assertion is not PRESENT or finding.assertion is ABSENT or not self.facts.is_neoplasm(finding):
            return False
        if self._covers(other, finding) or (self._covers(finding, other) and finding.assertion is PRESENT):
            return False
        if REVISED in other.qualifiers or (finding.assertion is POSSIBLE and other.specimen == finding.specimen):
            return True
        # Without a word of revision, only one particular tumor takes the place of another of its behavior and organ.
        elsewhere = differ(self.facts.organ(old.site), self.facts.organ(new.site)) or other.origin != finding.origin
        alike = new.behavior is not None and (old.behavior == new.behavior or finding.assertion is POSSIBLE)
        return alike and not elsewhere and not is_vague(new) and (old.icdo or "")[:3] != (new.icdo or "")[:3]

    def _is_reexcised(self, finding: Finding) -> bool:
        """Whether later, clear margins take the place of all that an involved one names."""
        clear = [other for other in self._all[Kind.MARGIN][-_MOST:] if self._takes_more(other, finding)]
        names = _margin_names(finding)
        if any(self._is_reexcision(other) and not _margin_names(other) for other in clear):
            return True
        return bool(names - set(SIDES)) and names <= {
            name for other in clear if not _on_other_side(other, finding) for name in _margin_names(other) | set(SIDES)
        }

    def _takes_more(self, other: Finding, finding: Finding) -> bool:
        if other.assertion is not ABSENT or other.start < finding.start:
            return False
        if differ(self.facts.side(other), self.facts.side(finding)):
            return False
        part = self.facts.parts.get(other.specimen)
        # A part that is itself the margin lies beyond the main specimen's. Another organ has margins of its own.
        sent_apart = part is not None and other.specimen != finding.specimen and not self._holds_tumor(other)
        return (
            sent_apart
            or self._is_reexcision(other)
            and (other.specimen != finding.specimen or "final" in other.qualifiers)
        )

    def _holds_tumor(self, finding: Finding) -> bool:
        return (finding.specimen, self.facts.side(finding)) in self._places[Kind.DIAGNOSIS]

    def _is_reexcision(self, margin: Finding) -> bool:
        part = self.facts.parts.get(margin.specimen)
        return "final" in margin.qualifiers or self.facts.vocabulary.is_a(part and part.procedure, "re-excision")


def _agree(one: Finding, other: Finding) -> bool:
    """A marker's score is a detail of its result, and "high grade" says no other than "grade 3"."""
    if one.assertion is not other.assertion or one.kind not in (Kind.STAGE, Kind.GRADE):
        return one.assertion is other.assertion
    first, second = str(one.value), str(other.value)
    return first in (second, _LEVELS.get(second)) or _LEVELS.get(first) == second


def _recounts(other: Finding, finding: Finding) -> bool:
    """The same nodes with another result."""
    (positive, examined), (old_positive, old_examined) = counted(other), counted(finding)
    return examined == old_examined and examined is not None and positive not in (None, old_positive)


def _margin_is_restated(finding: Finding, later: list[Finding]) -> bool:
    names = _margin_names(finding) - set(SIDES)
    same = [other for other in later if not _on_other_side(other, finding)]
    same = [other for other in same if not _margin_names(other) or not names or names & _margin_names(other)]
    if phase(finding) == EARLY:
        return bool(same) or finding.section is not Section.FROZEN
    # "Margins negative" is no longer true once one is involved; one clear margin doesn't undo "margin positive".
    same = [other for other in same if names or other.assertion is PRESENT or not _margin_names(other)]
    return bool(same) and all(other.assertion is not finding.assertion for other in same)


def _margin_names(margin: Finding) -> set[str]:
    return set(margin.qualifiers) - {"final"}


def _on_other_side(one: Finding, other: Finding) -> bool:
    sides = [_margin_names(margin) & set(SIDES) for margin in (one, other)]
    return all(sides) and not sides[0] <= sides[1] and not sides[1] <= sides[0]
