"""Real Stanza, on a tiny model that has learned `PARSES` by heart. This shows the wiring, not the accuracy."""

import json
import os
import pickle
import re
import runpy
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from click.testing import CliRunner
from parses import PARSES, parsed, treebank

from kg import Workspace
from kg.errors import EngineError
from kg.pipeline import Pipeline, default_pipeline
from kg.triples.stanza_engine import StanzaEngine
from kg.triples.stanza_model import StanzaModel
from service.cli import main

torch = pytest.importorskip("torch")
stanza = pytest.importorskip("stanza")

STAND_IN = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/stand_in.py"))
PACKAGE = STAND_IN["PACKAGE"]
P, A, Q = "present", "absent", "possible"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (parses := folder / "parses.conllu").write_text(treebank())
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    by_heart = "--dropout=0 --word_dropout=0 --word_cutoff=0 --num_layers=1 --no_char --lr=0.01 --augment_nopunct=0"
    for processor, steps in ("pos", 40), ("depparse", 80):
        STAND_IN["train"](processor, parses, parses, folder, steps, 32, *by_heart.split())
    STAND_IN["write_index"](folder)
    yield folder
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def parsing(models):
    return Pipeline(engine=StanzaEngine(StanzaModel(models, PACKAGE)))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env={"PATHKG_WORKSPACE": None}, catch_exceptions=False)


@pytest.mark.parametrize("engine", ["grammar", "stanza"])
@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("The tumor cells express [CD30] and [CD15].", [P, P]),
        ("The cells are negative for [CD20].", [A]),
        ("[Necrosis] is not identified.", [A]),
        ("The cells express [CD3] and lack [CD20].", [P, A]),
        ("The stroma shows [fibrosis] and [necrosis] is absent.", [P, A]),
        ("The node contains histiocytes, which are negative for [CD1a].", [A]),
        ("Blasts that express [CD34] are negative for [CD3].", [P, A]),
        ("Sections show [carcinoma] [invading] the capsule.", [P, P]),
        ("The carcinoma doesn't [invade] the capsule.", [A]),
        ("The mass, a [schwannoma], lacks [necrosis].", [P, A]),
        ("There is no [necrosis] or [atypia].", [A, A]),
        ("The cells are not, in fact, positive for [CD10].", [A]),
        ("Not seen are [necrosis] and [atypia].", [A, A]),
        ("The glands are engulfed by [fibrosis].", [P]),
        ("[Lymphoma] cannot be ruled out.", [Q]),
        ("The [CD20]+ cells lack [cyclin D1].", [P, A]),
        ("The blasts express [CD34] but are negative for [CD3].", [P, A]),
        ("“É😀” 1.\nTHE CELLS ARE\nNEGATIVE FOR [CD20].", [A]),
        ("The blasts are negative for [TdT].", [A]),
        ("[Ulceration] is not seen.", [A]),
        ("No [necrosis].\n[Perineural invasion]: present\n[CD20]+, [CD3]-", [A, P, P, A]),
    ],
)
def test_both_engines_read(marked, expected, engine, parsing):
    pipeline = parsing if engine == "stanza" else default_pipeline()
    findings = pipeline.extract(re.sub(r"[][]", "", marked)).findings
    starts = [mark.start() - 2 * n for n, mark in enumerate(re.finditer(r"\[", marked))]
    assert [next(f.assertion for f in findings if f.start <= at < f.end) for at in starts] == expected


def test_a_batch_comes_back_in_order_and_runs_on_a_gpu_if_there_is_one(parsing):
    model, gold = parsing.engine.model, [parsed(sentence) for sentence in PARSES]
    found = model.parse([words for _, _, words, _, _ in gold])
    assert [len(arcs) for arcs in found] == [len(arcs) for *_, arcs in gold]
    right = [
        a.head == b.head for arcs, (*_, own) in zip(found, gold, strict=True) for a, b in zip(arcs, own, strict=True)
    ]
    assert sum(right) > 0.95 * len(right)
    assert model.device.startswith("cuda") == torch.cuda.is_available()


