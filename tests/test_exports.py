import csv
import io
import json
import shutil
import zipfile

import openpyxl
import pandas
import pytest
import rdflib
from click.testing import CliRunner
from fhir.resources.R4B.bundle import Bundle
from fhirclient.models.bundle import Bundle as R4Bundle
from messages import oru, read

from kg import Workspace
from kg.errors import PathKGError
from kg.exports import FORMATS, TABLES
from kg.exports.tables import write_xlsx
from kg.readers import upload
from service.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

FORMULA = '=HYPERLINK("x")'


@pytest.fixture(scope="module")
def held(filled_folder, tmp_path_factory):
    with Workspace(shutil.copytree(filled_folder, tmp_path_factory.mktemp("exports") / "workspace")) as workspace:
        workspace.add({"id": FORMULA, "text": "=== No necrosis. Sections show 𝛼 fibrosis.", "patient": "007"})
        workspace.ingest([upload("a.hl7", oru("Left breast, excision: Invasive ductal carcinoma, grade 2.").encode())])
        yield workspace


def exported(workspace, form, **options):
    workspace.exports.write(file := io.BytesIO(), form, **options)
    return file.getvalue()


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def test_findings_are_those_of_the_report_and_index_its_text(held):
    rows, report = table(exported(held, "csv", table="findings", reports=["B1"])), held.report("B1")
    assert [(row["kind"], row["assertion"]) for row in rows] == [
        (f["kind"], f["assertion"]) for f in report["findings"]
    ]
    assert [report["text"][int(row["start"]) : int(row["end"])] for row in rows] == [row["text"] for row in rows]
    assert [row["size_mm"] for row in rows if row["kind"] == "size"] == ["25"]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_the_same_in_every_form(held, name):
    frame = held.exports.dataframe(name)
    parquet = pandas.read_parquet(io.BytesIO(exported(held, "parquet", table=name)))
    header, *cells = openpyxl.load_workbook(io.BytesIO(exported(held, "xlsx", table=name)))[name].values
    rows = [[None if pandas.isna(value) else value for value in row] for row in frame.itertuples(index=False)]
    assert rows == list(map(list, cells)) == parquet.astype(object).where(parquet.notna(), None).values.tolist()
    assert list(header) == list(frame) == list(table(exported(held, "csv", table=name))[0])


def test_text_stays_text_in_spreadsheets(held):
    book = openpyxl.load_workbook(io.BytesIO(exported(held, "xlsx", reports=[FORMULA])))
    assert book.sheetnames == ["fields", "findings", "tumors", "reports"]
    assert [(cell.value, cell.data_type) for cell in book["reports"][2][:2]] == [(FORMULA, "s"), ("007", "s")]
    assert table(exported(held, "csv", reports=[FORMULA]))[0]["id"] == f"'{FORMULA}"


@pytest.mark.parametrize("scratch", [False, True])
def test_text_that_looks_like_a_sheets_own_markup(scratch, tmp_path):
    write_xlsx({"a": [["name"], ["<r>a & b</r>"]]}, file := io.BytesIO(), str(tmp_path) if scratch else None)
    assert openpyxl.load_workbook(file)["a"]["A2"].value == "<r>a & b</r>"


@pytest.mark.parametrize(("form", "parser"), [("nquads", "nquads"), ("trig", "trig"), ("jsonld", "json-ld")])
def test_rdf_holds_each_report_in_its_own_graph(held, form, parser):
    name = rdflib.URIRef("urn:pathkg:report:B1")
    data = exported(held, form, reports=["B1"], ontology=False)
    graph = rdflib.Dataset().parse(data=data, format=parser).graph(name)
    assert set(graph) == set(held.query("report-graph", id="B1").graph)
    assert set(graph) == set(held.exports.rdflib(reports=["B1"], ontology=False).graph(name))


def test_rdflib_answers_a_query_through_the_hierarchy(held):
    rows = held.exports.rdflib().query(
        "SELECT DISTINCT ?id { ?t dpo:isA dpv:lymphoma . ?f dpo:shows ?t . ?r dpo:hasFinding ?f ; dpo:id ?id }"
    )
    assert {str(row.id) for row in rows} == {"H1", "L1", "L2"}


