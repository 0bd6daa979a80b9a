"""Times every reader and every export: python benchmarks/formats.py REPORTS.jsonl [COUNT]

Prints a table of each. A reader's rate leaves extraction out; every other figure is a whole command.
"""

import base64
import csv
import io
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import docx
import fpdf

from kg.exports import FORMATS
from kg.exports.tables import write_xlsx
from kg.model import Report
from kg.readers import read_reports

PATHKG = [sys.executable, "-m", "service"]
READ = """import sys, time; from kg.readers import *
start = time.perf_counter(); count = sum(not isinstance(each, Failure) for each in read_reports(sys.argv[1:]))
print(count / (time.perf_counter() - start))"""
DOCUMENTS = 200  # of the formats that have a file for each report


def rows(reports: list[Report]) -> list[tuple[str, ...]]:
    return [("id", "mrn", "date", "text"), *((each.id, "0042", "25/03/2024", each.text) for each in reports)]


def as_csv(reports: list[Report]) -> bytes:
    csv.writer(file := io.StringIO()).writerows(rows(reports))
    return file.getvalue().encode()


def as_xlsx(reports: list[Report]) -> bytes:
    write_xlsx({"reports": rows([each for each in reports if len(each.text) < 32_767])}, file := io.BytesIO())
    return file.getvalue()


def as_hl7(reports: list[Report]) -> bytes:
    """With a segment for each sentence, as senders that pass on a printed report have it."""
    lines = []
    for each in reports:
        lines += ["MSH|^~\\&||LAB|||20240325||ORU^R01|1|P|2.5.1", "PID|1||0042^^^^MR||A^B||19600101|F"]
        lines.append(f"OBR|1||{each.id}|11529-5^Study^LN|||20240325{'|' * 18}F")
        text = each.text.translate(str.maketrans("|\\\r\n", "    "))
        lines += (f"OBX|{n}|TX|22637-3^Dx^LN||{line}||||||F" for n, line in enumerate(text.split(". "), 1))
    return "\r".join(lines).encode()


def resource(report: Report) -> dict[str, object]:
    form = {"contentType": "text/plain", "data": base64.b64encode(report.text.encode()).decode()}
    return {"resourceType": "DiagnosticReport", "id": report.id, "status": "final", "presentedForm": [form]}


def as_pdf(report: Report) -> bytes:
    document = fpdf.FPDF()
    document.add_page()
    document.set_font("helvetica", size=10)
    document.multi_cell(0, 5, report.text.encode("ascii", "ignore").decode())
    return bytes(document.output())


def as_docx(report: Report) -> bytes:
    document = docx.Document()
    for line in report.text.splitlines():
        document.add_paragraph("".join(filter(str.isprintable, line)))
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_rtf(report: Report) -> bytes:
    text = report.text.translate(str.maketrans("\\{}", "   ")).replace("\n", "\\par\n")
    return f"{{\\rtf1\\ansi {text}}}".encode("ascii", "ignore")


def zipped(suffix: str, write: Callable[[Report], bytes]) -> Callable[[list[Report]], bytes]:
    def pack(reports: list[Report]) -> bytes:
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for each in reports[: None if suffix == ".txt" else DOCUMENTS]:
                archive.writestr(each.id + suffix, write(each))
        return file.getvalue()

    return pack


WRITERS: dict[str, Callable[[list[Report]], bytes]] = {
    "a.jsonl": lambda reports: "\n".join(json.dumps({"id": each.id, "text": each.text}) for each in reports).encode(),
    "a.json": lambda reports: json.dumps([{"id": each.id, "text": each.text} for each in reports]).encode(),
    "a.csv": as_csv,
    "a.xlsx": as_xlsx,
    "a.hl7": as_hl7,
    "fhir.json": lambda reports: json.dumps(
        {"resourceType": "Bundle", "entry": [{"resource": resource(each)} for each in reports]}
    ).encode(),
    "fhir.ndjson": lambda reports: "\n".join(json.dumps(resource(each)) for each in reports).encode(),
    "txt.zip": zipped(".txt", lambda report: report.text.encode()),
    "pdf.zip": zipped(".pdf", as_pdf),
    "docx.zip": zipped(".docx", as_docx),
    "rtf.zip": zipped(".rtf", as_rtf),
}


def run(*command: str | Path) -> tuple[float, int]:
    """Seconds, and the peak memory in MB. A small launcher keeps this process's own memory out of that."""
    launcher = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL);"
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-Sc", f"{launcher} print(r.getrusage(-1).ru_maxrss)", *command])
    return time.perf_counter() - start, int(peak) // 1024


def main(source: str, count: str = "2000") -> None:
    reports = list(islice((each for each in read_reports([source]) if isinstance(each, Report)), int(count)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("| input | `extract` of one report, s | reports read per second |\n|---|---|---|")
        for name, write in WRITERS.items():
            (path := folder / name).write_bytes(write(reports[:1]))
            cold = min(run(*PATHKG, "extract", path)[0] for _ in range(2))
            path.write_bytes(write(reports))
            rate = float(subprocess.check_output([sys.executable, "-c", READ, path]))
            print(f"| {name} | {cold:.2f} | {rate:,.0f} |", flush=True)
        os.environ["PATHKG_WORKSPACE"] = str(folder / "workspace")
        run(*PATHKG, "ingest", folder / "a.jsonl")
        print(f"\n| export | one report, s | {len(reports):,} reports, s | peak MB |\n|---|---|---|---|")
        for form in (*FORMATS, "csv --table findings", "parquet --table findings"):
            command = [*PATHKG, "export", "-o", str(folder / "out.zip"), "--format", *form.split()]
            one, (seconds, peak) = run(*command, "--report", reports[0].id)[0], run(*command)
            print(f"| {form} | {one:.2f} | {seconds:.1f} | {peak} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
