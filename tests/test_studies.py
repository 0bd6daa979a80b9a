"""Saved cohorts: review, freezing and export."""

import csv
import io

import openpyxl
import pytest
from rdflib import Graph

from kg.archive.cohorts import CohortError
from kg.cohorts.cases import distributions
from kg.cohorts.criteria import CriteriaError

LYMPHOMA = "DIAGNOSIS: Lymph node, biopsy: Mantle cell lymphoma."


def exported(workspace, study, form):
    file = io.BytesIO()
    workspace.export_study(study, form, file)
    return file.getvalue()


def table(workspace, study):
    return list(csv.DictReader(io.StringIO(exported(workspace, study, "csv").decode())))


def members(study):
    return [hit.id for hit in study.members]


@pytest.fixture
def study(workspace):
    study = workspace.studies.save("Lymphomas", "lymphoma", who="ada")
    study.decide("L1", False, "Too little tissue", "ada")
    study.decide("H1", True)
    return study


def test_a_live_cohort_follows_the_reports_and_keeps_its_decisions(workspace, study):
    workspace.add({"id": "M1", "text": LYMPHOMA})
    workspace.add({"id": "H1", "text": LYMPHOMA})
    now = workspace.studies.get(study.saved.number)
    assert members(now) == ["H1", "L2", "M1"]
    assert [now.state(hit) for hit in now.hits] == ["included", "excluded", "unreviewed", "unreviewed"]
    assert now.changed(now.hits) == {"H1"}


def test_a_frozen_cohort_keeps_its_members_and_their_results(workspace, study):
    frozen = workspace.studies.freeze(study.saved.number, "ada")
    before = [exported(workspace, frozen, form) for form in ("csv", "ttl")]
    workspace.add({"id": "M1", "text": LYMPHOMA})
    workspace.add({"id": "H1", "text": "Skin: Nevus."})
    later = workspace.studies.get(study.saved.number)
    assert [exported(workspace, later, form) for form in ("csv", "ttl")] == before
    assert later.changed(later.hits) == {"H1"}
    for part in ("lymphoma", frozen.saved.frozen.time[:10], workspace.status().vocabulary, "Reports: 2 (1 more"):
        assert part in later.citation()


def test_a_frozen_cohort_refuses_change_and_its_copy_is_live(workspace, study):
    studies, number = workspace.studies, study.saved.number
    with pytest.raises(CohortError, match="now has 3 hits"):
        studies.freeze(number, expected=2)
    studies.freeze(number)
    for change in (
        lambda: study.decide("L2", True),
        lambda: studies.freeze(number),
        lambda: studies.revise(number, "CD30+"),
    ):
        with pytest.raises(CohortError, match="frozen"):
            change()
    workspace.add({"id": "M1", "text": LYMPHOMA})
    assert members(studies.get(studies.copy(number, "Again"))) == ["H1", "L2", "M1"]


def test_an_erased_patient_leaves_a_frozen_cohort_which_says_so(workspace, study):
    workspace.studies.freeze(study.saved.number)
    workspace.erase(patient="MRN-7731")
    later = workspace.studies.get(study.saved.number)
    assert (members(later), list(later.decisions)) == (["H1"], ["H1"])
    assert "2 erased since" in later.citation()
    stored = (workspace.path / "archive.sqlite").read_bytes()
    assert b"MRN-7731" not in stored and b"Too little tissue" not in stored


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda studies, study: studies.save("LYMPHOMAS", "CD30+"), "this name already"),
        (lambda studies, study: studies.save(" ", "CD30+"), "needs a name"),
        (lambda studies, study: studies.save("Other", "lymphomma"), "no term"),
        (lambda studies, study: studies.get(10**30), "no cohort"),
        (lambda studies, study: study.decide("L2", False, " "), "give a reason"),
        (lambda studies, study: study.decide("B1", True), "no hit"),
    ],
)
def test_what_is_refused(workspace, study, attempt, message):
    with pytest.raises((CohortError, CriteriaError), match=message):
        attempt(workspace.studies, study)


