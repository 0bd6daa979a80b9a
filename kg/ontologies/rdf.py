"""OWL classes and SKOS concepts, in RDF/XML, OWL/XML, Turtle, N-Triples or JSON-LD."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyoxigraph
from lxml import etree
from pyoxigraph import Literal, RdfFormat

from kg.errors import OntologyError
from kg.graph.names import OWL, RDF, RDFS, SKOS
from kg.ontologies.terms import Term, term_id

_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_BASE = "http://pathkg.invalid/file"  # for relative IRIs
_TERMS = {f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept"}
_PART_OF = ("BFO_0000050", "part_of")
_SENSES = {
    predicate: sense
    for sense, predicates in {
        "type": (f"{RDF}type",),
        "preferred": (f"{SKOS}prefLabel", f"{_XL}prefLabel"),
        "label": (f"{RDFS}label",),
        "synonym": (f"{SKOS}altLabel", f"{SKOS}hiddenLabel", f"{_XL}altLabel", f"{_OBO}hasExactSynonym", f"{_NCIT}P90"),
        "form": (f"{_XL}literalForm",),
        "code": (f"{SKOS}notation", f"{SKOS}exactMatch", f"{_OBO}hasDbXref"),
        "parent": (f"{RDFS}subClassOf", f"{SKOS}broader"),
        "child": (f"{SKOS}narrower",),
        "obsolete": (f"{OWL}deprecated",),
        "equivalent": (f"{OWL}equivalentClass",),
        "all of": (f"{OWL}intersectionOf",),
        "first": (f"{RDF}first",),
        "rest": (f"{RDF}rest",),
        "property": (f"{OWL}onProperty",),
        "some": (f"{OWL}someValuesFrom",),
    }.items()
    for predicate in predicates
}


class _Statement(NamedTuple):
    subject: str
    predicate: str
    value: str
    language: str | None = None


def quads_of(data: bytes, syntax: RdfFormat) -> Iterator[pyoxigraph.Quad]:
    """pyoxigraph loads no remote context, and `plain_xml` leaves it no entity to expand."""
    try:
        data = plain_xml(data)[0] if syntax == RdfFormat.RDF_XML else data.removeprefix(b"\xef\xbb\xbf")
        yield from pyoxigraph.parse(data, syntax, base_iri=_BASE, rename_blank_nodes=True, lenient=True)
    except SyntaxError as error:
        if "LoadDocumentCallback" in str(error):
            raise OntologyError("its @context is a link, and no link is followed; put the context inside") from None
        raise OntologyError(f"not valid {syntax.name}: {error}") from None


def plain_xml(data: bytes) -> tuple[bytes, str]:
    """In UTF-8 and with its own entities filled in, and the name of its root. An outside entity is an error."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, load_dtd=False, remove_comments=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise OntologyError(f"not valid XML, or it needs another file: {error.msg}") from None
    return etree.tostring(root, encoding="utf-8"), str(root.tag)


def read_rdf(data: bytes, syntax: RdfFormat) -> Iterator[Term]:
    said: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value, language in _statements(data, syntax):
        if (sense := _SENSES.get(predicate)) and (language or "en").lower().partition("-")[0] == "en":
            said[subject][sense].append(value)
            if sense == "child":
                said[value]["parent"].append(subject)

    def values(node: str, sense: str) -> list[str]:
        return said[node].get(sense, []) if node in said else []

    def texts(node: str, sense: str) -> list[str]:
        return [text for value in values(node, sense) for text in values(value, "form") or [value]]

    def members(expression: str) -> Iterator[str]:
        """The classes that a defined class is the intersection of."""
        cells = values(expression, "all of")[:1]
        for cell in cells:
            yield from values(cell, "first")
            cells += (rest for rest in values(cell, "rest") if rest not in cells)

    for node, about in said.items():
        if "parent" in about or "child" in about or not _TERMS.isdisjoint(about.get("type", ())):
            labels = texts(node, "preferred") or texts(node, "label")
            above = values(node, "parent")
            above = [*above, *(each for whole in (*above, *values(node, "equivalent")) for each in members(whole))]
            parts = [each for each in above if "".join(values(each, "property")).endswith(_PART_OF)]
            yield Term(
                term_id(node),
                labels[0] if labels else "",
                [*labels[1:], *texts(node, "synonym")],
                list(map(term_id, values(node, "code"))),
                list(map(term_id, above)),
                [term_id(whole) for part in parts for whole in values(part, "some")],
                not {"true", "1"}.isdisjoint(values(node, "obsolete")),
            )


def _statements(data: bytes, syntax: RdfFormat) -> Iterator[_Statement]:
    if syntax == RdfFormat.RDF_XML:
        data, root = plain_xml(data)
        if root == f"{{{OWL}}}Ontology":
            yield from _of_owl_xml(data)
            return
    for quad in quads_of(data, syntax):
        if quad.predicate.value in _SENSES:
            subject, predicate, value = (getattr(term, "value", "") for term in quad.triple)
            yield _Statement(subject, predicate, value, quad.object.language if type(quad.object) is Literal else None)


def _of_owl_xml(data: bytes) -> list[_Statement]:
    """Only owlready2's parser: its `load` would fetch what the file imports."""
    from owlready2.owlxml_2_ntriples import parse

    found: list[_Statement] = []

    def add(subject: object, predicate: str, value: object, kind: object = "") -> None:
        language = str(kind)[1:] if str(kind).startswith("@") else None
        found.append(_Statement(str(subject), predicate, str(value), language))

    try:
        parse(io.BytesIO(data), add, add, default_base=_BASE)
    except Exception as error:  # it has no errors of its own for what it doesn't expect
        raise OntologyError(f"not valid OWL/XML: {error}") from None
    return found
