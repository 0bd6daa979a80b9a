"""A workspace's settings, and an engine that can't run. These need no extra."""

import sys

import pytest
from click.testing import CliRunner

from kg import Workspace
from kg.errors import EngineError, PathKGError
from kg.settings import Settings, change_settings, read_settings
from service.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"PATHKG_WORKSPACE": None}, catch_exceptions=False)


def test_the_defaults(tmp_path):
    assert read_settings(tmp_path) == Settings("grammar", "mimic", "~/.cache/pathkg/stanza")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "settings.toml").write_bytes('engine = "stanza"\r\nstanza_models = "modèles"\r\n'.encode(encoding))
    assert read_settings(tmp_path) == Settings("stanza", "mimic", str(tmp_path / "modèles"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('engin = "stanza"', "unknown key 'engin'; the keys are engine, "),
        ('[engine]\nname = "stanza"', "unknown engine"),
        ('engine = "spacy"', "unknown engine 'spacy'; choose from grammar, stanza"),
        ("engine = stanza", "line 1"),
        ("stanza_models = 3", "Expected `str`, got `int`"),
        ('stanza_package = ""', "stanza_package is empty"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(PathKGError, match=f"settings.toml: .*{message}"):
        Workspace(tmp_path)


def test_a_change_keeps_the_rest(tmp_path):
    (tmp_path / "settings.toml").write_text('# ours\nengine = "grammar"\nstanza_package = "craft"\n')
    change_settings(tmp_path, {"engine": "stanza"})
    assert (tmp_path / "settings.toml").read_text() == '# ours\nengine = "stanza"\nstanza_package = "craft"\n'


def test_a_folder_that_held_only_settings_is_closed_to_others(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "settings.toml").touch()
    Workspace(tmp_path).close()
    assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_a_backup_has_them(workspace, tmp_path):
    change_settings(workspace.path, {"stanza_package": "genia"})
    workspace.backup(tmp_path / "backup.zip")
    with Workspace.restore(tmp_path / "backup.zip", tmp_path / "restored") as restored:
        assert restored.settings.stanza_package == "genia"


def test_without_its_model_an_engine_loses_nothing(workspace):
    ask = "SELECT ?f { ?f dpo:isPositiveFor dpv:CD20 }"
    change_settings(workspace.path, {"engine": "stanza", "stanza_models": "none"})
    with Workspace(workspace.path) as changed:
        assert changed.status().stale == changed.status().reports
        with pytest.raises(EngineError, match="; run: "):
            changed.rebuild()
        assert len(changed.query(ask)) == 2


@pytest.mark.parametrize("command", ["extract", "ingest"])
def test_a_missing_extra_gets_one_line(command, reports_file, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)  # as Python marks a module that can't be imported
    result = run(command, reports_file, "--engine", "stanza", "-w", tmp_path / "new")
    assert result.stderr == "Error: the stanza engine is not installed; run: pip install 'pathkg[stanza]'\n"
    assert result.exit_code == 1 and not (tmp_path / "new").exists()


def test_a_missing_model_gets_one_line_and_is_not_fetched(reports_file, tmp_path):
    pytest.importorskip("stanza")
    result = run("extract", reports_file, "--engine", "stanza", "--models", tmp_path)
    command = f"pathkg models download --package mimic --models {tmp_path}"
    assert (result.exit_code, result.stderr) == (1, f"Error: {tmp_path} lacks Stanza's package mimic; run: {command}\n")
    assert list(tmp_path.iterdir()) == []
