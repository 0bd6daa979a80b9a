"""A finding from what a curator entered, and a corrected report as labelled data."""

import re
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from kg.cohorts.suggestions import near_terms
from kg.errors import EditError
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Case, Finding, Kind, Origin, Role, Status, Subject, Test

_KIND_OF_TERM = {"cell": Kind.FEATURE} | {
    name: Kind(name) for name in ("diagnosis", "feature", "marker", "site", "procedure")
}
_STAGE = r"T(?:[0-4]|is|a)(?:mi|[a-e]\d?)?|N[0-3](?:mi|[a-c])?|M[01][a-d]?|(?:IV|I{1,3}|0)(?:[A-D]\d?)?"
# For each kind that has a value: its form, and an example. No other text can get into the graph this way.
VALUES = {
    Kind.SIZE: (r"\d{1,4}(?:\.\d{1,3})?", "25, in millimeters"),
    Kind.NODES: (r"\d{1,3}/(?:\d{1,3}|\?)|\?/\d{1,3}", "2/12"),
    Kind.STAGE: (_STAGE, "T2a, N1, M0 or IIB"),
    Kind.GRADE: (r"G[1-4]|low|intermediate|high|[1-5]\+[1-5]|[2-9]|10", "G2, high or 3+4"),
    Kind.MARKER: (r"(?:0|[1-3]\+)?", "2+"),
}  # fmt: skip
_TERMLESS = (Kind.SIZE, Kind.NODES, Kind.MARGIN, Kind.STAGE, Kind.GRADE)
_LABELLED = {Kind.DIAGNOSIS: "observation", Kind.FEATURE: "observation"} | {
    kind: kind.value for kind in (Kind.MARKER, *_TERMLESS)
}


class _Fields(msgspec.Struct, forbid_unknown_fields=True):
    start: int | UnsetType = UNSET
    end: int | UnsetType = UNSET
    kind: Kind | UnsetType = UNSET
    assertion: Assertion | UnsetType = UNSET
    concept: str | None | UnsetType = UNSET
    value: str | float | None | UnsetType = UNSET
    percent: float | None | UnsetType = UNSET
    test: Test | None | UnsetType = UNSET
    measures: Literal["tumor", "margin", "depth", "other"] | None | UnsetType = UNSET
    origin: Origin | None | UnsetType = UNSET
    specimen: str | None | UnsetType = UNSET
    status: Literal["superseded", "pending", "relative", "earlier negative"] | None | UnsetType = UNSET
    role: Role | None | UnsetType = UNSET  # of the cells that carry it


def revised(old: Finding | None, fields: Mapping[str, Any], text: str, case: Case, vocabulary: Vocabulary) -> Finding:
    """The old finding with these fields, or a new one."""
    try:
        entered = msgspec.structs.asdict(msgspec.convert(fields, _Fields))
    except msgspec.ValidationError as error:
        raise EditError(f"not the fields of a finding: {error}") from None
    given = {name: value for name, value in entered.items() if value is not UNSET}
    start, end = given.get("start", old.start if old else 0), given.get("end", old.end if old else 0)
    if not 0 <= start < end <= len(text) or not text[start:end].strip():
        raise EditError(f"start and end must enclose some of the text, which has {len(text):,} characters")
    if given.get("concept"):
        given["concept"] = _label(given["concept"], vocabulary)
    kind = _kind(old, given, vocabulary)
    role = given.pop("role", UNSET)
    if given.get("status"):
        given["status"] = Status(given["status"])
    finding = old if old and old.kind is kind else _blank(kind, start, end, case)._replace(**_kept(old))
    if "assertion" in given and given["assertion"] is not finding.assertion:
        finding = finding._replace(cue=None, relation=None, status=None)
    if finding.status is Status.REJECTED:
        finding = finding._replace(status=None)
    given.update(kind=kind, start=start, end=end, correction=None)
    finding = finding._replace(**given)
    if role is not UNSET and (role or finding.subject):
        finding = finding._replace(subject=(finding.subject or Subject(start, end, None))._replace(role=role))
    return _checked(finding, case, old)


