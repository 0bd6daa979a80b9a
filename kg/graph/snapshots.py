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

from kg.locks import locked

_SNAPSHOT = "snapshot-"
_SCRAP = "scrap-"


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def newest(self) -> Path | None:
        return max(self.folder.glob(f"{_SNAPSHOT}*"), default=None)

    @contextmanager
    def pinned(self) -> Iterator[Path]:
        """The newest snapshot, which no writer removes meanwhile."""
        while True:
            newest = self.newest() or self.newest()  # a listing can miss a folder that is being renamed
            if not newest:
                raise FileNotFoundError(f"{self.folder} holds no graph; run pathkg rebuild")
            with ExitStack() as stack:
                with suppress(FileNotFoundError):
                    stack.enter_context(locked(newest, shared=True))
                if newest.exists():
                    yield newest
                    return

    @contextmanager
    def turn(self, *, wait: bool = True) -> Iterator[None]:
        """The right to write. Without `wait`, raises BlockingIOError where another writer has it."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with locked(self.folder, wait=wait):
            yield

    @contextmanager
    def draft(self, *, empty: bool = False) -> Iterator[Store]:
        """A store to write to, during a turn. It becomes the newest snapshot unless the block raises."""
        self._tidy()
        base, draft, finished = self.newest(), self._scrap(), self._scrap()
        number = int(base.name.split("-")[1]) + 1 if base else 1
        try:
            if base and not empty:
                shutil.copytree(base, draft, copy_function=_share)
            store = Store(str(draft))
            yield store
            store.backup(str(finished))
            del store
            # Query workers know a snapshot by its name, and numbers start again if the folder is deleted.
            finished.rename(self.folder / f"{_SNAPSHOT}{number:012}-{secrets.token_hex(4)}")
            _sync(self.folder)
        finally:
            self._tidy()

    def _scrap(self) -> Path:
        return self.folder / f"{_SCRAP}{secrets.token_hex(8)}"

    def _tidy(self) -> None:
        for old in sorted(self.folder.glob(f"{_SNAPSHOT}*"))[:-1]:
            with suppress(BlockingIOError), locked(old, wait=False):
                old.rename(self._scrap())
        for scrap in self.folder.glob(f"{_SCRAP}*"):
            shutil.rmtree(scrap, ignore_errors=True)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _share(source: str, target: str) -> None:
    """RocksDB never changes a table file, so copies of a store can share them."""
    (os.link if source.endswith(".sst") else shutil.copyfile)(source, target)
