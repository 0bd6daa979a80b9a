"""A case as the quads of its report's named graph. Apart from the id, they hold none of the report's text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from kg.graph.aliases import with_stable_iris
from kg.graph.names import TYPE, XSD, dpo, dpv, literal, pathologist_iri, patient_iri, report_iri
from kg.graph.results import TERM_EDGES, Scope, scopes_of
from kg.graph.statements import Statement, finding_statements, term_of
from kg.knowledge.ontology import Ontology
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Case, Field, Finding, Kind, Report, Specimen, Tumor

_HAS_FINDING, _SPECIMEN = dpo("hasFinding"), dpo("specimen")


@dataclass(frozen=True)
class Projection:
    vocabulary: Vocabulary
    ontology: Ontology
    patient_key: bytes

    def quads(self, report: Report, case: Case, scopes: list[Scope] | None = None) -> bytes:
        """N-Quads, written as text because that is several times faster than building terms."""
        graph = _Graph(report_iri(report.id))
        terms = _terms(case)
        nodes = {index: graph.node(str(index + 1)) for index in terms}
        graph.say(graph.name, self._heading(report))
        for specimen in case.specimens:
            graph.say(graph.name, [(dpo("hasSpecimen"), graph.specimen(specimen.label))])
            graph.say(graph.specimen(specimen.label), _specimen_statements(specimen))
        graph.say(graph.name, [(_HAS_FINDING, node) for node in nodes.values()])
        for index, node in nodes.items():
            finding = case.findings[index]
            statements = list(finding_statements(finding, terms[index], self.ontology))
            if finding.specimen:
                statements.append((_SPECIMEN, graph.specimen(finding.specimen)))
            graph.say(node, statements)
        for number, tumor in enumerate(case.tumors, 1):
            node = graph.node(f"tumor{number}")
            graph.say(graph.name, [(dpo("hasTumor"), node)])
            graph.say(node, _tumor_statements(tumor, graph, nodes))
            graph.say_of_each([nodes[index] for index in tumor.findings if index in nodes], dpo("about"), node)
        if case.tumors:
            graph.say(graph.name, [(dpo("mainTumor"), graph.node("tumor1"))])
        for scope in scopes or scopes_of(case, self.vocabulary):
            node = graph.node(f"tumor{scope.tumor}") if scope.tumor else graph.name
            fields = case.tumors[scope.tumor - 1].fields if scope.tumor else case.fields
            graph.say(graph.name, [(dpo("scope"), node)])
            graph.say(node, _scope_statements(scope, fields, nodes))
        return with_stable_iris(graph.text(), self.vocabulary.aliases).encode()

    def _heading(self, report: Report) -> Iterator[Statement]:
        yield TYPE, dpo("Report")
        yield dpo("id"), literal(report.id)
        if report.patient:
            yield dpo("patient"), f"<{patient_iri(report.patient, self.patient_key)}>"
        if report.date:
            yield dpo("date"), f"{literal(report.date)}^^<{XSD}date>"
        if report.pathologist:
            yield dpo("signedBy"), f"<{pathologist_iri(report.pathologist, self.patient_key)}>"
        for name, value in (("sex", report.sex), ("age", report.age), ("reportStatus", report.status)):
            if value is not None:
                yield dpo(name), literal(value)


class _Graph:
    def __init__(self, iri: str) -> None:
        self._iri = iri
        self._lines: list[str] = []
        self.name = f"<{iri}>"

    def node(self, fragment: str) -> str:
        return f"<{self._iri}#{fragment}>"

    def specimen(self, label: str | None) -> str:
        return self.node(_fragment(label))

    def say(self, subject: str, statements: Iterable[Statement]) -> None:
        graph = self.name
        self._lines += [f"{subject} {predicate} {value} {graph} .\n" for predicate, value in statements]

    def say_of_each(self, subjects: list[str], predicate: str, value: str) -> None:
        rest = f" {predicate} {value} {self.name} .\n"
        self._lines += [subject + rest for subject in subjects]

    def text(self) -> str:
        return "".join(self._lines)


@lru_cache(maxsize=256)
def _fragment(label: str | None) -> str:
    fragment = quote(label or "", safe="")
    return fragment if fragment[:1].isupper() else f"part{fragment}"  # bare numbers are taken by the findings


def _terms(case: Case) -> dict[int, str]:
    """The findings that get a node, by index, with their terms.

    The store bounds ingest, so two kinds get none unless a field rests on them: the sizes of specimens and
    organs, and a site or a procedure that the same specimen has named before.
    """
    every_fields = (case.fields, *(tumor.fields for tumor in case.tumors))
    evidence = {index for fields in every_fields for field in fields.values() for index in field.evidence}
    named: set[Finding] = set()
    terms = {}
    for index, finding in enumerate(case.findings):
        needless = finding.kind is Kind.SIZE and finding.measures in (None, "other")
        if finding.kind in (Kind.SITE, Kind.PROCEDURE):
            gist = finding._replace(start=0, end=0, value=None, section=None, cue=None, relation=None)
            needless = gist in named
            named.add(gist)
        if (not needless or index in evidence) and (term := term_of(finding)):
            terms[index] = term
    return terms


def _scope_statements(scope: Scope, fields: dict[str, Field], nodes: dict[int, str]) -> Iterator[Statement]:
    for (edge, value), evidence in scope.results.items():
        if edge in TERM_EDGES:
            yield dpo(edge), dpv(value)
        elif " " in edge:
            yield from ((dpo("quantified"), nodes[index]) for index in evidence)
        else:
            yield dpo(edge), literal(value)
    for name, field in fields.items():
        yield from ((dpo(f"{name}_evidence"), nodes[index]) for index in field.evidence if index in nodes)


def _specimen_statements(specimen: Specimen) -> Iterator[Statement]:
    yield TYPE, dpo("Specimen")
    if specimen.label:
        yield dpo("part"), literal(specimen.label)
    if specimen.site:
        yield dpo("takenFrom"), dpv(specimen.site)
    if specimen.side:
        yield dpo("side"), literal(specimen.side)
    if specimen.procedure:
        yield dpo("takenBy"), dpv(specimen.procedure)


def _tumor_statements(tumor: Tumor, graph: _Graph, nodes: dict[int, str]) -> Iterator[Statement]:
    yield TYPE, dpo("Tumor")
    if tumor.site:
        yield dpo("primarySite"), dpv(tumor.site)
    for label in tumor.specimens:
        yield dpo("specimen"), graph.specimen(label)
    for index in tumor.unsure:
        if index in nodes:
            yield dpo("unsureOf"), nodes[index]
