import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.model import Report
from kg.readers import MAX_REPORT, Failure, ReportError, as_report, count_reports, read_reports

TEXT = "Tumor, 3 × 2 cm.\r\nNo “necrosis”."
GOOD = b'{"id": "ok", "text": "No necrosis."}\n'


def read(folder, name, data, **options):
    (folder / name).write_bytes(data)
    return list(read_reports([folder / name], **options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_read_untouched_under_its_name(tmp_path, encoding):
    assert read(tmp_path, "S24.17.TXT", TEXT.encode(encoding)) == [Report("S24.17", TEXT)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n \n"])
def test_json_lines_as_editors_save_them(tmp_path, encoding, end):
    first = {"ID": 7, "Text": TEXT + "\u2028", "patient": "007", "date": "2024-03-01T10:00:00Z", "other": 1}
    lines = end.join(json.dumps(record, ensure_ascii=False) for record in (first, {"id": "b", "text": "x"}))
    expected = [Report("7", TEXT + "\u2028", "007", "2024-03-01"), Report("b", "x")]
    assert read(tmp_path, "a.jsonl", lines.encode(encoding)) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "a", "text": "SECRET', "not a whole JSON object"),
        (b'["SECRET"]', "expected an object"),
        (b'{"text": "SECRET"}', 'no "id"'),
        (b'{"id": "a"}', 'no "text"'),
        (b'{"id": "a", "text": " "}', "empty"),
        (b'{"id": "a", "text": ["SECRET"]}', "must be a string"),
        (b'{"id": 1.5, "text": "SECRET"}', "whole number"),
        (b'{"id": "a\\nb", "text": "SECRET"}', "one line"),
        (b'{"id": "a", "ID": "b", "text": "SECRET"}', "twice"),
        (b'{"id": "a", "text": "SECRET", "date": "01/02/2024"}', "ISO 8601"),
        (b'{"id": "a", "text": "SECRET \xb5m"}', "not UTF-8"),
        pytest.param(b"[" * 100_000, "JSON", id="deep"),
        pytest.param(b'{"id": "a", "text": "' + b"x" * (MAX_REPORT + 1) + b'"}', "larger", id="long"),
        pytest.param(b'{"id": "a", "text": "' + b"x" * 17 * MAX_REPORT + b'"}', "larger", id="very long"),
    ],
)
def test_a_bad_line_fails_alone_and_is_not_quoted(tmp_path, line, cause):
    before, failure, after = read(tmp_path, "a.jsonl", GOOD + line + b"\n" + GOOD)
    assert before == after == Report("ok", "No necrosis.")
    assert failure.source.endswith("a.jsonl line 2")
    assert cause in failure.cause
    assert "SECRET" not in failure.cause


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"PK\x03\x04\x14\x00\x08\x08", "not plain text"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "save it as .docx"),
        ("a.jsonl", b"\n", "no reports"),
        ("a.pdf", b"%PDF-1.7", "damaged"),
    ],
)
def test_a_bad_file_fails_by_name(tmp_path, name, data, cause):
    [failure] = read(tmp_path, name, data)
    assert failure.source == str(tmp_path / name)
    assert cause in failure.cause


@pytest.mark.parametrize("date", ["2024-03-01", 20240301, "2024/3/1", "01-MAR-2024", "March 1, 2024"])
def test_dates_that_can_be_read_in_one_way(date):
    assert as_report({"id": "a", "text": "b", "date": date}).date == "2024-03-01"


@pytest.mark.parametrize("names", [("patient", "date"), ("MRN", "Collected")])
def test_the_empty_cells_of_a_table_that_python_wrote(tmp_path, names):
    line = json.dumps({"id": "a", "text": "b"} | dict.fromkeys(names, math.nan))
    assert read(tmp_path, "a.jsonl", line.encode()) == [Report("a", "b")]


def test_lines_that_are_padded_with_nul(tmp_path):
    assert read(tmp_path, "a.txt", b"Benign.\0\0\nEnd.\0") == [Report("a", "Benign.\0\0\nEnd.")]


def test_a_missing_file_and_an_empty_folder_fail(tmp_path):
    assert list(read_reports([tmp_path / "gone", tmp_path])) == [
        Failure(str(tmp_path / "gone"), "No such file or directory"),
        Failure(str(tmp_path), "the folder holds no reports"),
    ]


def test_a_folder_is_walked_in_order_without_its_clutter(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "circle").symlink_to(tmp_path)
    for name in ("c.txt", "a.txt", "b/z.txt", ".DS_Store", "Thumbs.db", "README.md", "b/._z.txt"):
        (tmp_path / name).write_text("No necrosis.")
    (tmp_path / "d.jsonl").write_bytes(GOOD * 2)
    assert [report.id for report in read_reports([tmp_path])] == ["a", "z", "c", "ok", "ok"]
    assert count_reports([tmp_path]) == 5


def test_two_different_reports_may_not_share_an_id(tmp_path):
    first, again, other = read(tmp_path, "a.jsonl", GOOD * 2 + GOOD.replace(b"No", b"Focal"), distinct=True)
    assert first == again == Report("ok", "No necrosis.")
    assert other.source.endswith("line 3")
    assert other.cause.endswith("line 1")


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from(["id", "text", "patient", "date"]),
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    )
)
def test_any_record_is_a_storable_report_or_a_clear_error(record):
    try:
        report = as_report(record)
    except ReportError as error:
        assert str(error)
    else:
        assert report.text.encode().decode() == record["text"]
        assert len(report.id.splitlines()) == 1
