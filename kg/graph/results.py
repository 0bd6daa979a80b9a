"""What stands for each tumor of a case. The graph has it as the tumor's direct edges, and cohorts query it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from kg.case.facts import stands
from kg.graph.genes import gene_changes
from kg.graph.statements import has_own_term
from kg.knowledge.vocabulary import Concept, Vocabulary
from kg.model import Assertion, Case, Field, Finding, Kind, Role, Test, Tumor

Value = str | int | float
Result = tuple[str, Value]  # an edge and where it leads

# Found, not found and uncertain, for each thing that a marker is tested for.
MARKER_EDGES = {
    Test.EXPRESSION: ("positive", "negative", "equivocal"),
    Test.MUTATION: ("mutated", "notMutated", "possiblyMutated"),
    Test.AMPLIFICATION: ("amplified", "notAmplified", "possiblyAmplified"),
    Test.REARRANGEMENT: ("rearranged", "notRearranged", "possiblyRearranged"),
    Test.DELETION: ("deleted", "notDeleted", "possiblyDeleted"),
    Test.METHYLATION: ("methylated", "notMethylated", "possiblyMethylated"),
}
# The edges that lead to terms. The others lead to literals.
TERM_EDGES = frozenset(("present", "absent", "possible", "history", "diagnosis", "arisesIn", "sampledFrom")).union(
    *MARKER_EDGES.values()
)
_ASSERTIONS = (Assertion.PRESENT, Assertion.ABSENT, Assertion.POSSIBLE)
_MARKER_FIELDS = ("er", "pr", "her2")
_CANCER = "malignant neoplasm"
# "No lymphovascular invasion" is not "no invasion", so these edges lead to no ancestors.
_EXACT = frozenset(("absent", "diagnosis", *(edges[1] for edges in MARKER_EDGES.values())))
_SPREAD = "lymph node metastasis"
_STEM = re.compile(r"[TNM](?:\d|is|a)|IV|I+|0")


class Doubt(IntEnum):
    NONE = 0
    WHOSE = 1  # the report doesn't say which of its tumors this is about
    CONTRADICTED = 2  # the report also gives the opposite result


class Scope(NamedTuple):
    """A tumor, or a report that has none: what all the criteria of a cohort must hold of."""

    tumor: int  # counted from 1; 0 for the report itself
    results: dict[Result, list[int]]  # each with its evidence, as indexes of findings
    stated: list[Result]  # the terms that the report names, without the broader ones that follow
    doubts: dict[Result, Doubt]


def scopes_of(case: Case, vocabulary: Vocabulary) -> list[Scope]:
    shared = _shared(case)
    if not case.tumors:
        return [_scope(0, None, case, shared, vocabulary)]
    return [_scope(number, tumor, case, shared, vocabulary) for number, tumor in enumerate(case.tumors, 1)]


def quantity_edge(measure: str, marker: str) -> str:
    """A marker's `percent` or its score (`value`). The graph has these on the finding, behind `dpo:quantified`."""
    return f"{measure} {marker}"


def _shared(case: Case) -> list[int]:
    """What holds for every tumor of the report: history, and findings about no tumor, background markers aside."""
    taken = {index for tumor in case.tumors for index in tumor.findings}
    return [
        index
        for index, finding in enumerate(case.findings)
        if finding.assertion is Assertion.HISTORY or not (index in taken or _is_background_marker(finding))
    ]


def _is_background_marker(finding: Finding) -> bool:
    return finding.kind is Kind.MARKER and finding.subject is not None and finding.subject.role is Role.BACKGROUND


