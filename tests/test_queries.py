"""The shipped queries, against the reports in conftest.py."""

import pytest
from conftest import REPORTS
from rdflib import Literal, URIRef

from kg.graph.library import shipped_queries
from kg.graph.sparql import QueryError

HODGKIN, FOLLICULAR = "classical Hodgkin lymphoma", "follicular lymphoma"
DUCTAL = "invasive ductal carcinoma of the breast"
SIZE = REPORTS["B1"].index("2.5 cm")
ANSWERS = {
    "b-cell-stains": [
        ("H1", "CD20", "negative", "neoplastic cell"),
        ("L1", "CD20", "positive", "neoplastic cell"),
        ("L2", "CD20", "positive", "neoplastic cell"),
    ],
    "diagnoses": [(FOLLICULAR, 2, 1), (DUCTAL, 2, 1), (HODGKIN, 1, 0)],
    "history": [("B2", "lymphoma")],
    "immunophenotype": [("H1", HODGKIN)],
    "large-tumors": [("B1", DUCTAL, 25, SIZE, SIZE + 6)],
    "lymphomas": [("H1", HODGKIN), ("L1", FOLLICULAR), ("L2", FOLLICULAR)],
    "marker-frequencies": [
        (HODGKIN, "CD15", 1, 0),
        (HODGKIN, "CD20", 0, 1),
        (HODGKIN, "CD30", 1, 0),
        (FOLLICULAR, "CD20", 2, 0),
        (FOLLICULAR, "CD30", 0, 1),
        (DUCTAL, "ER", 1, 1),
        (DUCTAL, "HER2", 0, 2),
        (DUCTAL, "PR", 0, 2),
    ],
    "node-positive": [("B1", DUCTAL, 2, 12)],
    "positive-margins": [("B1", DUCTAL)],
    "possible-diagnoses": [("Q1", "lymphoma")],
    "triple-negative": [("B1", DUCTAL)],
}


def rows(result):
    return [tuple(cell.toPython() for cell in row) for row in result]


@pytest.mark.parametrize("name", sorted(shipped_queries().keys() - {"report-graph"}))
def test_known_answer(filled, name):
    assert shipped_queries()[name].question.endswith("?")
    assert rows(filled.query(name)) == ANSWERS[name]


def test_report_graph(filled):
    found = filled.query("report-graph", id="H1").graph
    assert (URIRef("urn:pathkg:report:H1"), URIRef("urn:pathkg:dpo#id"), Literal("H1")) in found
    assert set(found) == set(filled.query("CONSTRUCT {?s ?p ?o} { GRAPH <urn:pathkg:report:H1> {?s ?p ?o} }"))


def test_a_parameter_takes_any_spelling_and_stays_a_value(filled):
    assert rows(filled.query("lymphomas", disease="Hodgkin's Lymphoma")) == [("H1", HODGKIN)]
    assert [row[0] for row in rows(filled.query("large-tumors", over="10"))] == ["B1", "B2"]
    assert len(filled.query("report-graph", id='H1" "L1')) == 0


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("lymphomas", {"disease": "lymphomma"}, "no term"),
        ("lymphomas", {"site": "skin"}, "no parameter site"),
        ("large-tumors", {"over": "1 } #"}, "not a number"),
    ],
)
def test_a_wrong_parameter_is_an_error_and_not_an_empty_cohort(filled, name, parameters, message):
    with pytest.raises(QueryError, match=message):
        filled.query(name, **parameters)
