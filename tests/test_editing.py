"""Edits of the vocabulary: what they change, what is refused, and that every way in sees them."""

import json
import random
import subprocess
import sys

import pytest
from click.testing import CliRunner

from kg import Workspace
from kg.cohorts.criteria import CriteriaError
from kg.errors import EditError, StaleEdit
from kg.knowledge import changes as C
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.overlay import overlaid
from kg.knowledge.vocabulary import read_terms
from kg.pipeline import default_pipeline
from kg.workspace.projector import Projector
from service.cli import main

ZEBRA = C.Add("zebroid tumor", ("carcinoma",), ("ZB neoplasm",), ("NCIT:C1",))
TEXT = "DIAGNOSIS: Skin, biopsy: Zebroid tumour."


def cohort(workspace, criteria):
    """By the index, which the graph must agree with."""
    found = workspace.cohort(criteria)
    assert [str(row.id) for row in workspace.query(found.sparql)] == found.ids
    return found.ids


def showing(workspace, name):
    query = f"SELECT DISTINCT ?id {{ ?f dpo:shows {name} . ?r dpo:hasFinding ?f ; dpo:id ?id }} ORDER BY ?id"
    return [str(row.id) for row in workspace.query(query)]


def vocab(workspace, *arguments):
    return CliRunner().invoke(main, ["vocab", *arguments, "--workspace", str(workspace.path)])


@pytest.fixture
def zebra(workspace):
    workspace.add({"id": "Z1", "text": TEXT})
    return workspace


def test_a_new_term_is_previewed_found_and_undone(zebra):
    saved = zebra.studies.save("Carcinomas", "carcinoma").saved
    zebra.studies.save("Lymphomas", "lymphoma")
    preview = zebra.editor.preview([ZEBRA])
    assert (preview.ids, preview.unread) == (["Z1"], 0)
    assert (preview.examples[0].quote, preview.examples[0].gained[0]) == ("Zebroid tumour", "zebroid tumor: present")
    assert preview.cohorts == [(saved.number, "Carcinomas", 2, 1, 0, ["Z1"], None)]
    assert cohort(zebra, "carcinoma") == ["B1", "B2"]

    edit, refreshed, failures = zebra.editor.apply([ZEBRA], "ada", base=preview.revision)
    assert (edit.who, edit.time[-1], refreshed, failures) == ("ada", "Z", 1, [])
    assert cohort(zebra, "carcinoma") == ["B1", "B2", "Z1"]
    assert cohort(zebra, "ZB neoplasms") == showing(zebra, "dpv:zebroid_tumor") == ["Z1"]
    assert zebra.query('ASK { dpv:zebroid_tumor dpo:isA dpv:neoplasm ; skos:notation "NCIT:C1" }').askAnswer
    assert (zebra.status().stale, zebra.status().pending, zebra.check()) == (0, 0, [])

    zebra.editor.undo(edit.number, "bob")
    assert cohort(zebra, "carcinoma") == ["B1", "B2"]
    assert not zebra.query("ASK { dpv:zebroid_tumor ?p ?o }").askAnswer
    assert [(each.who, each.undoes, each.undone_by) for each in zebra.editor.history()] == [
        ("bob", 1, None),
        ("ada", None, 2),
    ]
    assert zebra.check() == []
    with pytest.raises(StaleEdit, match="undone already"):
        zebra.editor.undo(edit.number)
    zebra.editor.undo(2)
    assert cohort(zebra, "zebroid tumor") == ["Z1"]


def test_an_edit_in_another_process_reaches_an_open_workspace(zebra):
    assert cohort(zebra, "carcinoma") == ["B1", "B2"]
    command = ["vocab", "add", "zebroid tumor", "--parent", "carcinoma", "--synonym", "ZB", "-w", zebra.path]
    done = subprocess.run([sys.executable, "-m", "service", *command], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "1 reports refreshed")
    zebra.add({"id": "Z2", "text": "DIAGNOSIS: Skin: ZB."})
    assert cohort(zebra, "zebroid tumor") == ["Z1", "Z2"]
    assert zebra.check() == []


def test_a_report_that_was_being_read_during_an_edit_is_read_again(workspace, monkeypatch):
    prepare = Projector.prepare

    def overtaken(self, report):
        prepared = prepare(self, report)
        with Workspace(workspace.path) as other:
            other.editor.apply([ZEBRA])
        return prepared

    monkeypatch.setattr(Projector, "prepare", overtaken)
    workspace.add({"id": "Z1", "text": TEXT})
    assert cohort(workspace, "zebroid tumor") == ["Z1"]


