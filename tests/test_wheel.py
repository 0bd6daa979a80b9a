"""The wheel has every file of the product, and works without the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHIPPED = {"kg": "kg", "service": "service"} | {
    name: f"kg/data/{name}" for name in ("examples", "ontology", "queries", "vocab")
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns(".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    script = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", script], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        yield source, wheel


def test_it_has_every_file_and_no_other(built):
    source, wheel = built
    expected = {
        f"{target}/{file.relative_to(source / name)}"
        for name, target in SHIPPED.items()
        for file in (source / name).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_it_ingests_and_answers_without_the_checkout(built, tmp_path):
    built[1].extractall(tmp_path / "site")
    script = """
import json, kg
with kg.Workspace("workspace") as workspace:
    workspace.add({"id": "S1", "text": "DIAGNOSIS: Follicular lymphoma."})
    print(json.dumps([kg.__file__, [str(row.id) for row in workspace.query("lymphomas")]]))
"""
    # Without `site`, the editable install can't stand in for a file that the wheel lacks.
    libraries = [folder for folder in sys.path if folder.endswith("-packages")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries])}
    said = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path, env=environment)
    assert json.loads(said) == [str(tmp_path / "site/kg/__init__.py"), ["S1"]]
