"""What must hold of any text. The random texts are seeded."""

import json
import random
import textwrap
import unicodedata
from pathlib import Path

import pytest

from kg.output import as_json
from kg.pipeline import default_pipeline

ROOT = Path(__file__).parents[2]
REPORTS = [json.loads(line)["text"] for line in (ROOT / "examples/reports.jsonl").read_text("utf-8").splitlines()]
PARAGRAPHS = [
    line
    for row in (ROOT / "benchmarks/labels/narratives-01.jsonl").read_text("utf-8").splitlines()
    for line in json.loads(row)["text"].splitlines()
    if len(line) > 150 and ":" not in line
]
WORDS = sorted({word for text in REPORTS for word in text.split()})
ODD = [
    *"()[]:;,.-+/%?<>=*#|'\"\n\r\t\0\x1b ²½٣İßﬁ\u0301\u200b\ufeff\U0001f52c",
    "\n\n",
    "9" * 400,
    "1e999",
    "x",
    "cm",
    "No",
]


def read(text):
    return default_pipeline().read(text)


def meaning(text):
    return [
        (f.kind, f.assertion, f.concept, f.value, f.status) for f in read(text).findings if f.assertion != "unstated"
    ]


@pytest.mark.parametrize("seed", range(20))
def test_no_text_crashes_and_every_span_indexes_its_text(seed):
    chance = random.Random(seed)
    for _ in range(60):
        start = chance.randrange(len(source := chance.choice(REPORTS).split(" ")))
        pieces = source[start : start + chance.randrange(60)]
        for _ in range(chance.randrange(25)):
            pieces.insert(chance.randint(0, len(pieces)), chance.choice(ODD if chance.random() < 0.5 else WORDS))
        text = "".join(piece + chance.choice(["", " ", " ", " ", " ", "\n"]) for piece in pieces)
        case = read(text)
        spans = [part for triple in case.triples for part in triple if part]
        spans += [span for f in case.findings for span in (f, f.cue, f.subject) if span]
        assert all(0 <= span.start < span.end <= len(text) for span in spans), text
        assert all(text[span.start : span.end].strip() == text[span.start : span.end] for span in spans), text
        json.dumps(as_json(text, case), allow_nan=False)


@pytest.mark.parametrize("text", ["", " ", "\n", ".", ":", "-", "No", "(", "DIAGNOSIS:"])
def test_next_to_nothing_has_no_findings(text):
    assert read(text).findings == ()


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_change_no_finding(line_end):
    for text in REPORTS:
        assert meaning(text.replace("\n", line_end)) == meaning(text)


@pytest.mark.parametrize("width", [38, 55, 72])
def test_rewrapping_changes_no_finding(width):
    for text in PARAGRAPHS:
        assert meaning(textwrap.fill(text, width, break_on_hyphens=False)) == meaning(text), text


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_unicode_forms_change_no_finding(form):
    for text in [
        "Sézary syndrome; no Müllerian carcinoma. Depth 800 µm. β-catenin is positive, Ki‑67 20 %.",
        *REPORTS[:8],
    ]:
        assert meaning(unicodedata.normalize(form, text)) == meaning(text)


def test_typographic_spaces_and_quotes_change_no_finding():
    for text in REPORTS:
        assert meaning(text.replace(" ", "\u00a0").replace("'", "’")) == meaning(text)


@pytest.mark.parametrize("line_end", ["\\n", "\\r\\n", "<br>", "<BR />", "_x000D__x000A_"])
def test_line_ends_that_an_export_has_spelled_out_change_no_finding(line_end):
    for text in REPORTS:
        assert meaning(text.replace("\n", line_end)) == meaning(text), text


def test_markup_that_an_export_has_left_changes_no_finding():
    assert meaning('<p><span class="a"><b>No</b></span>&nbsp;necrosis</p>Adenoma') == meaning("No necrosis\nAdenoma")
