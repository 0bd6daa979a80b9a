"""After an erasure, no file of the workspace holds a byte of what was erased."""

import itertools
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest
from click.testing import CliRunner
from conftest import REPORTS
from pyoxigraph import RdfFormat, Store
from test_http import client_for
from test_workspace import ids

from kg import Workspace
from kg.archive import ARCHIVE, Database, Erasure, WorkspaceError
from kg.archive.erasure import TYPED
from kg.graph.names import report_iri
from kg.graph.snapshots import Snapshots
from service.cli import main

FIRST, SECOND, PATIENT = "ZQ24/7731-Wxkj", "YV25-0419-Gpfh", "Kd7-90Xv-3316"
OF_FIRST = (
    FIRST,
    quote(FIRST, safe=""),
    "Wxkj",
    "Vexillary",
    "Zugzwang",
    "1931-07-19",
    "Okonkwo",
    "ugzwang",
    "exillary",
)
OF_PATIENT = (*OF_FIRST, SECOND, "Gpfh", PATIENT, "Quokka")

# Every column of a table that erase doesn't reach by its `report` or `patient`. None may hold anything of either.
IMPERSONAL = {
    "accounts": "name role password created",
    "audit": "number time who via role action outcome reports",  # reports: keyed hashes
    "chores": "number chore",
    "cohorts": "number criteria per owner created frozen",  # criteria hold only terms and values
    "label_encoders": "label file piece bytes",  # a trigger drops an encoder that has read the report
    "label_models": "label version taught recipe encoder time weights",  # and another one every linear model
    "labels": "number name folded answers declared owner created taught revision version",
    "edits": "number time who changes undoes",  # the vocabulary
    "rejections": "digest who time",  # keyed hashes
    "recogniser": "number state masks weights",  # goes with any report that it has learned from, by a trigger
    "results": "edge value scope doubt",  # goes with its scope, by a trigger
    "secrets": "name value",
    "served": "ticket",
    "sessions": "digest account token started used",
    "sqlite_sequence": "name seq",
    "tokens": "name role digest created",
    "trainings": "number time sentences words checks precision recall f1 baseline",
    "tries": "name count last",
    # The index of words, which erase fills afresh
    "words": "text",
    "words_config": "k v",
    "words_data": "id block",
    "words_docsize": "id sz",
    "words_idx": "segid term pgno",
}


def traces(folder, words):
    """Searches the bytes, and also what each store holds, because its files may be compressed."""
    contents = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    for store in (file.parent for file in folder.rglob("CURRENT")):
        contents[store] = Store.read_only(str(store)).dump(format=RdfFormat.N_QUADS)
    return {word for word in words for path, data in contents.items() if word.encode() in data + bytes(path)}


@pytest.fixture(scope="module")
def used_folder(filled_folder, tmp_path_factory):
    with Workspace(shutil.copytree(filled_folder, tmp_path_factory.mktemp("used") / "workspace")) as workspace:
        first = {"id": FIRST, "patient": PATIENT, "date": "1931-07-19", "pathologist": "Okonkwo"}
        workspace.add(first | {"text": "Vexillary. " * 900 + REPORTS["B1"]})
        workspace.add(first | {"text": f"Zugzwang, Okonkwo. {REPORTS['H1']}"})
        workspace.add({"id": SECOND, "patient": PATIENT, "text": f"Quokka. {REPORTS['H1']}"})
        study = workspace.studies.save(f"Like {FIRST}", "Hodgkin lymphoma")
        study.decide("H1", False, f"The same as {SECOND}, of patient {PATIENT}")
        study.decide(FIRST, True, "Vexillary")
        workspace.studies.freeze(workspace.studies.copy(study.saved.number, "Frozen"))
        client = client_for(workspace, "curator")
        client.get(f"/api/reports/{quote(FIRST)}")
        client.get("/graph", query_string={"graph": report_iri(FIRST)})
        client.get("/sparql", query_string={"query": f'ASK {{ ?r dpo:id "{SECOND}" }}'})
        workspace.privacy.audit.record("a", "token", "admin", "query", "ok", f"<{report_iri(FIRST)}#1> {PATIENT}")
    assert traces(workspace.path, OF_PATIENT) == set(OF_PATIENT)
    return workspace.path


@pytest.fixture
def used(used_folder, tmp_path):
    with Workspace(shutil.copytree(used_folder, tmp_path / "workspace")) as workspace:
        yield workspace


def command(workspace, *arguments, answer=None):
    return CliRunner().invoke(main, [*arguments, "--workspace", str(workspace.path)], input=answer)


def test_erase_reaches_every_table_that_is_not_declared_impersonal(used):
    with closing(Database(used.path / ARCHIVE)) as database:
        reached = {table for kind in ("report", "patient") for table, _ in Erasure(database).columns(kind)}
        columns = database.rows(
            "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
        )
    declared = {(table, column) for table, names in IMPERSONAL.items() for column in names.split()}
    assert {(table, column) for table, column in columns if table not in reached} == declared | {
        (table, column) for table, column in TYPED if table not in reached
    }


def test_a_new_table_is_covered_by_the_names_of_its_columns(used):
    with closing(sqlite3.connect(used.path / ARCHIVE, isolation_level=None)) as archive:
        archive.execute("CREATE TABLE notes (report TEXT, patient TEXT)")
        archive.executemany("INSERT INTO notes VALUES (?, ?)", [(FIRST, None), (None, PATIENT), ("H1", None)])
        used.erase(patient=PATIENT)
        assert archive.execute("SELECT * FROM notes").fetchall() == [("H1", None)]


