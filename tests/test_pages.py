"""The pages, as the server makes them. test_browser.py has what needs a browser."""

import io
import time

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from service.web.app import create_app
from service.web.pages.marking import marked

MARKUP = '<img src=x onerror="alert(1)">'
HOSTILE = {
    "id": f"../{MARKUP}",
    "patient": MARKUP,
    "text": f"{MARKUP} Seminoma {MARKUP} =SUM(A1) {{{{7*7}}}}</template>.",
}


def client_of(workspace, role):
    client = create_app(workspace).test_client()
    client.environ_base |= {
        "HTTP_AUTHORIZATION": f"Bearer {workspace.tokens.add(role, role)}",
        "HTTP_ACCEPT": "text/html",
    }
    return client


@pytest.fixture
def admin(workspace):
    return client_of(workspace, "admin")


def page(client, path, status=200, **arguments):
    response = client.get(path, query_string=arguments or None)
    assert response.status_code == status
    return BeautifulSoup(response.text, "html.parser")


def texts(soup, selector):
    return [" ".join(each.text.split()) for each in soup.select(selector)]


def test_markup_stays_text_on_every_page(workspace, admin):
    workspace.add(HOSTILE)
    workspace.add(HOSTILE | {"id": "second"})
    workspace.studies.save(MARKUP, "seminoma").decide(HOSTILE["id"], True, MARKUP)
    for soup in (
        page(admin, "/", q="seminoma"),
        page(admin, "/", 400, q=MARKUP),
        page(admin, "/cohorts"),
        *(page(admin, "/cohorts/1", tab=tab) for tab in ("review", "markers", "distributions")),
        page(admin, "/query", query="SELECT * { ?report dpo:id ?id }"),
        page(admin, "/query", 400, query=f"</textarea>{MARKUP}"),
        page(admin, "/report", id="second"),
    ):
        assert not soup.select("img, [onerror]")
        assert "onerror" in str(soup)
    report = page(admin, page(admin, "/", q="seminoma").select_one(".report-link")["href"])
    assert report.select_one("#text").text == HOSTILE["text"]


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted)))
def test_marks_nest_and_leave_the_text_whole(spans):
    pieces = list(marked("abcdefghi", [{"start": start, "end": end} for start, end in spans]))
    assert "".join(piece.text for piece in pieces) == "abcdefghi"
    assert sorted(piece.opens for piece in pieces if piece.opens is not None) == list(range(len(spans)))
    assert sum(piece.closes for piece in pieces) == len(spans)


def test_a_facet_narrows_all_of_an_alternative(admin):
    soup = page(admin, "/", q="lymphoma or carcinoma")
    [link] = [each for each in soup.select(".facets a") if each.text == "CD20+"]
    assert texts(page(admin, link["href"]), ".report-link") == ["L1", "L2"]


def test_a_wrong_term_offers_the_search_that_was_meant(admin):
    link = page(admin, "/", 400, q="lymphomma and CD30+").select_one(".alert-link")
    assert texts(page(admin, link["href"]), ".report-link") == ["H1"]


def test_a_report_shows_its_evidence_its_graph_and_the_patients_other_reports(admin):
    soup = page(admin, "/report", id="L2", q="CD30-")
    assert texts(soup, "#text .cited.absent") == ["CD30"]
    assert {"isNegativeFor", "CD30", "hasTumor"} <= set(texts(soup, "#graph text"))
    assert texts(soup, ".timeline a") == ["L1"]
    page(admin, "/report", 404, id="none")


def test_a_reader_reviews_nothing_but_exports_a_search(workspace):
    reader = client_of(workspace, "reader")
    workspace.studies.save("All", "lymphoma")
    assert not page(reader, "/cohorts/1").select("form.decision")
    [link] = [each for each in page(reader, "/cohorts/0", q="CD20+").select(".menu a") if each.text in ("CSV", "Key")]
    assert len(reader.get(link["href"]).text.splitlines()) == 3
    [entry] = workspace.privacy.audit.entries(action="export cohort")
    assert (entry.who, entry.reports) == ("reader", ["L1", "L2"])


def test_review_works_without_scripts(workspace, admin):
    location = admin.post("/cohorts", data={"name": "All", "q": "lymphoma"}).location
    admin.post(f"{location}/decisions", data={"id": "L1", "state": "excluded", "reason": "Scant"})
    assert texts(page(admin, location, show="excluded"), ".report-link") == ["L1"]
    assert texts(page(admin, location, tab="markers"), "tbody th") == ["H1", "L2"]
    assert "L1" in admin.get(f"{location}/key.csv").text


