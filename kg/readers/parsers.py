"""The child process that parses documents and workbooks: `python -m kg.readers.parsers`."""

import io
import re
import resource
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kg.children import answer_requests
from kg.readers.files import decoded
from kg.readers.limits import MAX_REPORT, ReportError, ReportTooLarge
from kg.readers.sdc import form_text
from kg.readers.sheets import Sheet, visible_sheets

_SCANNED = 0.7  # the share of a page that one picture covers
_STAMP = 150  # characters that a fax or a scanner may put on a page as text


def _pdf(data: bytes) -> str:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise ReportError("the PDF has a password; save it without one") from None
        raise
    pages, scans, size = [], [], 0
    with document:
        for number, page in enumerate(document, 1):
            # PDFium puts one sign in place of a hyphen that ends a line.
            pages.append(text := re.sub("[\x02\ufffe]", "-\n", page.get_textpage().get_text_range()).strip())
            if (size := size + len(text)) > 2 * MAX_REPORT:
                raise ReportTooLarge
            if len(text) < _STAMP and _is_scan(page):
                scans.append(number)
    if not any(pages) or len(scans) == len(pages):
        raise ReportError("the PDF has no text layer, so it is probably a scan; it needs OCR first")
    if scans:
        raise ReportError(f"page {scans[0]} of the PDF is a scan with no text layer; it needs OCR first")
    return "\n".join(pages).replace("\r\n", "\n")


def _is_scan(page: Any) -> bool:
    """OCR lays invisible text over its picture, so such a page has been read, however short it is."""
    from pypdfium2 import raw

    boxes = (each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    modes = map(raw.FPDFTextObj_GetTextRenderMode, page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    return area > _SCANNED * page.get_width() * page.get_height() and raw.FPDF_TEXTRENDERMODE_INVISIBLE not in modes


def _docx(data: bytes) -> str:
    from docx2python import docx2python

    if b"word/" not in data:
        raise ValueError
    with docx2python(io.BytesIO(data), duplicate_merged_cells=False) as document:
        rows = [row for table in document.body for row in table]
    # A row of one-line cells is one line, so that a key stays beside its value.
    lines = (("\t" if all(len(cell) < 2 for cell in row) else "\n").join(map("\n".join, row)) for row in rows)
    added = r'----(?:media/|Image alt text---->|footnote|endnote).*?(?:----|<)|<a href="[^"]*">|</a>'
    if not (text := re.sub(added, "", "\n".join(lines))).strip():
        raise ReportError("the document has no text; if it holds a scan, that needs OCR first")
    return re.sub(r"(?m)^(\t*)--\t", r"\1- ", text)


def _rtf(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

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


def _html(data: bytes) -> str:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8")
    tree = etree.fromstring(decoded(data).encode(), parser)
    if parser.error_log.filter_from_fatals():  # the parser stops there, and gives the text so far as if it were all
        raise ReportError("the HTML is nested too deeply, or has hundreds of tags that are never closed")
    return "" if tree is None else Inscriptis(tree, ParserConfig(css=CSS_PROFILES["strict"])).get_text().strip()


_KINDS: dict[str, Callable[[bytes], str | list[Sheet]]] = {
    "pdf": _pdf, "docx": _docx, "rtf": _rtf, "html": _html, "xml": form_text, "xlsx": visible_sheets,
}  # fmt: skip


def _reply(request: tuple[str, bytes]) -> str | list[Sheet] | ReportError:
    kind, data = request
    try:
        found = _KINDS[kind](data)
    except ReportError as error:
        return error
    except MemoryError:
        raise
    except ImportError as error:
        return ReportError(f"the library {error.name} can't be loaded; install PathKG again")
    except Exception:  # the libraries pass on whatever their own parsers raise
        if _peak_memory() > resource.getrlimit(resource.RLIMIT_DATA)[0] / 2:
            raise  # some take a lack of memory for damage
        return ReportError(f"not a valid {kind.upper()} file, or a damaged one")
    if not isinstance(found, str):
        return found
    return ReportTooLarge() if len(found) > MAX_REPORT else found.encode(errors="replace").decode()


def _peak_memory() -> int:
    """In bytes. That of `getrusage` starts at the parent's."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) << 10


if __name__ == "__main__":
    answer_requests(_reply)
