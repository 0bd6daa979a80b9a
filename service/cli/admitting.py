"""`account` and `audit`."""

import sys
from datetime import datetime
from itertools import islice

import click

from service.cli.common import open_workspace, workspace_option

_ROLES = click.Choice(["reader", "curator", "admin"])
_DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
@workspace_option
def account() -> None:
    """Manage the people who sign in to the pages."""


@account.command()
@click.argument("name")
@workspace_option
@click.option("--role", type=_ROLES, default="reader", show_default=True)
def add(name: str, role: str) -> None:
    """Make an account. Asks for its password, or reads it from standard input."""
    open_workspace(create=True).accounts.add(name, _password(), role)


@account.command("list")
@workspace_option
def list_accounts() -> None:
    """Print each account's name, role, date and number of sessions."""
    workspace = open_workspace()
    sessions = workspace.sessions.counts()
    for each in workspace.accounts.accounts():
        click.echo(f"{each.name}\t{each.role}\t{each.created}\t{sessions.get(each.name, 0)}")


@account.command("role")
@click.argument("name")
@click.argument("role", type=_ROLES)
@workspace_option
def set_role(name: str, role: str) -> None:
    """Change an account's role, also in its open sessions."""
    open_workspace().accounts.set_role(name, role)


@account.command()
@click.argument("name")
@workspace_option
def password(name: str) -> None:
    """Give an account a new password, sign it out, and lift its wait after wrong passwords."""
    open_workspace().accounts.set_password(name, _password())


@account.command()
@click.argument("name")
@workspace_option
def signout(name: str) -> None:
    """End all of an account's sessions."""
    open_workspace().accounts.sign_out(name)


@account.command()
@click.argument("name")
@workspace_option
def remove(name: str) -> None:
    """Remove an account. Its entries stay in the audit log."""
    open_workspace().accounts.remove(name)


def _password() -> str:
    # Never an option: a command line shows in the process list and stays in the shell's history.
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@click.command()
@workspace_option
@click.option("--who", metavar="NAME", help="An account, a token or a user of this machine.")
@click.option("--action", help='Such as "view report".')
@click.option("--report", metavar="ID", help="Also finds a report that was erased.")
@click.option("--since", type=_DAY, metavar="DATE", help="The first day, in UTC.")
@click.option("--until", type=_DAY, metavar="DATE", help="The last day.")
@click.option("--limit", type=click.IntRange(1, sys.maxsize), help="Print no more entries than this.")
def audit(since: datetime | None, until: datetime | None, limit: int | None, **filters: str | None) -> None:
    """Print the audit log as CSV, the newest entry first."""
    from kg.archive.audit import as_rows
    from kg.exports.tables import write_csv

    first, last = (day.date().isoformat() if day else None for day in (since, until))
    entries = open_workspace().privacy.audit.entries(since=first, until=last, before=None, **filters)
    write_csv(as_rows(islice(entries, limit)), sys.stdout.buffer)