def test_hits_are_read_and_decided_on_one_after_another(workspace, admin):
    workspace.studies.save("All", "lymphoma")
    first = page(admin, page(admin, "/cohorts/1", show="unreviewed").select_one(".report-link")["href"])
    assert (texts(first, "h1"), first.select_one("#previous").get("href")) == (["H1"], None)
    for state, following in (("excluded", "L1"), ("included", "L2")):
        form = {field["name"]: field["value"] for field in first.select("#decision input")}
        first = page(admin, admin.post("/cohorts/1/decisions", data=form | {"state": state, "reason": "Why"}).location)
        assert texts(first, "h1") == [following]
    assert texts(page(admin, first.select_one(".trail a")["href"]), ".report-link") == ["L2"]
    assert not page(admin, "/report", id="H1", cohort=9).select(".trail")


def test_a_cohort_whose_term_is_gone_can_be_mended(workspace, admin):
    workspace.studies.save("All", "lymphoma").decide("H1", False, "Scant")
    workspace._database.rows("UPDATE cohorts SET criteria = 'lymphomma'")
    assert "no term 'lymphomma'" in page(admin, "/cohorts/1").text
    admin.post("/cohorts/1/criteria", data={"q": "lymphoma"})
    assert texts(page(admin, "/cohorts/1", show="excluded"), ".report-link") == ["H1"]


def test_a_masked_reason_that_comes_back_unchanged_is_kept_whole(workspace):
    workspace.studies.save("All", "lymphoma").decide("H1", False, "Dr. Quillfeather doubts it")
    curator = client_of(workspace, "curator")
    shown = page(curator, "/cohorts/1").select_one("[name=reason]")["value"]
    curator.post("/cohorts/1/decisions", data={"id": "H1", "state": "excluded", "reason": shown})
    assert "Quillfeather" not in shown
    assert workspace.studies.get(1).decisions["H1"].reason == "Dr. Quillfeather doubts it"


def test_the_editors_download_keeps_a_formula_as_text(admin):
    found = admin.post("/query/results.csv", data={"query": 'SELECT ("=SUM(A1)" AS ?x) {}'})
    assert found.text.split() == ["x", "'=SUM(A1)"]


def test_an_admin_erases_a_patient_from_a_reports_page(workspace, admin):
    assert admin.post("/report/erase", data={"id": "H1", "what": "patient"}).status_code == 400
    location = admin.post("/report/erase", data={"id": "L1", "what": "patient"}).location
    assert "Reports erased: 2" in page(admin, location).text
    assert workspace.cohort("lymphoma").ids == ["H1"]


def test_only_an_admin_deletes_a_frozen_cohort(workspace, admin):
    workspace.studies.freeze(workspace.studies.save("All", "lymphoma", who="curator").saved.number)
    assert client_of(workspace, "curator").post("/cohorts/1/delete").status_code == 403
    assert admin.post("/cohorts/1/delete").status_code == 303
    page(admin, "/cohorts/1", 404)


def test_the_editor_links_to_reports_and_places_an_error(admin):
    link = page(admin, "/query", query="SELECT ?f { ?f dpo:isPositiveFor dpv:CD15 }").select_one("#results a")
    path, _, finding = link["href"].partition("#")
    assert page(admin, path).select_one(f"#{finding}").text == "CD15"
    wrong = page(admin, "/query", 400, query="SELECT * {\n  ?s ?p ?o .\n  FILTER (?o = = 1)\n}")
    assert wrong.select_one("textarea")["data-line"] == "3"
    assert texts(page(admin, "/query", query="ASK { ?s ?p ?o }"), "#results td") == ["true"]
    assert "dpo:Report" in page(admin, "/query", query="DESCRIBE <urn:pathkg:report:H1>").text


def test_an_upload_names_what_failed_and_logs_what_came_in(workspace, admin):
    files = [(io.BytesIO(b"Testis: Seminoma."), "T1.txt"), (io.BytesIO(b"{"), "broken.jsonl")]
    location = admin.post("/overview/uploads", data={"files": files}).location
    deadline = time.monotonic() + 60
    while not admin.get(f"{location}/progress").json["finished"] and time.monotonic() < deadline:
        time.sleep(0.05)
    shown = page(admin, location).text
    assert "1 added" in shown and "broken.jsonl" in shown
    assert [entry.reports for entry in workspace.privacy.audit.entries(action="ingest")] == [["T1"]]


def test_a_pasted_report_opens_and_is_counted(workspace, admin):
    location = admin.post("/overview/paste", data={"id": "T1", "text": "Testis:\r\nSeminoma.", "date": ""}).location
    assert page(admin, location).select_one("#text").text == "Testis:\nSeminoma."
    assert texts(page(admin, "/overview"), "h1") == ["8 reports"]