def test_an_export_has_codes_that_only_the_key_resolves(workspace, study):
    ids = {row[0]: row[1] for row in workspace.privacy.key(study.code_name, members(study))}
    rows = {ids[row["report_code"]]: row for row in table(workspace, study)}
    assert {key: (row["review"], row["marker_CD20"], row["marker_CD30"]) for key, row in rows.items()} == {
        "H1": ("included", "negative", "positive"),
        "L2": ("unreviewed", "positive", "negative"),
    }
    other = workspace.studies.save("Other", "lymphoma")
    assert not ids.keys() & {row["report_code"] for row in table(workspace, other)}


def test_no_export_has_an_id_a_day_or_a_name(workspace):
    workspace.add({"id": "SP-20-77123", "patient": "MRN-9", "date": "2020-03-14", "age": 97, "text": LYMPHOMA})
    study = workspace.studies.save("One", "mantle cell lymphoma")
    study.decide("SP-20-77123", True, "Dr. Quillfeather agrees on SP-20-77123")
    book = openpyxl.load_workbook(io.BytesIO(exported(workspace, study, "xlsx")))
    cells = str([list(sheet.values) for sheet in book]).encode()
    for data in (cells, exported(workspace, study, "csv"), exported(workspace, study, "ttl")):
        assert b"2020" in data
        assert [part for part in (b"77123", b"MRN-9", b"03-14", b"Quillfeather") if part in data] == []
    assert table(workspace, study)[0]["age"] == "90"


def test_an_id_in_a_reason_leaves_as_its_code_and_is_gone_once_erased(workspace, study):
    workspace.add({"id": "AB 12", "patient": "kx-a", "text": LYMPHOMA})
    study.decide("H1", True, "As L2, and as ab 12 (patient kx-a); 2 cores.")
    codes = workspace.privacy.codes(study.code_name)
    coded = f"As {codes.report('L2')}, and as {codes.report('AB 12')} (patient {codes.patient('kx-a')}); 2 cores."
    assert coded in [row["reason"] for row in table(workspace, study)]
    workspace.erase(patient="kx-a")
    left = workspace.privacy.note(workspace.studies.get(study.saved.number).decisions["H1"].reason)
    assert left == "As L2, and as (no longer here) (patient (no longer here)); 2 cores."


def test_a_formula_stays_text_in_spreadsheets(workspace):
    study = workspace.studies.save("=SUM(A1)", "lymphoma")
    study.decide("H1", True, "=SUM(A1)")
    study.decide("L1", False, "=SUM(A1)")
    assert "'=SUM(A1)" in [row["reason"] for row in table(workspace, study)]
    book = openpyxl.load_workbook(io.BytesIO(exported(workspace, study, "xlsx")))
    found = [
        (sheet.title, cell.data_type) for sheet in book for row in sheet for cell in row if cell.value == "=SUM(A1)"
    ]
    assert found == [("Cohort", "s"), ("Excluded", "s"), ("About", "s")]


def test_the_cohorts_own_sparql_finds_its_members_in_the_rdf_export(workspace, study):
    graph = Graph().parse(data=exported(workspace, study, "ttl"), format="turtle")
    assert [str(row.id) for row in graph.query(study.sparql)] == [row["report_code"] for row in table(workspace, study)]


def test_an_export_has_scores_and_percentages(workspace):
    workspace.add({"id": "S", "text": "Breast: Invasive lobular carcinoma.\nHER2: 3+.\nKi-67: 35%."})
    [row] = table(workspace, workspace.studies.unsaved("HER2+"))
    assert (row["score_HER2"], row["percent_Ki-67"]) == ("3+", "35")


def test_tables_and_distributions_keep_a_prefix_and_a_system(workspace):
    for key, stage in (("K1", "ypT2a"), ("K2", "pT2a")):
        workspace.add({"id": key, "text": f"Kidney: Renal cell carcinoma, Fuhrman grade 3.\nStage: {stage}."})
    study = workspace.studies.unsaved("carcinoma")
    staged = {(row["stage_prefix"], row["pt"], row["grade_system"]) for row in table(workspace, study) if row["pt"]}
    assert staged == {("y", "T2a", "Fuhrman"), ("", "T2a", "Fuhrman")}
    counted = distributions(list(study.rows()), {})
    assert counted["pT"] == [("pT2a", 1), ("ypT2a", 1), ("not stated", 2)]
    assert counted["Size"] == [("over 10 to 20 mm", 1), ("over 20 to 50 mm", 1), ("not stated", 2)]
