"""Corrections of single findings."""

import json

import pytest
from conftest import REPORTS
from test_backup import sql
from test_editing import cohort, vocab
from test_http import client_for

from kg import Workspace
from kg.errors import EditError, StaleEdit
from kg.knowledge import changes as C
from kg.pipeline import Pipeline

H1 = REPORTS["H1"]


def place(workspace, report_id, text):
    return [each["text"] for each in workspace.report(report_id)["findings"]].index(text)


def span(text, words):
    return {"start": text.index(words), "end": text.index(words) + len(words)}


def corrected(workspace):
    query = "SELECT ?p ?t { ?f dpo:corrected true ; ?p ?t VALUES ?p { dpo:shows dpo:isPositiveFor dpo:mentions } }"
    return sorted((str(p).partition("#")[2], str(term).partition("#")[2]) for p, term in workspace.query(query))


def test_fixing_adding_and_rejecting_reach_cohorts_and_the_graph(workspace):
    made = workspace.corrections
    made.fix("H1", place(workspace, "H1", "CD20"), {"assertion": "present"}, "ada")
    made.reject("H1", place(workspace, "H1", "CD15"))
    added = made.add("H1", span(H1, "neoplastic cells") | {"concept": "Reed Sternberg cells"})
    assert cohort(workspace, "Hodgkin lymphoma and CD20+ and not CD15+ and Reed-Sternberg cell") == ["H1"]
    assert corrected(workspace) == [("isPositiveFor", "CD20"), ("mentions", "CD15"), ("shows", "Reed-Sternberg_cell")]
    assert [(each["action"], each["text"]) for each in made.list("H1")] == [
        ("fixed", "CD20"), ("rejected", "CD15"), ("added", "neoplastic cells"),
    ]  # fmt: skip
    assert (made.list()[0]["who"], workspace.status().stale, workspace.check()) == ("ada", 0, [])
    made.undo(added.number)
    assert cohort(workspace, "Reed-Sternberg cell") == []


def test_tumors_and_fields_follow_a_correction(workspace):
    made = workspace.corrections
    made.fix("B1", place(workspace, "B1", "2.5 cm"), {"value": 31})
    made.fix("B1", place(workspace, "B1", "Invasive ductal carcinoma"), {"concept": "invasive lobular carcinoma"})
    made.add("B1", span(REPORTS["B1"], "lumpectomy") | {"kind": "stage", "value": "T2"})
    assert cohort(workspace, "histology = 8520 and tumor_size_mm > 30 and pt = T2") == ["B1"]
    made.reject("L1", place(workspace, "L1", "Follicular lymphoma"))
    assert (workspace.report("L1")["tumors"], cohort(workspace, "lymphoma")) == ([], ["H1", "L2"])


def test_a_correction_wins_over_a_later_phase(workspace):
    workspace.add(
        {"id": "F", "text": "FROZEN SECTION: Breast: Carcinoma.\n\nFINAL DIAGNOSIS: Breast: Sclerosing adenosis."}
    )
    assert "F" not in cohort(workspace, "carcinoma")
    workspace.corrections.fix("F", place(workspace, "F", "Carcinoma"), {"status": None})
    assert "F" in cohort(workspace, "carcinoma")


def test_a_second_fix_takes_the_place_of_the_first(workspace):
    made = workspace.corrections
    made.fix("H1", place(workspace, "H1", "CD20"), {"assertion": "present"})
    second = made.fix("H1", place(workspace, "H1", "CD20"), {"concept": "CD3"})
    assert [(each["was"], each["now"]) for each in made.list()] == [("CD20: absent", "CD3: present")]
    made.undo(second.number)
    assert cohort(workspace, "CD20-") == ["H1"]


def test_it_outlives_another_reader_a_rebuild_and_a_restore(workspace, tmp_path):
    workspace.corrections.fix("H1", place(workspace, "H1", "CD20"), {"assertion": "present"})
    workspace.backup(tmp_path / "backup")
    (tmp_path / "terms.tsv").write_text("label\nzebra body\n")
    with Workspace(workspace.path, pipeline=Pipeline([tmp_path / "terms.tsv"])) as later:
        assert later.report("H1")["findings"][-1]["assertion"] == "present"
        assert (later.rebuild(), corrected(later)) == ([], [("isPositiveFor", "CD20")])
    with Workspace.restore(tmp_path / "backup", tmp_path / "restored") as restored:
        assert (corrected(restored), restored.check()) == ([("isPositiveFor", "CD20")], [])


