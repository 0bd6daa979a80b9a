"""The archive's file: its format, and transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from kg.errors import PathKGError
from kg.locks import locked

_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ'))"

# The statements that lead to each format from the one before. A released step never changes.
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
            reading BLOB NOT NULL)""",
        # Reports that were changed or deleted, until the graph shows it.
        "CREATE TABLE pending (ticket INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL)",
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
    ),
)
FORMAT = len(_STEPS)


class WorkspaceError(PathKGError):
    """The workspace can't be opened, read or written."""


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = threading.RLock()
        # SQLite doesn't wait for others while it changes the journal mode, so openers take turns.
        with self._in_turn(), locked(path.parent):
            self._connection = sqlite3.connect(path, timeout=600, isolation_level=None, check_same_thread=False)
            if steps := _STEPS[self._format() :]:
                self.rows("PRAGMA journal_mode = WAL")
                with self.transaction():
                    for statement in chain(*steps):
                        self.rows(statement)
                    self.rows(f"PRAGMA user_version = {FORMAT}")
        self.rows("PRAGMA synchronous = FULL")
        self.rows("PRAGMA secure_delete = ON")

    def _format(self) -> int:
        found: int = self.rows("PRAGMA user_version")[0][0]
        if found > FORMAT:
            raise WorkspaceError(f"{self._path} has format {found}, and this PathKG reads up to {FORMAT}; upgrade it")
        return found

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._in_turn():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._in_turn(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def secret(self, name: str) -> bytes:
        return bytes(self.rows("SELECT value FROM secrets WHERE name = ?", name)[0][0])

    def close(self) -> None:
        with self._in_turn():
            self._connection.close()

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        with self._turn:
            try:
                yield
            except sqlite3.Error as error:
                raise WorkspaceError(f"{self._path}: {error}") from error
