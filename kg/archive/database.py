"""The archive's file: its format, and transactions on it."""

import hashlib
import re
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self

import msgspec

from kg.archive.curation import CURATION_SCHEMA
from kg.archive.index import INDEX_SCHEMA
from kg.archive.label_schema import LABEL_SCHEMA
from kg.archive.marks_schema import MARKS_SCHEMA
from kg.errors import PathKGError
from kg.locks import locked

ARCHIVE = "archive.sqlite"
_PATIENCE = 600  # seconds to wait for another process
_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ'))"

# The statements that lead to each format from the one before. A released step never changes.
# A column that holds the id of a report or a patient is named `report` or `patient`: that is how erase finds it.
_STEPS = (
    (
        "CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
        "INSERT INTO secrets VALUES ('patients', randomblob(32))",
        f"""CREATE TABLE versions (
            id TEXT NOT NULL, version INTEGER NOT NULL, received TEXT NOT NULL DEFAULT {_NOW},
            digest BLOB NOT NULL, patient TEXT, date TEXT, details BLOB NOT NULL DEFAULT '{{}}', sent BLOB,
            text TEXT NOT NULL, PRIMARY KEY (id, version))""",
        # A report's current version, and what the pipeline of that version read in it.
        """CREATE TABLE reports (
            id TEXT PRIMARY KEY, version INTEGER NOT NULL, pipeline TEXT NOT NULL, fields BLOB NOT NULL,
            reading BLOB NOT NULL, results BLOB NOT NULL)""",
        *INDEX_SCHEMA,
        f"""CREATE TABLE cohorts (
            number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE, criteria TEXT NOT NULL,
            per TEXT NOT NULL, owner TEXT NOT NULL, created TEXT NOT NULL DEFAULT {_NOW}, frozen BLOB)""",
        f"""CREATE TABLE decisions (
            cohort INTEGER NOT NULL, report TEXT NOT NULL, included INTEGER NOT NULL, reason TEXT NOT NULL,
            who TEXT NOT NULL, version INTEGER NOT NULL, time TEXT NOT NULL DEFAULT {_NOW},
            PRIMARY KEY (cohort, report))""",
        """CREATE TABLE frozen_hits (
            cohort INTEGER NOT NULL, report TEXT NOT NULL, patient TEXT, hit BLOB NOT NULL, summary BLOB NOT NULL,
            PRIMARY KEY (cohort, report))""",
        "CREATE INDEX versions_by_patient ON versions (patient)",
        # Changes to reports, the last of them that the graph shows, and unfinished work on the whole workspace.
        "CREATE TABLE tickets (ticket INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL)",
        "CREATE TABLE served (ticket INTEGER NOT NULL)",
        "INSERT INTO served VALUES (0)",
        "CREATE TABLE chores (number INTEGER PRIMARY KEY AUTOINCREMENT, chore TEXT NOT NULL)",
        *(f"INSERT INTO secrets VALUES ('{name}', randomblob(32))" for name in ("sessions", "audit", "studies")),
        f"""CREATE TABLE accounts (
            name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, password TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        "CREATE TABLE sessions (digest TEXT PRIMARY KEY, account TEXT, token TEXT, started REAL, used REAL)",
        "CREATE TABLE tries (name TEXT PRIMARY KEY, count INTEGER NOT NULL, last REAL NOT NULL)",
        f"""CREATE TABLE audit (
            number INTEGER PRIMARY KEY, time TEXT NOT NULL DEFAULT {_NOW}, who TEXT NOT NULL, via TEXT NOT NULL,
            role TEXT NOT NULL, action TEXT NOT NULL, outcome TEXT NOT NULL, detail TEXT NOT NULL,
            reports BLOB NOT NULL)""",
        f"""CREATE TABLE tokens (
            name TEXT PRIMARY KEY, role TEXT NOT NULL, digest TEXT NOT NULL UNIQUE,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        *LABEL_SCHEMA,
        *CURATION_SCHEMA,
        *MARKS_SCHEMA,
    ),
)
FORMAT = len(_STEPS)

_DAMAGED = "it is damaged, or no archive of PathKG; restore a backup into a new folder"


class WorkspaceError(PathKGError):
    """The workspace can't be opened, read or written."""


class DiskFull(WorkspaceError):
    """A write failed for lack of space. Nothing that was acknowledged is lost."""

    @classmethod
    def at(cls, what: object, cause: str) -> Self:
        return cls(f"{what} can't be written: the disk is full ({cause}). Free some space and try again")

    @classmethod
    def raise_for(cls, what: object, error: Exception) -> None:
        """The store gives no error number, only its text."""
        if found := re.search("No space left on device|Disk quota exceeded|File too large", str(error)):
            raise cls.at(what, found[0]) from error


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, path: Path, *, create: bool = True) -> None:
        self._path = path
        self._turn = threading.RLock()
        # SQLite doesn't wait for others while it changes the journal mode, so openers take turns.
        with self._in_turn(), locked(path.parent):
            self._connection = self._connect()
            try:
                self._prepare(create)
            except BaseException:
                self._connection.close()
                raise

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)

    def _prepare(self, create: bool) -> None:
        [(found,)] = self.rows("PRAGMA user_version")
        if found > FORMAT:
            raise WorkspaceError(f"{self._path} has format {found}, and this PathKG reads up to {FORMAT}; upgrade it")
        if not found and (not create or self.rows("SELECT 1 FROM sqlite_schema")):
            raise WorkspaceError(f"{self._path}: {_DAMAGED}")
        self.rows("PRAGMA journal_mode = WAL")
        self.rows("PRAGMA journal_size_limit = 8388608")  # else the log keeps the size of the largest transaction
        self.rows("PRAGMA synchronous = FULL")
        self.rows("PRAGMA secure_delete = ON")
        self.rows(
            "PRAGMA temp_store = MEMORY"
        )  # else each trigger's undo log goes through a file outside the workspace
        self.rows("PRAGMA cache_size = -65536")  # kB; a batch of reports touches pages all over the index
        if steps := _STEPS[found:]:
            with self.transaction():
                for statement in chain(*steps):
                    self.rows(statement)
                self.rows(f"PRAGMA user_version = {FORMAT}")

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._in_turn():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._in_turn(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """A transaction that is always rolled back."""
        with self.transaction():
            yield
            self._connection.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several statements see the archive as of one moment. No writer waits for them."""
        with self._in_turn():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN")
                yield

    def secret(self, name: str) -> bytes:
        return bytes(self.rows("SELECT value FROM secrets WHERE name = ?", name)[0][0])

    def identity(self) -> str:
        """The same for a workspace and its backups, and for no other."""
        return hashlib.sha256(b"identity" + self.secret("patients")).hexdigest()[:16]

    def copy_to(self, file: Path) -> None:
        """Writes the archive as it is at one moment, without its free pages. Nobody waits for it."""
        with _explained(file), closing(self._connect()) as reader:
            reader.execute("VACUUM INTO ?", [str(file)])

    def faults(self) -> list[str]:
        """What is wrong with the file's own structure."""
        with _explained(self._path), closing(self._connect()) as reader:
            return [" ".join(line.split()) for (line,) in reader.execute("PRAGMA integrity_check(10)") if line != "ok"]

    def scrub(self) -> None:
        """Writes the file anew and empties its log, which leaves no byte of a deleted row in either."""
        with self._in_turn():
            # VACUUM makes a copy of everything, which must not leave the workspace's disk.
            self.rows("PRAGMA temp_store_directory = '{}'".format(str(self._path.parent).replace("'", "''")))
            self.rows("PRAGMA temp_store = FILE")
            try:
                self.rows("VACUUM")
            finally:
                self.rows("PRAGMA temp_store = MEMORY")
                self.rows("PRAGMA temp_store_directory = ''")
        with _explained(self._path), closing(self._connect()) as other:
            deadline = time.monotonic() + _PATIENCE
            # It waits for readers by itself, but gives up at once while another process checkpoints.
            while other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise WorkspaceError(f"{self._path}: another program keeps reading it; close that and run again")
                time.sleep(0.05)

    def close(self) -> None:
        with self._in_turn():
            self._connection.close()

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        with self._turn, _explained(self._path):
            yield


def as_json(value: object) -> str:
    """For `json_each`, or a column of JSON."""
    return msgspec.json.encode(value).decode()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_FULL:
            raise DiskFull.at(path, "no space is left") from error
        if code in (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE):
            raise DiskFull.at(path, "or else it has failed") from error
        damaged = code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        raise WorkspaceError(f"{path}: {_DAMAGED} ({error})" if damaged else f"{path}: {error}") from error