def test_networkx(held):
    graph = held.exports.networkx(reports=["H1", "S1"])
    assert graph.has_edge("urn:pathkg:report:H1#tumor1", "dpv:CD20", "negative")
    assert graph.nodes["urn:pathkg:report:S1"].items() >= {"type": "dpo:Report", "id": "S1", "age": 59}.items()


@pytest.mark.parametrize("form", ["fhir", "fhir-ndjson"])
def test_fhir_validates_resolves_and_is_read_back(held, form):
    data = exported(held, form)
    for line in data.splitlines():
        Bundle.model_validate_json(line)
        R4Bundle(json.loads(line), strict=True)
        urls = [entry["fullUrl"] for entry in json.loads(line)["entry"]]
        assert len(set(urls)) == len(urls)
        assert {part[:45].decode() for part in line.split(b'"reference":"')[1:]} <= set(urls)
        assert not any(empty in line for empty in (b":null", b":[]", b":{}", b':""'))
    expected = {key: (held.report(key)["text"], held.report(key)["patient"]) for key in held.exports.dataframe().id}
    assert {report.id: report[1:3] for report in read(f"a{FORMATS[form]}", data)} == expected


def test_fhir_keeps_each_assertion(held):
    resources = [entry["resource"] for entry in json.loads(exported(held, "fhir", reports=["H1", "N1", "Q1"]))["entry"]]
    found = [(each["code"].get("text"), each["valueCodeableConcept"]["coding"][0].get("display"))
             for each in resources if "valueCodeableConcept" in each and "hasMember" not in each]  # fmt: skip
    assert {("CD30", "Positive"), ("CD20", "Negative"), ("lymphoma", "Absent"), ("lymphoma", "Suspected")} <= set(found)
    assert ("lymphoma", "Present") not in found
    [marker] = (each for each in resources if each.get("code", {}).get("text") == "CD20")
    parts = {part["code"]["coding"][0]["code"]: part.get("valueInteger") for part in marker["component"]}
    assert held.text("H1")[parts["start"] : parts["end"]] == "CD20"


def test_omop(held):
    with zipfile.ZipFile(io.BytesIO(exported(held, "omop"))) as archive:
        notes, terms, key = (table(archive.read(f"{name}.csv")) for name in ("note", "note_nlp", "note_key"))
    by_id = {note["note_id"]: note for note in notes}
    for term in terms:
        assert by_id[term["note_id"]]["note_text"].startswith(term["lexical_variant"], int(term["offset"]))
    assert all(note["note_date"] and note["person_id"] for note in notes)
    people = {row["report"]: row["person_id"] for row in key}
    assert people["L1"] == people["L2"] and len(set(people.values())) == len(people) - 1
    lymphoma = {
        by_id[term["note_id"]]["note_source_value"]: (term["term_exists"], term["term_temporal"])
        for term in terms
        if "concept=lymphoma;" in term["term_modifiers"]
    }
    assert lymphoma == {"N1": ("N", "present"), "Q1": ("N", "present"), "B2": ("Y", "past")}


@pytest.mark.parametrize("form", FORMATS)
def test_the_command_picks_the_format_by_extension_and_keeps_the_file_private(held, tmp_path, form):
    path = tmp_path / f"out{FORMATS[form]}"
    result = CliRunner().invoke(
        main, ["export", "-w", held.path, "-o", path, "--reports", "-", "--no-ontology"], "B1\n"
    )
    assert result.exit_code == 0, result.output
    assert path.read_bytes()[:4] == exported(held, form, reports=["B1"], ontology=False)[:4]
    assert (path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [path])


def test_an_export_that_fails_leaves_the_old_file(held, tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(PathKGError, match="no report has the id"):
        held.exports.save(path, reports=["none"])
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_an_empty_workspace_gives_valid_files(tmp_path):
    with Workspace(tmp_path) as empty:
        assert Bundle.model_validate_json(exported(empty, "fhir")).entry is None
        assert pandas.read_parquet(io.BytesIO(exported(empty, "parquet"))).shape == (0, 18)
