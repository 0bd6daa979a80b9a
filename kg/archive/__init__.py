"""SQLite: what people put in. The graph is made from it."""

from kg.archive.database import FORMAT, Database, WorkspaceError
from kg.archive.reports import Change, Reading, Reports, Stored, Version
from kg.archive.tokens import Access, Account, Tokens, token_digest

__all__ = [
    "FORMAT",
    "Access",
    "Account",
    "Change",
    "Database",
    "Reading",
    "Reports",
    "Stored",
    "Tokens",
    "Version",
    "WorkspaceError",
    "token_digest",
]
