"""`pathkg demo` as a process, asked by real clients with their defaults."""

import os
import subprocess
import sys
from urllib.request import HTTPCookieProcessor, build_opener

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, JSON, POST, TURTLE, SPARQLWrapper

COUNT = "SELECT (COUNT(*) AS ?n) { ?r a dpo:Report }"
REPORT = rdflib.URIRef("urn:pathkg:report:SYN-001")
GRAPH = f"CONSTRUCT {{ ?s ?p ?o }} {{ GRAPH <{REPORT}> {{ ?s ?p ?o }} }}"
TYPED = (REPORT, rdflib.RDF.type, rdflib.URIRef("urn:pathkg:dpo#Report"))


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    temporary = tmp_path_factory.mktemp("demo")
    environment = os.environ | {"TMPDIR": str(temporary), "PATHKG_WORKSPACE": str(temporary / "real")}
    command = [sys.executable, "-m", "service", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        yield demo.stdout.readline().strip()
        demo.terminate()
    assert list(temporary.iterdir()) == []


@pytest.fixture
def endpoint(link):
    url, token = link.split("/signin?token=")
    return f"{url}/sparql", ("anyone", token)


def test_the_link_signs_in(link):
    assert link.startswith("http://127.0.0.1:")
    with build_opener(HTTPCookieProcessor).open(link) as page:
        assert "Sign out" in page.read().decode()


def test_sparqlwrapper(endpoint):
    client = SPARQLWrapper(endpoint[0])
    client.setCredentials(*endpoint[1])
    client.setQuery(COUNT)
    count = client.queryAndConvert().getElementsByTagName("literal")[0].firstChild.data
    assert int(count) >= 40
    client.setQuery(GRAPH)
    assert TYPED in client.queryAndConvert()
    client.setReturnFormat(TURTLE)
    assert TYPED in rdflib.Graph().parse(data=client.queryAndConvert())
    client.setMethod(POST)
    client.setQuery(COUNT)
    client.setReturnFormat(JSON)
    assert client.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == count
    client.setReturnFormat(CSV)
    assert client.queryAndConvert().decode().split() == ["n", count]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_rdflib(endpoint):
    store = SPARQLStore(endpoint[0], auth=endpoint[1])
    [[count]] = rdflib.Dataset(store).query(COUNT)
    assert int(count) >= 40
    assert TYPED in store.query(GRAPH).graph
    assert TYPED in set(rdflib.Graph(store, REPORT))