@pytest.mark.parametrize("way", ["python", "command", "http"])
@pytest.mark.parametrize(
    ("kind", "key", "words", "left"), [("report", FIRST, OF_FIRST, [SECOND]), ("patient", PATIENT, OF_PATIENT, [])]
)
def test_no_byte_is_left_while_the_workspace_is_still_open(used, way, kind, key, words, left):
    assert FIRST in ids(used)
    if way == "python":
        assert FIRST in used.erase(**{kind: key}).reports
    elif way == "command":
        assert command(used, "erase", f"--{kind}", key, "--yes").exit_code == 0
    else:
        assert client_for(used, "admin").delete(f"/api/{kind}s/{quote(key)}").status_code in (200, 204)
    assert traces(used.path, words) == set()
    assert ids(used) == sorted([*REPORTS, *left])
    assert "view report" in [entry.action for entry in used.privacy.audit.entries(report=FIRST)]


def test_the_last_report_takes_its_patient_along(used):
    assert used.erase(report=FIRST) == ([FIRST], 2)
    assert used.erase(report=SECOND) == ([SECOND], 1)
    assert traces(used.path, OF_PATIENT) == set()
    assert used.add({"id": FIRST, "text": "Necrosis."}) == (FIRST, "added", 1)


def test_a_report_that_was_moved_to_another_patient_loses_only_its_earlier_versions(used):
    used.add({"id": FIRST, "patient": "other", "text": "Necrosis."})
    used.add({"id": SECOND, "text": "Sent again without its patient."})
    assert used.erase(patient=PATIENT) == ([SECOND], 4)
    assert traces(used.path, (PATIENT, SECOND, "Zugzwang", "Quokka")) == set()
    assert (used.report(FIRST)["patient"], used.report(FIRST)["earlier"], used.check()) == ("other", [], [])


def test_a_short_id_is_taken_from_the_log_only_where_it_is_one(workspace):
    workspace.add({"id": "20", "text": "Necrosis."})
    workspace.privacy.audit.record("a", "token", "admin", "query", "ok", '?r dpo:id "20" ; ?p dpv:CD20 } LIMIT 20')
    workspace.erase(report="20")
    [entry] = workspace.privacy.audit.entries(action="query")
    assert entry.detail == '?r dpo:id "(no longer here)" ; ?p dpv:CD20 } LIMIT 20'


def test_keys_left_by_page_splits_go_too(workspace, tmp_path):
    chance = random.Random(5)
    records = [{"id": chance.randbytes(12).hex(), "text": "None.", "patient": f"Mrn{n % 2}x"} for n in range(700)]
    (tmp_path / "many.jsonl").write_text("\n".join(map(json.dumps, records)))
    workspace.ingest(tmp_path / "many.jsonl", jobs=1)
    erased = workspace.erase(patient="Mrn0x").reports
    assert len(erased) == 350
    archive = b"".join(file.read_bytes() for file in workspace.path.glob(f"{ARCHIVE}*"))
    assert [key for key in (*erased, "Mrn0x") if key.encode() in archive] == []


def test_erase_waits_for_a_query_on_an_older_snapshot(used):
    with ThreadPoolExecutor(1) as thread:
        with Snapshots(used.path / "graph").pinned():
            erasing = thread.submit(used.erase, report=FIRST)
            with pytest.raises(TimeoutError):
                erasing.result(1.5)
            assert FIRST not in ids(used)
        assert erasing.result()
    assert traces(used.path, OF_FIRST) == set()


def test_a_rebuild_that_had_read_the_report_does_not_bring_it_back(used):
    read, erased, counter = threading.Event(), threading.Event(), itertools.count(1)

    def progress():
        if next(counter) == len(REPORTS) + 2:
            read.set()
            assert erased.wait(30)

    with ThreadPoolExecutor(2) as threads:
        rebuilding = threads.submit(used.rebuild, jobs=1, progress=progress)
        assert read.wait(30)
        erasing = threads.submit(used.erase, report=FIRST)
        while FIRST in ids(used):
            erased.wait(0.01)
        erased.set()
        assert (rebuilding.result(), erasing.result().reports) == ([], [FIRST])
    assert traces(used.path, OF_FIRST) == set()


@pytest.mark.parametrize("moment", ["projector.Projector.catch_up", "upkeep.Database.scrub"])
def test_the_next_start_finishes_an_erasure(used, moment):
    script = f"""
import os, sys
from kg.workspace import Workspace, projector, upkeep
{moment} = lambda *_, **__: os._exit(9)
Workspace(sys.argv[1]).erase(patient=sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", script, used.path, PATIENT]).returncode == 9
    assert used.status().pending
    assert ids(used) == sorted(REPORTS)
    assert (traces(used.path, OF_PATIENT), used.status().pending) == (set(), 0)


@pytest.mark.parametrize(
    ("arguments", "answer", "status", "said"),
    [
        (("--patient", PATIENT), "n\n", 1, "Erase 2 reports (3 versions) for good?"),
        (("--report", FIRST), "", 1, "Aborted"),
        (("--report", "unknown", "--yes"), None, 1, "no report has this id"),
        (("--patient", "", "--yes"), None, 1, "no patient has this id"),
        (("--report", "%", "--yes"), None, 1, "no report has this id"),
        (("--yes",), None, 2, "give one"),
        (("--report", "H1", "--report", "L1", "--yes"), None, 2, "give one"),
    ],
)
def test_the_command_erases_nothing_in_doubt(used, arguments, answer, status, said):
    result = command(used, "erase", *arguments, answer=answer)
    assert (result.exit_code, said in result.output, used.status().reports) == (status, True, len(REPORTS) + 2)


def test_python_needs_exactly_one_id(used):
    with pytest.raises(WorkspaceError, match="either"):
        used.erase()
