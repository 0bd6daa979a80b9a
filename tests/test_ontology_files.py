"""Every format gives the same terms, and none reaches the network."""

import json
import select
import socket

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from kg.errors import OntologyError
from kg.ontologies.files import read_terms

OBO = """format-version: 1.2

[Term]
id: ZOO:1
name: carcinoma

[Term]
id: ZOO:2
name: zebra carcinoma ! its stripes
synonym: "Müller's \\"striped\\" carcinoma" EXACT [PMID:1]
synonym: "equine tumor" BROAD []
xref: NCI:C77 {source="x"}
is_a: ZOO:1 ! carcinoma
relationship: part_of ZOO:3

[Term]
id: ZOO:9
name: quagga carcinoma
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
PREFIXES = """@prefix : <http://purl.obolibrary.org/obo/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
OWL = f"""{PREFIXES}:ZOO_1 a owl:Class ; rdfs:label "Karzinom"@de, "carcinoma"@en-GB .
:ZOO_2 a owl:Class ; rdfs:label "zebra carcinoma" ; oio:hasExactSynonym "Müller's \\"striped\\" carcinoma" ;
  oio:hasBroadSynonym "equine tumor" ; oio:hasDbXref "NCI:C77" ;
  owl:equivalentClass [ owl:intersectionOf ( :ZOO_1 [ owl:onProperty :BFO_0000050 ; owl:someValuesFrom :ZOO_3 ] ) ] .
:ZOO_9 a owl:Class ; rdfs:label "quagga carcinoma" ; owl:deprecated true .
"""
SKOS = f"""{PREFIXES}:ZOO_1 a skos:Concept ; xl:prefLabel [ xl:literalForm "carcinoma"@en ] ; skos:narrower :ZOO_2 .
:ZOO_2 skos:prefLabel "zebra carcinoma"@en ; skos:altLabel "Müller's \\"striped\\" carcinoma", "Zebrakrebs"@de ;
  skos:notation "NCI:C77" .
"""
OWL_XML = """<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="urn:zoo">
<Prefix name="o" IRI="http://purl.obolibrary.org/obo/"/><Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/>
<Prefix name="oio" IRI="http://www.geneontology.org/formats/oboInOwl#"/><!--more-->
<Declaration><Class abbreviatedIRI="o:ZOO_1"/></Declaration><Declaration><Class abbreviatedIRI="o:ZOO_2"/></Declaration>
<SubClassOf><Class abbreviatedIRI="o:ZOO_2"/><Class abbreviatedIRI="o:ZOO_1"/></SubClassOf>{}</Ontology>""".format(
    "".join(
        f'<AnnotationAssertion><AnnotationProperty abbreviatedIRI="{name}"/><AbbreviatedIRI>o:ZOO_{number}'
        f"</AbbreviatedIRI><Literal>{text}</Literal></AnnotationAssertion>"
        for number, name, text in [
            (1, "rdfs:label", "carcinoma"),
            (2, "rdfs:label", "zebra carcinoma"),
            (2, "oio:hasExactSynonym", 'Müller\'s "striped" carcinoma'),
            (2, "oio:hasDbXref", "NCI:C77"),
        ]
    )
)
WITH_ENTITIES = """<?xml version="1.0"?><!DOCTYPE rdf:RDF {}>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<owl:Class rdf:about="urn:zoo:1"><rdfs:label>{}</rdfs:label></owl:Class></rdf:RDF>"""


def converted(turtle, syntax):
    return serialize(parse(turtle, RdfFormat.TURTLE), format=syntax).decode()


