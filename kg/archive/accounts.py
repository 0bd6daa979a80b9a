"""People who sign in with a password, and the sessions of their browsers. Only hashes are kept of either."""

import secrets
import threading
import time
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from kg.archive.database import Database
from kg.archive.tokens import Access, Account, AccountError, checked_name, token_digest

if TYPE_CHECKING:
    from argon2 import PasswordHasher

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256
IDLE, LIFETIME = 3600, 12 * 3600  # seconds after which a session ends
FREE_TRIES, FIRST_WAIT, LONGEST_WAIT = 5, 30, 900
_FORGIVEN = 24 * 3600
_HASHING = threading.Semaphore(2)  # each check takes 64 MB, and anybody may ask for one


class WrongPassword(AccountError):
    """The name is unknown or the password is wrong; which of them is not told."""


class Throttled(AccountError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"too many wrong passwords for this name; try again in {seconds} seconds")
        self.seconds = seconds


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = database.rows

    def add(self, name: str, password: str, role: Access | str = Access.READER) -> None:
        name, hashed = checked_name(name), _hash(name, password)
        with self._database.transaction():
            if self.get(name):
                raise AccountError(f"an account named {name} exists")
            self._rows("INSERT INTO accounts (name, role, password) VALUES (?, ?, ?)", name, Access(role), hashed)
            self._forgive(name)

    def get(self, name: str) -> Account | None:
        return next(iter(self._where("name = ?", name)), None)

    def accounts(self) -> list[Account]:
        return self._where("1")

    def set_role(self, name: str, role: Access | str) -> None:
        self._change(name, "UPDATE accounts SET role = ? WHERE name = ?", Access(role))

    def set_password(self, name: str, password: str) -> None:
        """Also signs the account out everywhere, and lifts a wait after wrong passwords."""
        self._change(name, "UPDATE accounts SET password = ? WHERE name = ?", _hash(name, password))
        self.sign_out(name)
        self._forgive(name)

    def remove(self, name: str) -> None:
        self.sign_out(name)
        self._change(name, "DELETE FROM accounts WHERE name = ?")

    def sign_out(self, name: str) -> None:
        self._change(name, "DELETE FROM sessions WHERE account = ?")

    def verify(self, name: str, password: str) -> Account:
        """An unknown name takes as long as a known one, and is throttled alike."""
        from argon2.exceptions import VerifyMismatchError

        self._count_try(name)
        found = self._rows("SELECT password FROM accounts WHERE name = ?", name)
        try:
            with _HASHING:
                _hasher().verify(found[0][0] if found else _nobody(), _typed(password))
        except VerifyMismatchError:
            raise WrongPassword("the name or the password is wrong") from None
        self._forgive(name)
        return self._existing(name)

    def _count_try(self, name: str) -> None:
        """Counts before the password is checked, so that tries at the same time get no extra turns."""
        key, now = self._try_key(name), time.time()
        with self._database.transaction():
            self._rows("DELETE FROM tries WHERE last < ?", now - _FORGIVEN)
            [(count, last)] = self._rows("SELECT count, last FROM tries WHERE name = ?", key) or [(0, now)]
            wait = min(FIRST_WAIT << (count - FREE_TRIES), LONGEST_WAIT) if count >= FREE_TRIES else 0
            if wait and now < last + wait:
                raise Throttled(int(last + wait - now) + 1)
            self._rows("INSERT OR REPLACE INTO tries VALUES (?, ?, ?)", key, count + 1, now)

    def _forgive(self, name: str) -> None:
        self._rows("DELETE FROM tries WHERE name = ?", self._try_key(name))

    def _try_key(self, name: str) -> str:
        # People type their password, or a patient's name, into the wrong box.
        return token_digest(self._database.secret("sessions").hex() + name.lower())

    def _change(self, name: str, statement: str, *values: str) -> None:
        with self._database.transaction():
            self._rows(statement, *values, self._existing(name).name)

    def _existing(self, name: str) -> Account:
        if account := self.get(name):
            return account
        raise AccountError(f"no account is named {name}")

    def _where(self, condition: str, *values: str) -> list[Account]:
        rows = self._rows(f"SELECT name, role, created FROM accounts WHERE {condition} ORDER BY name", *values)
        return [Account(name, Access(role), created) for name, role, created in rows]


class Sessions:
    """A session belongs to an account, or to the token whose link opened it, and ends with either."""

    def __init__(self, database: Database) -> None:
        self._rows = database.rows
        self.cookie_key = database.secret("sessions")

    def start(self, *, account: str | None = None, token: str | None = None) -> str:
        key, now = secrets.token_urlsafe(32), time.time()
        self._rows("DELETE FROM sessions WHERE used < ? OR started < ?", now - IDLE, now - LIFETIME)
        values = token_digest(key), account, token and token_digest(token), now, now
        self._rows("INSERT INTO sessions VALUES (?, ?, ?, ?, ?)", *values)
        return key

    def holder(self, key: str) -> Account | None:
        digest, now = token_digest(key), time.time()
        found = self._rows(
            "SELECT coalesce(a.name, t.name), coalesce(a.role, t.role), coalesce(a.created, t.created), used, token "
            "FROM sessions s LEFT JOIN accounts a ON a.name = account LEFT JOIN tokens t ON t.digest = token "
            "WHERE s.digest = ? AND used >= ? AND started >= ? AND coalesce(a.name, t.name) IS NOT NULL",
            *(digest, now - IDLE, now - LIFETIME),
        )
        if not found:
            return None
        name, role, created, used, token = found[0]
        if now - used > 60:
            self._rows("UPDATE sessions SET used = ? WHERE digest = ?", now, digest)
        return Account(name, Access(role), created, is_token=bool(token))

    def end(self, key: str) -> None:
        self._rows("DELETE FROM sessions WHERE digest = ?", token_digest(key))

    def counts(self) -> dict[str, int]:
        """How many browsers each account is signed in with."""
        now = time.time()
        select = (
            "SELECT account, count(*) FROM sessions WHERE account NOT NULL AND used >= ? AND started >= ? GROUP BY 1"
        )
        return dict(self._rows(select, now - IDLE, now - LIFETIME))


@cache
def _hasher() -> PasswordHasher:
    from argon2 import PasswordHasher

    return PasswordHasher()


@cache
def _nobody() -> str:
    return _hasher().hash(secrets.token_bytes())


def _typed(password: str) -> bytes:
    """The same bytes, whichever keyboard composed the accents."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _hash(name: str, password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise AccountError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    if len(set(password.lower().replace(name.lower(), ""))) < 5:
        raise AccountError("this password is too easy to guess: it needs five different characters beside the name")
    return _hasher().hash(_typed(password))
