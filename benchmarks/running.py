"""Starting `pathkg` for a benchmark, and posting reports to it."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from importlib.resources import files
from pathlib import Path
from typing import Any

Process = subprocess.Popen[str]


def texts(reports: Path | None) -> list[str]:
    source = reports or files("kg.data.examples") / "reports.jsonl"
    return [json.loads(line)["text"] for line in source.read_bytes().splitlines()]


@contextmanager
def pathkg(workspace: Path, *arguments: object) -> Iterator[Process]:
    """The command in a process group of its own, of which nothing outlives the block."""
    command = [sys.executable, "-m", "service", *map(str, arguments), "--workspace", str(workspace)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=subprocess.STDOUT, text=True, process_group=0) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def address(server: Process) -> str:
    """Waits until `pathkg serve --port 0` listens."""
    assert server.stdout
    said = ""
    for line in server.stdout:
        if "http://" in line:
            return line.split("http://")[1].strip()
        said += line
    raise ConnectionError(said)


def post(host: str, token: str, record: dict[str, str]) -> tuple[int, Any]:
    with closing(HTTPConnection(host, timeout=300)) as connection:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        connection.request("POST", "/api/reports", json.dumps(record), headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())
