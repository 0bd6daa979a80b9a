"""The example of response to treatment, as a workspace with a trained label."""

import csv
import shutil
from importlib.resources import files

import pytest

from kg import Workspace

EXAMPLE = files("kg.data.examples") / "response"
GOLD, REST = (
    dict(list(csv.reader((EXAMPLE / name).read_text().splitlines()))[1:]) for name in ("gold.csv", "rest.csv")
)
GROWN = "FINDINGS: The liver lesions have increased in size. New nodules.\n\nIMPRESSION: Progression of disease."


@pytest.fixture(scope="module")
def scans_folder(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("scans")) as workspace:
        workspace.ingest(str(EXAMPLE / "reports.jsonl"))
        workspace.labels.read_gold("response", str(EXAMPLE / "gold.csv")).label.train()
        workspace.recover()
    return workspace.path


@pytest.fixture
def scans(scans_folder, tmp_path):
    with Workspace(shutil.copytree(scans_folder, tmp_path / "workspace")) as workspace:
        yield workspace


def in_graph(workspace, name="response"):
    rows = workspace.query(
        f"""SELECT ?id ?answer ?p ?source ?model {{ ?report dpo:id ?id ; dpo:hasLabel ?label .
        ?label dpo:labelName "{name}" ; dpo:answer ?answer ; dpo:probability ?p ; dpo:source ?source .
        OPTIONAL {{ ?label dpo:modelVersion ?model }} }} ORDER BY ?id"""
    )
    return [(str(a), str(b), float(c), str(d), e and int(e)) for a, b, c, d, e in rows]
