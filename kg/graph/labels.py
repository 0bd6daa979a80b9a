"""Labels as quads. Each has a graph of its own, so that retraining leaves the reports' graphs alone."""

from collections.abc import Iterable, Iterator
from typing import cast

from pyoxigraph import Literal, NamedNode, Quad, Store

from kg.graph.names import TYPE, XSD, dpo, literal, report_iri
from kg.knowledge.ontology import DPO

# A report's id, its answer, the probability, gold or silver, and the version of the model
Labelled = tuple[str, str | None, float | None, str | None, int | None]

_REVISION, _HAS_LABEL = NamedNode(f"{DPO}labelRevision"), NamedNode(f"{DPO}hasLabel")


def label_graph(number: int) -> str:
    return f"urn:pathkg:label:{number}"


def revisions(store: Store) -> dict[str, int]:
    """The graphs of labels in a store, each with the revision that it shows."""
    found = store.quads_for_pattern(None, _REVISION, None)
    return {graph.value: int(value.value) for graph, _, value, _ in found if isinstance(value, Literal)}


def revision_quad(number: int, revision: int) -> bytes:
    graph = f"<{label_graph(number)}>"
    return f"{graph} {_REVISION} {literal(revision)} {graph} .\n".encode()


def label_quads(number: int, name: str, labelled: Iterable[Labelled]) -> bytes:
    graph, lines = f"<{label_graph(number)}>", []
    for report_id, answer, probability, source, model in labelled:
        node = f"<{report_iri(report_id)}#label-{number}>"
        statements = [
            (TYPE, dpo("Label")),
            (dpo("labelName"), literal(name)),
            (dpo("answer"), literal(answer or "")),
            (dpo("source"), literal(source or "")),
            (dpo("probability"), f'"{probability:.4f}"^^<{XSD}decimal>'),
            *([(dpo("modelVersion"), literal(model))] if model else []),
        ]
        lines.append(f"<{report_iri(report_id)}> {_HAS_LABEL} {node} {graph} .\n")
        lines += (f"{node} {predicate} {value} {graph} .\n" for predicate, value in statements)
    return "".join(lines).encode()


def quads_about(store: Store, graph: str, report_ids: Iterable[str]) -> Iterator[Quad]:
    """What one label's graph says of these reports."""
    for report_id in report_ids:
        for link in store.quads_for_pattern(NamedNode(report_iri(report_id)), _HAS_LABEL, None, NamedNode(graph)):
            yield link
            yield from store.quads_for_pattern(cast(NamedNode, link.object), None, None, NamedNode(graph))
