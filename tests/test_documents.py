"""PDF, DOCX, RTF and zip files, and their limits."""

import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import docx
import pytest
from docx.oxml import parse_xml
from messages import oru, pdf, read, zipped

from kg.children import Children, Limits
from kg.model import Report
from kg.readers import MAX_REPORT, documents

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def test_a_pdf_keeps_its_lines_and_pages():
    assert read("S1.pdf", pdf("DIAGNOSIS:\nNon-\ninvasive.", "No necrosis.")) == [
        Report("S1", "DIAGNOSIS:\nNon-\ninvasive.\nNo necrosis.")
    ]


def test_a_docx_keeps_tables_and_insertions_and_drops_deletions():
    document = docx.Document()
    document.add_paragraph("Left breast", "List Number")
    changed = document.add_paragraph("Margins are ")._p
    changed.append(parse_xml(f"<w:del {WORD}><w:r><w:delText>positive</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {WORD}><w:r><w:t>negative</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("ER", "<1%"), strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    [report] = read("S1.docx", file.getvalue())
    assert report.text.endswith("Left breast\nMargins are negative\nER\t<1%")


def test_rtf_under_the_name_that_word_gave_it():
    markup = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\b No} necrosis, 5 \'b5m \u8805? 1.\par ER\cell positive\cell\row}"
    assert read("S1.doc", markup) == [Report("S1", "No necrosis, 5 µm ≥ 1.\nER\tpositive\n")]


@pytest.mark.parametrize("start", ["", '<?xml version="1.0" encoding="latin-1"?>', '<meta charset="windows-1252">'])
def test_html_in_the_encoding_that_it_really_has(start):
    markup = f"{start}<style>p {{}}</style><div>No <b>necrosis</b>,<br>5 µm</div>"
    assert read("S1.html", markup) == [Report("S1", "No necrosis,\n5 µm")]


def test_a_zip_file_is_read_like_a_folder():
    inner = zipped({"c.pdf": pdf("Three.")})
    files = {"a.txt": "One.", "b/b.hl7": oru("Two."), "b/in.zip": inner, "__MACOSX/._a.txt": "\0", "d.png": "x"}
    *reports, failure = read("all.zip", zipped(files))
    assert [report.id for report in reports] == ["a", "S1", "c"]
    assert failure.source == "all.zip/d.png"


def nested(levels):
    return zipped({"a.zip": nested(levels - 1)}) if levels else b""


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(None, None), "no text layer"),
        ("a.pdf", lambda: pdf("Benign.", None), "page 2"),
        ("a.pdf", lambda: pdf("Benign.")[:200], "damaged"),
        ("a.docx", lambda: zipped({"a": "b"}), "not a valid DOCX"),
        ("a.xlsx", lambda: zipped({"a": "b"}), "not a valid XLSX"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0", "password"),
        ("a.rtf", lambda: r"{\rtf1 No {\deleted evidence of} tumor}", "tracked changes"),
        ("a.rtf", lambda: r"{\rtf1 No evidence", "cut off"),
        ("a.html", lambda: "<p>Benign.</p>" + "<font>-<br>" * 400 + "Carcinoma.", "never closed"),
        ("a.html", lambda: "<!-- -->", "empty"),
        ("a.xml", lambda: "<ClinicalDocument/>", "no SDC form"),
        ("a.txt", lambda: "x" * (MAX_REPORT + 1), "larger than a report"),
        ("a.zip", lambda: zipped({"a.txt": "Benign."})[:-30], "damaged"),
        ("a.zip", lambda: zipped({"a.txt": "Benign."}, zipfile.ZIP_STORED).replace(b"Ben", b"Mal"), "damaged"),
        ("a.zip", lambda: zipped({"a.txt": "Benign."}, zipfile.ZIP_BZIP2), "Deflate"),
        ("a.zip", lambda: nested(4), "nested"),
        ("a.zip", lambda: zipped({"a.jsonl": b"\n" * 51_000_000}), "unpacks past"),
        ("a.xlsx", lambda: zipped({"a.xml": b" " * 51_000_000}), "unpacks past"),
    ],
)
def test_refusals(name, make, cause):
    [failure] = read(name, make())
    assert cause in failure.cause


@pytest.mark.parametrize(("limits", "cause"), [(Limits(20, 60), "MB of memory"), (Limits(0.01), "takes more")])
def test_a_parser_past_its_limits_is_stopped_and_the_next_file_is_read(limits, cause, monkeypatch):
    parsers = Children("kg.readers.parsers", limits)
    with monkeypatch.context() as patch, closing(parsers):
        patch.setattr(documents, "_PARSERS", parsers)
        patch.setattr(documents, "_LIMITS", limits)
        [failure] = read("a.rtf", r"{\rtf1 " + "word " * 8_000_000 + "}")
        assert cause in failure.cause
        assert limits.seconds < 1 or read("b.rtf", r"{\rtf1 Benign.}") == [Report("b", "Benign.")]


def test_damage_is_not_taken_for_a_lack_of_memory_in_a_large_process(monkeypatch):
    ballast = b"x" * 300_000_000
    with closing(Children("kg.readers.parsers", documents._LIMITS)) as parsers:
        monkeypatch.setattr(documents, "_PARSERS", parsers)
        [failure] = read("a.rtf", ballast[:10])
    assert "not a valid RTF" in failure.cause


def test_threads_get_the_text_of_their_own_documents():
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda number: read("a.rtf", rf"{{\rtf1 Part {number}}}")[0].text, range(40))
    assert list(found) == [f"Part {number}" for number in range(40)]


def test_no_formats_library_loads_for_plain_input(tmp_path):
    (tmp_path / "a.txt").write_text("Benign.")
    (tmp_path / "b.jsonl").write_text('{"id": "b", "text": "Benign."}')
    heavy = {"bs4", "docx2python", "hl7", "ijson", "lxml", "openpyxl", "pandas", "pyarrow", "pypdfium2", "xlsxwriter"}
    script = f"import sys, service.cli as c; c.main(standalone_mode=False); assert not {heavy} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "extract", tmp_path], capture_output=True, check=True)
    assert len(done.stdout.splitlines()) == 2
