"""HL7 messages and documents of our own, for the tests of readers."""

import io
import zipfile

from kg.readers import read_reports, upload

DIAGNOSIS = "22637-3^Path report.final diagnosis^LN"
ADDENDUM = "35265-8^Path report.addendum^LN"


def oru(*results, id="S1", status="F", issued="202403051200", patient="004417", study="11529-5^Surgical^LN"):
    """A result is a text, or a code and a text."""
    request = {3: id, 4: study, 7: "202403011015", 22: issued, 25: status, 32: "771&Doe&Jo"}
    lines = [
        "MSH|^~\\&||LAB|||202403060000||ORU^R01^ORU_R01|1|P|2.5.1",
        f"PID|1||999887777^^^^SS~{patient}^^^^MR||Roe^Ann||19640302|F",
        "OBR|1|" + "|".join(request.get(at, "") for at in range(2, 33)),
    ]
    for number, result in enumerate(results, 1):
        code, text = (DIAGNOSIS, result) if isinstance(result, str) else result
        lines.append(f"OBX|{number}|TX|{code}||{text}||||||{status}")
    return "\r".join(lines) + "\r"


def read(name, data, **options):
    return list(read_reports([upload(name, data.encode() if isinstance(data, str) else data)], **options))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def pdf(*pages):
    """A page is its text, or None for a scan."""
    from fpdf import FPDF
    from PIL import Image

    document = FPDF()
    document.set_font("helvetica")
    for text in pages:
        document.add_page()
        if text is None:
            document.image(Image.new("L", (21, 29)), 0, 0, 210, 290)
        else:
            document.multi_cell(0, 6, text)
    return bytes(document.output())
