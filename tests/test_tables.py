"""CSV, TSV and XLSX as people save them."""

import csv
import datetime
import io

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.model import Report
from kg.readers import Failure, Layout, ReportError, read_reports, upload

TEXT = 'Tumor, 3 × 2 cm; "firm".\r\nNo necrosis.'
HEADER = ["Accession #", "MRN", "Collection Date", "Gender", "DOB", "Signed By", "Report Text"]
ROWS = [
    ["0017", "004417", "25/03/2024", "F", "26/03/1964", "Dr A", TEXT],
    ["0018", "N/A", "01/02/2024", "unknown", "", "", "Benign."],
]
EXPECTED = [
    Report("0017", TEXT, "004417", "2024-03-25", "female", 59, "Dr A"),
    Report("0018", "Benign.", None, "2024-02-01"),
]


def read(data, name="a.csv", **layout):
    return list(read_reports([upload(name, data.encode() if isinstance(data, str) else data)], Layout(**layout)))


def saved(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "m/d/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for column, value in enumerate(row):
                    value, *form = value if isinstance(value, tuple) else (value,)
                    sheet.write(number, column, value, *(book.add_format({"num_format": each}) for each in form))
    return file.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding_under_a_title(separator, encoding):
    rows = [["Pathology export, March; all sites"], [], HEADER, ROWS[0], [""] * 7, HEADER, ROWS[1]]
    assert read(saved(rows, separator).encode(encoding)) == EXPECTED


def test_a_databases_tabs_without_quoting():
    assert read('id\ttext\n1\t"Left breast" is benign\n2\tA 5" nevus\n', "a.tsv") == [
        Report("1", '"Left breast" is benign'),
        Report("2", 'A 5" nevus'),
    ]
    [failure] = read('id\ttext\n1\t"Benign"\n2\t"No evid', "a.tsv")
    assert "quote" in failure.cause


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("25MAR2024:10:15:00", "2024-03-25"),
        ("25-MAR-24 10.15.00.000000 AM", "2024-03-25"),
        ("25.03.24 10:15", "2024-03-25"),
        ("Monday, 25.03.2024", "2024-03-25"),
        ("0000-00-00 00:00:00", None),
    ],
)
def test_the_names_and_dates_of_databases(written, day):
    rows = [["CASE_NUM", "Pt MRN", "SIGNOUT_DTTM", "REPORT_TXT"], ["S1", "007", written, "Benign."]]
    assert read(saved(rows)) == [Report("S1", "Benign.", "007", day)]


def test_excels_unicode_text_is_a_table_and_not_one_report():
    assert read(saved([HEADER, *ROWS], "\t").encode("utf-16"), "export.txt") == EXPECTED


def test_the_encoding_may_show_only_far_into_the_file():
    rows = [["id", "text"], *([number, "x" * 1000] for number in range(1100)), ["last", "5 µm"]]
    assert read(saved(rows).encode("cp1252"))[-1] == Report("last", "5 µm")


def test_a_workbook_gives_the_same_and_its_other_sheets_are_passed_over():
    assert read(workbook(About=[["Made in March"]], Data=[["Title"], [], HEADER, *ROWS]), "a.xlsx") == EXPECTED


def test_a_workbooks_numbers_and_dates_are_read_as_they_are_shown():
    rows = [["id", "mrn", "date", "age", "text"], [17, (4417, "000000"), datetime.date(2024, 2, 1), 61.5, "Benign."]]
    assert read(workbook(Data=rows), "a.xlsx") == [Report("17", "Benign.", "004417", "2024-02-01", None, 61)]


@pytest.mark.parametrize(
    "date",
    ["2024-03-01 14:05", "2024.03.01", "1 Mar 2024", "01-MAR-24", "Friday, March 1st, 2024", "01MAR2024", "20240301"],
)
def test_date_spellings(date):
    assert read(saved([["id", "text", "date"], ["a", "b", date]]))[0].date == "2024-03-01"


