"""What the node of one finding says."""

from collections.abc import Iterator

from kg.graph.names import TYPE, XSD, dpo, dpv, literal
from kg.knowledge.ontology import Ontology
from kg.model import Assertion, Finding, Kind

Statement = tuple[str, str]  # a predicate and an object

# These kinds have no term in the vocabulary. An individual stands in, so that their assertion is in the predicate too.
_STAND_INS = {Kind.NODES: "nodeCount", Kind.MARGIN: "marginInvolvement", Kind.STAGE: "staging", Kind.GRADE: "grading"}
_SIZES = {"tumor": "tumorSize", "margin": "marginDistance", "depth": "invasionDepth"}
_START, _END, _INTEGER = dpo("start"), dpo("end"), f"^^<{XSD}integer>"
_RESULTS = (Assertion.PRESENT, Assertion.ABSENT, Assertion.POSSIBLE)


def term_of(finding: Finding) -> str | None:
    """What a finding is a finding of; None for one that the vocabulary lacks."""
    if finding.kind is Kind.SIZE:
        return dpo(_SIZES.get(finding.measures or "", "otherSize"))
    if finding.kind in _STAND_INS:
        return dpo(_STAND_INS[finding.kind])
    return dpv(finding.concept) if finding.concept else None


def has_own_term(finding: Finding) -> bool:
    return finding.concept is not None and finding.kind is not Kind.SIZE and finding.kind not in _STAND_INS


def finding_statements(finding: Finding, term: str, ontology: Ontology) -> Iterator[Statement]:
    anchor = ontology.anchors[finding.anchor or ontology.by_kind[finding.kind]]
    yield TYPE, dpo(anchor.name)
    yield dpo(anchor.predicates[Assertion.UNSTATED if finding.status else finding.assertion]), term
    yield _START, f'"{finding.start}"{_INTEGER}'  # too many different ones for the cache of literals
    yield _END, f'"{finding.end}"{_INTEGER}'
    if finding.subject:
        if finding.subject.concept:
            yield dpo(anchor.subject_predicate), dpv(finding.subject.concept)
        if finding.subject.role:
            yield dpo("role"), literal(finding.subject.role)
    if finding.concept and not has_own_term(finding):
        yield dpo("assessedFor"), dpv(finding.concept)
    if finding.site:
        yield dpo("location"), dpv(finding.site)
    if finding.method:
        yield dpo("method"), dpv(finding.method)
    for name in ("status", "test", "system", "origin"):
        if value := getattr(finding, name):
            yield dpo(name), literal(value)
    if finding.correction:
        yield dpo("corrected"), literal(True)
    for qualifier in finding.qualifiers:
        yield dpo("qualifier"), literal(qualifier)
    yield from _values(finding)


def _values(finding: Finding) -> Iterator[Statement]:
    """A value has its own predicate only where it stands, so an earlier biopsy's grade is never a `dpo:value`."""
    stands = not finding.status and (
        finding.assertion in _RESULTS if finding.kind is Kind.MARKER else finding.assertion is Assertion.PRESENT
    )
    value = finding.value if finding.kind is not Kind.SITE else None  # a site's is the weight of a clue, and no fact
    if isinstance(value, int):
        value = float(value)  # as it comes back from the archive
    if not stands:
        if value is not None:
            yield dpo("mentionedValue"), literal(value)
        return
    if finding.percent is not None:
        yield dpo("percent"), literal(float(finding.percent))
    if value is None:
        return
    if finding.kind is Kind.SIZE:
        yield dpo("millimeters"), literal(float(value))
    elif finding.kind is Kind.NODES:
        for name, count in zip(("positiveCount", "examinedCount"), str(value).split("/"), strict=False):
            if count.isdecimal():
                yield dpo(name), literal(int(count))
    else:
        yield dpo("value"), literal(value)
