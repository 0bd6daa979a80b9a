"""Teaching a label, and what becomes of it in the archive, the graph and cohorts."""

import io
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from labelled import GOLD, GROWN, REST, in_graph, scans, scans_folder  # noqa: F401
from test_erase import traces

from kg import Workspace
from kg.archive import ARCHIVE
from kg.archive.labels import LabelError, Seed
from kg.cohorts.criteria import CriteriaError


def rows(workspace, statement):
    with closing(sqlite3.connect(workspace.path / ARCHIVE)) as archive:
        return archive.execute(statement).fetchall()


def span(workspace, report_id, words):
    start = workspace.text(report_id).index(words)
    return report_id, start, start + len(words)


def test_the_example_is_learned_and_a_person_always_wins(scans):
    label = scans.labels.get("RESPONSE")
    found = {row.id: row for row in label.export()}
    assert sum(found[key].label == answer for key, answer in REST.items()) >= 17
    assert {key: row[1:] for key, row in found.items() if key in GOLD} == {
        key: (answer, 1, "gold", None) for key, answer in GOLD.items()
    }
    assert all(found[key].source == "silver" and 1 / 3 < found[key].probability < 1 for key in REST)
    assert in_graph(scans) == label.export()

    label.answer("SYN-CT-60", "Stable")
    assert label.export()[-1] == ("SYN-CT-60", "stable", 1, "gold", None)
    assert in_graph(scans) == label.export()
    assert {row.model for row in label.export()} == {None, 2}
    assert not scans.query("ASK { ?label a dpo:Label . ?report dpo:hasFinding ?label }")
    assert scans.check() == []


def test_new_and_changed_reports_get_their_labels(scans):
    label = scans.labels.get("response")
    scans.add({"id": "N1", "text": GROWN})
    assert label.export()[0][:2] == ("N1", "progression")
    scans.add({"id": "N1", "text": "IMPRESSION: Stable disease, unchanged."})
    scans.add({"id": "SYN-CT-01", "text": "IMPRESSION: Something else."})
    assert [row[:2] for row in in_graph(scans)[:2]] == [("N1", "stable"), ("SYN-CT-01", GOLD["SYN-CT-01"])]
    assert in_graph(scans) == label.export()
    assert any("has changed since" in each["message"] for each in label.status()["contradictions"])
    assert scans.check() == []


def test_rebuild_restore_and_exports_have_the_labels(scans, tmp_path):
    before = in_graph(scans)
    scans.rebuild()
    scans.backup(tmp_path / "backup.zip")
    with Workspace.restore(tmp_path / "backup.zip", tmp_path / "restored") as restored:
        assert in_graph(scans) == in_graph(restored) == before
        restored.add({"id": "N1", "text": GROWN})
        assert in_graph(restored)[0][:2] == ("N1", "progression")
    scans.exports.write(file := io.BytesIO(), "nquads", reports=["SYN-CT-60"], ontology=False)
    assert file.getvalue().count(b"dpo#hasLabel>") == file.getvalue().count(b'"silver"') == 1


def test_a_deleted_label_leaves_nothing(scans):
    scans.labels.get("response").delete()
    assert in_graph(scans) == scans.labels.all() == scans.check() == []
    assert rows(scans, "SELECT * FROM standing_labels") == rows(scans, "SELECT * FROM label_models") == []


def test_erase_leaves_no_trace_in_tables_or_models(scans):
    from kg.learn.features import Family, document_of, families
    from kg.learn.linear import Linear

    def learned():
        bag = document_of("Vexillary", scans.pipeline.read(""), scans.pipeline).bag()
        own = set(bag[families(bag) < Family.FINDING])
        return own & set(
            Linear.from_bytes(rows(scans, "SELECT weights FROM label_models WHERE label = 1")[0][0]).features
        )

    scans.add({"id": "ZQ24-7731", "patient": "Kd7-90Xv", "text": f"Vexillary. Vexillary too. {GROWN}"})
    label = scans.labels.get("response")
    label.mark(*span(scans, "ZQ24-7731", "Vexillary"), "progression")
    label.mark("ZQ24-7731", 11, 20, "progression")
    scans.labels.add("other", question="Is it like ZQ24-7731?")
    assert learned()
    scans.erase(patient="Kd7-90Xv")
    assert not learned()
    assert traces(scans.path, ("ZQ24-7731", "Kd7-90Xv", "Vexillary", "vexil")) == set()
    assert in_graph(scans) == label.export()
    assert len(label.export()) == len(rows(scans, "SELECT * FROM label_features")) == 60
    assert scans.check() == []


