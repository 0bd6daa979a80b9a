"""Laying a curator's corrections over what was extracted, or flagging those that no longer fit."""

from collections.abc import Sequence
from typing import NamedTuple

from kg.archive.corrections import Correction
from kg.case.assemble import assemble_case
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Case, Extraction, Finding, Kind, Span, Status

_CONTEXT = 100  # characters on each side of a correction that must be as they were
_OBSERVATIONS = {Kind.DIAGNOSIS, Kind.FEATURE, Kind.CELL, Kind.TISSUE, Kind.PHRASE}


class Placed(NamedTuple):
    """A correction with its spans in the report's current text, or else with a flag."""

    correction: Correction
    flag: str | None = None  # why it is not applied
    carried: bool = False  # from another text, which may since have got an addendum that supersedes it


def place(correction: Correction, then: str | None, text: str, vocabulary: Vocabulary) -> Placed:
    shift = 0 if then == text else _shift(correction, then, text) if then else None
    if shift is None:
        return Placed(correction, "the text has changed under it")
    was, now = (each and _shifted(each, shift) for each in (correction.was, correction.now))
    correction = correction._replace(was=was and _relabelled(was, vocabulary), now=now and _relabelled(now, vocabulary))
    if now and now.concept and not vocabulary.find(now.concept):
        return Placed(correction._replace(now=now), f"the vocabulary no longer has “{now.concept}”", then != text)
    return Placed(correction, None, then != text)


def _shift(correction: Correction, then: str, text: str) -> int | None:
    """How far its surroundings have moved. They must be whole, and stand just once in each text."""
    findings = [each for each in (correction.was, correction.now) if each]
    spans = [span for each in findings for span in (each[2:4], each.cue, each.subject) if span]
    start, end = max(0, min(span[0] for span in spans) - _CONTEXT), max(span[1] for span in spans) + _CONTEXT
    context = then[start:end].rstrip()
    if then.count(context) != 1 or text.count(context) != 1:
        return None
    at = text.index(context)
    before, after = text[:at].rstrip(" \t"), text[at + len(context) :].lstrip(" \t")
    # At an end of the old text, new words on the same line may turn the sentence around.
    if (not start and before[-1:] not in "\r\n") or (end >= len(then) and after[:1] not in "\r\n"):
        return None
    return at - start


def _shifted(finding: Finding, by: int) -> Finding:
    cue, subject = finding.cue, finding.subject
    return finding._replace(
        start=finding.start + by,
        end=finding.end + by,
        cue=cue and Span(cue.start + by, cue.end + by),
        subject=subject and subject._replace(start=subject.start + by, end=subject.end + by),
    )


def _relabelled(finding: Finding, vocabulary: Vocabulary) -> Finding:
    def today(label: str | None) -> str | None:
        return found.label if label and (found := vocabulary.find(label)) else None

    subject = finding.subject and finding.subject._replace(concept=today(finding.subject.concept))
    labels = {name: today(getattr(finding, name)) for name in ("concept", "site", "method")}
    return finding._replace(subject=subject, **labels)  # type: ignore[arg-type]


def corrected_case(extraction: Extraction, corrections: Sequence[Placed], knowledge: Knowledge) -> Case:
    """Tumors and fields follow from the corrected findings. Rejected ones come last, and count for nothing."""
    if not corrections:
        return assemble_case(extraction, knowledge)
    found, own, rejected, settled = list(extraction.findings), [], [], set()
    for correction, _, carried in (each for each in corrections if not each.flag):
        was, now = correction.was, correction.now
        taken = _take(found, was) if was else None
        if now:
            if not taken:  # the reader may have learned to find it, or something like it
                _take(found, now)
            own.append(_seated(now._replace(correction=correction.number), extraction, knowledge))
            settled |= set() if carried else {correction.number}
        elif taken:
            rejected.append(taken._replace(status=Status.REJECTED, correction=correction.number))
    findings = tuple(sorted(found + own, key=lambda finding: finding.start))
    kept = {at for at, finding in enumerate(findings) if finding.correction in settled}
    case = assemble_case(extraction._replace(findings=findings), knowledge, kept)
    return case._replace(findings=(*case.findings, *rejected))


def _take(findings: list[Finding], like: Finding) -> Finding | None:
    """Removes the finding that a correction is about, also if another version of the reader spans it otherwise."""

    def likeness(other: Finding) -> tuple[bool, ...]:
        return (
            other[2:4] == like[2:4],
            other.concept == like.concept,
            other.value == like.value,
            other.test == like.test,
        )

    kinds = _OBSERVATIONS if like.kind in _OBSERVATIONS else {like.kind}
    overlapping = [each for each in findings if each.kind in kinds and each.start < like.end and like.start < each.end]
    if not overlapping:
        return None
    best = max(overlapping, key=lambda each: (each.kind is like.kind, *likeness(each)))
    findings.remove(best)
    return best


def _seated(finding: Finding, extraction: Extraction, knowledge: Knowledge) -> Finding:
    """With its anchor, and in no part that the report doesn't have."""
    relation = finding.relation if finding.relation in knowledge.ontology.relations else None
    return finding._replace(
        relation=relation,
        anchor=knowledge.anchor(finding.kind, relation, finding.method, finding.concept),
        specimen=finding.specimen if any(each.label == finding.specimen for each in extraction.specimens) else None,
    )
