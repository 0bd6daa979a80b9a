"""A file to read, whether it is on disk, in a zip file or uploaded, and what the user says about its layout."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO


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


@dataclass(frozen=True)
class Layout:
    """What settles a table or a JSON record that could be read in more than one way."""

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)  # such as {"text": "Final report"}
    dates: str | None = None  # "dmy" or "mdy"


def upload(name: str, data: bytes) -> Source:
    """A file that came over the network. `read_reports` and `Workspace.ingest` take it in place of a path."""
    return Source(name, lambda: io.BytesIO(data))


def local(path: Path) -> Source:
    return Source(str(path), lambda: path.open("rb"))
