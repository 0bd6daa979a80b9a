"""Which tumor each finding is about."""

from bisect import bisect_left
from collections.abc import Sequence

from kg.case.tumors import Group
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Finding, Kind, Role, Section, Specimen

_OF_THE_CASE = (Kind.NODES, Kind.MARGIN, Kind.STAGE)  # in whatever part they are found
_OF_A_LESION = (Kind.MARKER, Kind.FEATURE, Kind.CELL, Kind.SIZE, Kind.GRADE, *_OF_THE_CASE)
_SAME_STATEMENT = 60  # characters after a diagnosis within which a grade, a size or a result is plainly its own
_JUST_BEFORE = 25
_SAME_PASSAGE = 400


def tie_findings(
    findings: Sequence[Finding], groups: Sequence[Group], specimens: Sequence[Specimen], vocabulary: Vocabulary
) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """For each tumor, the findings about it, and those of them that may as well be about another."""
    if not groups:
        return []
    about = [list(group.mentions) for group in groups]
    unsure: list[list[int]] = [[] for _ in groups]
    ties = _Ties(findings, groups, specimens, vocabulary)
    for number, finding in enumerate(findings):
        if (
            finding.kind not in _OF_A_LESION
            or finding.assertion is Assertion.HISTORY
            or finding.section is Section.HISTORY
        ):
            continue
        if (finding.subject and finding.subject.role is Role.BACKGROUND) or finding.measures == "other":
            continue
        owners = ties.owners(number)
        for owner in owners:
            about[owner].append(number)
            if len(owners) > 1:
                unsure[owner].append(number)
    return [(tuple(sorted(own)), tuple(doubtful)) for own, doubtful in zip(about, unsure, strict=True)]


class _Ties:
    def __init__(
        self,
        findings: Sequence[Finding],
        groups: Sequence[Group],
        specimens: Sequence[Specimen],
        vocabulary: Vocabulary,
    ) -> None:
        self.findings, self.groups, self.vocabulary = findings, groups, vocabulary
        self.parts = {specimen.label: specimen for specimen in specimens}
        self.owner = {number: index for index, group in enumerate(groups) for number in group.mentions}
        self.diagnoses = [
            n for n, f in enumerate(findings) if f.kind is Kind.DIAGNOSIS and f.assertion is Assertion.PRESENT
        ]

    def owners(self, number: int) -> list[int]:
        finding = self.findings[number]
        near = self._stated_with(number)
        if near is not None:
            return [self.owner[near]] if near in self.owner else []
        if finding.kind is Kind.MARGIN and (named := self._named(finding.concept)):
            return self._placed(finding, named)
        if finding.subject and (named := self._named(finding.subject.concept)):
            return self._placed(finding, named)
        candidates = self._placed(finding, list(range(len(self.groups))))
        if len(candidates) > 1 and finding.kind not in _OF_THE_CASE:
            at = bisect_left(self.diagnoses, number)
            for earlier in reversed(self.diagnoses[max(0, at - 6) : at]):
                other = self.findings[earlier]
                if finding.start - other.end > _SAME_PASSAGE or (other.section, other.specimen) != (
                    finding.section,
                    finding.specimen,
                ):
                    break
                if self.owner.get(earlier) in candidates and self._only_one_near(earlier):
                    return [self.owner[earlier]]
        return candidates

    def _only_one_near(self, number: int) -> bool:
        """Two diagnoses in one breath leave it open which of them the next sentence is about."""
        at = bisect_left(self.diagnoses, number)
        before = self.diagnoses[at - 1] if at else None
        close = before is not None and self.findings[number].start - self.findings[before].end < _JUST_BEFORE
        return not close or self.owner.get(before or 0) in (None, self.owner[number])

    def _stated_with(self, number: int) -> int | None:
        """The diagnosis, of a tumor or not, that a grade or a size stands right beside."""
        finding = self.findings[number]
        if finding.kind not in (Kind.GRADE, Kind.SIZE) or finding.measures in ("margin", "depth"):
            return None
        at = bisect_left(self.diagnoses, number)
        after = self.diagnoses[at] if at < len(self.diagnoses) else None
        if after is not None and self.findings[after].start - finding.end < 3:
            return self._if_particular(after)
        if at and finding.start - self.findings[before := self.diagnoses[at - 1]].end < (
            _SAME_STATEMENT if finding.kind is Kind.SIZE else _JUST_BEFORE
        ):
            if self.findings[before].specimen == finding.specimen and all(
                other.kind is not Kind.MARGIN for other in self.findings[before:number]
            ):
                return self._if_particular(before, finding)
        return None

    def _if_particular(self, number: int, finding: Finding | None = None) -> int | None:
        other = self.findings[number]
        if number in self.owner:
            lesser = self.groups[self.owner[number]].behavior != self.groups[0].behavior
            return None if lesser and finding and finding.system not in (None, "nuclear") else number
        close = finding is None or finding.start - other.end < 15
        return (
            number
            if close and other.status is None and other.concept not in ("neoplasm", "mass", "lesion", "nodule")
            else None
        )

    def _named(self, concept: str | None) -> list[int]:
        is_a = self.vocabulary.is_a
        if not concept or not is_a(concept, "neoplasm") or concept == "neoplasm":
            return []
        return [
            index
            for index, group in enumerate(self.groups)
            if is_a(group.concept, concept) or is_a(concept, group.concept)
        ]

    def _placed(self, finding: Finding, candidates: list[int]) -> list[int]:
        """Of the candidates, the gravest that the finding's part allows."""
        groups, part = self.groups, self.parts.get(finding.specimen)
        gravest = [index for index in candidates if groups[index].behavior == groups[candidates[0]].behavior]
        if part is None:
            return gravest
        here = [index for index in candidates if finding.specimen in groups[index].specimens]
        anywhere = [index for index in gravest if set(groups[index].specimens) == {None}]
        if finding.kind in _OF_THE_CASE or self.vocabulary.is_a(finding.concept, "invasion"):
            here = [index for index in here if index in gravest]
            same_side = [index for index in gravest if groups[index].side in (None, part.side) or part.side is None]
            return here or same_side or (gravest if len(gravest) == 1 else [])
        if here:
            return [index for index in here if groups[index].behavior == groups[here[0]].behavior]
        loose = (
            finding.section is Section.GROSS
            or (finding.specimen or "").startswith("part")
            or finding.kind in (Kind.MARKER, Kind.GRADE)
        )
        return anywhere or (
            [index for index in gravest if groups[index].side in (None, part.side) or part.side is None]
            if loose
            else []
        )