def test_a_stored_model_is_plain_arrays(scans):
    [(weights,)] = rows(scans, "SELECT weights FROM label_models")
    with zipfile.ZipFile(io.BytesIO(weights)) as packed:
        assert {packed.read(name).split(b"'")[3] for name in packed.namelist()} == {b"<u4", b"<f8"}


@pytest.mark.parametrize(
    "seed",
    [Seed("yes", words=("pleural effusion",)), Seed("yes", criteria="pleural effusion")],
    ids=["words", "criteria"],
)
def test_a_seed_predicts_before_any_review_and_heeds_negation(scans, seed):
    for number in range(6):
        scans.add({"id": f"E{number}", "text": f"FINDINGS: Left pleural effusion, {number} cm deep."})
    found = {row.id: row for row in scans.labels.add("fluid", seeds=[seed]).export()}
    denied = [key for key in found if "No pleural effusion" in scans.text(key)]
    assert [found[f"E{number}"].label for number in range(6)] == ["yes"] * 6
    assert [found[key].label for key in denied] == ["no", "no"]
    assert {row.source for row in found.values()} == {"silver"}


def test_a_label_whose_seed_is_wrong_is_not_made(scans):
    with pytest.raises(CriteriaError, match="no term"):
        scans.labels.add("fluid", seeds=[Seed("yes", criteria="zebroid")])
    assert [each.name for each in scans.labels.all()] == ["response"]


def test_a_marked_span_teaches_at_once_and_a_rejection_takes_it_back(scans):
    liver = [key for key in (*GOLD, *REST) if "adrenal" in scans.text(key)]
    label = scans.labels.add("adrenal")
    assert label.review(liver[0])["predicted"] is None
    label.mark(*span(scans, liver[0], "adrenal"), "yes")
    review = label.review(liver[1])
    assert label.review(liver[0])["answer"] == "yes"
    pointing = [each for each in review["highlights"] if each["answer"] == "yes"]
    assert pointing
    assert all("adrenal" in review["text"][each["start"] : each["end"]] for each in pointing)

    def chance():
        found = label.review(liver[1])
        return found["probability"] if found["predicted"] == "yes" else 1 - found["probability"]

    before = chance()
    for each in pointing:
        label.mark(liver[1], each["start"], each["end"], "yes", reject=True)
    review = label.review(liver[1])
    assert chance() < min(before, 0.5)
    assert [each for each in review["highlights"] if each["answer"] == "yes"] == []
    assert review["marks"][-1]["reach"] == "report"
    assert review["answer"] is None
    for each in review["marks"]:
        label.unmark(each["number"])
    assert chance() == before


def test_a_rejection_reaches_only_as_far_as_nothing_else_speaks_for_the_answer(scans):
    scans.add({"id": "N1", "text": "FINDINGS: Alpha here. Beta there.\n\nIMPRESSION: Gamma too."})
    label = scans.labels.get("response")
    label.mark(*span(scans, "N1", "Alpha"), "stable")
    for words in ("Beta", "Gamma", "Alpha"):
        label.mark(*span(scans, "N1", words), "stable", reject=True)
    assert [each["reach"] for each in label.review("N1")["marks"]] == ["sentence", "section", "report"]


def test_the_next_report_is_the_least_sure_and_changes_are_listed(scans):
    label = scans.labels.get("response")
    before = {row.id: row for row in label.export()}
    first = label.next("teach")
    second = label.next("teach", skip=[first.id])
    assert before[first.id].probability <= before[second.id].probability
    for key in [key for key, answer in GOLD.items() if answer == "stable"][:10]:
        before = {row.id: row for row in label.export()}
        label.answer(key, "regression")
        changed = {row.id: row.label for row in label.export() if row.id != key and row.label != before[row.id].label}
        status = label.status()
        assert status["changed"] == len(changed)
        assert all(
            (before[each["id"]].label, changed[each["id"]]) == (each["from"], each["to"]) for each in status["changes"]
        )
        if changed:
            return
    pytest.fail("no prediction ever changed")


def test_the_sample_is_blind_and_never_trained_on(scans):
    label = scans.labels.add("again", ("progression", "stable", "regression"))
    truth, sampled = GOLD | REST, []
    while due := label.next():
        review, model = label.review(due.id, sample=due.sample), label.outline()["model"]
        label.answer(due.id, truth[due.id], sample=due.sample)
        if due.sample:
            sampled.append(due.id)
            assert (review["predicted"], review["highlights"], label.outline()["model"]) == (None, [], model)
    status, weights = label.status(), "SELECT weights FROM label_models WHERE label = 2"
    assert (status["reviews"], status["sample"]["reports"]) == (60, len(sampled))
    assert status["sample"]["accuracy"]["low"] < status["sample"]["accuracy"]["value"] > 0.6

    before = rows(scans, weights)
    scans.labels.read_gold("again", {key: "stable" if truth[key] != "stable" else "regression" for key in sampled})
    label.train()
    assert rows(scans, weights) == before
    assert label.status()["sample"]["accuracy"]["value"] < 0.4
    with pytest.raises(LabelError, match="never trained on"):
        label.mark(sampled[0], 0, 5, "stable")


