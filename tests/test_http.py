import io
import json
import re

import pytest
import rdflib
from conftest import REPORTS
from rdflib.query import Result

from kg.graph.sparql import GRAPH_FORMATS, TABLE_FORMATS
from service.web.app import create_app

IDS = "SELECT ?id { ?r dpo:id ?id } ORDER BY ?id"
H1 = "urn:pathkg:report:H1"


def client_for(workspace, role=None):
    client = create_app(workspace).test_client()
    if role:
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {workspace.tokens.add(role, role)}"
    return client


@pytest.fixture(scope="module")
def reader(filled):
    return client_for(filled, "reader")


def test_a_token_works_as_the_basic_password_until_it_is_revoked(filled):
    client, token = client_for(filled), filled.tokens.add("brief")
    assert client.get("/api/reports/H1", auth=("anyone", token)).json["text"] == REPORTS["H1"]
    filled.tokens.revoke("brief")
    assert client.get("/api/reports/H1", auth=("anyone", token)).status_code == 401


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:80", 200), ("[::1]:8000", 200), ("other.test", 400), ("localhost.test", 400)]
)
def test_the_host_header_is_checked(reader, host, status):
    assert reader.get("/health", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("role", ["reader", "curator"])
def test_only_an_admin_writes(workspace, role):
    client = client_for(workspace, role)
    assert client.post("/api/reports", json={"id": "a", "text": "Necrosis."}).status_code == 403
    assert client.delete("/api/reports/H1").status_code == 403


@pytest.mark.parametrize("report_id", ["S1", "S24/17 é#?%41", "/a//b/", "<b>x</b>"])
def test_a_report_comes_and_goes(workspace, report_id):
    client = client_for(workspace, "admin")
    added = client.post("/api/reports", json={"id": report_id, "text": "Follicular lymphoma."})
    assert (added.status_code, added.json["change"]) == (201, "added")
    assert client.get("/graph", query_string={"graph": added.json["graph"]}).status_code == 200
    assert client.get(added.location).json["findings"][0]["concept"] == "follicular lymphoma"
    assert "<b>" not in client.get("/").text
    assert client.post("/api/reports", json={"id": report_id, "text": "Necrosis."}).json["version"] == 2
    assert [client.delete(added.location).status_code for _ in range(2)] == [204, 404]
    assert client.get("/graph", query_string={"graph": added.json["graph"]}).status_code == 404


def test_extract(reader):
    [finding] = reader.post("/api/extract", json={"text": "No necrosis."}).json["findings"]
    assert (finding["concept"], finding["assertion"]) == ("necrosis", "absent")


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("POST", "/api/extract", {"json": {}}, 400),
        ("POST", "/api/extract", {"json": []}, 400),
        ("POST", "/api/extract", {"data": "{", "content_type": "application/json"}, 400),
        ("POST", "/api/extract", {"data": '{"text": "a"}', "content_type": "text/plain"}, 415),
        ("POST", "/api/extract", {"json": {"text": "a" * 1_000_001}}, 413),
        ("GET", "/sparql", {}, 400),
        ("GET", "/sparql?query=ASK{}&query=ASK{}", {}, 400),
        ("GET", "/sparql?query=ASK{", {}, 400),
        ("GET", "/sparql?query=ASK{}&default-graph-uri=no%20iri", {}, 400),
        ("GET", "/sparql?query=ASK{}", {"headers": {"Accept": "image/png"}}, 406),
        ("POST", "/sparql", {"data": {"update": "DROP ALL"}}, 403),
        ("POST", "/sparql", {"data": "DROP ALL", "content_type": "application/sparql-update"}, 403),
        ("POST", "/sparql", {"data": "ASK {}", "content_type": "text/plain"}, 415),
        ("GET", "/graph", {}, 400),
        ("PUT", f"/graph?graph={H1}", {}, 405),
    ],
)
def test_a_bad_request_is_told_why(reader, method, path, options, status):
    response = reader.open(path, method=method, **options)
    assert response.status_code == status
    assert len(response.json["error"]) > 8


@pytest.mark.parametrize("media_type", TABLE_FORMATS.values())
def test_tables_by_get_and_both_posts(reader, media_type):
    headers = {"Accept": f"{media_type}; charset=utf-8, */*;q=0.1"}
    for response in (
        reader.get("/sparql", query_string={"query": IDS}, headers=headers),
        reader.post("/sparql", data={"query": IDS}, headers=headers),
        reader.post("/sparql", data=IDS, content_type="application/sparql-query", headers=headers),
    ):
        assert response.mimetype == media_type
        result = Result.parse(io.BytesIO(response.data), content_type=media_type)
        assert [str(row.id) for row in result] == sorted(REPORTS)


@pytest.mark.parametrize("media_type", GRAPH_FORMATS.values())
def test_graphs(reader, filled, media_type):
    response = reader.get("/graph", query_string={"graph": H1}, headers={"Accept": media_type})
    assert response.mimetype == media_type
    found = rdflib.Graph().parse(data=response.text, format=media_type)
    assert set(found) == set(filled.query("report-graph", id="H1"))


@pytest.mark.parametrize(
    ("dataset", "pattern", "count"),
    [
        ({"default-graph-uri": [H1, "urn:pathkg:report:L1"]}, "?r a dpo:Report", 2),
        ({"default-graph-uri": "urn:x-rdflib:default"}, "?r a dpo:Report", 7),
        ({"default-graph-uri": H1}, "GRAPH ?g { ?r a dpo:Report }", 0),
        ({"named-graph-uri": H1}, "GRAPH ?g { ?r a dpo:Report }", 1),
        ({"named-graph-uri": H1}, "?r a dpo:Report", 0),
    ],
)
def test_dataset_parameters(reader, dataset, pattern, count):
    response = reader.get("/sparql", query_string={"query": f"SELECT ?r {{ {pattern} }}", **dataset})
    assert len(response.json["results"]["bindings"]) == count


def test_a_fault_is_logged_without_the_report(reader, filled, monkeypatch, caplog):
    monkeypatch.setattr(filled, "report", lambda report_id: {}[report_id])
    response = reader.get("/api/reports/SECRET")
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert "SECRET" not in caplog.text + response.text


def test_openapi_describes_every_route(reader):
    paths = json.loads(reader.get("/openapi.json").text)["paths"]
    described = {(path, method.upper()) for path in paths for method in paths[path] if method != "parameters"}
    assert described == {
        (re.sub(r"<\w+:(\w+)>", r"{\1}", rule.rule), method)
        for rule in reader.application.url_map.iter_rules()
        if rule.endpoint.startswith(("api.", "sparql.")) or rule.rule.startswith("/api/")
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