def test_a_report_that_comes_in_while_an_edit_is_tried_is_read_again(workspace, monkeypatch):
    remember = Projector.remember

    def overtaken(self, edition):
        workspace.add({"id": "Z1", "text": TEXT})
        remember(self, edition)

    monkeypatch.setattr(Projector, "remember", overtaken)
    workspace.editor.apply([ZEBRA])
    assert cohort(workspace, "zebroid tumor") == ["Z1"]


def test_an_edit_that_was_cut_short_is_finished_by_the_next_start(zebra, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Projector, "catch_up", lambda *_, **__: 1 / 0)
        zebra.editor.apply([ZEBRA])
    with Workspace(zebra.path) as again:
        assert showing(again, "dpv:zebroid_tumor") == ["Z1"]
        assert again.check() == []


def test_reports_beyond_those_that_are_tried_are_refreshed_too(workspace, monkeypatch):
    monkeypatch.setattr("kg.workspace.editor.TRIED", 1)
    move = [C.Move("follicular lymphoma", ("Hodgkin lymphoma",))]
    assert workspace.editor.preview(move)[2:4] == (["L1"], 1)
    assert workspace.editor.preview(move).examples[0].gained == ["is a Hodgkin lymphoma"]
    workspace.editor.apply(move)
    assert cohort(workspace, "Hodgkin lymphoma") == ["H1", "L1", "L2"]


def test_old_queries_outlive_a_rename_and_a_merge(workspace):
    before = showing(workspace, "dpv:follicular_lymphoma")
    workspace.editor.apply([C.Rename("follicular lymphoma", "nodular centrocytoma")])
    assert workspace.report("L1")["tumors"][0]["concept"] == "nodular centrocytoma"
    for name in ("dpv:follicular_lymphoma", "<urn:pathkg:dpv#follicular_lymphoma>", "dpv:nodular_centrocytoma"):
        assert showing(workspace, name) == before == ["L1", "L2"]
    assert workspace.query('ASK { dpv:follicular_lymphoma skos:prefLabel "nodular centrocytoma" }').askAnswer
    assert cohort(workspace, "follicular lymphoma") == cohort(workspace, "nodular centrocytoma") == before
    assert "dpv#follicular_lymphoma" in workspace.cohort("nodular centrocytoma").sparql

    workspace.editor.apply([C.Merge("follicular lymphoma", "mantle cell lymphoma")])
    assert showing(workspace, "dpv:follicular_lymphoma") == showing(workspace, "dpv:mantle_cell_lymphoma") == before
    assert cohort(workspace, "follicular lymphoma") == cohort(workspace, "mantle cell lymphoma") == before
    pattern = '?f dpo:shows v:nodular_centrocytoma. BIND("v:follicular_lymphoma" AS ?s)'
    own = f"PREFIX v: <urn:pathkg:dpv#> SELECT ?s {{ {pattern} }}"
    assert {str(row.s) for row in workspace.query(own)} == {"v:follicular_lymphoma"}
    assert workspace.check() == []


def test_a_retired_concept_leaves_its_children_to_its_parents(workspace):
    workspace.studies.save("B", "B-cell lymphoma")
    retire = [C.Retire("B-cell lymphoma")]
    assert "has no term" in workspace.editor.preview(retire).cohorts[0].error
    child = workspace.pipeline.vocabulary.concepts["follicular lymphoma"]
    workspace.editor.apply(retire)
    now = workspace.pipeline.vocabulary.concepts["follicular lymphoma"]
    assert (now.ancestors, now.behavior, now.icdo) == (
        child.ancestors - {"B-cell lymphoma"},
        child.behavior,
        child.icdo,
    )
    assert "L1" in cohort(workspace, "lymphoma")
    with pytest.raises(CriteriaError):
        workspace.cohort("B-cell lymphoma")
    assert workspace.check() == []