@pytest.mark.parametrize(
    ("text", "applied"),
    [
        ("CLINICAL HISTORY: Fever.\n\n" + H1 + "\n\nADDENDUM: EBER is negative.", True),
        (H1.replace("negative for CD20", "negative for CD3 and CD20"), False),
        (H1.replace("CD20", "CD79"), False),
        (H1[:-1] + " in the control.", False),
        (H1 + "\n\n" + H1, False),
    ],
)
def test_where_the_text_changes_under_it_it_is_flagged(workspace, text, applied):
    workspace.corrections.fix("H1", place(workspace, "H1", "CD20"), {"assertion": "present"})
    workspace.add({"id": "H1", "text": text})
    [listed] = workspace.corrections.list("H1")
    assert (listed["text"], listed["flag"]) == ("CD20", None if applied else "the text has changed under it")
    assert [each["text"] for each in workspace.report("H1")["findings"] if "correction" in each] == ["CD20"] * applied
    assert (bool(corrected(workspace)), len(list(workspace.corrections.export()))) == (applied, applied)


def test_it_follows_a_rename_and_is_flagged_while_its_concept_is_retired(workspace):
    workspace.corrections.fix(
        "N1", place(workspace, "N1", "lymphoma"), {"concept": "sarcoidosis", "assertion": "present"}
    )
    workspace.editor.apply([C.Rename("sarcoidosis", "zebroid granulomatosis")])
    assert cohort(workspace, "zebroid granulomatosis") == ["N1"]
    workspace.editor.apply([C.Retire("sarcoidosis")])
    assert ("no longer has" in workspace.corrections.list()[0]["flag"], corrected(workspace)) == (True, [])
    workspace.editor.undo(2)
    assert corrected(workspace) == [("shows", "sarcoidosis")]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"concept": "necrossis"}, "did you mean “necrosis”"),
        ({}, "needs a term"),
        ({"concept": "necrosis", "end": 9999}, "must enclose"),
        ({"concept": "necrosis", "value": "Mr Smith"}, "has no value"),
        ({"kind": "stage", "value": "Mr Smith"}, "such as T2a"),
        ({"kind": "size"}, "in millimeters"),
        ({"kind": "nodes", "value": "5/2"}, "more nodes"),
        ({"concept": "CD3", "percent": 120}, "0 to 100"),
        ({"concept": "CD3", "specimen": "Smith"}, "no such part"),
        ({"concept": "CD3", "assertion": "maybe"}, "not the fields"),
        ({"concept": "CD3", "qualifiers": ["Smith"]}, "not the fields"),
        ({"concept": "flow cytometry"}, "no finding"),
    ],
)
def test_a_wrong_correction_is_refused(filled, fields, reason):
    with pytest.raises(EditError, match=reason):
        filled.corrections.add("H1", {"start": 0, "end": 9} | fields)
    assert filled.corrections.list() == []


def test_a_correction_of_findings_that_have_changed_since_is_refused(workspace):
    seen = workspace.report("H1")["stamp"]
    workspace.corrections.reject("H1", 0, seen=seen)
    with pytest.raises(StaleEdit):
        workspace.corrections.reject("H1", 0, seen=seen)


def test_over_http_and_as_labelled_data(workspace):
    text = "Patient: Odalys Quillfeather\nNo necrosis. Tumor size: 2 cm."
    workspace.add({"id": "P", "text": text})
    curator = client_for(workspace, "curator")
    sent = {"report": "P", "finding": place(workspace, "P", "necrosis"), "fields": {"assertion": "possible"}}
    assert client_for(workspace, "reader").post("/api/corrections", json=sent).status_code == 403
    assert curator.post("/api/corrections", json=sent).json["now"] == "necrosis: possible"
    named = curator.post(
        "/api/corrections", json={"report": "P", "fields": span(text, "Quillfeather") | {"concept": "scar"}}
    )
    for response in (named, curator.get("/api/corrections"), curator.get("/api/corrections/export")):
        assert (response.status_code < 300, "Quillfeather" in response.text) == (True, False)
    assert curator.delete(f"/api/corrections/{named.json['number']}").status_code == 204
    for wrong in (sent | {"finding": 99}, sent | {"finding": -1}, sent | {"report": "none"}, {"report": "P"}):
        assert curator.post("/api/corrections", json=wrong).status_code == 400

    row = json.loads(vocab(workspace, "corrections", "--format", "jsonl").stdout)
    assert (row["id"], row["text"], row["window"]) == ("P", text, [0, len(text)])
    necrosis = {"kind": "observation", "assertion": "possible", "concept": "necrosis", "corrected": True}
    assert necrosis | span(text, "necrosis") in row["facts"]
    assert {"kind": "size", "assertion": "present", "value": 20, "measures": "tumor"} | span(text, "2 cm") in row[
        "facts"
    ]


def test_check_finds_what_curation_has_lost_and_rebuild_mends_it(workspace):
    workspace.corrections.reject("H1", place(workspace, "H1", "CD15"))
    sql(workspace.path, "UPDATE corrections SET now = was")
    sql(workspace.path, "DELETE FROM worded WHERE report = 'L1'")
    assert [fault.place for fault in workspace.check()] == ["L1", "H1"]
    assert (workspace.rebuild(), workspace.check()) == ([], [])
    sql(workspace.path, "UPDATE corrections SET now = 'x'")
    assert "correction 1 is damaged" in workspace.check()[0].cause
