"""The text of one document, be it a file or an attachment. Libraries load before the fork, so only once."""

import io
import re
from collections.abc import Callable

from kg.readers.confined import confined
from kg.readers.files import Source, decoded
from kg.readers.limits import MAX_DOCUMENT, MAX_RECORD, MAX_REPORT, ReportError, ReportTooLarge
from kg.readers.records import Placed, from_fields

_SCANNED = 0.7  # the share of a page that one picture covers
_STAMP = 150  # characters that a fax or a scanner may put on a page as text


def read_document(source: Source, kind: str) -> Placed:
    """One report, whose id is the file's name without its extension."""
    text = document_text(source.read(MAX_RECORD if kind in ("text", "html", "xml") else MAX_DOCUMENT), kind)
    yield source.name, from_fields({"id": source.stem, "text": text})


def document_text(data: bytes, kind: str) -> str:
    return _KINDS[kind](data)


def attachment_text(data: bytes, media_type: str) -> str:
    """By what the bytes are, since senders' labels are often vague."""
    media_type, head = media_type.lower(), data[:1024].lstrip()
    if b"%PDF-" in head:
        return _pdf(data)
    if head.startswith(b"{\\rtf"):
        return _rtf(data)
    if head.startswith(b"PK\x03\x04"):
        return _docx(data)
    if len(data) > MAX_RECORD:
        raise ReportTooLarge
    for kind in ("html", "xml", "text"):
        if kind in (media_type or "text"):
            return document_text(data, kind)
    if "image" in media_type:
        raise ReportError("the attachment is a picture, with no text; it needs OCR first")
    raise ReportError("the attachment is not text, HTML, PDF, DOCX, RTF or an SDC form")


def _pdf(data: bytes) -> str:
    import pypdfium2

    def parse(data: bytes) -> str:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise ReportError("the PDF has a password; save it without one") from None
            raise
        pages, scans, size = [], [], 0
        for number, page in enumerate(document, 1):
            # PDFium puts one sign in place of a hyphen that ends a line.
            pages.append(text := re.sub("[\x02\ufffe]", "-\n", page.get_textpage().get_text_range()).strip())
            if (size := size + len(text)) > 2 * MAX_REPORT:
                raise ReportTooLarge
            if len(text) < _STAMP:
                boxes = (each.get_bounds() for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
                area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
                if area > _SCANNED * page.get_width() * page.get_height() and not _has_hidden_text(page):
                    scans.append(number)
        if not any(pages) or len(scans) == len(pages):
            raise ReportError("the PDF has no text layer, so it is probably a scan; it needs OCR first")
        if scans:
            raise ReportError(f"page {scans[0]} of the PDF is a scan with no text layer; it needs OCR first")
        return "\n".join(pages).replace("\r\n", "\n")

    def _has_hidden_text(page: pypdfium2.PdfPage) -> bool:
        """OCR lays invisible text over its picture, so such a page has been read, however short it is."""
        texts = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])
        mode = pypdfium2.raw.FPDFTextObj_GetTextRenderMode
        return any(mode(each) == pypdfium2.raw.FPDF_TEXTRENDERMODE_INVISIBLE for each in texts)

    return confined(parse, data, "PDF")


def _docx(data: bytes) -> str:
    from docx2python import docx2python

    from kg.readers.zips import check_package

    def parse(data: bytes) -> str:
        if b"word/" not in data:
            raise ValueError
        with docx2python(io.BytesIO(data), duplicate_merged_cells=False) as document:
            rows = [row for table in document.body for row in table]
        # A row of one-line cells is one line, so that a key stays beside its value.
        lines = (("\t" if all(len(cell) < 2 for cell in row) else "\n").join(map("\n".join, row)) for row in rows)
        text = re.sub(r'----(?:media/|Image alt text---->|footnote|endnote).*?(?:----|<)|<a href="[^"]*">|</a>', "",
                      "\n".join(lines))  # fmt: skip
        if not text.strip():
            raise ReportError("the document has no text; if it holds a scan, that needs OCR first")
        return re.sub(r"(?m)^(\t*)--\t", r"\1- ", text)

    check_package(data, "DOCX")
    return confined(parse, data, "DOCX")


def _rtf(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    def parse(data: bytes) -> str:
        if not data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
            raise ValueError
        braces = re.sub(rb"\\.", b"", data)
        if braces.count(b"{") > braces.count(b"}") and b"\\bin" not in data:
            raise ReportError("the RTF is cut off before its end")
        if re.search(rb"(?<!\\)\\deleted(?![a-z0])", data):  # the library would read deleted words as if they stood
            raise ReportError("the RTF has tracked changes; accept or reject them first")
        markup = re.sub(r"(?<!\\)\\(?:nest)?cell\b", r"\\tab", decoded(data.replace(b"\0", b"")))
        text: str = rtf_to_text(markup, errors="replace")
        # RTF writes a character beyond 16 bits as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\t\n", "\n")

    return confined(parse, data, "RTF")


def _html(data: bytes) -> str:
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    config = ParserConfig(css=CSS_PROFILES["strict"])
    return confined(lambda data: get_text(decoded(data), config).strip(), data, "HTML")


def _xml(data: bytes) -> str:
    from kg.readers.sdc import form_text

    return confined(form_text, data, "XML")


_KINDS: dict[str, Callable[[bytes], str]] = {
    "text": decoded, "pdf": _pdf, "docx": _docx, "rtf": _rtf, "html": _html, "xml": _xml,
}  # fmt: skip
