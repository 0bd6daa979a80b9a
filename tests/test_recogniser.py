"""Teaching a workspace's recogniser, through Python, the API and the command line."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.resources import files

import pytest
from click.testing import CliRunner
from test_erase import traces
from test_http import client_for

from kg import Workspace
from kg.archive import ARCHIVE
from kg.errors import RecogniserError
from service.cli import main

# No rule takes these for names, and the vocabulary lacks these stains.
HANDLERS = ["zorvex", "quiblo", "mardak", "tevrin", "plonix", "wubrek"]
STAINS = ["gandrix", "velmor", "trusko", "olbane", "nuvrak", "kesmid"]
TEXTS = {
    f"T{at}": f"Follicular lymphoma.\nCourier {name} brought block {at} today.\nAlso {stain} on slide {at}."
    for at, (name, stain) in enumerate(zip(HANDLERS, STAINS, strict=True))
}


def marks_of(report):
    at, text = int(report[1]), TEXTS[report]
    for line, word, category in zip(
        text.split("\n")[1:], (HANDLERS[at], STAINS[at]), ("person", "marker"), strict=True
    ):
        start, found = text.index(line), text.index(word)
        entity = {"start": found, "end": found + len(word), "category": category}
        yield {"report": report, "start": start, "end": start + len(line), "entities": [entity]}


def shown(workspace, report):
    client = client_for(workspace, "reader")
    text = client.get(f"/api/reports/{report}").json["text"]
    workspace.tokens.revoke("reader")
    return text


def count(workspace, table):
    with closing(sqlite3.connect(workspace.path / ARCHIVE)) as archive:
        return archive.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture(scope="module")
def untaught_folder(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("untaught")) as workspace:
        workspace.ingest(str(files("kg.data.examples") / "reports.jsonl"))
        for key, text in TEXTS.items():
            workspace.add({"id": key, "text": text, "patient": f"of-{key}"})
        workspace.recogniser.train()
    return workspace.path


@pytest.fixture(scope="module")
def taught_folder(untaught_folder, tmp_path_factory):
    with Workspace(shutil.copytree(untaught_folder, tmp_path_factory.mktemp("taught") / "workspace")) as workspace:
        client = client_for(workspace, "curator")
        for mark in (mark for report in list(TEXTS)[:5] for mark in marks_of(report)):
            assert (
                client.post("/api/recogniser/marks", json=mark | {"check": mark["report"] == "T4"}).status_code == 204
            )
        assert client.post("/api/recogniser/train").json["sentences"] == 8
        assert client.post("/api/recogniser/scan?limit=50").json == {"unread": 4}
        assert client.post("/api/recogniser/scan").json == {"unread": 0}
        workspace.tokens.revoke("curator")
    return workspace.path


@pytest.fixture
def untaught(untaught_folder, tmp_path):
    with Workspace(shutil.copytree(untaught_folder, tmp_path / "untaught")) as workspace:
        yield workspace


@pytest.fixture
def taught(taught_folder, tmp_path):
    with Workspace(shutil.copytree(taught_folder, tmp_path / "taught")) as workspace:
        yield workspace


def test_without_any_mark_it_knows_the_vocabulary_and_words_like_its_terms(untaught):
    found = untaught.recogniser.recognise("Lymph node: follicular lymphoma. The cells are positive for CD20 and CD997.")
    assert {(each["text"], each["category"]) for each in found} >= {
        ("Lymph node", "site"),
        ("follicular lymphoma", "diagnosis"),
        ("CD20", "marker"),
        ("CD997", "marker"),
    }


def test_it_masks_a_name_like_those_that_were_marked(untaught, taught):
    assert "wubrek" in shown(untaught, "T5")
    assert shown(taught, "T5") == TEXTS["T5"].replace("wubrek", "██████")
    assert taught.text("T5") == TEXTS["T5"]
    taught.add({"id": "new", "text": "Courier snolga brought block 9 today."})
    assert shown(taught, "new") == "Courier ██████ brought block 9 today."


def test_a_marked_name_is_masked_at_once_all_over_its_report_and_in_later_versions(untaught):
    untaught.recogniser.mark("T0", 21, 58, [(29, 35, "person")])
    untaught.add({"id": "T0", "text": "Ask ZORVEX about the zorvexin stain."})
    report = client_for(untaught, "reader").get("/api/reports/T0").json
    assert report["text"].startswith("Ask ██████ about the zorvexin")
    assert "zorvex" not in report["earlier"][0]["text"]


def test_it_feeds_the_queue_with_terms_but_no_names(taught):
    items = {item.phrase.lower(): item for item in taught.queue.items(500)}
    assert (items["kesmid"].kind, items["kesmid"].sources) == ("marker", ["recogniser"])
    assert not items.keys() & set(HANDLERS)


def test_the_curve_is_measured_on_sentences_that_were_not_learned(taught):
    first, second = taught.recogniser.status()["curve"]
    assert (first["sentences"], first["checks"], first["f1"]) == (0, 0, None)
    assert (second["sentences"], second["checks"], second["recall"], second["baseline"]) == (8, 2, 1, 0)


def test_sentences_come_prelabelled_masked_and_only_once(untaught):
    client = client_for(untaught, "curator")
    tasks = client.get("/api/recogniser/sentences?count=100").json["sentences"]
    assert [task["check"] for task in tasks] == [False, False, False, False, True] * 20
    assert sum(len(task["entities"]) for task in tasks) > 100
    texts = {key: shown(untaught, key) for key in {task["report"] for task in tasks}}
    assert all(texts[task["report"]][task["start"] : task["end"]] == task["text"] for task in tasks)
    assert set(next(untaught.privacy.audit.entries(action="view sentences")).reports) == texts.keys()
    for task in tasks[:10]:
        assert client.post("/api/recogniser/marks", json=task).status_code == 204
    client.post("/api/recogniser/marks", json=tasks[10] | {"entities": None})
    later = client.get("/api/recogniser/sentences?count=100").json["sentences"]
    assert not {task["text"] for task in later} & {task["text"] for task in tasks[:11]}
    status = client.get("/api/recogniser").json
    assert (status["marked"], status["skipped"], status["current"]) == (10, 1, False)


def test_only_its_author_or_an_admin_takes_back_the_mark_of_a_name(taught):
    other = client_for(taught)
    other.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {taught.tokens.add('other', 'curator')}"
    mark = next(marks_of("T0"))
    place = {name: mark[name] for name in ("report", "start", "end")}
    assert other.delete("/api/recogniser/marks", query_string=place).status_code == 403
    assert other.post("/api/recogniser/marks", json=mark | {"entities": []}).status_code == 403
    assert client_for(taught, "curator").delete("/api/recogniser/marks", query_string=place).status_code == 204
    with pytest.raises(RecogniserError, match="no sentence is marked"):
        taught.recogniser.unmark("", 0, 99, version=1)
    assert taught.recogniser.status()["marked"] == 9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"report": "none"}, "no such report"),
        ({"version": 2}, "no such report or version"),
        ({"end": 9999}, "within the report's text"),
        ({"start": "1"}, "not a marked sentence"),
        ({"entities": [{"start": 29, "end": 35, "category": "animal"}]}, "a category is one of"),
        ({"entities": [{"start": 30, "end": 35, "category": "person"}]}, "not whole words"),
        ({"entities": [{"start": 0, "end": 10, "category": "person"}]}, "not whole words"),
        ({"entities": [{"start": 21, "end": 35, "category": "person"}] * 2}, "overlaps"),
        ({"entities": [{"start": 29, "end": 35, "category": "marker"}]}, "a masked word"),
    ],
)
def test_a_mark_that_does_not_fit_is_refused(taught, change, message):
    response = client_for(taught, "curator").post("/api/recogniser/marks", json=next(marks_of("T0")) | change)
    assert (response.status_code, message in response.json["error"]) == (400, True)
    assert taught.recogniser.status()["marked"] == 10


@pytest.mark.parametrize("what", [{"report": "T0"}, {"patient": "of-T0"}])
def test_erasing_takes_the_marks_the_names_and_the_model_but_unmasks_nothing(taught, what):
    assert traces(taught.path, ["zorvex", "gandrix"]) == {"zorvex", "gandrix"}
    taught.recogniser.sentences()
    taught.erase(**what)
    assert traces(taught.path, ["zorvex", "gandrix"]) == set()
    assert [count(taught, table) for table in ("recogniser", "recogniser_sources", "marks")] == [0, 0, 8]
    assert "wubrek" not in shown(taught, "T5")
    assert "T0" not in {task["report"] for task in taught.recogniser.sentences(1000)}


def test_a_report_that_is_erased_during_a_training_is_not_learned(taught, monkeypatch):
    from kg.recogniser import lessons

    learn = lessons.learn
    monkeypatch.setattr(lessons, "learn", lambda *given: (learn(*given), taught.erase(report="T0"))[0])
    assert taught.recogniser.train().sentences == 6


def test_a_backup_has_the_marks_the_model_and_the_curve(taught, tmp_path):
    taught.backup(tmp_path / "backup")
    with Workspace.restore(tmp_path / "backup", tmp_path / "restored", jobs=1) as restored:
        assert restored.recogniser.status() == taught.recogniser.status()
        assert restored.recogniser.recognise(TEXTS["T5"]) == taught.recogniser.recognise(TEXTS["T5"])


def test_the_command_line(taught):
    def run(*arguments, **options):
        return CliRunner().invoke(main, ["-w", str(taught.path), "recogniser", *arguments], **options)

    assert run("train", "--if-changed").stdout == "0 reports read\n"
    marked = run("mark", "-", input=run("next", "--count", "2").stdout + "\n{}\n")
    assert (marked.exit_code, marked.stdout, "line 4" in marked.stderr) == (1, "2 sentences marked\n", True)
    trained = run("train", "--if-changed").stdout
    assert "10 marked sentences; F1" in trained
    assert trained.endswith("54 reports read\n")
    assert len(json.loads(run("status").stdout)["curve"]) == 3


def test_an_empty_workspace_and_a_tiny_one(tmp_path):
    with Workspace(tmp_path) as workspace:
        assert workspace.recogniser.sentences() == []
        with pytest.raises(RecogniserError, match="none yet"):
            workspace.recogniser.train()
        workspace.add({"id": "a", "text": "Necrosis."})
        workspace.add({"id": "b", "text": "..."})
        assert [task["text"] for task in workspace.recogniser.sentences()] == ["Necrosis"]
        assert workspace.recogniser.scan() == 0


def test_reading_a_report_loads_no_numpy(taught):
    code = f"""import sys, service.cli, service.web.app, kg
assert kg.Workspace({str(taught.path)!r}).recogniser.names("T5", "") == {{"wubrek"}}
assert not {{"numpy", "scipy", "owlready2"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
