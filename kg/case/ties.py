"""Which tumor each finding is about."""

from bisect import bisect_left
from collections.abc import Sequence

from kg.case.facts import VERDICTS, Facts, differ, is_background, is_labelled, own_side, stands
from kg.case.tumors import Lesion
from kg.model import Assertion, Finding, Kind, Section

_OF_THE_CASE = (Kind.NODES, Kind.MARGIN, Kind.STAGE)  # in whatever part they are found
_OF_A_LESION = (Kind.MARKER, Kind.FEATURE, Kind.CELL, Kind.SIZE, Kind.GRADE, *_OF_THE_CASE)
_ANY_LESION = ("neoplasm", "mass", "lesion", "nodule")
_OF_INVASIVE = ("Nottingham", "Gleason", "FIGO", "Fuhrman", "ISUP", "FNCLCC")  # systems that grade no lesser lesion

# Characters between a diagnosis and what is said of it
_ADJOINING = 3
_ONE_PHRASE = 25
_ONE_STATEMENT = 60
_ONE_PASSAGE = 400


def tie_findings(facts: Facts, lesions: Sequence[Lesion]) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """For each tumor, the findings about it, and those of them that may as well be about another."""
    about = [list(lesion.mentions) for lesion in lesions]
    unsure: list[list[int]] = [[] for _ in lesions]
    ties = _Ties(facts, lesions)
    for number, finding in enumerate(facts.findings):
        if finding.kind in _OF_A_LESION and _may_be_a_tumors(finding):
            owners = ties.owners(number)
            for owner in owners:
                about[owner].append(number)
                if len(owners) > 1:
                    unsure[owner].append(number)
    return [(tuple(sorted(own)), tuple(doubtful)) for own, doubtful in zip(about, unsure, strict=True)]


def _may_be_a_tumors(finding: Finding) -> bool:
    earlier = finding.assertion is Assertion.HISTORY or finding.section is Section.HISTORY
    return not (earlier or is_background(finding) or finding.measures == "other")


