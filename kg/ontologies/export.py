"""The ontology and the vocabulary as one OWL 2 DL file."""

from collections.abc import Iterator

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse, serialize

from kg.graph.names import OWL, PREFIXES, RDF, RDFS, SKOS
from kg.knowledge.ontology import DPO, DPV

FORMATS = {"owl": RdfFormat.RDF_XML, "ttl": RdfFormat.TURTLE}

_TYPE, _BROADER = NamedNode(f"{RDF}type"), NamedNode(f"{SKOS}broader")
_ANNOTATIONS = ("prefLabel", "altLabel", "notation")


def as_owl(quads: bytes) -> list[Triple]:
    """From the ontology's graph. There a concept is an individual; here it is also a class of the same name."""
    triples = [quad.triple for quad in parse(quads, RdfFormat.N_QUADS) if quad.predicate.value != f"{DPO}isA"]
    concepts = {
        each.subject for each in triples if each.object == NamedNode(f"{SKOS}Concept") and each.predicate == _TYPE
    }
    concepts = {each for each in concepts if isinstance(each, NamedNode) and each.value.startswith(DPV)}
    below = [each for each in triples if each.predicate == _BROADER]
    triples += (
        Triple(each, _TYPE, NamedNode(OWL + kind)) for each in concepts for kind in ("Class", "NamedIndividual")
    )
    triples += (Triple(each.subject, NamedNode(f"{RDFS}subClassOf"), each.object) for each in below)
    triples += _declarations()
    triples += _disjoint(sorted(concepts - {each.subject for each in below}, key=str))
    # The type comes first, and so names each element of RDF/XML.
    return sorted(set(triples), key=lambda each: (str(each.subject), each.predicate != _TYPE, str(each)))


def class_tree(triples: list[Triple]) -> list[Triple]:
    """Without the concepts as individuals: HermiT would test each of them against each class, for many minutes."""
    return [
        each
        for each in triples
        if not str(each.subject).startswith(f"<{DPV}")
        or each.predicate.value in (f"{RDFS}subClassOf", f"{OWL}disjointWith")
        or each.object == NamedNode(f"{OWL}Class")
    ]


def written(triples: list[Triple], form: str) -> bytes:
    return (serialize(triples, format=FORMATS[form], prefixes=PREFIXES | {"owl": OWL}) or b"") + b"\n"


def _declarations() -> Iterator[Triple]:
    for name in _ANNOTATIONS:
        yield Triple(NamedNode(SKOS + name), _TYPE, NamedNode(f"{OWL}AnnotationProperty"))
    for name in ("broader", "related"):
        yield Triple(NamedNode(SKOS + name), _TYPE, NamedNode(f"{OWL}ObjectProperty"))


def _disjoint(roots: list[NamedNode | BlankNode | Triple]) -> Iterator[Triple]:
    """No concept is of two kinds."""
    for at, root in enumerate(roots):
        yield from (Triple(root, NamedNode(f"{OWL}disjointWith"), other) for other in roots[:at])
