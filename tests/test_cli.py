import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from conftest import REPORTS

import kg
from kg.model import FIELDS
from service.cli import main


def run(*arguments, workspace=None, **options):
    environment = {"PATHKG_WORKSPACE": workspace and str(workspace.path)}
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False, **options)


def table(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_extract_prints_the_rest_when_one_input_fails(reports_file, tmp_path):
    result = run("extract", tmp_path / "gone.txt", reports_file)
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert [line["id"] for line in lines] == list(REPORTS)
    assert list(lines[0]) == ["id", "triples", "findings"]
    assert lines[0]["triples"] == kg.extract(REPORTS["H1"])["triples"]
    assert (result.exit_code, result.stderr) == (1, f"failed: {tmp_path / 'gone.txt'}: No such file or directory\n")


def test_extract_with_more_terms(tmp_path):
    (tmp_path / "terms.tsv").write_text("label\nzebra body of Quux\n")
    (tmp_path / "a.txt").write_text("No zebra bodies of Quux.")
    [finding] = json.loads(run("extract", tmp_path / "a.txt", "--terms", tmp_path / "terms.tsv").stdout)["findings"]
    assert (finding["concept"], finding["assertion"]) == ("zebra body of Quux", "absent")


def test_extract_loads_nothing_that_it_does_not_need(reports_file):
    command = [sys.executable, "-X", "importtime", "-m", "service", "extract", reports_file]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "kg.pipeline" in loaded
    assert not loaded & {"flask", "rdflib", "sqlite3", "rich", "multiprocessing", "bs4"}


def test_ingest_says_what_it_did(workspace, reports_file, tmp_path):
    (tmp_path / "H1.txt").write_text("Necrosis.")
    result = run("--workspace", workspace.path, "ingest", tmp_path / "H1.txt", reports_file)
    assert (result.exit_code, result.stdout) == (1, "0 added, 1 updated, 6 unchanged, 1 failed\n")
    assert "H1: now version 2; the earlier version is kept" in result.stderr
    assert "reports: 7\npatients: 2\nversions: 8\n" in run("status", "--workspace", workspace.path).stdout
    assert run("rebuild", workspace=workspace).stdout == "7 rebuilt, 0 failed\n"


def test_query_by_name_file_and_standard_input(filled, tmp_path):
    text = 'SELECT ?id { ?r dpo:id ?id FILTER (?id = "H1") }'
    (tmp_path / "a.rq").write_text(text, encoding="utf-8-sig")
    for arguments in (["-"], [tmp_path / "a.rq", "--format", "csv"], ["lymphomas", "--set=disease=Hodgkin lymphoma"]):
        assert [row["id"] for row in table(run("query", *arguments, workspace=filled, input=text))] == ["H1"]
    assert "a dpo:Report" in run("query", "report-graph", "--set", "id=H1", workspace=filled).stdout
    assert "lymphomas [disease=dpv:lymphoma]" in run("query").stdout


def test_export_has_the_fields_and_no_formula(workspace):
    workspace.add({"id": "=SUM(A1)", "text": "Follicular lymphoma."})
    rows = {row["id"]: row for row in table(run("export", "--format", "csv", workspace=workspace))}
    assert list(rows) == ["'=SUM(A1)", *sorted(REPORTS)]
    assert list(rows["B1"]) == ["id", *FIELDS]
    assert [rows["B1"][name] for name in ("site", "tumor_size_mm", "er", "gleason")] == ["C50", "25", "negative", ""]
    assert table(run("query", "lymphomas", workspace=workspace))[0]["id"] == "'=SUM(A1)"


def test_tokens(workspace):
    assert run("token", "add", "registry", "--role", "curator", workspace=workspace).stdout.startswith("pkg_")
    assert run("token", "add", "registry", workspace=workspace).exit_code == 1
    assert run("token", "list", workspace=workspace).stdout.startswith("registry\tcurator\t")
    assert [run("token", "revoke", "registry", workspace=workspace).exit_code for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "nonesuch"], "the names are b-cell-stains"),
        (["query", "lymphomas", "--format", "turtle"], "the result is a table"),
        (["demo", "--workspace", "HERE"], "holds other reports"),
        (["query", "lymphomas", "--workspace", "HERE/typo"], "is no workspace"),
    ],
)
def test_a_mistake_gets_a_message(filled, arguments, message):
    result = run(*(argument.replace("HERE", str(filled.path)) for argument in arguments), workspace=filled)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
