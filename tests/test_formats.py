"""A workspace of any format opens whole, and its stale reports are reported and refreshed."""

import json
import tarfile
from contextlib import closing

import pytest
from click.testing import CliRunner
from formats.make import HERE, PASSWORD, contents
from test_backup import tables
from test_erase import traces
from test_workspace import ids

from kg import Workspace
from kg.archive import ARCHIVE, FORMAT, Database, token_digest
from kg.pipeline import Pipeline
from service.cli import main


def unpacked(number, folder):
    with tarfile.open(HERE / f"format-{number}.tar.xz") as packed:
        packed.extractall(folder)
    return folder / "workspace", json.loads((HERE / f"format-{number}.json").read_bytes())


@pytest.fixture(params=range(1, FORMAT + 1))
def earlier(request, tmp_path):
    return unpacked(request.param, tmp_path)


def schema(file):
    with closing(Database(file)) as database:
        return {name: (sql or "").split() for name, sql in database.rows("SELECT name, sql FROM sqlite_schema")}


def test_it_gets_the_schema_of_a_new_workspace(earlier, tmp_path):
    assert schema(earlier[0] / ARCHIVE) == schema(tmp_path / "new.sqlite"), "a change of schema needs a new format"


def test_it_opens_whole_before_and_after_its_reports_are_read_again(earlier):
    folder, held = earlier
    with Workspace(folder, create=False) as workspace:
        assert contents(workspace).items() >= held["contents"].items()
        assert workspace.tokens.holder(token_digest(held["token"])).name == "registry"
        assert workspace.accounts.verify("curator", PASSWORD).role == "curator"
        assert (workspace.status().stale, workspace.report("SYN-1")["stale"]) == (5, True)
        assert workspace.rebuild() == []
        assert contents(workspace).items() >= held["contents"].items()
        assert (workspace.status().stale, workspace.check()) == (0, [])
        assert ids(workspace, "lymphomas") == ["SYN-1", "SYN-3"]
        edited, corrected = "dpo:shows dpv:zebra_body_of_Quux", "dpo:isEquivocalFor dpv:CD30"
        having = "SELECT ?id {{ ?r dpo:id ?id ; dpo:hasFinding [ {} ] }}".format
        assert (ids(workspace, having(edited)), ids(workspace, having(corrected))) == (["SYN-6"], ["SYN-1"])


def test_the_newest_has_rows_in_every_table_that_people_fill(tmp_path):
    folder, _ = unpacked(FORMAT, tmp_path)
    passing = {"sessions", "tries", "chores"}
    large = {"label_encoders", "label_encoded"}
    assert {name for name, rows in tables(folder).items() if not rows} <= passing | large


def test_backup_and_restore_keep_all_of_it(earlier, tmp_path):
    folder, held = earlier
    with Workspace(folder, create=False) as workspace:
        workspace.backup(tmp_path / "backup")
    with Workspace.restore(tmp_path / "backup", tmp_path / "restored") as restored:
        assert contents(restored).items() >= held["contents"].items()
        assert restored.check() == []


def test_erase_reaches_all_of_it(earlier):
    folder, _ = earlier
    theirs = {"SYN-1", "SYN-3", "Suspicious for lymphoma", "Classical Hodgkin lymphoma.", "treated before"}
    with Workspace(folder, create=False) as workspace:
        assert traces(folder, theirs) == theirs
        assert workspace.erase(patient="007").reports == ["SYN-1", "SYN-3"]
        assert (traces(folder, theirs), workspace.check()) == (set(), [])


def test_the_command_line_reports_stale_reports(earlier):
    result = CliRunner().invoke(main, ["status", "--workspace", str(earlier[0])])
    assert ("stale: 5" in result.stdout, "pathkg rebuild" in result.stderr) == (True, True)


def test_a_report_records_extractor_and_vocabulary_apart(workspace, tmp_path):
    (tmp_path / "terms.tsv").write_text("label\tparents\nzebra body of Quux\tnecrosis\n")
    with Workspace(workspace.path, pipeline=Pipeline([tmp_path / "terms.tsv"])) as later:
        report, status = later.report("H1"), later.status()
    assert report["extractor"] == status.extractor
    assert report["vocabulary"] == workspace.status().vocabulary != status.vocabulary
