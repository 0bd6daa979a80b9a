import json
import shutil

import pytest

from kg import Workspace

REPORTS = {
    "H1": "DIAGNOSIS: Lymph node, excision: Classical Hodgkin lymphoma.\n"
    "The neoplastic cells are positive for CD30 and CD15 and negative for CD20.",
    "L1": "DIAGNOSIS: Lymph node, biopsy: Follicular lymphoma.\nThe neoplastic cells are positive for CD20.",
    "L2": "DIAGNOSIS: Lymph node, biopsy: Follicular lymphoma.\n"
    "The neoplastic cells are positive for CD20 and negative for CD30.",
    "N1": "DIAGNOSIS: Lymph node, biopsy: No evidence of lymphoma.",
    "Q1": "DIAGNOSIS: Lymph node, biopsy: Suspicious for lymphoma.",
    "B1": "DIAGNOSIS: Left breast, lumpectomy: Invasive ductal carcinoma.\nTumor size: 2.5 cm.\nMargins: positive.\n"
    "ER: negative.\nPR: negative.\nHER2: negative.\nTwo of twelve lymph nodes are positive for carcinoma (2/12).",
    "B2": "CLINICAL HISTORY: History of lymphoma.\n\nDIAGNOSIS: Right breast, lumpectomy: Invasive ductal carcinoma.\n"
    "Tumor size: 1.1 cm.\nMargins: negative.\nER: positive.\nPR: negative.\nHER2: negative.",
}
PATIENTS = {"L1": "MRN-7731", "L2": "MRN-7731", "B1": "MRN-5012"}


@pytest.fixture(scope="session")
def reports_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "reports.jsonl"
    records = ({"id": key, "text": text, "patient": PATIENTS.get(key)} for key, text in REPORTS.items())
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="session")
def filled_folder(tmp_path_factory, reports_file):
    with Workspace(tmp_path_factory.mktemp("filled")) as workspace:
        assert not workspace.ingest([reports_file]).failures
    return workspace.path


@pytest.fixture(scope="module")
def filled(filled_folder, tmp_path_factory):
    """A workspace with REPORTS, for the tests of one module that change no report."""
    with Workspace(shutil.copytree(filled_folder, tmp_path_factory.mktemp("shared") / "workspace")) as workspace:
        yield workspace


@pytest.fixture
def workspace(filled_folder, tmp_path):
    """A workspace with REPORTS, for one test alone."""
    with Workspace(shutil.copytree(filled_folder, tmp_path / "workspace")) as workspace:
        yield workspace