def test_only_the_samples_own_reports_count_for_it(scans):
    label = scans.labels.get("response")
    with pytest.raises(LabelError, match="not next in the random sample"):
        label.answer(label.next("teach").id, "stable", sample=True)


def test_contradictions_are_pointed_out(scans):
    for key in "AB":
        scans.add({"id": key, "text": GROWN})
    label = scans.labels.get("response")
    label.mark(*span(scans, "A", "New nodules"), "progression")
    label.mark(*span(scans, "B", "New nodules"), "progression", reject=True)
    label.answer("B", "stable")
    label.mark(*span(scans, "A", "liver"), "regression")
    found = {(each["reports"], each["message"]) for each in label.status()["contradictions"]}
    assert found >= {
        (("A", "B"), "the same words are both marked and rejected as progression"),
        (("A", "B"), "the same text is answered progression and stable"),
        (("A",), "a span is marked regression, but the answer is progression"),
    }
    label.retract("A")
    assert [each for each in label.status()["contradictions"] if "A" in each["reports"]] == []


@pytest.mark.parametrize("per", ["tumor", "report", "patient"])
def test_a_label_is_a_criterion_and_its_sparql_agrees(scans, per):
    odd = scans.labels.add("head and neck (x)", ("a or b", "it's \\ +"))
    odd.answer("SYN-CT-01", "it's \\ +")
    for criteria in (
        "label response = stable",
        "LABEL Response != Stable and not gold label response = regression",
        "(label response = progression or ascites) and label response==progression",
        'label "head and neck (x)" = "it\'s \\ +"',
    ):
        found = scans.cohort(criteria, per)
        assert 0 < len(found) < 60
        assert [str(row[0]) for row in scans.query(found.sparql)] == found.ids


def test_a_cohort_says_which_labels_are_predicted(scans):
    exported = {row.id: row for row in scans.labels.get("response").export() if row.label == "stable"}
    found = scans.cohort("label response = stable")
    assert found.ids == list(exported)
    for hit in found.hits:
        [evidence] = found.evidence(hit)
        assert evidence.note.startswith("A person" if hit.id in GOLD else "Predicted, and no finding")
        assert hit.unsure == (exported[hit.id].probability < 0.9) == bool(evidence.doubt)
    assert scans.cohort("gold label response = stable").ids == [key for key in exported if key in GOLD]
    scans.labels.add("new")
    assert "60 reports have no label yet" in scans.cohort("label new = yes").words
    for criteria, message in {
        "label respons = stable": "there are new, response",
        "label new = maybe": "yes, no",
    }.items():
        with pytest.raises(CriteriaError, match=message):
            scans.cohort(criteria)


def test_a_manifest_keeps_patients_apart_and_holds_out_only_gold(scans, tmp_path):
    (folder := tmp_path / "images" / "SYN-CT-02").mkdir(parents=True)
    (folder / "1.dcm").touch()
    for name in (*(f"{key}_axial.nii.gz" for key in (*GOLD, *REST)), "SYN-CT-011.png", ".DS_Store"):
        (folder.parent / name).touch()
    label = scans.labels.get("response")
    for key in list(GOLD)[::2]:
        label.retract(key)
    found = label.manifest(folder.parent)
    assert (found.unknown, len(found.rows) + found.withheld) == (1, 61)
    assert found.withheld
    assert len({(row.patient, row.split) for row in found.rows}) == len({row.patient for row in found.rows}) == 30
    assert {(row.split, row.source) for row in found.rows} == {
        ("train", "gold"), ("train", "silver"), ("validation", "gold"), ("test", "gold"),
    }  # fmt: skip
    assert all(row.id in row.image and "SYN" not in row.patient for row in found.rows)


@pytest.mark.parametrize(
    ("name", "answers"),
    [("", "ab"), ('a"b', "ab"), ("a/b", "ab"), ("Response", "ab"), ("x", "a"), ("x", "aA"), ("x\0", "ab")],
)
def test_a_bad_label_is_refused(scans, name, answers):
    with pytest.raises(LabelError):
        scans.labels.add(name, answers)


def test_a_workspace_without_labels_imports_no_learning(workspace):
    code = f"""import sys, kg
with kg.Workspace({str(workspace.path)!r}) as w:
    w.add({{"id": "N", "text": "Seminoma."}}), w.cohort("seminoma"), w.labels.all()
print(sorted({{"scipy", "sklearn", "torch"}} & sys.modules.keys()))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
