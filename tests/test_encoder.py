"""Fine-tuning a small real encoder from the model hub. `make test` installs the extra that it needs."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest
from labelled import GOLD, GROWN, REST, in_graph, scans, scans_folder  # noqa: F401
from test_erase import command

from kg import Workspace
from kg.archive import ARCHIVE
from kg.archive.labels import LabelError

TINY = "google/bert_uncased_L-2_H-128_A-2"
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def transformers():
    pytest.importorskip("torch").set_num_threads(1)
    return pytest.importorskip("transformers")


def stored_files(workspace):
    with closing(sqlite3.connect(workspace.path / ARCHIVE)) as archive:
        return {row[0] for row in archive.execute("SELECT file FROM label_encoders")}


def test_an_encoder_labels_the_archive_and_goes_with_what_it_has_read(scans, transformers, tmp_path):
    done = command(scans, "label", "train", "response", "--encoder", TINY, "--pretrain", "10", "--epochs", "30")
    if "no encoder could be loaded" in done.stderr:
        pytest.skip(f"the hub doesn't give {TINY}")  # the next test still fine-tunes a real one, or fails
    assert done.exit_code == 0, done.output
    assert "held-out answers, encoder" in done.stderr
    assert "held-out answers, linear" in done.stderr
    label = scans.labels.get("response")
    model, found = label.outline()["model"], label.export()
    assert model["encoder"] == TINY
    assert sum(row.label == REST.get(row.id) for row in found) >= 11  # chance is 7
    assert in_graph(scans) == found
    assert stored_files(scans) == {"calibration.json", "config.json", "model.safetensors", "tokenizer.json"}

    scans.backup(tmp_path / "backup.zip")
    with Workspace.restore(tmp_path / "backup.zip", tmp_path / "restored") as restored:
        restored.add({"id": "Z1", "text": scans.text("SYN-CT-60")})
        assert in_graph(restored)[-1][1:] == pytest.approx(found[-1][1:], abs=0.001)

    scans.add({"id": "Z2", "text": GROWN * 30})
    label.answer("Z2", "progression")
    scans.erase(report="Z2")
    assert label.outline()["model"] == model
    scans.erase(report=next(iter(GOLD)))
    assert (label.outline()["model"]["encoder"], stored_files(scans)) == (None, set())
    assert {row.model for row in label.export()} == {None, model["version"] + 1}


def test_an_encoder_comes_from_a_folder_too(scans, transformers, tmp_path):
    label, folder = scans.labels.get("response"), tmp_path / "encoder"
    folder.mkdir()
    with pytest.raises(LabelError, match="no encoder could be loaded"):
        label.fine_tune(str(folder))
    for kind in (transformers.AutoModel, transformers.AutoTokenizer):
        kind.from_pretrained(SMALL).save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))  # only to be quick
    contest = label.fine_tune(str(folder), epochs=1)
    assert contest.encoder.accuracy.of == contest.linear.accuracy.of == 8
    label.train()
    assert stored_files(scans) == set()


def test_without_the_extra_the_error_says_how_to_get_it(scans, monkeypatch):
    monkeypatch.delitem(sys.modules, "kg.learn.encoder", raising=False)
    monkeypatch.setitem(sys.modules, "safetensors.torch", None)
    with pytest.raises(LabelError, match=r"pip install '\.\[transformers\]'"):
        scans.labels.get("response").fine_tune(SMALL)
