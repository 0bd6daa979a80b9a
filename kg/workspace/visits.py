"""Who is asking. During a visit the workspace masks what the visitor may not see, and notes what was seen."""

import os
import pwd
from contextvars import ContextVar
from dataclasses import dataclass, field

from kg.archive import Access
from kg.errors import PathKGError


class Refused(PathKGError):
    """The visitor's role is too low."""


@dataclass
class Visit:
    """One request or command, and so one entry of the audit log."""

    who: str = ""
    via: str = ""
    role: Access | None = None
    action: str | None = None
    detail: str = ""  # what was typed; the log keeps only its harmless words
    account: str = ""  # the account or token that was changed, which the log keeps as it is
    reports: list[str] = field(default_factory=list)

    @property
    def masked(self) -> bool:
        return self.role is not Access.ADMIN


current_visit: ContextVar[Visit | None] = ContextVar("visit", default=None)


def visit() -> Visit:
    """Outside any visit the caller is the workspace's owner, who can read its files anyway."""
    return current_visit.get() or Visit(role=Access.ADMIN)


def author(named: str = "") -> str:
    """Whom a change is recorded under: the one named, or else the visitor, or else this machine's user."""
    try:
        return " ".join(named.split())[:100] or visit().who or pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return f"uid {os.getuid()}"
