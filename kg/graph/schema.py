"""The ontology's graph: the ontology itself, and the vocabulary with its hierarchy."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kg.graph.names import ONTOLOGY_GRAPH, RDFS, SKOS, TYPE, dpo, dpv, literal
from kg.graph.statements import Statement
from kg.knowledge.ontology import DPO, ontology_files
from kg.knowledge.vocabulary import Concept, Vocabulary

_GRAPH = NamedNode(ONTOLOGY_GRAPH)


def version_quad(version: str) -> Quad:
    """Says which pipeline's knowledge the graph holds."""
    return Quad(_GRAPH, NamedNode(f"{DPO}pipelineVersion"), Literal(version), _GRAPH)


def ontology_triples() -> Iterator[Quad]:
    for file in ontology_files():
        yield from parse(file.read_bytes(), RdfFormat.TURTLE, rename_blank_nodes=True)


def ontology_quads(vocabulary: Vocabulary, version: str) -> bytes:
    lines = [f"{version_quad(version)} .\n"]
    lines += (f"{quad.triple} {_GRAPH} .\n" for quad in ontology_triples())
    for label, concept in vocabulary.concepts.items():
        lines += (f"{dpv(label)} {predicate} {value} {_GRAPH} .\n" for predicate, value in _statements(concept))
    return "".join(lines).encode()


def _statements(concept: Concept) -> Iterator[Statement]:
    yield TYPE, f"<{SKOS}Concept>"
    yield f"<{RDFS}label>", literal(concept.label)
    yield f"<{SKOS}prefLabel>", literal(concept.label)
    yield dpo("kind"), literal(concept.kind)
    if concept.behavior:
        yield dpo("impliesBehavior"), literal(concept.behavior)
    for predicate, texts in ((f"<{SKOS}altLabel>", concept.synonyms), (f"<{SKOS}notation>", concept.codes)):
        yield from ((predicate, literal(text)) for text in texts)
    for predicate, labels in (
        (f"<{SKOS}broader>", concept.parents),
        (f"<{SKOS}related>", concept.related),
        (dpo("isA"), concept.ancestors),
        (dpo("marks"), concept.marks),
    ):
        yield from ((predicate, dpv(label)) for label in labels)