def _scope(number: int, tumor: Tumor | None, case: Case, shared: list[int], vocabulary: Vocabulary) -> Scope:
    own, fields = (tumor.findings, tumor.fields) if tumor else ((), case.fields)
    stated: dict[Result, list[int]] = defaultdict(list)
    literals: dict[Result, list[int]] = defaultdict(list)
    for index in (*own, *shared):
        finding = case.findings[index]
        if _is_result(finding):
            stated[_edge(finding), finding.concept or ""].append(index)
            for change in gene_changes(finding, vocabulary):
                stated[change].append(index)
        for result in _literals(finding):
            literals[result].append(index)
    _settle_receptors(stated, fields, case.findings)
    if tumor:
        stated.update(_identity(tumor, case, stated))
        for result, evidence in _nodal_spread(tumor, vocabulary):
            stated[result] += evidence
        literals["origin", tumor.origin] = stated["diagnosis", tumor.concept]
        if tumor.behavior:
            literals["behavior", tumor.behavior] = stated["diagnosis", tumor.concept]
    for site, evidence in _specimen_sites(tumor, case):
        stated["sampledFrom", site] += evidence
    results = _with_ancestors(stated, set(own), vocabulary)
    results |= literals | dict(_field_results(fields, case.findings))
    named = [result for result in stated if result in results]
    return Scope(number, results, named, _doubts(results, named, set(tumor.unsure if tumor else ())))


def _is_result(finding: Finding) -> bool:
    if finding.assertion is Assertion.HISTORY:
        return has_own_term(finding) and not finding.status
    return has_own_term(finding) and stands(finding) and finding.assertion is not Assertion.UNSTATED


def _edge(finding: Finding) -> str:
    if finding.kind is Kind.MARKER and finding.assertion in _ASSERTIONS:
        return MARKER_EDGES[finding.test or Test.EXPRESSION][_ASSERTIONS.index(finding.assertion)]
    return finding.assertion


def _literals(finding: Finding) -> Iterator[Result]:
    if finding.kind is Kind.MARKER and finding.concept:
        # "HER2 2+, not amplified" is one finding, whose score is still the stain's.
        percent = finding.percent if finding.test in (None, Test.EXPRESSION) else None
        for measure, value in (("percent", percent), ("value", finding.value)):
            if value is not None and finding.assertion in _ASSERTIONS and stands(finding):
                yield quantity_edge(measure, finding.concept), value
    is_group = finding.kind is Kind.STAGE and str(finding.value)[0] not in "TNM"
    if is_group and finding.assertion is Assertion.PRESENT and stands(finding):
        yield from (("classified", f"stage {wider}") for wider in _widenings(str(finding.value)))


def _settle_receptors(stated: dict[Result, list[int]], fields: dict[str, Field], findings: Sequence[Finding]) -> None:
    """A field has weighed a marker's results against each other: HER2 2+ that is amplified is positive.

    Where the opposite result has as much behind it, both stay, and a hit on either is flagged.
    """
    for field in (fields[name] for name in _MARKER_FIELDS if name in fields):
        alike = {(findings[index].test, findings[index].section) for index in field.evidence}
        for marker in filter(None, (findings[index].concept for index in field.evidence)):
            for edge in MARKER_EDGES[Test.EXPRESSION]:
                rivals = [n for n in stated.pop((edge, marker), ()) if (findings[n].test, findings[n].section) in alike]
                if {edge, field.value} == {"positive", "negative"} and len(rivals) >= len(field.evidence):
                    stated[edge, marker] = rivals
            stated[str(field.value), marker] = list(field.evidence)


def _identity(tumor: Tumor, case: Case, stated: dict[Result, list[int]]) -> Iterator[tuple[Result, list[int]]]:
    """A diagnosis also counts under the tumor's name, which its site may have narrowed."""
    mentions = [
        index
        for index in tumor.findings
        if case.findings[index].kind is Kind.DIAGNOSIS and case.findings[index].assertion is Assertion.PRESENT
    ]
    yield ("diagnosis", tumor.concept), mentions
    if mentions and ("present", tumor.concept) not in stated:
        yield ("present", tumor.concept), mentions
    if tumor.site:
        yield ("arisesIn", tumor.site), list(tumor.fields["site"].evidence) if "site" in tumor.fields else []


