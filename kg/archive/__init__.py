"""SQLite: what people put in. The graph is made from it."""

from kg.archive.accounts import Accounts, Sessions, Throttled, WrongPassword
from kg.archive.audit import Audit
from kg.archive.codes import StudyCodes
from kg.archive.database import FORMAT, Database, WorkspaceError
from kg.archive.reports import Change, Reading, Reports, Stored, Version
from kg.archive.tokens import Access, Account, AccountError, Tokens, token_digest

__all__ = [
    "FORMAT",
    "Access",
    "Account",
    "AccountError",
    "Accounts",
    "Audit",
    "Change",
    "Database",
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