RDF_XML = converted(OWL, RdfFormat.RDF_XML)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("zoo.obo", OBO.encode()),
        ("ZOO.OBO", OBO.replace("\n", "\r\n").encode("utf-8-sig")),
        ("windows.obo", OBO.encode("cp1252")),
        ("utf16.obo", OBO.encode("utf-16")),
        ("zoo.ttl", OWL.encode("utf-8-sig")),
        ("turtle.owl", OWL.encode()),
        ("zoo.owl", RDF_XML.encode()),
        ("utf16.owl", RDF_XML.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("latin.owl", RDF_XML.replace("UTF-8", "ISO-8859-1").encode("latin-1")),
        ("zoo.nt", converted(OWL, RdfFormat.N_TRIPLES).encode()),
        ("zoo.owx", OWL_XML.encode()),
        ("skos.ttl", SKOS.encode()),
        ("skos.rdf", converted(SKOS, RdfFormat.RDF_XML).encode()),
        ("skos.jsonld", converted(SKOS, RdfFormat.JSON_LD).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_the_same_terms(name, data):
    terms = read_terms(name, data)
    assert {key: term.label for key, term in terms.items()} == {"ZOO:1": "carcinoma", "ZOO:2": "zebra carcinoma"}
    zebra = terms["ZOO:2"]
    assert zebra.synonyms == ['Müller\'s "striped" carcinoma']
    assert (zebra.codes, [key for key in zebra.parents if key in terms]) == (["NCI:C77"], ["ZOO:1"])


@pytest.mark.parametrize(("name", "text"), [("zoo.obo", OBO), ("zoo.ttl", OWL)], ids=["obo", "owl"])
def test_what_a_term_is_part_of(name, text):
    assert read_terms(name, text.encode())["ZOO:2"].wholes == ["ZOO:3"]


def test_a_files_own_entities_are_filled_in():
    text = WITH_ENTITIES.format('[<!ENTITY z "zebra">]', "&z; cell")
    assert read_terms("a.owl", text.encode())["urn:zoo:1"].label == "zebra cell"


BOMB = '[<!ENTITY e0 "lol">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(11)) + "]"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.obo", b"", "it has no OBO term"),
        ("a.obo", b"[Term]\nname: zebra\n", "“zebra” has no id"),
        ("a.obo", b"[Term]\nid: A:1\nsynonym: no quotes\n", "line 3 is not"),
        ("a.owl", RDF_XML[:400].encode(), "not valid XML"),
        ("a.owl", b"<html><body>Not found</body></html>", "a.owl: "),
        ("a.owl", b"Prefix(:=<urn:a>)\nOntology(<urn:a>)", "save it as RDF/XML"),
        ("a.owl", WITH_ENTITIES.format(BOMB, "&e11;").encode(), "not valid XML"),
        ("a.ttl", OWL[:-20].encode(), "not valid Turtle"),
        ("a.json", b'{"graphs": []}', "it has no OBO term"),
        ("a.csv", b"label\nzebra", "ends in one of .obo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, data, message):
    with pytest.raises(OntologyError, match=message):
        read_terms(name, data)


@pytest.fixture
def link():
    """The address of a listener on loopback, to which nothing may connect."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/more"
        assert not select.select([listener], [], [], 0)[0]


def test_an_import_in_the_file_is_not_followed(link):
    turtle = f"{OWL}<urn:zoo> a owl:Ontology ; owl:imports <{link}> ."
    files = {
        "a.obo": f"import: {link}\n{OBO}",
        "a.ttl": turtle,
        "a.owl": converted(turtle, RdfFormat.RDF_XML),
        "a.owx": OWL_XML.replace("<!--more-->", f"<Import>{link}</Import>"),
        "dtd.owl": WITH_ENTITIES.format(f'SYSTEM "{link}"', "zebra carcinoma"),
    }
    for name, text in files.items():
        assert "zebra carcinoma" in [term.label for term in read_terms(name, text.encode()).values()], name


def test_an_outside_entity_or_context_is_refused(link, tmp_path):
    (secret := tmp_path / "secret").write_text("zebra")
    files = {
        "entity.owl": WITH_ENTITIES.format(f'[<!ENTITY z SYSTEM "{link}">]', "&z;"),
        "local.owl": WITH_ENTITIES.format(f'[<!ENTITY z SYSTEM "{secret.as_uri()}">]', "&z;"),
        "parameter.owl": WITH_ENTITIES.format(f'[<!ENTITY % p SYSTEM "{link}"> %p;]', "&z;"),
        "context.jsonld": json.dumps({"@context": link, "@id": "urn:a"}),
        "import.jsonld": json.dumps({"@context": {"@version": 1.1, "@import": link}, "@id": "urn:a"}),
    }
    for name, text in files.items():
        with pytest.raises(OntologyError, match="needs another file|no link is followed"):
            read_terms(name, text.encode())
