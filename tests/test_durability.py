"""Kills, a full disk, writers beside long work, and many small writes."""

import json
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import REPORTS
from test_http import client_for
from test_workspace import NECROSIS, ids

from kg import Workspace
from kg.archive import Reports, WorkspaceError
from kg.graph import snapshots


@contextmanager
def files_up_to(size):
    """A write past this size fails, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_kill_of_each_kind_of_write():
    script = Path(__file__).parent.parent / "benchmarks/kills.py"
    options = ["--rounds", "1", "--reports", "70", "--kinds", "ingest", "post", "rebuild"]
    run = subprocess.run([sys.executable, script, *options], capture_output=True, text=True)
    assert run.stdout.startswith("3 faults"), run.stderr


@pytest.mark.parametrize(("size", "place"), [(40_000, "archive.sqlite"), (1_500_000, "the graph")])
def test_a_full_disk_is_said_and_the_next_run_resumes(workspace, tmp_path, size, place):
    file = tmp_path / "more.jsonl"
    file.write_text("\n".join(json.dumps({"id": f"m{n}", "text": "Necrosis." + " " * 2000}) for n in range(40)))
    with files_up_to(size), pytest.raises(WorkspaceError, match=f"{place}.*the disk is full"):
        workspace.ingest(file, jobs=1)
        workspace.rebuild(jobs=1)
    assert not workspace.ingest(file).failures
    assert (len(ids(workspace, NECROSIS)), workspace.status().versions, workspace.check()) == (40, 47, [])


def test_on_a_full_disk_a_post_fails_and_queries_go_on(workspace, monkeypatch):
    def full(*_):
        raise OSError("IO error: No space left on device: While appending to file")

    client = client_for(workspace, "admin")
    with monkeypatch.context() as patch:
        patch.setattr(snapshots.Snapshots, "publish", full)
        response = client.post("/api/reports", json={"id": "new", "text": "Necrosis."})
        assert (response.status_code, "the disk is full" in response.json["error"]) == (507, True)
        assert ids(workspace) == sorted(REPORTS)
    assert client.post("/api/reports", json={"id": "new", "text": "Necrosis."}).status_code == 200
    assert ids(workspace, NECROSIS) == ["new"]


def test_a_failed_backup_leaves_the_earlier_one(workspace, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    workspace.backup(folder / "file")
    before = (folder / "file").read_bytes()
    with files_up_to(20_000), pytest.raises(WorkspaceError, match="the disk is full"):
        workspace.backup(folder / "file")
    assert [file.read_bytes() for file in folder.iterdir()] == [before]


def test_what_is_written_during_a_rebuild_is_answered_at_once_and_kept(workspace):
    late = ["B1", "new", "Q1"]  # the rebuild has read the first by then, and not yet the last

    def progress():
        while late:
            with Workspace(workspace.path) as other, ThreadPoolExecutor(1) as thread:
                key = thread.submit(other.add, {"id": late.pop(), "text": "Necrosis."}).result(30).id
            assert key in ids(workspace, NECROSIS)

    assert workspace.rebuild(jobs=1, progress=progress) == []
    assert (ids(workspace, NECROSIS), workspace.check()) == (["B1", "Q1", "new"], [])


def test_a_query_does_not_take_on_the_work_of_a_living_writer(workspace, monkeypatch):
    save, seen = Reports.save, []

    def save_and_ask(*arguments):
        saved = save(*arguments)
        with Workspace(workspace.path) as reader:
            seen.append((ids(reader, NECROSIS), reader.status().pending))
        return saved

    monkeypatch.setattr(Reports, "save", save_and_ask)
    workspace.add({"id": "new", "text": "Necrosis."})
    assert (seen, ids(workspace, NECROSIS)) == ([([], 1)], ["new"])


def test_single_writes_leave_one_snapshot_whose_files_are_merged(workspace, monkeypatch):
    monkeypatch.setattr(snapshots, "_SMALL_FILES", 0)
    graph = workspace.path / "graph"
    before = len(list(graph.rglob("*.sst")))
    for number in range(12):
        workspace.add({"id": f"s{number}", "text": "Necrosis."})
    workspace.close()
    with Workspace(workspace.path) as again:
        again.add({"id": "last", "text": "Necrosis."})
    with Workspace(workspace.path) as again:
        assert (len(ids(again, NECROSIS)), again.check()) == (13, [])
    assert len(list(graph.rglob("CURRENT"))) == 1
    assert len(list(graph.rglob("*.sst"))) <= before
    assert not list(graph.rglob("LOG.old*"))