def test_extract_finds_a_relation_that_only_the_parse_knows(models, tmp_path):
    (tmp_path / "a.txt").write_text("The lymphoma hugs the capsule.")
    result = run("extract", tmp_path / "a.txt", "--engine", "stanza", "--models", models, "--package", PACKAGE)
    [triple] = json.loads(result.stdout)["triples"]
    assert (triple["relation"], result.stderr) == ({"start": 13, "end": 17, "text": "hugs"}, "")


def test_a_workspace_changes_its_engine(models, workspace, tmp_path):
    reports = tmp_path / "more.jsonl"  # enough for the grammar to fork
    text = "The tumor cells express CD30 and CD15."
    reports.write_text("".join(json.dumps({"id": f"S{n}", "text": text}) + "\n" for n in range(70)))
    before = workspace.status().reports
    options = "--engine", "stanza", "--models", models, "--package", PACKAGE
    result = run("ingest", reports, "-w", workspace.path, "--jobs", 2, *options)
    assert result.exit_code == 0 and f"{before} reports were read by another engine" in result.stderr
    with Workspace(workspace.path) as changed:
        assert changed.settings.engine == "stanza"
        assert not changed.rebuild() and changed.status().stale == 0
        [[count]] = changed.query("SELECT (COUNT(*) AS ?n) { ?f dpo:isPositiveFor dpv:CD15 }")
        assert int(count) == 71
        assert changed.check() == []


def test_other_weights_make_reports_stale(models, parsing, tmp_path):
    other = shutil.copytree(models, tmp_path / "other")
    assert StanzaModel(other, PACKAGE).identity() == parsing.engine.model.identity()
    (other / "en/pos" / f"{PACKAGE}.pt").write_bytes(b"retrained")
    STAND_IN["write_index"](other)
    assert StanzaModel(other, PACKAGE).identity() != parsing.engine.model.identity()


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("damage", ["cut short", "holds code"])
def test_a_damaged_model_says_what_to_run(models, tmp_path, damage):
    file = shutil.copytree(models, tmp_path / "damaged") / "en/depparse" / f"{PACKAGE}.pt"
    file.write_bytes(file.read_bytes()[:500] if damage == "cut short" else pickle.dumps(Planted(tmp_path / "ran")))
    with pytest.raises(EngineError, match="can't be loaded .*; run: pathkg models download"):
        StanzaModel(tmp_path / "damaged", PACKAGE).parse([parsed(next(iter(PARSES)))[2]])
    assert not (tmp_path / "ran").exists()


def test_download_from_a_mirror(models, tmp_path):
    mirror, target = shutil.copytree(models, tmp_path / "mirror"), tmp_path / "target"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        index = json.loads((mirror / "resources.json").read_text()) | {"url": address + "/{lang}/{filename}"}
        (mirror / f"resources_{stanza.__resources_version__}.json").write_text(json.dumps(index))
        command = [sys.executable, "-m", "service", "models", "download", "--models", target, "--package"]
        mirrored = {"STANZA_RESOURCES_URL": address, "STANZA_MODEL_URL": "default", "no_proxy": "127.0.0.1"}
        download = partial(subprocess.run, env=os.environ | mirrored, capture_output=True, text=True)
        fetched = download([*command, PACKAGE])
        (mirror / "en/pos" / f"{PACKAGE}.pt").unlink()
        failed = download([*command, PACKAGE, "--models", tmp_path / "second"])
        server.shutdown()
    assert (fetched.returncode, fetched.stdout) == (0, f"{PACKAGE} is in {target}\n")
    StanzaModel(target, PACKAGE).check()
    assert failed.returncode == 1 and re.fullmatch(r"downloading .*\nError: .* can't be downloaded .*\n", failed.stderr)
    with pytest.raises(EngineError):
        StanzaModel(tmp_path / "second", PACKAGE).check()