@pytest.mark.parametrize(("order", "date"), [("dmy", "2024-02-01"), ("mdy", "2024-01-02")])
def test_an_ambiguous_date_needs_the_option(order, date):
    table = "id,text,date\na,b,1/2/24 3:15 PM\n"
    assert "--dates" in read(table)[0].cause
    assert read(table, dates=order)[0].date == date


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("id,text\nA,one\nB,other\nA,two", {"A": "one\ntwo", "B": "other"}),
        ("id,line,text\nA,10,ten\nA,2,two\nA,2,two", {"A": "two\nten"}),
        ("id,code,text\nA,1,same\nA,2,same", {"A": "same"}),
        ("id,mrn,text\nA,7,one\n,,two\nB,8,other", {"A": "one\ntwo", "B": "other"}),
        ("id,section,text\nA,Gross,firm\nA,Diagnosis,x\nA,Diagnosis,y", {"A": "GROSS:\nfirm\n\nDIAGNOSIS:\nx\ny"}),
        ("id,Gross,final_diagnosis\nA,firm,benign", {"A": "GROSS:\nfirm\n\nFINAL DIAGNOSIS:\nbenign"}),
        ("id,age,text\n---,---,---\nA,6.1E+01,one\0\0\nB,#DIV/0!,two\nTotal,108,", {"A": "one", "B": "two"}),
        ("id,text,comment\nA,one,", {"A": "one"}),
        ('id,text\n"=""007""",one', {"007": "one"}),
    ],
)
def test_the_rows_and_columns_of_one_report(table, texts):
    assert {report.id: report.text for report in read(table)} == texts


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,text,report\nA,SECRET,other", '"text" and "report" could each be the text'),
        ("id,accession,text\n1,A,SECRET", "could each be the id"),
        ("id,mrn,text\nA,1,SECRET\nA,2,b", "different patients"),
        ("id,date,text\nA,2024-01-01,SECRET\nA,2024-05-01,b", "different dates"),
        ("id,status,text\nA,Preliminary,SECRET\nA,Final,b", "different statuses"),
        ("id,line,text\nA,1,SECRET\nA,1,b", "one line number"),
        ("id,date,text\nA,13/01/2024,SECRET\nB,01/13/2024,b", "day first in row 2 and the month first in row 3"),
        ("id,date,text\nA,2024-02-30,SECRET", "no day"),
        ("id,text\nA,SECRET, unquoted", "more cells than the header"),
        ('id,text\nA,"SECRET\nB,other', "row 2 has a quote"),
        ("id,text\n,SECRET", "no id"),
        ("id,text\nNULL,SECRET", "no id"),
        ("id,text\nA,NULL", "empty"),
        ("id,date,text\nA,45352,SECRET", "day number"),
        ("id,text\n1.23457E+11,SECRET", "rounded"),
        ("id,sex,text\nA,1,SECRET", "--column sex="),
        ("A,SECRET\nB,other", "add a header row"),
        ("id,befund\nA,SECRET", "--column text=NAME"),
        pytest.param("id,text\nA," + "SECRET " * 4681, "cut it short", id="cut"),
        pytest.param("id,text\n" + "".join(f"A,{n}{'x' * 99_999}\n" for n in range(11)), "larger", id="long"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_named_and_not_quoted(table, cause):
    [failure] = read(table)
    assert isinstance(failure, Failure)
    assert cause in failure.cause
    assert "SECRET" not in str(failure)


def test_columns_can_be_named_joined_and_left_out():
    table = "Nr,Makro,Befund,sex\n1,firm,benign,1"
    columns = {"id": "nr", "text": ["Makro", "Befund"], "sex": ""}
    assert read(table, columns=columns) == [Report("1", "MAKRO:\nfirm\n\nBEFUND:\nbenign")]
    assert read(table, columns=columns | {"date": "Datum"})[0].cause == 'no column is called "Datum"'
    with pytest.raises(ReportError, match="no field is called"):
        Layout.parse(["colour=x"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text('ab ,;|\t"\r\nµ').map("x{}".format), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives_a_table(texts, separator):
    reports = [Report(f"R{number}", text) for number, text in enumerate(texts)]
    assert read(saved([["id", "text"], *(report[:2] for report in reports)], separator)) == reports
