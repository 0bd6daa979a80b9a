"""The projection, from cases that are built by hand."""

from importlib.resources import files

import pytest
from pyoxigraph import RdfFormat, Store, parse

from kg.graph.names import PREFIXES
from kg.graph.projection import Projection
from kg.graph.schema import ontology_triples
from kg.model import (
    Assertion,
    Case,
    Field,
    Finding,
    Kind,
    Origin,
    Report,
    Role,
    Section,
    Specimen,
    Status,
    Subject,
    Test,
    Tumor,
)
from kg.pipeline import default_pipeline
from kg.readers import read_reports

PRESENT, ABSENT, POSSIBLE, HISTORY, UNSTATED = Assertion
REPORT = Report("S1", "text")
LYMPHOMA = Finding(Kind.DIAGNOSIS, PRESENT, 0, 8, "classical Hodgkin lymphoma")


def quads(case, report=REPORT):
    pipeline = default_pipeline()
    return Projection(pipeline.vocabulary, pipeline.ontology, b"key").quads(report, case)


def tumor(*findings, unsure=(), **fields):
    return Tumor(LYMPHOMA.concept, "malignant", Origin.PRIMARY, None, (), findings, unsure, fields)


def graph(*findings, tumors=(), specimens=(), report=REPORT):
    """A function that tells whether a pattern holds in the report's graph, where `r:` is its own nodes' prefix."""
    store = Store()
    store.load(quads(Case((), findings, specimens, tumors, {}), report), RdfFormat.N_QUADS)
    prefixes = PREFIXES | {"r": "urn:pathkg:report:S1#"}
    return lambda pattern: bool(store.query(f"ASK {{ GRAPH ?g {{ {pattern} }} }}", prefixes=prefixes))


def marker(assertion, concept="CD20", **more):
    return Finding(Kind.MARKER, assertion, 34, 38, concept, **more)


def test_the_public_shape():
    stain = marker(ABSENT, subject=Subject(0, 16, "neoplastic cell"))
    holds = graph(stain, LYMPHOMA._replace(specimen="A"), tumors=(tumor(0, 1),), specimens=(Specimen("A", 0),))
    assert holds("""
        <urn:pathkg:report:S1> a dpo:Report ; dpo:id "S1" ; dpo:hasFinding r:1, r:2 ; dpo:mainTumor r:tumor1 .
        r:1 a dpo:IHCStudy ; dpo:isDoneFor dpv:neoplastic_cell ; dpo:isNegativeFor dpv:CD20 ;
            dpo:about r:tumor1 ; dpo:start 34 ; dpo:end 38 .
        r:2 a dpo:Diagnosis ; dpo:shows dpv:classical_Hodgkin_lymphoma ; dpo:specimen r:A .
        r:tumor1 dpo:present dpv:classical_Hodgkin_lymphoma, dpv:lymphoma ; dpo:negative dpv:CD20 .
        FILTER (?g = <urn:pathkg:report:S1>)""")


@pytest.mark.parametrize(
    ("finding", "stated", "not_stated"),
    [
        (marker(PRESENT, status=Status.SUPERSEDED), 'dpo:mentions dpv:CD20 ; dpo:status "superseded"', "dpo:positive"),
        (marker(UNSTATED), "dpo:mentions dpv:CD20", "dpo:negative"),
        (marker(POSSIBLE, value="2+"), 'dpo:isEquivocalFor dpv:CD20 ; dpo:value "2+"', "dpo:positive"),
        (marker(HISTORY, percent=90), "dpo:hasHistoryOf dpv:CD20", "dpo:percent"),
        (marker(PRESENT, "MYC", test=Test.REARRANGEMENT), 'dpo:test "rearrangement"', "dpo:positive"),
        (Finding(Kind.MARGIN, ABSENT, 0, 1, "lymphoma"), "dpo:lacks dpo:marginInvolvement", "dpo:shows|dpo:absent"),
        (Finding(Kind.MARGIN, PRESENT, 0, 1, "lymphoma"), "dpo:assessedFor dpv:lymphoma", "dpo:lacks"),
        (Finding(Kind.GRADE, PRESENT, 0, 1, value="G2"), 'dpo:shows dpo:grading ; dpo:value "G2"', "dpo:lacks"),
        (Finding(Kind.GRADE, HISTORY, 0, 1, value="G2"), 'dpo:mentionedValue "G2"', "dpo:value|dpo:shows"),
        (Finding(Kind.NODES, PRESENT, 0, 1, value="2/?"), "dpo:positiveCount 2", "dpo:examinedCount"),
        (Finding(Kind.SIZE, PRESENT, 0, 1, value=2.5, measures="tumor"), "dpo:millimeters 2.5", "dpo:value"),
    ],
)
def test_a_simple_query_cannot_take_a_finding_for_its_opposite(finding, stated, not_stated):
    holds = graph(finding, tumors=(tumor(0),))
    assert holds(f"r:1 {stated}")
    assert not holds(f"?any {not_stated} ?thing")


