"""Masking hides identifiers, moves nothing, and leaves the medicine."""

import html
import json
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.masking import MASK
from service.web.app import create_app

ROOT = Path(__file__).parent.parent
SETS = sorted((ROOT / "benchmarks/identifiers").glob("*.txt"))
verdicts, unmarked = map(runpy.run_path(str(ROOT / "benchmarks/masking.py")).get, ("verdicts", "unmarked"))


@pytest.fixture(scope="module")
def masker(filled):
    return filled.privacy.masker


@pytest.mark.parametrize(
    "marked",
    [
        "Patient: {name|Anna Hodgkin}. Classical {keep|Hodgkin lymphoma}.",
        "Dr. {name|Gleason} saw {keep|Gleason 3+4}.",
        "Mr. {name|Brown} has a {keep|brown} nodule. {keep|Brown tumor} is excluded.",
        "Name:\n{keep|Invasive ductal carcinoma}.",
        "Reported to Dr. {keep|at} 10:15. {keep|Frozen section}: benign.",
        "DOB: {birth|4/1/1960}  Collected: {keep|4/1/2020}. Seen on {birth|4/1/1960}.",
        "Blocks {keep|A10-15} and {keep|B1-B12}; see {number|S09-77}.",
        "{keep|3.5x2.0x1.0cm}, {keep|46,XY[20]}, {keep|8500/3}, {keep|C50.911}, {keep|500-1000} cells, {keep|pT2N1M0}",
        "Patient:\u00a0{name|Zoe\u0308 Qwelane}\r\nMRN:\u00a0{number|4471}\r\n{keep|Necrosis}.",
        "Signed by {name|Anna Gross}, MD\n{keep|Gross} description: a {keep|tan, brown} nodule.",
        "Seen by Drs. {name|Brown}, {name|Green} and {name|Stone}. Dr. {name|He} agrees. {keep|He} has a {keep|stone}.",
        "Pt {name|WHITE, GRACE}; MRN {number|A123456(7)}\n{keep|FRANK NECROSIS}, {keep|GRAY-WHITE}.",
        "{name|Greene, Forest}   Male   {birth|4/22/1964}\nLast name: {name|Hodgkin}\n{keep|Hodgkin} lymphoma.",
        "Dr. {name|Ito} gave it {keep|Gleason} 7, {keep|Clark} IV, {keep|Fuhrman} 2, and thought of {keep|Hodgkin}.",
        "Mrs. {name|Ito} has {keep|Crohn's}, {keep|Barrett} esophagus and {keep|Paget} disease; {keep|pNO}.",
        "Tumor extension: {keep|12} mm. Extranodal extension {keep|3/17}. Call ext. {phone|4471}.",
    ],
)
def test_identifiers_and_their_near_misses(masker, marked):
    assert [each for each in verdicts(masker, marked) if not each.right] == []


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_the_marked_sets(masker, path):
    found = list(verdicts(masker, path.read_text(encoding="utf-8")))
    for share, keep in ((0.98, False), (0.95, True)):
        right = [each.right for each in found if (each.kind == "keep") == keep]
        assert sum(right) / len(right) >= share


def test_every_spelling_of_the_vocabulary_survives(masker, filled):
    spellings = [spelling for spelling, _ in filled.pipeline.vocabulary.spellings.values()]
    sentences = (f"The sections show {spelling}." for spelling in spellings)
    assert [masked for masked in map(masker.mask, sentences) if MASK in masked] == []


def test_the_examples_need_no_masking(masker):
    texts = [json.loads(line)["text"] for line in (ROOT / "examples/reports.jsonl").read_text().splitlines()]
    hidden = ("".join(old for old, new in zip(text, masker.mask(text), strict=True) if old != new) for text in texts)
    assert list(filter(None, hidden)) == []


def test_what_came_with_the_report_is_masked_without_a_cue(masker):
    assert masker.mask("see ab-123; quill saw it", ["AB-123", "Quill, J"]) == "see ██████; █████ saw it"


PIECES = ["Dr. ", "Name: ", "Ann ", "Zqx", ", ", "MRN ", "4471", "\r\n", "İ", "😀", "e\u0301", "@", "1/2/1960", "█"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_nothing_moves(masker, text):
    for old, new in zip(text, masker.mask(text), strict=True):
        assert new == old or (new == MASK and old not in "\r\n")


def test_no_identifier_reaches_a_reader_or_the_graph(workspace, masker, tmp_path):
    marked = SETS[0].read_text(encoding="utf-8")
    texts = [unmarked(text) for text in marked.split("\n====\n")]
    records = ({"id": f"M{at}", "text": text, "pathologist": "Tobias Lindqvist"} for at, text in enumerate(texts))
    (tmp_path / "marked.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert not workspace.ingest(tmp_path / "marked.jsonl").failures
    client = create_app(workspace).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {workspace.tokens.add('ren')}"
    graphs = "SELECT DISTINCT ?o { GRAPH ?g { ?g a dpo:Report . ?s ?p ?o } }"
    responses = [
        client.get("/sparql", query_string={"query": graphs}),
        *(client.get(f"/api/reports/M{at}") for at in range(len(texts))),
        *(client.get("/report", query_string={"id": f"M{at}"}) for at in range(len(texts))),
        *(
            client.get(path, query_string={"q": "neoplasm or not neoplasm", "limit": 100})
            for path in ("/", "/api/cohort", "/cohorts/0", "/cohorts/0/export.csv", "/cohorts/0/export.ttl")
        ),
        *(client.post("/api/extract", json={"text": text}) for text in texts),
    ]
    assert {response.status_code for response in responses} == {200}
    shown = html.unescape("".join(response.text for response in responses))
    secrets = [each.text for each in verdicts(masker, marked) if each.kind != "keep" and len(each.text) > 5]
    assert [secret for secret in secrets if secret in shown] == []
