"""Walking the paths that a user names, and handing each file to its reader. A reader is imported when it is needed."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from kg.model import Report
from kg.readers.clashes import Seen
from kg.readers.files import Source, local, upload
from kg.readers.formats import format_of, reading_order
from kg.readers.json_files import file_items, filled_lines, line_items, read_items
from kg.readers.layout import Layout
from kg.readers.limits import MAX_DEPTH, MAX_DOCUMENT, MAX_ZIPS, ReportError, TooDeep, TooLarge
from kg.readers.records import Failure, Placed

if TYPE_CHECKING:
    from kg.readers.fhir_index import Index
    from kg.readers.zips import Allowance

Input = str | os.PathLike[str] | Source

_CLUTTER = re.compile(r"\.(?!\.?$).*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx|readme(\.\w+)?", re.IGNORECASE)
_DOCUMENTS = ("text", "pdf", "docx", "rtf", "html", "xml")


def read_reports(
    paths: Iterable[Input], layout: Layout | None = None, *, distinct: bool = False
) -> Iterator[Report | Failure]:
    """Every report under the paths, in order. With `distinct`, a second, different report under one id fails."""
    seen = Seen()
    for place, found in _Run(layout or Layout()).records(paths):
        cause = str(found) if isinstance(found, ReportError) else seen.clash(found, place) if distinct else None
        yield (
            found
            if isinstance(found, Report) and not cause
            else Failure(place, cause or "", isinstance(found, TooLarge))
        )


def count_reports(paths: Iterable[Input]) -> int | None:
    """About how many reports there are, for a progress bar; None where that can't be told cheaply."""
    count = 0
    try:
        for file in (file for path in paths for file in _files(path, set())):
            if not isinstance(file, Source):
                return None
            kind = format_of(file, Layout())
            if kind not in (*_DOCUMENTS, "lines"):
                return None
            count += sum(1 for _ in filled_lines(file)) if kind == "lines" else 1
    except OSError, UnicodeError, ReportError:
        return None
    return count


class _Run:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._referred_to = False  # whether the file in hand had FHIR resources that other files may refer to

    def records(self, paths: Iterable[Input]) -> Placed:
        barren, fruitful = [], False
        for path in paths:
            empty, self._referred_to = True, False
            for file in _files(path, set()):
                for record in self._opened(file) if not isinstance(file, tuple) else [file]:
                    empty, fruitful = False, True
                    yield record
            name = path.name if isinstance(path, Source) else os.fspath(path)
            if empty and self._referred_to:
                barren.append(name)
            elif empty:
                yield name, ReportError("the folder holds no reports")
        if not fruitful:
            yield from ((name, ReportError("it has no DiagnosticReport or DocumentReference")) for name in barren)

    def _opened(self, file: Source | Path) -> Placed:
        try:
            yield from self._read(file if isinstance(file, Source) else local(file, once=True), None, 0)
        except ReportError as error:
            yield str(file), error
        except OSError as error:
            yield str(file), ReportError(error.strerror)

    @cached_property
    def _index(self) -> Index:
        from kg.readers.fhir_index import Index

        return Index()

    def _shared_index(self) -> Index:
        self._referred_to = True
        return self._index

    def _read(self, file: Source, allowance: Allowance | None, depth: int) -> Placed:
        try:
            empty, before, self._referred_to = True, self._referred_to, False
            for record in self._reader(file, allowance, depth):
                empty = False
                yield record
            if empty and not self._referred_to:
                yield file.name, ReportError("the file holds no reports")
            self._referred_to |= before
        except ReportError as error:
            yield file.name, error
        except OSError as error:
            yield file.name, ReportError(error.strerror or "it can't be read")
        except UnicodeError:
            yield file.name, ReportError("its encoding is mixed or damaged, so reading stopped; save it as UTF-8")
        except Exception as error:
            from zipfile import BadZipFile

            damaged = isinstance(error, BadZipFile | zlib.error | EOFError)
            cause = "it is damaged in its zip file" if damaged else f"a fault in PathKG ({type(error).__name__})"
            yield file.name, ReportError(f"{cause}, so reading stopped")

    def _reader(self, file: Source, allowance: Allowance | None, depth: int) -> Placed:
        match kind := format_of(file, self._layout):
            case "lines":
                return read_items(partial(line_items, file), self._layout, self._shared_index)
            case "json":
                return read_items(partial(file_items, file), self._layout)
            case "table":
                from kg.readers.delimited import read_delimited

                return read_delimited(file, self._layout)
            case "xlsx":
                from kg.readers.workbook import read_workbook

                return read_workbook(file, self._layout)
            case "hl7":
                from kg.readers.hl7_results import read_hl7

                return read_hl7(file)
            case "zip":
                return self._unzip(file, allowance, depth)
        from kg.readers.documents import read_document

        return read_document(file, kind)

    def _unzip(self, file: Source, allowance: Allowance | None, depth: int) -> Placed:
        from kg.readers.zips import Allowance, members

        if depth == MAX_ZIPS:
            raise ReportError(f"zip files are nested more than {MAX_ZIPS} deep")
        allowance = allowance or Allowance()
        # Seeking in a packed file unpacks it again from its start.
        for member in members(upload(file.name, file.read(MAX_DOCUMENT)) if depth else file, allowance):
            if not any(map(_CLUTTER.fullmatch, member.name[len(file.name) :].split("/"))):
                yield from self._read(member, allowance, depth + 1)


def _files(path: Input, walked: set[Path], depth: int = 0) -> Iterator[Source | Path | tuple[str, ReportError]]:
    """A `Path` comes out for a pipe or a device, which can be read only once."""
    if isinstance(path, Source):
        yield path
        return
    path = Path(path)
    try:
        path.stat()
        if path.is_file():
            yield local(path)
        elif not path.is_dir():
            yield (str(path), ReportError("not a regular file")) if depth else path
        elif depth > MAX_DEPTH:
            yield str(path), TooDeep()
        elif (folder := path.resolve()) not in walked:  # links may lead in a circle
            walked.add(folder)
            for name in sorted(os.listdir(path), key=reading_order):
                if not _CLUTTER.fullmatch(name):
                    yield from _files(path / name, walked, depth + 1)
    except OSError as error:
        yield str(path), ReportError(error.strerror)
