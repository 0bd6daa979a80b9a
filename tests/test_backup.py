"""`backup`, `restore` and `check`."""

import itertools
import shutil
import sqlite3
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner
from conftest import REPORTS
from pyoxigraph import Store
from test_http import client_for
from test_workspace import ids, report_quads

from kg import Workspace
from kg.archive import ARCHIVE, WorkspaceError
from kg.graph.names import PREFIXES
from kg.graph.snapshots import Snapshots
from service.cli import main


def command(folder, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--workspace", str(folder)])


def sql(folder, statement):
    with closing(sqlite3.connect(folder / ARCHIVE, isolation_level=None)) as archive:
        return archive.execute(statement).fetchall()


def tables(folder):
    names = {row[0] for row in sql(folder, "SELECT name FROM sqlite_schema WHERE type = 'table'")}
    bookkeeping = {"audit", "chores", "served", "sqlite_sequence", "tickets"}
    return {name: sql(folder, f"SELECT * FROM {name}") for name in names - bookkeeping}


@pytest.fixture(scope="module")
def backup(filled, tmp_path_factory):
    file = tmp_path_factory.mktemp("backups") / "monday.pathkg"
    filled.tokens.add("registry")
    assert command(filled.path, "backup", file).exit_code == 0
    return file


def test_a_restored_workspace_has_every_table_and_the_same_graph(filled, backup, tmp_path):
    assert command(tmp_path / "new", "restore", backup).stdout == "7 reports restored\n"
    assert command(tmp_path / "new", "check").stdout == "7 reports checked: archive and graph agree\n"
    assert tables(tmp_path / "new") == tables(filled.path)
    with Workspace(tmp_path / "new") as restored:
        assert report_quads(restored) == report_quads(filled)
    assert [path.stat().st_mode & 0o077 for path in (backup, tmp_path / "new", tmp_path / "new" / ARCHIVE)] == [0] * 3
    assert list(backup.parent.iterdir()) == [backup]


def test_backup_and_check_while_reports_are_posted(workspace, tmp_path):
    client, done, acknowledged = client_for(workspace, "admin"), threading.Event(), []

    def keep_posting():
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            record = {"id": f"p{number % 5}", "text": f"Tumor size: {number + 1} mm."}
            acknowledged.append(client.post("/api/reports", json=record).json["id"])

    with ThreadPoolExecutor(1) as thread, Workspace(workspace.path) as other:
        posting = thread.submit(keep_posting)
        try:
            assert other.check() == []
            before = set(acknowledged)
            other.backup(tmp_path / "backup")
        finally:
            done.set()
        posting.result()
    with Workspace.restore(tmp_path / "backup", tmp_path / "new") as restored:
        assert before and before <= set(ids(restored))


def test_a_backup_replaces_only_an_earlier_one_of_the_same_workspace(workspace, backup, tmp_path):
    workspace.backup(again := shutil.copy(backup, tmp_path / "again"))
    (tmp_path / "thesis.docx").write_text("precious")
    with Workspace(tmp_path / "other") as other:
        for file, cause in [
            (again, "no backup of this workspace"),
            (tmp_path / "thesis.docx", "no backup of this workspace"),
            (tmp_path, "no backup of this workspace"),
            (other.path / "inside", "inside the workspace"),
            (tmp_path / "no" / "folder", "No such file"),
        ]:
            with pytest.raises(WorkspaceError, match=cause):
                other.backup(file)
    assert (tmp_path / "thesis.docx").read_text() == "precious"


def test_restore_never_overwrites_a_workspace(workspace, backup):
    workspace.add({"id": "later", "text": "Necrosis."})
    result = command(workspace.path, "restore", backup)
    assert (result.exit_code, "is a workspace already" in result.stderr, "later" in ids(workspace)) == (1, True, True)


def test_a_lost_archive_is_not_replaced_by_an_empty_one_but_restored(workspace, backup):
    workspace.add({"id": "later", "text": "Necrosis."})
    workspace.close()
    (workspace.path / ARCHIVE).unlink()
    with pytest.raises(WorkspaceError, match="has lost its archive"):
        Workspace(workspace.path)
    with Workspace.restore(backup, workspace.path) as restored:
        assert ids(restored) == sorted(REPORTS)


def test_an_emptied_archive_is_not_taken_for_a_new_one(workspace):
    workspace.close()
    (workspace.path / ARCHIVE).write_bytes(b"")
    with pytest.raises(WorkspaceError, match="damaged"):
        Workspace(workspace.path)


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[:-200], lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], lambda _: b"", bytes.hex],
    ids=["cut short", "one bit", "empty", "text"],
)
def test_a_damaged_backup_is_refused_and_leaves_no_workspace(backup, tmp_path, spoil):
    data = spoil(backup.read_bytes())
    (tmp_path / "bad").write_bytes(data.encode() if isinstance(data, str) else data)
    result = command(tmp_path / "new", "restore", tmp_path / "bad")
    assert (result.exit_code, "damaged" in result.stderr) == (1, True)
    assert [path for path in (tmp_path / "new").rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(("format", "cause"), [(99, "format 99"), (0, "no archive of PathKG")])
def test_a_backup_of_another_format_is_refused(workspace, tmp_path, format, cause):
    workspace.close()
    sql(workspace.path, f"PRAGMA user_version = {format}")
    with zipfile.ZipFile(tmp_path / "other", "w") as file:
        file.write(workspace.path / ARCHIVE, ARCHIVE)
    with pytest.raises(WorkspaceError, match=cause):
        Workspace.restore(tmp_path / "other", tmp_path / "new")
    assert not (tmp_path / "new" / ARCHIVE).exists()


def test_check_names_each_difference_and_rebuild_mends_them(workspace):
    store = Store(str(Snapshots(workspace.path / "graph").newest()))
    store.update(
        """DROP GRAPH <urn:pathkg:report:N1> ;
        DELETE { GRAPH ?g { ?f dpo:isNegativeFor dpv:CD20 } } INSERT { GRAPH ?g { ?f dpo:isPositiveFor dpv:CD20 } }
        WHERE { GRAPH ?g { ?f dpo:isNegativeFor dpv:CD20 } } ;
        INSERT DATA { GRAPH <urn:pathkg:report:a%2Fb> { dpv:a dpv:b dpv:c } } ;
        DELETE WHERE { GRAPH ?g { dpv:lymphoma dpo:isA dpv:lymphoma } }""",
        prefixes=PREFIXES,
    )
    del store
    result = command(workspace.path, "check")
    assert result.exit_code == 1
    assert [line.partition(";")[0] for line in result.stdout.splitlines()] == [
        "H1: its quads differ (1 missing, 1 extra)",
        "N1: it is missing from the graph",
        "a/b: it is in the graph but not in the archive",
        "urn:pathkg:dpo: its quads differ (1 missing, 0 extra)",
    ]
    workspace.rebuild()
    assert workspace.check() == []


def test_check_finds_a_damaged_store_and_rebuild_mends_it(workspace):
    for file in (workspace.path / "graph").rglob("*.sst"):
        file.write_bytes(file.read_bytes()[:-99])
    assert [fault.place for fault in workspace.check()] == ["graph"]
    assert workspace.rebuild() == []
    assert ids(workspace) == sorted(REPORTS)


def test_check_finds_an_altered_text_and_an_unreadable_reading(workspace):
    sql(workspace.path, "UPDATE versions SET text = replace(text, 'No ', '') WHERE id = 'N1'")
    sql(workspace.path, "UPDATE reports SET reading = x'7b' WHERE id = 'Q1'")
    assert [fault.place for fault in workspace.check()] == ["N1", "Q1"]
    assert workspace.rebuild() == []
    assert [fault.place for fault in workspace.check()] == ["N1"]


def test_check_finds_a_damaged_archive(workspace):
    [(page,)] = sql(workspace.path, "SELECT rootpage FROM sqlite_schema WHERE name = 'versions'")
    workspace.close()
    with (workspace.path / ARCHIVE).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 100)
    result = command(workspace.path, "check")
    assert (result.exit_code, "restore a backup" in result.output) == (1, True)
