"""The ontology's graph: the ontology itself, and the vocabulary with its hierarchy."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kg.graph.names import ONTOLOGY_GRAPH, RDFS, SKOS, TYPE, dpo, literal
from kg.graph.statements import Statement
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.ontology import DPO, DPV, ontology_files
from kg.knowledge.vocabulary import Concept

_GRAPH = NamedNode(ONTOLOGY_GRAPH)
_REPLACED_BY = "<http://purl.org/dc/terms/isReplacedBy>"


def version_quad(version: str) -> Quad:
    """Says which pipeline's knowledge the graph holds."""
    return Quad(_GRAPH, NamedNode(f"{DPO}pipelineVersion"), Literal(version), _GRAPH)


def ontology_triples() -> Iterator[Quad]:
    for file in ontology_files():
        yield from parse(file.read_bytes(), RdfFormat.TURTLE, rename_blank_nodes=True)


def ontology_quads(knowledge: Knowledge, version: str) -> bytes:
    lines = [f"{quad.triple} {_GRAPH} .\n" for quad in ontology_triples()]
    return "".join([*lines, *_lines(knowledge, knowledge.vocabulary.concepts, version)]).encode()


def changed_quads(old: Knowledge, new: Knowledge, old_version: str, new_version: str) -> tuple[bytes, bytes]:
    """The quads to remove and those to add, to get from the one's graph to the other's."""
    before, after = old.vocabulary.concepts, new.vocabulary.concepts
    labels = {label for label in before.keys() | after.keys() if before.get(label) != after.get(label)}
    if renamed := {label for label in labels & before.keys() & after.keys() if before[label].name != after[label].name}:
        labels |= {label for label, each in after.items() if renamed & {*each.ancestors, *each.related, *each.marks}}
    was, now = (
        set(_lines(old, labels & before.keys(), old_version)),
        set(_lines(new, labels & after.keys(), new_version)),
    )
    return "".join(was - now).encode(), "".join(now - was).encode()


def _lines(knowledge: Knowledge, labels: Iterable[str], version: str) -> Iterator[str]:
    """All that edits can change, of these concepts."""
    concepts = knowledge.vocabulary.concepts
    yield f"{version_quad(version)} .\n"
    for concept in map(concepts.__getitem__, labels):
        subject = f"<{DPV}{concept.name}>"
        yield from (
            f"{subject} {predicate} {value} {_GRAPH} .\n" for predicate, value in _statements(concept, concepts)
        )
    for alias, name in knowledge.vocabulary.aliases.items():
        yield f"<{DPV}{alias}> {_REPLACED_BY} <{DPV}{name}> {_GRAPH} .\n"
    for name, relation in knowledge.ontology.own.items():
        statements = [(dpo("phrase"), literal(phrase)) for phrase in relation.phrases]
        if name in knowledge.ontology.anchored:
            statements += [(TYPE, dpo("Relation")), (dpo("anchor"), dpo(relation.anchor))]
            statements += [(dpo("syntax"), literal(relation.syntax)), (dpo("asserts"), literal(relation.asserts))]
        yield from (f"{dpo(f'{name}Relation')} {predicate} {value} {_GRAPH} .\n" for predicate, value in statements)


def _statements(concept: Concept, concepts: dict[str, Concept]) -> Iterator[Statement]:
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
        yield from ((predicate, f"<{DPV}{concepts[label].name}>") for label in labels)
