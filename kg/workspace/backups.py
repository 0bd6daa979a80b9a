"""A backup is the archive at one moment, in a zip file, whose checksum shows any later damage."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kg.archive import ARCHIVE, Backlog, Chore, Database, DiskFull, WorkspaceError
from kg.graph.snapshots import Snapshots
from kg.locks import locked, sync
from kg.settings import SETTINGS


def write_backup(database: Database, workspace: Path, file: Path) -> None:
    """The file appears whole or not at all, so an earlier backup under its name outlives a failure."""
    file = file.expanduser().resolve()
    if file.is_relative_to(workspace.resolve()):
        raise WorkspaceError(f"{file} is inside the workspace, where it would outlive an erase; choose another folder")
    mark = b"PathKG " + database.identity().encode()
    with _explained(f"{file} can't be written", file):
        if file.exists() and not (file.is_file() and (not file.stat().st_size or _mark(file) == mark)):
            raise WorkspaceError(f"{file} exists and is no backup of this workspace; choose another name")
        with _scratch(file.with_name(f".{file.name}.partial")) as scratch:
            database.copy_to(scratch / ARCHIVE)
            packed = scratch / "backup"
            packed.touch(mode=0o600)
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as backup:
                backup.comment = mark
                backup.write(scratch / ARCHIVE, ARCHIVE)
                if (workspace / SETTINGS).is_file():
                    backup.writestr(SETTINGS, (workspace / SETTINGS).read_bytes())
            sync(packed)
            packed.replace(file)
        sync(file.parent)


def read_backup(file: Path, workspace: Path) -> None:
    """Gives a folder without an archive that of the backup, and leaves the graph as its first chore."""
    target = workspace / ARCHIVE
    with _explained(f"{file} can't be restored", workspace):
        _refuse_if_there(target)
        with zipfile.ZipFile(file.expanduser()) as backup, backup.open(ARCHIVE) as packed:
            make_folder(workspace)
            with Snapshots(workspace / "graph").upkeep() as scratch:
                scratch.mkdir()
                unpacked = scratch / ARCHIVE
                if (size := backup.getinfo(ARCHIVE).file_size) > shutil.disk_usage(scratch).free:
                    raise DiskFull.at(workspace, f"the archive alone needs {size >> 20:,} MB")
                unpacked.touch(mode=0o600)
                with unpacked.open("wb") as out:
                    shutil.copyfileobj(packed, out)
                with closing(Database(unpacked, create=False)) as database:
                    if faults := database.faults():
                        raise WorkspaceError(f"{file} holds a damaged archive: {faults[0]}")
                    Backlog(database).owe(Chore.SCRUB)  # the folder may still have an earlier archive's graph
                sync(unpacked)
                with locked(workspace):
                    _refuse_if_there(target)
                    for leftover in workspace.glob(f"{ARCHIVE}-*"):  # SQLite would replay an earlier archive's log
                        leftover.unlink()
                    if SETTINGS in backup.namelist() and not (workspace / SETTINGS).exists():
                        (workspace / SETTINGS).write_bytes(backup.read(SETTINGS))
                    os.link(unpacked, target)
        sync(workspace)


def make_folder(workspace: Path) -> None:
    workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
    if set(os.listdir(workspace)) <= {SETTINGS}:  # a folder that also holds other things is not ours to close
        workspace.chmod(0o700)
    sync(workspace.parent)


def _refuse_if_there(archive: Path) -> None:
    if archive.exists():
        raise WorkspaceError(f"{archive.parent} is a workspace already, and is never overwritten; name a new folder")


def _mark(file: Path) -> bytes | None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as backup:
        return backup.comment
    return None


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """An empty private folder. Its name is fixed, so that the next backup removes what a killed one left."""
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        with locked(folder, wait=False):
            try:
                for leftover in folder.iterdir():
                    leftover.unlink()
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except BlockingIOError:
        raise WorkspaceError("another backup is being written to this file") from None


@contextmanager
def _explained(what: str, target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        DiskFull.raise_for(target, error)
        raise WorkspaceError(f"{what}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
        raise WorkspaceError(f"{what}: it is damaged, or no backup of PathKG ({error})") from error
