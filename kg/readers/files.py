"""A file to read, whether it is on disk, in a zip file or uploaded."""

import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from kg.decoding import decode
from kg.readers.limits import MAX_DOCUMENT, MAX_RECORD, ReportError, ReportTooLarge, TooLarge


@dataclass(frozen=True)
class Source:
    name: str  # for messages; its last part gives the format, and the id of a lone report
    open: Callable[[], IO[bytes]]  # from the start, as often as needed

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.replace("\\", "/")).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self, limit: int) -> bytes:
        with self.open() as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise ReportTooLarge if limit == MAX_RECORD else TooLarge(f"larger than {limit // 10**6} MB")
        return data

    def text(self, newline: str | None = None, errors: str = "strict") -> io.TextIOWrapper:
        """A stream, in the encoding of the file's first stretch that is not ASCII."""
        with self.open() as file:
            block = file.read(1 << 20)
            encoding: str = json.detect_encoding(block)
            while block and block.isascii() and encoding == "utf-8":
                block = file.read(1 << 20)
            if block and encoding == "utf-8":
                encoding = decode(block + file.readline(MAX_RECORD))[1]
        return io.TextIOWrapper(self.open(), encoding, errors, newline)


def upload(name: str, data: bytes) -> Source:
    """A file that came over the network. `read_reports` and `Workspace.ingest` take it in place of a path."""
    return Source(name, lambda: io.BytesIO(data))


def local(path: Path, *, once: bool = False) -> Source:
    """With `once` it is read right away, as a pipe must be."""
    source = Source(str(path), lambda: path.open("rb"))
    return upload(source.name, source.read(MAX_DOCUMENT)) if once else source


def decoded(data: bytes) -> str:
    """Line ends stay as they are, because offsets index the text."""
    text = decode(data)[0].rstrip("\0")
    if re.search("\0[^\0\r\n]", text):  # fixed-width exports pad their lines with these
        raise ReportError("not plain text; save it as UTF-8 text")
    return text
