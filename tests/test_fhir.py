"""FHIR and plain JSON as input."""

import base64
import json

import pytest
from messages import pdf, read, zipped

from kg.archive.versions import standing_report
from kg.model import Report

PATIENT = {
    "resourceType": "Patient", "id": "p1", "gender": "male", "birthDate": "1950-06-01",
    "identifier": [{"value": "other"}, {"type": {"coding": [{"code": "MR"}]}, "value": "0042"}],
}  # fmt: skip
FORM = """<FormDesign xmlns="urn:ihe:qrph:sdc:2016"><Body><ChildItems>
<Question title="Necrosis (Note B)"><ListField><List>
  <ListItem title="Present"/><ListItem title="Not identified" selected="true"/></List></ListField></Question>
<Question title="Tumor Size"><ResponseField><Response><decimal val="3"/></Response><ResponseUnits val="cm"/></ResponseField></Question>
<Question title="Weight"><ResponseField><Response><decimal/></Response></ResponseField></Question>
</ChildItems></Body></FormDesign>"""  # noqa: E501


def attached(data, kind="text/plain"):
    return {"contentType": kind, "data": base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()}


def diagnostic(**elements):
    return {
        "resourceType": "DiagnosticReport", "id": "r1", "status": "final", "identifier": [{"value": "S1"}],
        "subject": {"reference": "Patient/p1"}, "effectiveDateTime": "2024-03-01T23:30:00-05:00",
        "resultsInterpreter": [{"reference": "Practitioner/d1"}],
    } | elements  # fmt: skip


def document(id, text, **elements):
    content = [{"attachment": attached(text)}]
    return {"resourceType": "DocumentReference", "id": id, "status": "current", "content": content} | elements


def bundle(*resources):
    return json.dumps({"entry": [{"resource": each} for each in resources], "resourceType": "Bundle"})


def lines(*resources):
    return "\n".join(map(json.dumps, resources))


REPORT = diagnostic(conclusion="No necrosis.")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.json", bundle(REPORT, PATIENT)),
        ("a.json", bundle(json.loads(bundle(REPORT, PATIENT))).encode("utf-16")),
        ("a.json", json.dumps(REPORT | {"subject": {"reference": "#p1"}, "contained": [PATIENT]})),
        ("a.ndjson", lines(REPORT, PATIENT)),
        ("a.ndjson", bundle(PATIENT, REPORT)),
        ("a.zip", zipped({"DiagnosticReport.ndjson": lines(REPORT), "Patient.ndjson": lines(PATIENT)})),
    ],
    ids=["bundle", "nested", "contained", "ndjson", "bundle lines", "bulk export"],
)
def test_the_patient_is_found_wherever_it_is(name, data):
    assert read(name, data) == [Report("S1", "No necrosis.", "0042", "2024-03-01", "male", 73, "d1", "final")]


@pytest.mark.parametrize(
    ("elements", "text"),
    [
        ({"presentedForm": [attached("Benign.")], "conclusion": "benign"}, "Benign."),
        ({"presentedForm": [attached("Firm.")], "conclusion": "Benign."}, "Firm.\n\nCONCLUSION:\nBenign."),
        ({"presentedForm": [attached(pdf("Copy."), "application/pdf"), attached("Benign.")]}, "Benign."),
        ({"presentedForm": [attached(pdf("Benign."), "application/pdf")]}, "Benign."),
        ({"presentedForm": [attached("5 µm".encode("utf-16-le"), "text/plain; charset=UTF-16LE")]}, "5 µm"),
        ({"presentedForm": [attached("<p>ER &lt;1%<br>No <b>necrosis</b></p>", "text/html")]}, "ER <1%\nNo necrosis"),
        ({"presentedForm": [attached(FORM, "application/xml")]},
         "SYNOPTIC REPORT:\nNecrosis: Not identified\nTumor Size: 3 cm"),
        ({"text": {"status": "additional", "div": "<div>Benign.</div>"}}, "Benign."),
        (
            {
                "result": [{"reference": "#a"}],
                "contained": [
                    {"id": "a", "code": {"text": "Size"}, "valueQuantity": {"value": 2, "unit": "cm"},
                     "hasMember": [{"reference": "#a"}, {"reference": "#b"}]},
                    {"id": "b", "code": {"coding": [{"code": "22637-3"}]}, "valueString": "Benign."},
                ],
            },
            "Size: 2 cm\n\nFINAL DIAGNOSIS:\nBenign.",
        ),
    ],
)  # fmt: skip
def test_where_the_text_comes_from(elements, text):
    [report] = read("a.json", json.dumps(diagnostic(**elements)))
    assert report.text == text


def test_documents_that_replace_and_append_are_versions_of_the_first():
    def after(code, target):
        return [{"code": code, "target": {"reference": f"DocumentReference/{target}"}}]

    first = document("a", "Wrong.", identifier=[{"value": "S1"}])
    later = (
        document("b", "Right.", relatesTo=after("replaces", "a")),
        document("c", "More.", relatesTo=after("appends", "b")),
    )
    reports = read("a.json", bundle(*later, first), distinct=True)
    assert {report.id for report in reports} == {"S1"}
    assert standing_report(reports).text == "Right.\n\nADDENDUM:\nMore."


@pytest.mark.parametrize(
    ("status", "text"), [("preliminary", "No necrosis."), ("amended", "Other."), ("entered-in-error", None)]
)
def test_a_later_status(status, text):
    found = standing_report(
        read("a.ndjson", lines(REPORT, diagnostic(status=status, conclusion="Other.")), distinct=True)
    )
    assert (found and found.text) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (json.dumps(diagnostic(presentedForm=[{"url": "Binary/elsewhere"}])), "never fetched"),
        (json.dumps(diagnostic(presentedForm=[{"data": "SECRET!"}])), "base64"),
        (json.dumps(diagnostic(presentedForm=[attached(pdf(None), "application/pdf")])), "scan"),
        (json.dumps(diagnostic(result=[{"reference": "Observation/1"}])), "not in the input"),
        (json.dumps(diagnostic(conclusion="SECRET", subject="p1")), "wrong type"),
        (json.dumps(REPORT | {"effectiveDateTime": "03/25/2024"}), "FHIR's form"),
        (bundle(PATIENT), "holds no reports"),
        ('[{"id": "a", "text": "SECRET', "not valid JSON"),
        ('{"id": "a", "report": "SECRET", "narrative": "other"}', "could each be the text"),
        ("[" * 100_000, "levels deep"),
        ('{"a":' * 100_000, "levels deep"),
        ("[[" + "[]," * 300_000 + "1]]", "values"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(data, cause):
    [failure] = read("a.json", data)
    assert cause in failure.cause
    assert "SECRET" not in failure.cause


@pytest.mark.parametrize("wrap", ["{}", "[{}]", '{{"count": 1, "reports": [{}]}}', "{}\n"])
def test_plain_json_with_the_usual_names(wrap):
    record = {"accessionNumber": "S1", "reportText": "Benign.", "MRN": "007", "sex": "F", "age": "61 y", "resource": {}}
    assert read("a.json", wrap.format(json.dumps(record))) == [Report("S1", "Benign.", "007", None, "female", 61)]
