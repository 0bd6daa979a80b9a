"""A workspace of any format opens whole, and its stale reports are reported and refreshed."""

import json
import tarfile
from contextlib import closing

import pytest
from click.testing import CliRunner
from formats.make import HERE, PASSWORD, contents
from test_workspace import ids

from kg import Workspace
from kg.archive import ARCHIVE, FORMAT, Database, token_digest
from kg.pipeline import Pipeline
from service.cli import main


@pytest.fixture(params=range(1, FORMAT + 1))
def earlier(request, tmp_path):
    with tarfile.open(HERE / f"format-{request.param}.tar.xz") as packed:
        packed.extractall(tmp_path, filter="data")
    return tmp_path / "workspace", json.loads((HERE / f"format-{request.param}.json").read_bytes())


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


def test_the_command_line_reports_stale_reports(earlier):
    result = CliRunner().invoke(main, ["status", "--workspace", str(earlier[0])])
    assert ("stale: 5" in result.stdout, "pathkg rebuild" in result.stderr) == (True, True)


def test_a_report_records_extractor_and_vocabulary_apart(workspace, tmp_path):
    (tmp_path / "terms.tsv").write_text("label\tparents\nzebra body of Quux\tnecrosis\n")
    with Workspace(workspace.path, pipeline=Pipeline([tmp_path / "terms.tsv"])) as later:
        report, status = later.report("H1"), later.status()
    assert report["extractor"] == status.extractor
    assert report["vocabulary"] == workspace.status().vocabulary != status.vocabulary
