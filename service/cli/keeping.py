"""`status`, `rebuild` and `token`."""

import click

from service.cli.common import (
    collect_less,
    exit_on,
    jobs_option,
    open_workspace,
    progress_bar,
    warn_if_stale,
    workspace_option,
)


@click.command()
@workspace_option
def status() -> None:
    """Say what the workspace holds."""
    workspace = open_workspace()
    workspace.make_readable()
    for name, value in workspace.status()._asdict().items():
        click.echo(f"{name}: {value}")
    warn_if_stale(workspace)


@click.command()
@workspace_option
@jobs_option
def rebuild(jobs: int | None) -> None:
    """Make the graph afresh from the archive, reading stale reports again."""
    collect_less()
    workspace = open_workspace()
    reports = workspace.status().reports
    with progress_bar("Rebuilding", lambda: reports) as advance:
        failures = workspace.rebuild(jobs=jobs, progress=advance)
    click.echo(f"{reports - len(failures)} rebuilt, {len(failures)} failed")
    exit_on(failures)


@click.group()
@workspace_option
def token() -> None:
    """Manage the tokens that open the service."""


@token.command()
@click.argument("name")
@workspace_option
@click.option("--role", type=click.Choice(["reader", "curator", "admin"]), default="reader", show_default=True)
def add(name: str, role: str) -> None:
    """Print a new token. It can't be shown again."""
    click.echo(open_workspace(create=True).tokens.add(name, role))


@token.command("list")
@workspace_option
def list_tokens() -> None:
    """Print each token's name, role and date."""
    for account in open_workspace().tokens.accounts():
        click.echo("\t".join(account[:3]))


@token.command()
@click.argument("name")
@workspace_option
def revoke(name: str) -> None:
    """End a token at once, also in a running service."""
    if not open_workspace().tokens.revoke(name):
        raise click.ClickException(f"no token is named {name}")