@pytest.mark.parametrize(
    ("change", "text", "field", "before", "after"),
    [
        (C.Cue("bereft of", "no"), "The tumor is bereft of necrosis.", "assertion", "present", "absent"),
        (C.Cue("smacks of", "hedge"), "This smacks of necrosis.", "assertion", "present", "possible"),
        (C.Phrase("forgoes", "lacks"), "The tumor forgoes all necrosis.", "assertion", "present", "absent"),
        (
            C.Phrase("lights up with", "expresses", "FlowStudy"),
            "The tumor lights up with CD5.",
            "anchor",
            None,
            "FlowStudy",
        ),
        (C.Heading("Anamnese", "history"), "Anamnese: Melanoma.", "assertion", "present", "history"),
        (C.Spell("necrosis", "dead zone"), "There is a dead zone.", "concept", None, "necrosis"),
        (C.Unspell("CD30", "Ber-H2"), "Ber-H2 is positive.", "concept", "CD30", None),
    ],
)
def test_each_kind_of_edit_reaches_the_stored_reports(workspace, change, text, field, before, after):
    def last():
        return (workspace.report("X")["findings"] or [{}])[-1].get(field)

    workspace.add({"id": "X", "text": text})
    assert last() != after
    assert before in (None, last())
    assert workspace.editor.apply([change]).reports == 1
    assert last() == after
    assert workspace.check() == []


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (C.Move("lymphoma", ("follicular lymphoma",)), "cycle"),
        (C.Move("necrosis", ("necrosis",)), "cycle"),
        (C.Merge("B-cell lymphoma", "pediatric-type follicular lymphoma"), "cycle"),
        (C.Add("lymphoma", ("follicular lymphoma",)), "exists already"),
        (C.Add("zebroid tumor", ("carcinoma",), ("Lymphomas",)), "already means “lymphoma”"),
        (C.Add("zebroid tumor", ("carcinomma",)), "no term “carcinomma”"),
        (C.Add("zebroid tumor", ("carcinoma", "CD20")), "can't be under the marker"),
        (C.Add("zebroid tumor", ("carcinoma",), codes=("ICDO:12",)), "no ICD-O code"),
        (C.Add("zebroid|tumor"), "without a |"),
        (C.Add("zebroid\x00"), "not plain text"),
        (C.Add("z" * 201), "200 characters"),
        (C.Add("12"), "no letter"),
        (C.Add(""), "no letter"),
        (C.Add("negative"), "word of the grammar"),
        (C.Spell("necrosis", "Necroses"), "has all of this already"),
        (C.Rename("follicular lymphoma", "mantle cell lymphoma"), "merge the two"),
        (C.Rename("HER2", "neu protein"), "own rules name"),
        (C.Retire("lymph node"), "own rules name"),
        (C.Merge("follicular lymphoma", "CD20"), "is a marker"),
        (C.Unspell("necrosis", "necrosis"), "label"),
        (C.Cue("necrosis", "no"), "already means"),
        (C.Cue("without", "hedge"), "cue already"),
        (C.Cue("furlong", "unit"), "value of the cue"),
        (C.Cue("foo", "comma"), "a cue is one of"),
        (C.Phrase("foo", "likes"), "a relation is one of"),
        (C.Phrase("foo", "shows", "Stage"), "anchor is one of"),
        (C.Heading("foo", "preface"), "section is one of"),
    ],
    ids=str,
)
def test_an_edit_is_refused_with_its_reason(filled, change, reason):
    with pytest.raises(EditError, match=reason.replace("|", r"\|")):
        filled.editor.apply([change])
    assert filled.editor.history() == []


def test_a_batch_may_come_in_any_order_and_names_its_faulty_spellings(filled):
    batch = [C.Add("b-oma", ("a-oma",), ("lymphoma", "with")), C.Add("a-oma", kind="diagnosis")]
    assert [each[:2] for each in filled.editor.problems(batch)] == [(0, "lymphoma"), (0, "with")]
    assert filled.editor.problems([C.Add("a-oma", ("b-oma",)), C.Add("b-oma", ("a-oma",))]) != []


def test_a_stale_edit_is_refused_only_where_it_meets_the_other(workspace):
    seen = workspace.editor.revision()
    workspace.editor.apply([C.Move("follicular lymphoma", ("lymphoma",))], "ada")
    for change in (C.Rename("follicular lymphoma", "other"), C.Add("zebroid lymphoma", ("follicular lymphoma",))):
        with pytest.raises(StaleEdit, match="ada has just changed this too"):
            workspace.editor.apply([change], base=seen)
    assert workspace.editor.apply([ZEBRA], base=seen).edit.number == 2


def test_an_edit_that_another_builds_on_is_not_undone(workspace):
    workspace.editor.apply([ZEBRA])
    workspace.editor.apply([C.Add("striped zebroid tumor", ("zebroid tumor",))])
    with pytest.raises(EditError, match="edit 2 .* builds on it"):
        workspace.editor.undo(1)


