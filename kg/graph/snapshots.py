"""The store on disk, as a series of snapshots that never change.

A writer works on a hard-linked copy of the newest snapshot and publishes the result under the next number.
So a reader never sees half a report, and a crash leaves only a draft for the next writer to delete.
"""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pyoxigraph import Store

from kg.locks import locked, sync

_SNAPSHOT = "snapshot-"
_SCRAP = "scrap-"
_SMALL = 16 << 20  # bytes of a table file; a batch leaves files of about 5 MB, and a compaction of 64 MB
_SMALL_FILES = 160  # that a store may have, and one more for each _SHARE of its bytes
_SHARE = 16 << 20


class Draft:
    """A store to write to. Nobody else sees it until it is published."""

    def __init__(self, folder: Path) -> None:
        self.store = Store(str(folder))


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._workshop, self._writers = folder / "upkeep", folder / "writers"

    def newest(self) -> Path | None:
        # A listing can miss a folder that is being renamed.
        return max(self._all() or self._all(), default=None)

    @contextmanager
    def pinned(self) -> Iterator[Path]:
        """The newest snapshot, which no writer removes meanwhile."""
        while True:
            if not (newest := self.newest()):
                raise FileNotFoundError(f"{self.folder} holds no graph; run pathkg rebuild")
            with ExitStack() as stack:
                with suppress(FileNotFoundError):
                    stack.enter_context(locked(newest, shared=True))
                if newest.exists():
                    yield newest
                    return

    @contextmanager
    def turn(self, *, wait: bool = True) -> Iterator[Path]:
        """The right to publish, with a place for a draft.

        Without `wait`, raises BlockingIOError where another writer has it.
        """
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with locked(self.folder, wait=wait):
            self._tidy()
            try:
                yield _scrap(self.folder)
            finally:
                self._tidy()

    @contextmanager
    def announced(self) -> Iterator[None]:
        """Says that a writer is going to take turns, so that readers leave what is waiting to it."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._writers.mkdir(mode=0o700, exist_ok=True)
        with locked(self._writers, shared=True):
            yield

    def has_writers(self) -> bool:
        try:
            with suppress(FileNotFoundError), locked(self._writers, wait=False):
                pass
        except BlockingIOError:
            return True
        return False

    @contextmanager
    def upkeep(self, *, wait: bool = True) -> Iterator[Path]:
        """The right to long work on the whole store, with a place for its draft. Writers go on meanwhile.

        Take it before a turn, never during one.
        """
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._workshop.mkdir(mode=0o700, exist_ok=True)
        with locked(self._workshop, wait=wait):
            _sweep(self._workshop)
            try:
                yield _scrap(self._workshop)
            finally:
                _sweep(self._workshop)

    @contextmanager
    def draft(self, place: Path, *, empty: bool = False) -> Iterator[Draft]:
        if not empty:
            with self.pinned() as base:
                shutil.copytree(base, place, copy_function=_share)
        draft = Draft(place)
        try:
            yield draft
        finally:
            del draft.store  # the only way to close it

    def publish(self, draft: Draft) -> None:
        """Makes the draft the newest snapshot, during a turn."""
        base, finished = self.newest(), _scrap(self.folder)
        number = int(base.name.split("-")[1]) + 1 if base else 1
        draft.store.backup(str(finished))
        # Query workers know a snapshot by its name, and numbers start again if the folder is deleted.
        finished.rename(self.folder / f"{_SNAPSHOT}{number:012}-{secrets.token_hex(4)}")
        sync(self.folder)

    def remove_superseded(self) -> None:
        """Waits for those who read an older snapshot, and leaves none."""
        for old in self._all()[:-1]:
            with suppress(FileNotFoundError), locked(old):
                old.rename(_scrap(self._workshop))
        with self.turn():
            _sweep(self._workshop)
            if left := [*self.folder.glob(f"{_SCRAP}*"), *self._workshop.iterdir()]:
                raise OSError(f"{left[0]} can't be removed")

    def needs_compaction(self) -> bool:
        """Each write leaves small files, which every query searches. A draft closes before RocksDB can merge many."""
        with self.pinned() as snapshot:
            sizes = [file.stat().st_size for file in snapshot.glob("*.sst")]
        crowded = sum(size < _SMALL for size in sizes) > _SMALL_FILES + sum(sizes) / _SHARE
        return crowded and shutil.disk_usage(self.folder).free > 3 * sum(sizes)

    def _all(self) -> list[Path]:
        return sorted(self.folder.glob(f"{_SNAPSHOT}*"))

    def _tidy(self) -> None:
        for old in self._all()[:-1]:
            with suppress(BlockingIOError, FileNotFoundError), locked(old, wait=False):
                old.rename(_scrap(self.folder))
        _sweep(self.folder)
        with suppress(BlockingIOError, FileNotFoundError):
            if any(self._workshop.iterdir()):
                with locked(self._workshop, wait=False):
                    _sweep(self._workshop)


def _scrap(folder: Path) -> Path:
    return folder / f"{_SCRAP}{secrets.token_hex(8)}"


def _sweep(folder: Path) -> None:
    for scrap in folder.glob(f"{_SCRAP}*"):
        shutil.rmtree(scrap, ignore_errors=True)


def _share(source: str, target: str) -> None:
    """RocksDB never changes a table file, so copies of a store can share them."""
    (os.link if source.endswith(".sst") else shutil.copyfile)(source, target)
