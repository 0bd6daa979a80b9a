"""The direct edges of a tumor: its fields, and the results that stand for it. Cohorts query these."""

from collections.abc import Iterable, Iterator, Sequence

from kg.case.phases import stands
from kg.graph.names import dpo, dpv, literal
from kg.graph.statements import Statement, has_own_term
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Field, Finding, Kind, Test

_ASSERTIONS = (Assertion.PRESENT, Assertion.ABSENT, Assertion.POSSIBLE)
_MARKER_EDGES = {
    Test.EXPRESSION: ("positive", "negative", "equivocal"),
    Test.MUTATION: ("mutated", "notMutated", "possiblyMutated"),
    Test.AMPLIFICATION: ("amplified", "notAmplified", "possiblyAmplified"),
    Test.REARRANGEMENT: ("rearranged", "notRearranged", "possiblyRearranged"),
    Test.DELETION: ("deleted", "notDeleted", "possiblyDeleted"),
    Test.METHYLATION: ("methylated", "notMethylated", "possiblyMethylated"),
}
_EXPRESSION = _MARKER_EDGES[Test.EXPRESSION]
_MARKER_FIELDS = ("er", "pr", "her2")

# "No lymphovascular invasion" is not "no invasion", so these edges lead to no ancestors.
_NEGATIVE = frozenset(("absent", *(edges[1] for edges in _MARKER_EDGES.values())))


def standing_results(
    holding: Iterable[Finding], fields: dict[str, Field], findings: Sequence[Finding], vocabulary: Vocabulary
) -> Iterator[Statement]:
    """The edges for the findings that hold of a tumor. `findings` are the whole case's, which its fields point at."""
    results = {(_edge(finding), finding.concept or "") for finding in holding if _is_result(finding)}
    # A field has weighed a marker's results against each other: HER2 2+ that is amplified is positive.
    for field in (fields[name] for name in _MARKER_FIELDS if name in fields):
        for marker in filter(None, (findings[index].concept for index in field.evidence)):
            results -= {(edge, marker) for edge in _EXPRESSION}
            results.add((str(field.value), marker))
    for edge, label in sorted(results):
        for ancestor in (label,) if edge in _NEGATIVE else sorted(vocabulary.concepts[label].ancestors):
            yield dpo(edge), dpv(ancestor)


def field_statements(fields: dict[str, Field], nodes: dict[int, str]) -> Iterator[Statement]:
    for name, field in fields.items():
        yield dpo(name), literal(field.value)
        for index in field.evidence:
            if index in nodes:
                yield dpo(f"{name}_evidence"), nodes[index]


def _is_result(finding: Finding) -> bool:
    if finding.assertion is Assertion.HISTORY:
        return has_own_term(finding) and not finding.status
    return has_own_term(finding) and stands(finding) and finding.assertion is not Assertion.UNSTATED


def _edge(finding: Finding) -> str:
    if finding.kind is Kind.MARKER and finding.assertion in _ASSERTIONS:
        return _MARKER_EDGES[finding.test or Test.EXPRESSION][_ASSERTIONS.index(finding.assertion)]
    return finding.assertion
