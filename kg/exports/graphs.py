"""The store's quads as RDF files, and as the graphs of rdflib and networkx."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import IO, TYPE_CHECKING, Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Store, serialize

from kg.graph.labels import quads_about, revisions
from kg.graph.names import ONTOLOGY_GRAPH, PREFIXES, XSD, report_iri

if TYPE_CHECKING:
    import networkx
    import rdflib

RDF_FORMATS = {"nquads": RdfFormat.N_QUADS, "trig": RdfFormat.TRIG, "jsonld": RdfFormat.JSON_LD}
_NUMBERS = {f"{XSD}integer": int, f"{XSD}decimal": Decimal}


def quads(store: Store, reports: Sequence[str], *, ontology: bool) -> Iterator[Quad]:
    """Graph by graph, so that TriG and JSON-LD name each only once."""
    for graph in (*([ONTOLOGY_GRAPH] if ontology else []), *map(report_iri, reports)):
        yield from store.quads_for_pattern(None, None, None, NamedNode(graph))
    for graph in sorted(revisions(store)):
        yield from quads_about(store, graph, reports)


def write_rdf(chosen: Iterable[Quad], form: str, file: IO[bytes]) -> None:
    # JSON-LD is written with whole IRIs, and so needs no context.
    serialize(chosen, file, RDF_FORMATS[form], prefixes=PREFIXES if form == "trig" else None)


def as_rdflib(chosen: Iterable[Quad]) -> rdflib.Dataset:
    import rdflib

    dataset = rdflib.Dataset(default_union=True)
    for prefix, namespace in PREFIXES.items():
        dataset.bind(prefix, namespace)
    terms: dict[object, Any] = {}
    graphs: dict[object, rdflib.Graph] = {}

    def term(node: Any) -> Any:
        if (found := terms.get(node)) is None:
            if isinstance(node, Literal):
                plain = node.language or node.datatype.value == f"{XSD}string"
                found = rdflib.Literal(node.value, node.language, None if plain else node.datatype.value)
            else:
                found = (rdflib.BNode if isinstance(node, BlankNode) else rdflib.URIRef)(node.value)
            terms[node] = found
        return found

    for subject, predicate, value, name in chosen:
        if name not in graphs:
            graphs[name] = dataset.graph(term(name))
        dataset.store.add((term(subject), term(predicate), term(value)), graphs[name])
    return dataset


def as_networkx(chosen: Iterable[Quad]) -> networkx.MultiDiGraph[str]:
    """Resources are nodes, and an edge's key is its predicate. Types and literals are a node's attributes."""
    import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    names: dict[object, str] = {}

    def name(node: Any) -> str:
        if node not in names:
            short = (f"{p}:{node.value[len(iri) :]}" for p, iri in PREFIXES.items() if node.value.startswith(iri))
            names[node] = next(short, node.value)
        return names[node]

    for subject, predicate, value, _ in chosen:
        node, key = name(subject), name(predicate).partition(":")[2]
        if not isinstance(value, Literal) and key != "type":
            graph.add_edge(node, name(value), key)
            continue
        plain = _NUMBERS.get(value.datatype.value, str)(value.value) if isinstance(value, Literal) else name(value)
        graph.add_node(node)
        known = graph.nodes[node].get(key)
        plain = float(plain) if isinstance(plain, Decimal) else plain
        graph.nodes[node][key] = plain if known is None else f"{known}|{plain}"
    return graph
