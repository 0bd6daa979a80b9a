"""Walking the paths that a user names, and picking each file's reader."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kg.model import Report
from kg.readers.files import Layout, Source, local
from kg.readers.jsonl import filled_lines, read_jsonl
from kg.readers.plain import read_plain
from kg.readers.records import Failure, Placed, ReportError

READERS: dict[str, Callable[[Source], Placed]] = {
    "": read_plain,
    ".txt": read_plain,
    ".text": read_plain,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
}
Input = str | os.PathLike[str] | Source
_CLUTTER = re.compile(r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx|readme(\.\w+)?", re.IGNORECASE)


def read_reports(
    paths: Iterable[Input], layout: Layout | None = None, *, distinct: bool = False
) -> Iterator[Report | Failure]:
    """Every report under the paths, in order. With `distinct`, a second, different report under one id fails."""
    seen: dict[str, tuple[int, str]] = {}
    for place, found in _records(paths):
        if isinstance(found, ReportError):
            yield Failure(place, str(found))
        elif distinct and (first := seen.setdefault(found.id, (hash(found), place)))[0] != hash(found):
            yield Failure(place, f"a different report has the same id, {found.id}, in {first[1]}")
        else:
            yield found


def count_reports(paths: Iterable[Path]) -> int | None:
    """About how many reports there are, for a progress bar; None where that can't be told beforehand."""
    try:
        files = [file for path in paths for file in _files(path, set()) if isinstance(file, Source)]
        return sum(sum(1 for _ in filled_lines(file)) if _reader(file) is read_jsonl else 1 for file in files)
    except (OSError, UnicodeError, ReportError):
        return None


def _records(paths: Iterable[Input]) -> Placed:
    for path in paths:
        empty = True
        for file in [path] if isinstance(path, Source) else _files(Path(path), set()):
            empty = False
            yield from _read(file) if isinstance(file, Source) else [file]
        if empty:
            yield str(path), ReportError("the folder holds no reports")


def _read(file: Source) -> Placed:
    try:
        records = _reader(file)(file)
        yield next(records, (file.name, ReportError("the file holds no reports")))
        yield from records
    except ReportError as error:
        yield file.name, error
    except OSError as error:
        yield file.name, ReportError(error.strerror)
    except UnicodeError:
        yield file.name, ReportError("its encoding is damaged, so the rest of it was not read; save it as UTF-8")


def _reader(file: Source) -> Callable[[Source], Placed]:
    if reader := READERS.get(file.suffix.lower()):
        return reader
    raise ReportError(f"can't read {file.suffix} files, only {', '.join(filter(None, READERS))}")


def _files(path: Path, walked: set[Path]) -> Iterator[Source | tuple[str, ReportError]]:
    try:
        path.stat()
        if not path.is_dir():
            yield local(path)
        elif (folder := path.resolve()) not in walked:  # links may lead in a circle
            walked.add(folder)
            for name in sorted(os.listdir(path)):
                if not _CLUTTER.fullmatch(name):
                    yield from _files(path / name, walked)
    except OSError as error:
        yield str(path), ReportError(error.strerror)