def _nodal_spread(tumor: Tumor, vocabulary: Vocabulary) -> Iterator[tuple[Result, list[int]]]:
    """Most reports state a lymph node metastasis only as a count or as pN. N1c is a deposit outside any node."""
    if _SPREAD not in vocabulary.concepts or vocabulary.is_a(tumor.concept, "hematolymphoid neoplasm"):
        return
    count, category = tumor.fields.get("nodes_positive"), tumor.fields.get("pn")
    if count and count.value:
        yield ("present", _SPREAD), list(count.evidence)
    elif category and str(category.value)[:2] != "N0":
        if not count and category.value != "N1c":
            yield ("present", _SPREAD), list(category.evidence)
    elif field := count or category:
        yield ("absent", _SPREAD), list(field.evidence)


def _specimen_sites(tumor: Tumor | None, case: Case) -> Iterator[tuple[str, list[int]]]:
    for part in case.specimens:
        if part.site and (not tumor or part.label in tumor.specimens or len(case.specimens) == 1):
            naming = (n for n, f in enumerate(case.findings) if f.concept == part.site and f.start >= part.start)
            yield part.site, [first] if (first := next(naming, None)) is not None else []


def _broader(concept: Concept, beside: Iterable[Concept]) -> frozenset[str]:
    """An astrocytoma is a cancer, unless the report also names a kind of it that is none: pilocytic astrocytoma."""
    if concept.behavior != "malignant" or _CANCER in concept.ancestors:
        return concept.ancestors
    milder = any(concept.label in other.ancestors and other.behavior != "malignant" for other in beside)
    return concept.ancestors if milder else concept.ancestors | {_CANCER}


def _with_ancestors(stated: dict[Result, list[int]], own: set[int], vocabulary: Vocabulary) -> dict[Result, list[int]]:
    results: dict[Result, list[int]] = defaultdict(list)
    for (edge, label), evidence in stated.items():
        beside = (vocabulary.concepts[str(other)] for its_edge, other in stated if its_edge == edge)
        for term in (label,) if edge in _EXACT else _broader(vocabulary.concepts[str(label)], beside):
            results[edge, term] += evidence
    for edge, term in [result for result in results if result[0] in ("absent", "possible")]:
        if not (found := results.get(("present", term))):
            continue
        # A carcinoma whose other part is "negative for carcinoma" has one, and so has one that may be of a subtype.
        # Only the tumor's own "no necrosis" outweighs necrosis elsewhere in the report.
        if edge == "possible":
            overruled = (edge, term) not in stated
        else:
            overruled = own.isdisjoint(results[edge, term]) or not own.isdisjoint(found)
        if overruled:
            del results[edge, term]
    return dict(results)


def _field_results(fields: dict[str, Field], findings: Sequence[Finding]) -> Iterator[tuple[Result, list[int]]]:
    """The fields, and the stages and grades again with the prefix or the system that gives them their meaning."""
    for name, (value, evidence) in fields.items():
        yield (name, value), list(evidence)
        systems = {findings[index].system or "" for index in evidence}
        if name in ("pt", "pn", "pm"):
            prefix = "".join(letter for letter in "yr" if any(letter in system for system in systems))
            yield from ((("classified", f"{prefix}p{wider}"), list(evidence)) for wider in _widenings(str(value)))
        elif name == "grade":
            yield from ((("classified", f"{system} {value}"), list(evidence)) for system in sorted(systems - {""}))


def _widenings(category: str) -> Iterable[str]:
    """T1b1 is also T1b and T1."""
    stem = found[0] if (found := _STEM.match(category)) else category
    return dict.fromkeys((category, stem + category[len(stem) :].rstrip("12"), stem))


def _doubts(results: dict[Result, list[int]], named: list[Result], unsure: set[int]) -> dict[Result, Doubt]:
    doubts = {
        result: Doubt.WHOSE for result, found in (results.items() if unsure else ()) if found and unsure >= set(found)
    }
    for found, not_found, _ in MARKER_EDGES.values():
        for edge, marker in named:
            if edge == not_found and (found, marker) in results:
                doubts[found, marker] = doubts[edge, marker] = Doubt.CONTRADICTED
    return doubts
