"""Give `pathkg ingest` inputs at and past its limits: python benchmarks/limits.py [NAME...]

Prints each one's CPU seconds, the peak of the memory that all its processes hold together, and what it said.
"""

import base64
import io
import json
import os
import random
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import docx
import openpyxl
from running import pathkg, texts

MB = 1_000_000
MSH = b"MSH|^~\\&||LAB|||20240325||ORU^R01|1|P|2.5.1\rOBR|1||S1\r"
ENTITIES = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "benign"}">' for n in range(10))


def zipped(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def package(save: Callable[[io.BytesIO], None], part: str, mark: bytes, filling: bytes) -> bytes:
    """An Office file with something put before a mark in one part, and a picture that keeps its ratio low."""
    save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[part] = members[part].replace(mark, filling + mark)
    return zipped(members | {"picture.jpeg": random.Random(1).randbytes(MB)})


def pdf(content: bytes) -> bytes:
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>"
    packed = zlib.compress(content, 1)
    stream = b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(packed), packed)
    objects = (b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[3 0 R]/Count 1>>", page, stream)
    return (
        b"%PDF-1.4\n"
        + b"".join(b"%d 0 obj%s endobj\n" % each for each in enumerate(objects, 1))
        + (b"trailer<</Root 1 0 R>>")
    )


def attached(data: bytes) -> bytes:
    form = {"contentType": "text/plain", "data": base64.b64encode(data).decode()}
    return json.dumps({"resourceType": "DiagnosticReport", "id": "S1", "presentedForm": [form]}).encode()


INPUTS: dict[str, Callable[[], bytes]] = {
    "at-the-limit.txt": lambda: ("\n".join(texts(None)) * 100)[:MB].encode(),
    "past-the-limit.txt": lambda: b"x" * (MB + 1),
    "huge.txt": lambda: b"Benign. " * 50 * MB,
    "huge-line.jsonl": lambda: b'{"id": "a", "text": "' + b"x" * 400 * MB + b'"}',
    "deep.jsonl": lambda: b'{"a":' * MB,
    "many-values.jsonl": lambda: b'{"a": [' + b"{}," * 2_600_000 + b"{}]}",
    "huge-string.json": lambda: b'{"id": "a", "text": "' + b"x" * 400 * MB + b'"}',
    "deep.json": lambda: b"[" * 10 * MB,
    "huge-attachment.json": lambda: attached(b"x" * 36 * MB),
    "open-quote.csv": lambda: b'id,text\n1,"' + b"Benign.\n" * 50 * MB,
    "wide.csv": lambda: b"id,text\n" + b"," * 7 * MB,
    "huge-field.hl7": lambda: MSH + b"OBX|1|TX|||" + b"x" * 49 * MB,
    "many-segments.hl7": lambda: MSH + b"OBX|1|TX|||x\r" * 10 * MB,
    "many-components.hl7": lambda: MSH + b"OBX|1|TX|||" + b"^~" * 20 * MB,
    "swelling.zip": lambda: zipped({"a.jsonl": bytes(400 * MB)}),
    "nested.zip": lambda: zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.txt": b"x"})})})}),
    "many-cells.xlsx": lambda: package(
        openpyxl.Workbook().save, "xl/worksheets/sheet1.xml", b"</sheetData>", b"<row>" + b"<c/>" * 45 * MB + b"</row>"
    ),
    "many-styles.xlsx": lambda: package(openpyxl.Workbook().save, "xl/styles.xml", b"</fonts>", b"<font/>" * 25 * MB),
    "many-lines.docx": lambda: package(docx.Document().save, "word/document.xml", b"</w:body>", b"<w:p/>" * 30 * MB),
    "swelling.pdf": lambda: pdf(b" " * 700 * MB),
    "deep.rtf": lambda: b"{\\rtf1 " + b"{" * 20 * MB + b"}" * 20 * MB + b"}",
    "deep.html": lambda: b"<div>" * MB,
    "entities.xml": lambda: f"<!DOCTYPE a [{ENTITIES}]><a>&e9;</a>".encode(),
}  # fmt: skip


def held(pid: int) -> int:
    """The kB that a process and its descendants hold, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        children = (
            child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
        )
        return own + sum(map(held, map(int, children)))
    return 0


def main(*names: str) -> None:
    print("| input | CPU s | peak MB | outcome |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or INPUTS:
            (file := Path(scratch, name)).write_bytes(INPUTS[name]())
            before, peak = sum(os.times()[2:4]), 0
            with pathkg(Path(scratch, "workspace"), "ingest", file) as process:
                while process.poll() is None:
                    peak = max(peak, held(process.pid))
                    time.sleep(0.05)
                said = process.communicate()[0].splitlines()[-1].rpartition(name)[2].rpartition(".zip")[2].lstrip(": ")
            print(f"| {name} | {sum(os.times()[2:4]) - before:.1f} | {peak // 1000} | {said} |", flush=True)
            file.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
