"""The API takes the files that the command line takes."""

import io
import json

import pytest
from messages import oru, pdf, zipped

from service.web.app import create_app

FHIR = {"resourceType": "DiagnosticReport", "id": "S1", "status": "final", "conclusion": "No necrosis."}


@pytest.fixture
def client(workspace):
    client = create_app(workspace).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {workspace.tokens.add('lab', 'admin')}"
    return client


@pytest.mark.parametrize(
    ("query", "media_type", "data"),
    [
        ("", "x-application/hl7-v2+er7", oru("No necrosis.")),
        ("", "application/json", json.dumps(FHIR)),
        ("", "application/json", '[{"id": "S1", "text": "No necrosis."}]'),
        ("?column=id=Nr&dates=dmy", "text/csv", "Nr;text;date\nS1;No necrosis.;01.02.2024"),
        ("?name=S1.pdf", "application/pdf", pdf("No necrosis.")),
    ],
    ids=["hl7", "fhir", "list", "csv", "pdf"],
)
def test_a_file_as_the_body(client, workspace, query, media_type, data):
    [read] = client.post(f"/api/extract{query}", data=data, content_type=media_type).json["reports"]
    assert (read["id"], read["findings"][0]["assertion"], workspace.report("S1")) == ("S1", "absent", None)
    response = client.post(f"/api/reports{query}", data=data, content_type=media_type)
    assert (response.status_code, response.json["reports"][0]["change"]) == (201, "added")
    assert workspace.report("S1")["text"].endswith("No necrosis.")


def test_a_form_of_files_of_which_one_fails(client):
    files = [(io.BytesIO(b"Benign."), "S1.txt"), (io.BytesIO(pdf(None)), "S2.pdf")]
    response = client.post("/api/reports", data={"file": files})
    assert (response.status_code, [each["id"] for each in response.json["reports"]]) == (207, ["S1"])
    assert response.json["failures"][0]["source"] == "S2.pdf"


def test_limits(client):
    assert client.post("/api/reports?name=a.csv", data=b"x" * 8_000_001).status_code == 413
    assert client.post("/api/reports?name=a.txt", data=b"x" * 1_000_001).status_code == 413
    many = zipped({f"{number}.txt": " " * 900_000 + "x" for number in range(4)})
    assert client.post("/api/extract?name=a.zip", data=many).status_code == 413
    assert client.post("/api/reports", data="[" * 100_000, content_type="application/json").status_code == 400
