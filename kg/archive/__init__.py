"""SQLite: what people put in. The graph is made from it."""

from kg.archive.accounts import Accounts, Sessions, Throttled, WrongPassword
from kg.archive.audit import Audit
from kg.archive.backlog import Backlog, Chore
from kg.archive.codes import StudyCodes
from kg.archive.database import ARCHIVE, FORMAT, Database, DiskFull, WorkspaceError
from kg.archive.erasure import Erased, Erasure
from kg.archive.reports import Change, Reading, Reports, Stored, Version
from kg.archive.tokens import Access, Account, AccountError, Tokens, token_digest

__all__ = [
    "ARCHIVE",
    "FORMAT",
    "Access",
    "Account",
    "AccountError",
    "Accounts",
    "Audit",
    "Backlog",
    "Change",
    "Chore",
    "Database",
    "DiskFull",
    "Erased",
    "Erasure",
    "Reading",
    "Reports",
    "Sessions",
    "Stored",
    "StudyCodes",
    "Throttled",
    "Tokens",
    "Version",
    "WorkspaceError",
    "WrongPassword",
    "token_digest",
]
