"""The audit log, and study codes."""

import csv
import io

import pytest
from click.testing import CliRunner

from kg.archive import Access, WorkspaceError
from kg.archive.audit import GONE
from kg.cohorts.fields import FIELD_FORMS
from kg.workspace.visits import Refused, Visit, current_visit
from service.cli import main
from service.web.app import create_app

ID = "S24/77 120"


def client_for(workspace, role):
    client = create_app(workspace).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {workspace.tokens.add(role, role)}"
    return client


def newest(workspace):
    return next(workspace.privacy.audit.entries())


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("SELECT ?r { ?f dpo:shows dpv:lymphoma } ORDER BY STR(?r) LIMIT 10", None),
        ("CD30+ and not CD20+ and Hodgkin lymphoma, size > 2.5 cm, pT2, 2019-2021", None),
        ("cohort 3: " + " and ".join(example for _, example in FIELD_FORMS.values()), None),
        ('ASK { <urn:pathkg:report:H1#1> dpo:id "L1" }', None),
        ('ASK { ?r dpo:id "S99-1234" } # for Odalys', 'ASK { ?r dpo:id "███" }'),
        ("ASK { <urn:pathkg:report:S99> ?p ?o }", f"ASK {{ <urn:pathkg:report:{GONE}> ?p ?o }}"),
        ("Odalys QUILLFEATHER 88210457 555-0142 4/1/1960 lymphoma", "███ ███ ███ ███ ███ lymphoma"),
        ("⟦0123456789abcdef⟧ \ud800", "█████████ ?"),
    ],
)
def test_a_query_is_kept_without_identifiers(filled, typed, kept):
    filled.privacy.log(Visit(action="query", detail=typed), "ok")
    assert newest(filled).detail == (kept or typed)


def test_views_and_queries_are_found_by_report_even_after_it_is_erased(workspace):
    workspace.add({"id": ID, "patient": "PT-90417", "text": "Necrosis is present."})
    reader, admin = client_for(workspace, "reader"), client_for(workspace, "admin")
    reader.get(f"/api/reports/{ID}")
    reader.get("/sparql", query_string={"query": f'ASK {{ ?r dpo:id "{ID}", "PT-90417" }}'})
    reader.get("/graph", query_string={"graph": "urn:pathkg:report:S24%2F77%20120"})
    reader.get("/api/reports/H1")
    reader.delete(f"/api/reports/{ID}")
    assert admin.get("/admin/audit", query_string={"report": ID, "who": "reader"}).text.count(f">{ID}<") == 2
    assert admin.delete("/api/patients/PT-90417").status_code == 200
    entries = [(each.who, each.action, each.outcome) for each in workspace.privacy.audit.entries(report=ID)]
    assert entries == [
        ("admin", "erase", "ok"),
        ("reader", "erase", "refused"),
        *(("reader", action, "ok") for action in ("view graph", "query", "view report")),
    ]
    stored = b"".join(file.read_bytes() for file in workspace.path.rglob("*") if file.is_file())
    assert [trace for trace in (ID, "S24%2F77", "PT-90417") if trace.encode() in stored] == []


def test_an_answer_that_cannot_be_logged_is_withheld(workspace, monkeypatch):
    def fail(*_):
        raise WorkspaceError("the disk is full")

    monkeypatch.setattr(workspace.privacy.audit, "record", fail)
    response = client_for(workspace, "reader").get("/api/reports/H1")
    assert (response.status_code, "Hodgkin" in response.text) == (503, False)


def test_the_page_turns_and_filters(workspace):
    for number in range(101):
        workspace.privacy.audit.record("=ren", "password", "reader", "search", "ok", f"<i>{number}")
    admin = client_for(workspace, "admin")
    first = admin.get("/admin/audit?action=search").text
    assert "&lt;i&gt;100" in first and "&lt;i&gt;0" not in first and "before=2" in first
    assert "&lt;i&gt;0" in admin.get("/admin/audit?action=search&before=2").text
    assert "No entry matches" in admin.get("/admin/audit?until=2001-01-01").text
    assert admin.get("/admin/audit?since=yesterday").status_code == 400
    assert admin.get("/admin/audit.csv?action=search").text.count("'=ren") == 101


def test_commands_are_logged_and_the_log_is_printed(workspace):
    def run(*arguments):
        return CliRunner().invoke(main, ["-w", str(workspace.path), *arguments], catch_exceptions=False).stdout

    run("query", "lymphomas")
    run("export")
    export, query = csv.DictReader(io.StringIO(run("audit", "--since", "2001-01-01", "--limit", "2")))
    assert (export["action"], export["via"], export["reports"][:6]) == ("export", "command line", "B1; B2")
    assert "dpv:lymphoma" in query["detail"]
    run("cohort", "lymphoma and CD30+")
    assert (newest(workspace).action, newest(workspace).detail) == ("cohort", "lymphoma and CD30+")


def test_study_codes_hold_within_a_study_and_differ_between_studies(filled):
    one, again, other = map(filled.privacy.codes, ("one", "one", "other"))
    assert one.report("L1") == again.report("L1") != other.report("L1")
    assert one.patient_of("L1") == one.patient_of("L2") != other.patient_of("L1")
    assert one.patient_of("H1") is None
    assert filled.privacy.key("one", ["L1"]) == [(one.report("L1"), "L1", one.patient_of("L1"), "MRN-7731")]


def test_only_an_admin_gets_the_key(filled):
    before = current_visit.set(Visit(role=Access.CURATOR))
    with pytest.raises(Refused):
        filled.privacy.key("one", ["L1"])
    current_visit.reset(before)