def _label(spelling: str, vocabulary: Vocabulary) -> str:
    if concept := vocabulary.find(spelling):
        return concept.label
    near = " or ".join(f"“{label}”" for label in near_terms(spelling, vocabulary))
    raise EditError(f"the vocabulary has no such term; {f'did you mean {near}?' if near else 'add it first'}")


def _kind(old: Finding | None, given: dict[str, Any], vocabulary: Vocabulary) -> Kind:
    """A term decides the kind, unless it only says what a margin or a grade is about."""
    kind: Kind | None = given.get("kind") or (old.kind if old else None)
    concept = given.get("concept", old and old.concept)
    if kind in _TERMLESS and ("kind" in given or concept == (old and old.concept)):
        return kind
    if not concept:
        raise EditError(f"a finding needs a term of the vocabulary, or else a kind out of {', '.join(_TERMLESS)}")
    if old and concept == old.concept and kind is old.kind:
        return old.kind
    if not (kind := _KIND_OF_TERM.get(vocabulary.concepts[concept].kind)):
        raise EditError(f"“{concept}” is a test method, which is no finding")
    return kind


def _kept(old: Finding | None) -> dict[str, Any]:
    return {name: getattr(old, name) for name in ("assertion", "specimen", "section", "status")} if old else {}


def _blank(kind: Kind, start: int, end: int, case: Case) -> Finding:
    """In the part and the section of the nearest finding on its left."""
    near = max((each for each in case.findings if each.start <= start), key=lambda each: each.start, default=None)
    where = {"specimen": near.specimen, "section": near.section} if near else {}
    defaults = {Kind.MARKER: {"test": Test.EXPRESSION}, Kind.SIZE: {"measures": "tumor"}}.get(kind, {})
    return Finding(kind, Assertion.PRESENT, start, end)._replace(**where, **defaults)  # type: ignore[arg-type]


def _checked(finding: Finding, case: Case, old: Finding | None) -> Finding:
    kind, value = finding.kind, finding.value
    if finding.specimen and all(each.label != finding.specimen for each in case.specimens):
        raise EditError("the report has no such part")
    if finding.percent is not None and not (kind is Kind.MARKER and 0 <= finding.percent <= 100):
        raise EditError("a percent is a marker's, and from 0 to 100")
    if old and (old.kind, old.value) == (kind, value):
        return finding
    if kind not in VALUES:
        if value not in (None, ""):
            raise EditError(f"a {kind} has no value")
        return finding._replace(value=None)
    form, instance = VALUES[kind]
    written = f"{value:g}" if isinstance(value, float) else (value or "").strip()
    if not re.fullmatch(form, written, re.ASCII):
        raise EditError(f"the value of a {kind} finding is such as {instance}")
    if kind is Kind.NODES and "?" not in written and int(written.split("/")[0]) > int(written.split("/")[1]):
        raise EditError("more nodes are positive than were examined")
    system = (
        "Gleason"
        if kind is Kind.GRADE and written[0].isdigit()
        else None
        if finding.system == "Gleason"
        else finding.system
    )
    qualifiers = () if kind is Kind.NODES and "uncounted" in finding.qualifiers else finding.qualifiers
    return finding._replace(
        value=float(written) if kind is Kind.SIZE else written or None, system=system, qualifiers=qualifiers
    )


def as_gold(report_id: str, text: str, case: Case) -> dict[str, Any]:
    """The facts that a curator made or fixed are marked `corrected`; the others are the reader's own."""
    facts = []
    for finding in case.findings:
        if (
            finding.kind in _LABELLED
            and finding.assertion is not Assertion.UNSTATED
            and finding.status is not Status.REJECTED
        ):
            fact = {
                "kind": _LABELLED[finding.kind],
                "assertion": finding.assertion.value,
                "start": finding.start,
                "end": finding.end,
            }
            details = {
                "value": finding.value if finding.kind in _TERMLESS else None,
                "measures": finding.measures,
                "concept": finding.concept,
                "corrected": bool(finding.correction) or None,
            }
            facts.append(fact | {name: value for name, value in details.items() if value is not None})
    return {"id": report_id, "text": text, "window": [0, len(text)], "facts": facts}