def test_edits_win_over_an_upgrade_that_contradicts_them(tmp_path):
    upgrade = tmp_path / "terms.tsv"
    upgrade.write_text("label\tparents\tsynonyms\nzebroid tumor\tsarcoma\tstriped tumor\n")
    edits = [[ZEBRA], [C.Spell("necrosis", "striped tumor")], [C.Add("okapi tumor", ("gone since",), kind="diagnosis")]]
    knowledge = Knowledge([upgrade], edits)
    found = (knowledge.vocabulary.find(each) for each in ("ZB neoplasm", "striped tumor", "okapi tumor"))
    assert [each.label for each in found] == ["zebroid tumor", "necrosis", "okapi tumor"]
    assert list(map(len, knowledge.problems)) == [1, 1, 1]


def test_edits_outlive_backup_restore_and_rebuild(zebra, tmp_path):
    zebra.editor.apply([ZEBRA])
    zebra.backup(tmp_path / "backup")
    with Workspace.restore(tmp_path / "backup", tmp_path / "restored", jobs=1) as restored:
        assert cohort(restored, "zebroid tumor") == ["Z1"]
        restored.editor.undo(1)
        assert (cohort(restored, "carcinoma"), restored.check()) == (["B1", "B2"], [])


def test_another_site_imports_the_edits(workspace, tmp_path):
    assert vocab(workspace, "add", "zebroid tumor", "--parent", "carcinoma").exit_code == 0
    assert vocab(workspace, "rename", "zebroid tumor", "okapi tumor").exit_code == 0
    assert vocab(workspace, "cue", "bereft of", "--tag", "no").exit_code == 0
    assert vocab(workspace, "undo").exit_code == 0
    (file := tmp_path / "edits.json").write_text("\ufeff" + vocab(workspace, "export-edits").stdout)
    with Workspace(tmp_path / "other") as other:
        other.add({"id": "Z1", "text": TEXT})
        assert "Reports that would change: 1" in vocab(other, "import-edits", str(file), "--dry-run").stdout
        assert vocab(other, "import-edits", str(file)).exit_code == 0
        assert showing(other, "dpv:zebroid_tumor") == cohort(other, "okapi tumor") == ["Z1"]
        assert "nothing in it is new" in vocab(other, "import-edits", str(file)).stdout
        assert len(other.editor.history()[0].changes) == 2
        for content in (
            b"",
            b"\xff\xfe",
            b"[]",
            json.dumps({"format": "pathkg-edits/1", "edits": [{"changes": [1]}]}).encode(),
        ):
            file.write_bytes(content)
            assert vocab(other, "import-edits", str(file)).stderr.startswith("Error: not a ")


def test_the_hierarchy_counts_reports(filled):
    found = filled.editor.browse("lymphomas")
    assert (found["concept"]["reports"], found["concept"]["path"][0]) == (3, "disease")
    assert {each["label"]: each["reports"] for each in found["children"]}["Hodgkin lymphoma"] == 1
    assert "3  " in vocab(filled, "show", "hematolymphoid neoplasm").stdout
    assert "did you mean “lymphoma”" in vocab(filled, "show", "lymphomma").stderr


def test_a_frozen_cohort_cites_the_edit(workspace):
    workspace.editor.apply([ZEBRA])
    frozen = workspace.studies.freeze(workspace.studies.save("All", "lymphoma").saved.number)
    assert frozen.saved.frozen.vocabulary == workspace.status().vocabulary
    assert workspace.status().vocabulary.endswith("+1")


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_changes_leaves_a_sound_vocabulary(seed):
    chance, shipped = random.Random(seed), default_pipeline().vocabulary
    labels = [label for label, each in shipped.concepts.items() if each.kind == "site" or each.site][seed::9]
    changes = []
    for number in range(400):
        one, other, new = *chance.sample(labels, 2), f"zebroid {number}"
        kin = chance.choice(sorted(shipped.concepts[one].ancestors))
        options = [C.Retire(one), C.Merge(one, other), C.Merge(kin, one), C.Move(one, (other,)), C.Rename(one, new)]
        changes.append(chance.choice([*options, C.Add(new, (one,), site=other), C.Spell(one, other), C.Retire(kin)]))
    vocabulary, [problems] = overlaid(read_terms(), [changes])
    names = {each.name for each in vocabulary.concepts.values()}
    assert 0 < len({each.change for each in problems}) < 350
    assert len(names) == len(vocabulary.concepts)
    assert names >= set(vocabulary.aliases.values())
    assert names.isdisjoint(vocabulary.aliases)
    assert {label for _, label in vocabulary.spellings.values()} == vocabulary.concepts.keys()
    assert all(vocabulary.find(label).label == label for label in vocabulary.concepts)
