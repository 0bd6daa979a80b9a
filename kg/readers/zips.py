"""Zip files. Nothing is unpacked to disk, and sizes are checked first: `zipfile` never yields more than is declared."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

from kg.readers.files import Source
from kg.readers.formats import reading_order
from kg.readers.limits import MAX_DOCUMENT, MAX_MEMBERS, MAX_RATIO, MAX_UNPACKED, MAX_WORKBOOK, ReportError, TooLarge

_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the other methods without a bound on memory
_OLE = b"\xd0\xcf\x11\xe0"


@dataclass
class Allowance:
    """What one zip file and those inside it may still unpack to."""

    size: int | None = None
    members: int = MAX_MEMBERS


def members(source: Source, allowance: Allowance) -> Iterator[Source]:
    """By name. Each can be opened until the next is asked for."""
    with source.open() as file:
        if allowance.size is None:
            allowance.size = min(MAX_UNPACKED, max(MAX_DOCUMENT, MAX_RATIO * file.seek(0, io.SEEK_END)))
        with _opened(file, "zip") as archive:
            listed = [each for each in archive.infolist() if not each.is_dir()]
            allowance.size -= sum(each.file_size for each in listed)
            allowance.members -= len(listed)
            if allowance.members < 0:
                raise TooLarge(f"it holds more than {MAX_MEMBERS:,} files; unpack it first")
            if allowance.size < 0:
                raise TooLarge(
                    f"it unpacks past the limit of {MAX_RATIO} times its size or {MAX_UNPACKED // 10**9} GB; "
                    "if you trust it, unpack it first"
                )
            for each in sorted(listed, key=lambda each: reading_order(each.filename)):
                yield Source(f"{source.name}/{each.filename}", partial(_member, archive, each))


def check_package(data: bytes, kind: str) -> int:
    """XLSX and DOCX are zip files, too. Gives the size unpacked."""
    if data.startswith(_OLE):
        raise ReportError(f"it has a password, or the format of Office 2003; save it as {kind} without a password")
    with _opened(io.BytesIO(data), kind) as archive:
        size = sum(each.file_size for each in archive.infolist())
    if size > min(MAX_WORKBOOK, max(MAX_DOCUMENT, MAX_RATIO * len(data))):
        raise TooLarge(f"it unpacks past the limit of {MAX_RATIO} times its size or {MAX_WORKBOOK // 10**6} MB")
    return size


def _opened(file: IO[bytes], kind: str) -> zipfile.ZipFile:
    try:
        # zipfile reads the whole list of members at once, so its size is looked at first.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > 200 * MAX_MEMBERS:  # type: ignore[attr-defined]
            raise TooLarge(f"it holds more than {MAX_MEMBERS:,} files; unpack it first")
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise ReportError(f"not a valid {kind} file, or a damaged one") from None
    if any(each.flag_bits & 1 for each in archive.infolist()):
        raise ReportError("it has a password; unpack it first")
    if any(each.compress_type not in _BOUNDED for each in archive.infolist()):
        raise ReportError("it is packed by another method than Deflate; unpack it first")
    return archive


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    return io.BufferedReader(archive.open(info))  # type: ignore[type-var]
