"""Access tokens. Only their hashes are kept."""

import hashlib
import re
import secrets
from enum import StrEnum
from typing import NamedTuple

from kg.archive.database import Database
from kg.errors import PathKGError


class Access(StrEnum):
    """A role. Each may do all that those before it may."""

    READER = "reader"
    CURATOR = "curator"
    ADMIN = "admin"

    def includes(self, other: Access) -> bool:
        return list(Access).index(self) >= list(Access).index(other)


class Account(NamedTuple):
    name: str
    role: Access
    created: str
    is_token: bool = False


class AccountError(PathKGError):
    """An account or a token can't be made, changed or used."""


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w(?:[\w .@-]{0,62}[\w.@-])?", name):
        raise AccountError("a name is up to 64 letters, digits, inner spaces and the signs . @ - _")
    return name


def token_digest(token: str) -> str:
    # A token is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, role: Access | str = Access.READER) -> str:
        name, token = checked_name(name), f"pkg_{secrets.token_urlsafe(32)}"
        with self._database.transaction():
            if self._accounts("name = ?", name):
                raise AccountError(f"a token named {name} exists; revoke it first")
            insert = "INSERT INTO tokens (name, role, digest) VALUES (?, ?, ?)"
            self._database.rows(insert, name, Access(role), token_digest(token))
        return token

    def revoke(self, name: str) -> bool:
        with self._database.transaction():
            found = self._accounts("name = ?", name)
            self._database.rows("DELETE FROM tokens WHERE name = ?", name)
        return bool(found)

    def accounts(self) -> list[Account]:
        return self._accounts("1")

    def holder(self, digest: str) -> Account | None:
        return next(iter(self._accounts("digest = ?", digest)), None)

    def _accounts(self, condition: str, *values: str) -> list[Account]:
        rows = self._database.rows(f"SELECT name, role, created FROM tokens WHERE {condition} ORDER BY name", *values)
        return [Account(name, Access(role), created, is_token=True) for name, role, created in rows]
