import copy
import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from conftest import REPORTS

from kg import Workspace
from kg.archive import WorkspaceError
from kg.graph.snapshots import Snapshots
from kg.pipeline import Pipeline
from kg.workspace import batches

NECROSIS = "SELECT ?id { ?r dpo:id ?id ; dpo:hasFinding/dpo:shows dpv:necrosis } ORDER BY ?id"
ALL = "SELECT ?id { ?r dpo:id ?id } ORDER BY ?id"


def ids(workspace, query=ALL):
    return [str(row.id) for row in workspace.query(query)]


def report_quads(workspace):
    return set(workspace.query("SELECT ?g ?s ?p ?o { GRAPH ?g { ?g a dpo:Report . ?s ?p ?o } }"))


def write_reports(path, count):
    path.write_text("".join(json.dumps({"id": f"{path.stem}{n}", "text": "Necrosis."}) + "\n" for n in range(count)))
    return path


def test_a_new_workspace_is_private_and_has_the_ontology(tmp_path):
    with Workspace(tmp_path / "new") as workspace:
        assert workspace.query("ASK { dpv:classical_Hodgkin_lymphoma dpo:isA dpv:lymphoma }").askAnswer is True
        assert ids(workspace) == []
    assert [path.stat().st_mode & 0o077 for path in (workspace.path, *workspace.path.iterdir())] == [0, 0, 0]


def test_unchanged_reports_are_skipped(workspace, reports_file):
    assert str(workspace.ingest(reports_file)) == "0 added, 0 updated, 7 unchanged, 0 failed"


def test_a_known_id_gets_a_new_version_and_keeps_the_earlier_one(workspace):
    assert workspace.add({"id": "H1", "text": "Necrosis is present."}) == ("H1", "updated", 2)
    assert [version["text"] for version in workspace.report("H1")["earlier"]] == [REPORTS["H1"]]
    assert ids(workspace, NECROSIS) == ["H1"]
    assert ids(workspace, "immunophenotype") == []
    assert workspace.status()[:5] == (7, 2, 8, 0, 0)


def test_an_ingest_and_a_rebuild_in_several_batches(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 40)
    summary = workspace.ingest([write_reports(tmp_path / "a.jsonl", 110), tmp_path / "gone.txt"], jobs=2)
    assert str(summary) == "110 added, 0 updated, 0 unchanged, 1 failed"
    assert len(ids(workspace, NECROSIS)) == 110
    assert (workspace.rebuild(jobs=2), len(ids(workspace, NECROSIS))) == ([], 110)
    assert len(list((workspace.path / "graph").rglob("CURRENT"))) == 1


def test_long_reports_go_in_smaller_batches():
    sizes = []
    outcomes = [SimpleNamespace(quads=bytes(15_000_000))] * 7
    assert batches.write_in_batches(outcomes, lambda batch: sizes.append(len(batch)), lambda: None) == []
    assert sizes == [3, 3, 1]


def test_rebuild_and_a_lost_graph_give_the_same_quads(workspace):
    before = report_quads(workspace)
    assert workspace.rebuild() == []
    assert report_quads(workspace) == before
    shutil.rmtree(workspace.path / "graph")
    assert report_quads(workspace) == before


def test_stale_reports_are_counted_and_read_again_by_rebuild(workspace, tmp_path):
    workspace.add({"id": "Z", "text": "The tumor shows zebra bodies of Quux."})
    (tmp_path / "terms.tsv").write_text("label\tparents\nzebra body of Quux\tnecrosis\n")
    zebra = "SELECT ?id { ?r dpo:id ?id ; dpo:hasFinding/dpo:shows/dpo:isA dpv:necrosis }"
    with Workspace(workspace.path, pipeline=Pipeline([tmp_path / "terms.tsv"])) as later:
        assert (later.status().stale, ids(later, zebra)) == (8, [])
        assert later.rebuild() == []
        assert (later.status().stale, later.status().pending, ids(later, zebra)) == (0, 0, ["Z"])


def test_a_report_that_breaks_the_pipeline_fails_alone(workspace, tmp_path):
    broken = copy.copy(workspace.pipeline)
    broken.match = lambda text: workspace.pipeline.match(text) if "Necrosis" in text else 1 / 0
    (tmp_path / "bad.txt").write_text("Anything else.")
    with Workspace(workspace.path, pipeline=broken) as other:
        summary = other.ingest([tmp_path / "bad.txt", write_reports(tmp_path / "a.jsonl", 1)])
    assert (summary.ids("added"), [failure.source for failure in summary.failures]) == (["a0"], ["bad"])


@pytest.mark.parametrize(
    "moment",
    ["projector.Projector.catch_up", "projector._load", "snapshots.sync", "backlog.Backlog.mark_served"],
)
def test_the_next_start_finishes_what_a_crash_left(workspace, moment):
    script = f"""
import os, sys
from kg import Workspace
from kg.archive import backlog
from kg.graph import snapshots
from kg.workspace import projector
{moment} = lambda *_, **__: os._exit(9)
Workspace(sys.argv[1]).add({{"id": "H1", "text": "Necrosis is present."}})
"""
    assert subprocess.run([sys.executable, "-c", script, workspace.path]).returncode == 9
    assert workspace.status().pending == 1
    assert (ids(workspace, NECROSIS), ids(workspace, "immunophenotype")) == (["H1"], [])
    assert workspace.status().pending == 0
    assert len(list((workspace.path / "graph").rglob("CURRENT"))) == 1


def test_writers_in_threads_and_processes_all_succeed(tmp_path):
    command = [sys.executable, "-m", "service", "ingest", "--workspace", tmp_path / "new"]
    others = [subprocess.Popen([*command, write_reports(tmp_path / f"{name}.jsonl", 100)]) for name in "ab"]
    with Workspace(tmp_path / "new") as workspace, ThreadPoolExecutor(4) as threads:

        def add(number):
            workspace.add({"id": f"t{number}", "text": "Necrosis."})
            return f"t{number}" in ids(workspace)

        assert all(threads.map(add, range(12)))
        assert [other.wait() for other in others] == [0, 0]
        assert len(ids(workspace, NECROSIS)) == 212


def test_many_may_create_one_workspace_at_once(tmp_path):
    def tokens(folder):
        with Workspace(folder) as workspace:
            return workspace.tokens.accounts()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(tokens, (tmp_path / str(number // 4) for number in range(120)))) == [[]] * 120


def test_a_snapshot_stays_while_it_is_read(workspace):
    with Snapshots(workspace.path / "graph").pinned() as snapshot:
        workspace.add({"id": "A", "text": "Necrosis."})
        assert snapshot.exists()
    workspace.add({"id": "B", "text": "Necrosis."})
    assert not snapshot.exists()


def test_a_newer_format_is_refused(workspace):
    with closing(sqlite3.connect(workspace.path / "archive.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(WorkspaceError, match="format 99"):
        Workspace(workspace.path)


def test_tokens_are_stored_hashed(workspace):
    token = workspace.tokens.add("registry", "admin").encode()
    assert not any(token in path.read_bytes() for path in workspace.path.glob("archive*"))
