"""`serve` and `demo`."""

import signal
import sys
from collections.abc import Callable
from importlib.resources import as_file, files
from typing import TYPE_CHECKING

import click

from service.cli.common import (
    exit_on,
    given_workspace,
    memory_option,
    note,
    open_workspace,
    timeout_option,
    warn_if_stale,
    workspace_option,
)

if TYPE_CHECKING:
    from kg.workspace import Workspace

_LOOPBACK = "127.0.0.1"
_port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)


@click.command()
@workspace_option
@_port_option
@click.option("--host", default=_LOOPBACK, show_default=True, help="The address to listen on.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="A name that clients may use. May be repeated.")
@timeout_option
@memory_option
def serve(port: int, host: str, allow_host: tuple[str, ...], timeout: float, memory: int) -> None:
    """Serve the workspace over HTTP."""
    from kg.graph.pool import Limits

    workspace = open_workspace(create=True, limits=Limits(timeout, memory))
    warn_if_stale(workspace)
    if not (workspace.accounts.accounts() or workspace.tokens.accounts()):
        note("Nobody can sign in yet: run pathkg account add NAME --role admin, or for a program pathkg token add NAME")
    _serve(workspace, host, port, allow_host, lambda url: f"Serving on {url}")


@click.command()
@workspace_option
@_port_option
def demo(port: int) -> None:
    """Serve the synthetic example reports, from a temporary workspace unless --workspace is given."""
    from tempfile import TemporaryDirectory

    from kg.workspace import Workspace

    context = click.get_current_context()
    # Not $PATHKG_WORKSPACE: invented patients must not get into a real workspace by accident.
    folder = given_workspace() or context.with_resource(TemporaryDirectory(prefix="pathkg-demo-"))
    workspace = context.with_resource(Workspace(folder))
    if not all(str(row["id"]).startswith("SYN-") for row in workspace.fields()):
        raise click.ClickException(f"{folder} holds other reports, which must not be mixed with the examples")
    with as_file(files("kg.data.examples") / "reports.jsonl") as examples:
        exit_on(workspace.ingest(examples).failures)
    workspace.tokens.revoke("demo")
    token = workspace.tokens.add("demo", "admin")
    note(f"Serving {workspace.status().reports} synthetic reports. Open this link to sign in; Ctrl-C stops.")
    _serve(workspace, _LOOPBACK, port, (), lambda url: f"{url}/signin?token={token}")


def _serve(workspace: Workspace, host: str, port: int, names: tuple[str, ...], greet: Callable[[str], str]) -> None:
    from service.web.server import Server

    workspace.make_readable()
    server = Server(workspace, host, port, names)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    click.echo(greet(server.url))
    server.run()