def test_a_negative_result_says_nothing_of_broader_terms():
    holds = graph(LYMPHOMA._replace(assertion=ABSENT))
    assert holds("?report a dpo:Report ; dpo:absent dpv:classical_Hodgkin_lymphoma")
    assert not holds("?any dpo:absent dpv:lymphoma")


def test_a_tumor_is_found_under_its_own_name_where_that_is_narrower_than_the_words():
    holds = graph(LYMPHOMA._replace(concept="lymphoma"), tumors=(tumor(0),))
    assert holds("r:tumor1 dpo:present dpv:classical_Hodgkin_lymphoma, dpv:Hodgkin_lymphoma")


def test_the_question_of_the_request_form_is_no_result():
    holds = graph(LYMPHOMA._replace(assertion=POSSIBLE, section=Section.HISTORY))
    assert holds("r:1 dpo:mayShow dpv:classical_Hodgkin_lymphoma")
    assert not holds("?any dpo:possible ?term")


def test_each_tumor_has_its_own_results_and_those_about_no_tumor():
    background = marker(PRESENT, subject=Subject(0, 1, "B cell", Role.BACKGROUND))
    necrosis = Finding(Kind.FEATURE, PRESENT, 0, 1, "necrosis")
    findings = marker(PRESENT, "CD30"), marker(PRESENT, "CD15"), background, necrosis
    holds = graph(*findings, tumors=(tumor(0), tumor(1, unsure=(1,))))
    assert holds("r:tumor1 dpo:positive dpv:CD30 ; dpo:present dpv:necrosis . r:tumor2 dpo:present dpv:necrosis")
    assert holds('r:tumor2 dpo:positive dpv:CD15 ; dpo:unsureOf r:2 . r:3 dpo:role "background"')
    assert not holds("?tumor dpo:positive dpv:CD30, dpv:CD15")
    assert not holds("?tumor dpo:positive dpv:CD20")


def test_her2_stands_as_its_field_has_it():
    findings = marker(POSSIBLE, "HER2", value="2+"), marker(PRESENT, "HER2", test=Test.AMPLIFICATION)
    holds = graph(*findings, tumors=(tumor(0, 1, her2=Field("positive", (1,))),))
    assert holds(
        'r:tumor1 dpo:positive dpv:HER2 ; dpo:amplified dpv:HER2 ; dpo:her2 "positive" ; dpo:her2_evidence r:2'
    )
    assert not holds("r:tumor1 dpo:equivocal dpv:HER2")


def test_what_gets_no_node():
    site = Finding(Kind.SITE, PRESENT, 0, 1, "lymph node")
    size = Finding(Kind.SIZE, PRESENT, 0, 1, value=30.0, measures="other")
    findings = Finding(Kind.FEATURE, PRESENT, 0, 1), size, site, site._replace(start=9), size
    holds = graph(*findings, tumors=(tumor(tumor_size_mm=Field(30.0, (4,))),))
    assert [number for number in range(1, 6) if holds(f"r:{number} ?p ?o")] == [3, 5]


def test_a_numbered_specimen_is_not_a_finding():
    holds = graph(LYMPHOMA._replace(specimen="1"), specimens=(Specimen("1", 0, "lymph node"),))
    assert holds('r:1 dpo:specimen r:part1 . r:part1 dpo:part "1" ; dpo:takenFrom dpv:lymph_node')


def test_any_id_stays_text_and_the_patient_is_opaque():
    report = Report('a/b #"> <\\é', "text", "MRN-7731", "2024-03-01")
    holds = graph(report=report)
    assert holds(r'?g dpo:id "a/b #\"> <\\é" ; dpo:date "2024-03-01"^^xsd:date ; dpo:patient ?patient')
    assert b"7731" not in quads(Case((), (), (), (), {}), report)


def test_the_examples_give_valid_quads_with_declared_names_only():
    declared = {quad.subject.value for quad in ontology_triples()}
    for report in read_reports([files("kg.data.examples") / "reports.jsonl"]):
        found = list(parse(quads(default_pipeline().read(report.text), report), RdfFormat.N_QUADS))
        used = {term.value for quad in found for term in (quad.predicate, quad.object)}
        assert {name for name in used if name.startswith(PREFIXES["dpo"])} <= declared
        # The union of the graphs would count a triple twice that stood in two of them.
        assert all(quad.subject.value.startswith(quad.graph_name.value) for quad in found)