class _Ties:
    """Tumors are known by their place in the list, in which the graver come first."""

    def __init__(self, facts: Facts, lesions: Sequence[Lesion]) -> None:
        self.facts, self.findings, self.lesions = facts, facts.findings, lesions
        # A diagnosis that several tumors share is the first one's.
        self._owner = {n: index for index, lesion in reversed(list(enumerate(lesions))) for n in lesion.mentions}
        self._diagnoses = [number for number, finding in enumerate(self.findings) if _is_particular(finding)]
        self._everyone = list(range(len(lesions)))
        self._placed: dict[tuple[object, ...], list[int]] = {}

    def owners(self, number: int) -> list[int]:
        finding = self.findings[number]
        named = self._named(finding)
        if not named and (beside := self._stated_with(number)) is not None:
            return [self._owner[beside]] if beside in self._owner else []
        key = finding.kind, finding.specimen, finding.section, own_side(finding), self._is_of_the_case(finding), *named
        if key not in self._placed:
            self._placed[key] = self._in_place(finding, named or self._everyone)
        candidates = self._placed[key]
        if in_focus := [index for index in candidates if self.lesions[index].focus in finding.qualifiers]:
            return in_focus
        if finding.kind is Kind.MARKER and not named and self._is_of_another_lesion(number, candidates):
            return []
        return self._last_named(number, candidates) if len(candidates) > 1 else candidates

    def _named(self, finding: Finding) -> list[int]:
        """The tumors that its own words name: what lies at a margin, or the subject of a result."""
        concept = finding.concept if finding.kind is Kind.MARGIN else finding.subject and finding.subject.concept
        is_a = self.facts.vocabulary.is_a
        if is_a(concept, "in situ component"):
            return [n for n, lesion in enumerate(self.lesions) if lesion.behavior == "in situ"]
        if not concept or concept == "neoplasm" or not is_a(concept, "neoplasm"):
            return []
        if finding.subject and finding.start - finding.subject.end > _ONE_PASSAGE // 2:
            return []  # the lines of a form have run together
        behavior = self.facts.vocabulary.concepts[concept].behavior
        kin = [
            n for n, lesion in enumerate(self.lesions) if is_a(lesion.concept, concept) or is_a(concept, lesion.concept)
        ]
        return kin or [n for n, lesion in enumerate(self.lesions) if behavior and lesion.behavior == behavior]

    def _stated_with(self, number: int) -> int | None:
        """The diagnosis, of a tumor or not, that a grade or a size stands right beside."""
        finding = self.findings[number]
        if finding.kind not in (Kind.GRADE, Kind.SIZE) or finding.measures in ("margin", "depth"):
            return None
        at = bisect_left(self._diagnoses, number)
        if at < len(self._diagnoses) and self._modifies(finding, self.findings[self._diagnoses[at]]):
            return self._diagnoses[at]
        before = self._diagnoses[at - 1] if at else None
        if before is None or self.findings[before].specimen != finding.specimen:
            return None
        distance = finding.start - self.findings[before].end
        owner = self._owner.get(before)
        is_lesser = owner is None or self.lesions[owner].behavior != self.lesions[0].behavior
        is_cancers = str(finding.value)[0] == "G" and finding.system is None and self._takes_no_grade(before)
        if is_lesser and (finding.system in _OF_INVASIVE or is_cancers):
            return None
        reach = _ONE_STATEMENT if owner is not None and (finding.kind is Kind.SIZE or finding.system) else _ONE_PHRASE
        interrupted = number - before > 4 or any(f.kind in _OF_THE_CASE for f in self.findings[before:number])
        return before if distance < reach and not interrupted else None

    def _takes_no_grade(self, diagnosis: int) -> bool:
        """An adenoma or a dysplasia is of low or high grade at most."""
        finding = self.findings[diagnosis]
        beside_cancer = self.lesions[0].behavior == "malignant"
        return beside_cancer and (not finding.concept or self.facts.concept(finding).behavior != "in situ")

    def _modifies(self, finding: Finding, diagnosis: Finding) -> bool:
        """ "High-grade carcinoma", but not a grade that ends the line above."""
        return diagnosis.start - finding.end < _ADJOINING and diagnosis.start not in self.facts.clause_starts

    def _is_of_the_case(self, finding: Finding) -> bool:
        return finding.kind in _OF_THE_CASE or self.facts.vocabulary.is_a(finding.concept, "invasion")

    def _in_place(self, finding: Finding, candidates: list[int]) -> list[int]:
        """Of the candidates, the gravest that the finding's side and part allow."""
        lesions, side = self.lesions, self.facts.side(finding)
        same_side = [index for index in candidates if not differ(side, lesions[index].side)]
        # Nodes of both sides of the neck belong to the one tumor that there is.
        if self._is_of_the_case(finding) and len(gravest := self._gravest(candidates)) == 1:
            has_own = any(finding.specimen in lesions[index].specimens for index in same_side if finding.specimen)
            return gravest if gravest[0] in same_side or not has_own else self._gravest(same_side)
        here = [index for index in same_side if finding.specimen and finding.specimen in lesions[index].specimens]
        if here and not self._is_of_the_case(finding):
            return self._gravest(here)
        gravest = self._gravest(same_side)
        in_part = [index for index in here if index in gravest]
        if in_part and not (finding.kind is Kind.NODES and self.facts.in_nodes(finding)):
            return in_part
        on_its_side = [index for index in gravest if side and lesions[index].side == side] or gravest
        if finding.kind is Kind.SIZE and is_labelled(finding.specimen) and finding.section in VERDICTS:
            return [index for index in on_its_side if None in lesions[index].specimens]
        return on_its_side

    def _gravest(self, candidates: list[int]) -> list[int]:
        return [index for index in candidates if self.lesions[index].behavior == self.lesions[candidates[0]].behavior]

    def _is_of_another_lesion(self, number: int, candidates: list[int]) -> bool:
        """A stain in a part that holds no tumor, and has just been given a verdict of its own."""
        finding = self.findings[number]
        if not is_labelled(finding.specimen) or any(finding.specimen in self.lesions[n].specimens for n in candidates):
            return False
        verdicts = (Kind.DIAGNOSIS, Kind.FEATURE, Kind.TISSUE, Kind.NODES)
        return finding.section is Section.DIAGNOSIS and any(
            other.kind in verdicts and other.specimen == finding.specimen and finding.start - other.end < _ONE_STATEMENT
            for other in self.findings[max(0, number - 6) : number]
        )

    def _last_named(self, number: int, candidates: list[int]) -> list[int]:
        """The one that the passage has just been speaking of, or else all of them."""
        finding = self.findings[number]
        at = bisect_left(self._diagnoses, number)
        earlier = [n for n in self._diagnoses[max(0, at - 6) : at] if self._owner.get(n) in candidates]
        shared = len({tuple(self.lesions[index].mentions) for index in candidates}) < len(candidates)
        if not earlier or shared or finding.kind in (Kind.NODES, Kind.MARGIN):
            return candidates
        last = self.findings[earlier[-1]]
        same_passage = (last.section, last.specimen) == (finding.section, finding.specimen)
        if not same_passage or finding.start - last.end > _ONE_PASSAGE:
            return candidates
        return candidates if self._closes_list(earlier, number) else [self._owner[earlier[-1]]]

    def _closes_list(self, earlier: list[int], number: int) -> bool:
        """Tumors that are listed with nothing of that kind said of the first leave it open which is meant."""
        other = next((n for n in reversed(earlier) if self._owner[n] != self._owner[earlier[-1]]), None)
        if other is None:
            return False
        finding = self.findings[number]
        if finding.start - self.findings[earlier[-1]].end < _ONE_PHRASE and finding.kind is not Kind.MARKER:
            return False
        between = self.findings[max(other, earlier[-1] - 50) : earlier[-1]]
        return not any(said.kind is finding.kind for said in between)


def _is_particular(finding: Finding) -> bool:
    """A standing diagnosis that says more than "tumor"."""
    found = finding.kind is Kind.DIAGNOSIS and finding.assertion is Assertion.PRESENT
    return found and finding.concept not in _ANY_LESION and stands(finding)
