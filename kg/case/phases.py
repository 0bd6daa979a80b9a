"""Phases: a final statement supersedes frozen and gross ones on the same thing, and an addendum those before it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Finding, Kind, Role, Section, Specimen, Status

_EARLY, _FINAL, _LATE = range(3)
_PHASES = {Section.GROSS: _EARLY, Section.FROZEN: _EARLY, Section.ADDENDUM: _LATE}
_VERDICTS = (Kind.DIAGNOSIS, Kind.TISSUE, Kind.NODES, Kind.MARGIN, Kind.FEATURE)
_SIDES = {"left", "right", "bilateral"}


def stands(finding: Finding) -> bool:
    """Whether it is a statement about this case."""
    return (
        finding.status is None and finding.assertion is not Assertion.HISTORY and finding.section is not Section.HISTORY
    )


def phase(finding: Finding) -> int:
    return _PHASES.get(finding.section, _FINAL) if finding.section else _FINAL


def supersede(
    findings: Sequence[Finding], specimens: Sequence[Specimen], vocabulary: Vocabulary
) -> tuple[Finding, ...]:
    parts = {specimen.label: specimen for specimen in specimens}
    later = _Later(filter(stands, findings), parts, vocabulary)
    return tuple(
        finding._replace(status=Status.SUPERSEDED) if stands(finding) and later.overrules(finding) else finding
        for finding in findings
    )


class _Later:
    """The statements that may overrule others, with one of each kind kept, so that the work stays linear."""

    def __init__(self, findings: Iterable[Finding], parts: dict[str | None, Specimen], vocabulary: Vocabulary) -> None:
        self.parts, self.vocabulary = parts, vocabulary
        last: dict[tuple[object, ...], Finding] = {}
        for finding in findings:
            if phase(finding) > _EARLY:
                names = finding.qualifiers if finding.kind is Kind.MARGIN else ()
                last[
                    finding.kind,
                    finding.concept,
                    finding.assertion,
                    finding.specimen,
                    phase(finding),
                    finding.test,
                    names,
                ] = finding
        self.by_kind: dict[Kind, list[Finding]] = defaultdict(list)
        for finding in list(last.values())[-_MOST:]:
            self.by_kind[finding.kind].append(finding)

    def overrules(self, finding: Finding) -> bool:
        if finding.kind is Kind.MARGIN and finding.assertion is not Assertion.ABSENT:
            if any(self._reexcises(other, finding) for other in self.by_kind[Kind.MARGIN]):
                return True
        early = phase(finding) == _EARLY
        if early and finding.kind is Kind.DIAGNOSIS:
            verdicts = (
                other
                for kind in _VERDICTS
                for other in self.by_kind[kind]
                if kind is Kind.DIAGNOSIS or other.section is Section.DIAGNOSIS
            )
            return any(self._same_part(finding, other) for other in verdicts)
        rivals = [
            other
            for other in self.by_kind[finding.kind]
            if _follows(other, finding) and self._same_part(finding, other)
        ]
        if not rivals:
            return False
        if finding.kind is Kind.DIAGNOSIS:
            return self._revised(finding, rivals)
        if finding.kind in (Kind.MARGIN, Kind.NODES):
            return early or (
                finding.kind is Kind.MARGIN
                and any(_same_margin(finding, other) and other.assertion is not finding.assertion for other in rivals)
            )
        if finding.kind in (Kind.MARKER, Kind.FEATURE) and finding.concept:
            same = [
                other
                for other in rivals
                if (other.concept, other.test) == (finding.concept, finding.test)
                and _is_background(other) == _is_background(finding)
            ]
            return bool(same) and all(other.assertion is not finding.assertion for other in same)
        return False

    def _same_part(self, one: Finding, other: Finding) -> bool:
        if one.specimen == other.specimen or one.specimen is None or other.specimen is None:
            return True
        a, b = self.parts[one.specimen], self.parts[other.specimen]
        unlabelled = one.specimen.startswith("part") or other.specimen.startswith("part")
        return unlabelled and (a.side == b.side or None in (a.side, b.side))

    def _revised(self, finding: Finding, rivals: list[Finding]) -> bool:
        """An addendum denies or settles a diagnosis, or puts another tumor in its place."""
        concepts = self.vocabulary.concepts
        if not finding.concept:
            return False
        own = concepts[finding.concept]
        named = [(other, concepts[other.concept]) for other in rivals if other.concept]
        kin = [other for other, concept in named if own.label in concept.ancestors or concept.label in own.ancestors]
        if any(other.assertion is finding.assertion for other in kin):
            return False
        if any(other.concept == own.label or finding.assertion is Assertion.POSSIBLE for other in kin):
            return True
        if not own.behavior or finding.assertion is Assertion.ABSENT:
            return False
        found = [
            concept
            for other, concept in named
            if other.assertion is Assertion.PRESENT and concept.behavior and other.specimen in (None, finding.specimen)
        ]
        one_part = len(self.parts) < 2 or any(other.specimen == finding.specimen for other in rivals)
        return one_part and any(
            concept.behavior == own.behavior
            or own.behavior == "malignant"
            and concept.behavior == "benign"
            or finding.assertion is Assertion.POSSIBLE
            for concept in found
        )

    def _reexcises(self, other: Finding, finding: Finding) -> bool:
        """A clear margin of another, later part that takes the place of an involved one."""
        if other.assertion is not Assertion.ABSENT or other.start < finding.start or other.specimen == finding.specimen:
            return (
                "final" in other.qualifiers
                and other.start > finding.start
                and other.assertion is Assertion.ABSENT
                and _same_margin(finding, other)
            )
        part = self.parts.get(other.specimen)
        if part is None:
            return "final" in other.qualifiers and _same_margin(finding, other)
        if self.vocabulary.is_a(part.procedure, "re-excision") or "final" in other.qualifiers:
            return _same_margin(finding, other)
        return bool(set(finding.qualifiers) - _SIDES) and set(finding.qualifiers) == set(other.qualifiers)


_MOST = 400  # distinct statements


def _follows(later: Finding, earlier: Finding) -> bool:
    return phase(later) > phase(earlier)


def _same_margin(one: Finding, other: Finding) -> bool:
    """The other names every margin that the one does, or none in particular."""
    names, others = set(one.qualifiers) - {"final"}, set(other.qualifiers) - {"final"}
    return not others or bool(names) and names - _SIDES <= others


def _is_background(finding: Finding) -> bool:
    return finding.subject is not None and finding.subject.role is Role.BACKGROUND
