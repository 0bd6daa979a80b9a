"""What a query may do, and what stops it."""

import socket

import pytest

from kg import Workspace
from kg.graph.pool import Limits
from kg.graph.sparql import QueryError, QueryStopped

ENDLESS = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i"


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { service silent <URL> { ?s ?p ?o } }",
        "ASK {SERVICESILENT<URL>{?s ?p ?o}}",
        "PREFIX : <URL> ASK { SERVICE:x { ?s ?p ?o } }",
        "PREFIX : <URL> ASK { ?s ?p true.SERVICE:x { ?s ?p ?o } }",
        "ASK { OPTIONAL { ?s ?p 1SeRvIcE # comment\n <URL> { ?s ?p ?o } } }",
        "ASK { FILTER EXISTS { BIND (<URL> AS ?u) SERVICE ?u { ?s ?p ?o } } }",
        r"ASK { \u0053ERVICE <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
        "PREFIX a: <URL> INSERT DATA { a:a a:b a:c }",
        "DROP ALL",
    ],
)
def test_service_load_and_update_are_refused(filled, listener, text):
    with pytest.raises(QueryError, match="refused|not a valid query"):
        filled.query(text.replace("URL", f"http://127.0.0.1:{listener.getsockname()[1]}/"))
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_same_words_may_stand_in_names_strings_and_comments(filled):
    text = 'SELECT ?service ?FROM { ?r dpo:id "H1" BIND ("SERVICE <a:b> {}" AS ?service) BIND (<a:%2from> AS ?FROM) }'
    [row] = filled.query(f"# from the service\n{text}")
    assert tuple(map(str, row)) == ("SERVICE <a:b> {}", "a:%2from")


@pytest.mark.parametrize(
    ("clauses", "count"),
    [
        ("{ ?r a dpo:Report }", 7),
        ("FROM <urn:pathkg:report:H1> { ?r a dpo:Report }", 1),
        ("FROM NAMED <urn:pathkg:report:H1> { GRAPH ?g { ?r a dpo:Report } }", 1),
    ],
)
def test_the_default_graph_is_the_union_unless_the_query_says_otherwise(filled, clauses, count):
    assert len(filled.query(f"SELECT ?r {clauses}")) == count


def test_a_syntax_error_has_its_line(filled):
    with pytest.raises(QueryError, match="error at 2:"):
        filled.query("SELECT * {\n ?s ?p }")


@pytest.mark.parametrize(
    ("limits", "text", "message"),
    [
        (Limits(seconds=1), f"SELECT (COUNT(*) AS ?n) {{ {ENDLESS} }}", "after 1 s"),
        (Limits(megabytes=512), f"SELECT * {{ {ENDLESS} }} ORDER BY ?a", "512 MB"),
        (Limits(), "ASK " + "{" * 100_000 + "}" * 100_000, "nested"),
    ],
    ids=["time", "memory", "depth"],
)
def test_a_runaway_query_is_stopped_and_the_next_one_runs(filled, limits, text, message):
    with Workspace(filled.path, limits=limits) as limited:
        with pytest.raises(QueryStopped, match=message):
            limited.query(text)
        assert limited.query("ASK { ?r a dpo:Report }").askAnswer is True


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("SELECT * {\n  ?s ?p ?o .\n  FILTER (?o = = 1)\n}\nORDER BY ?s", "3:16"),
        ("SELECT * {\n  ?s ?p 'é' ?o\n}", "2:13"),
        ("SELCT * {}", "1:1"),
        ("SELECT * {\n  ?s ?p ?o .", "2:13"),
    ],
)
def test_an_error_names_the_place_where_it_is(filled, query, place):
    with pytest.raises(QueryError, match=f"error at {place}:"):
        filled.query(query)
