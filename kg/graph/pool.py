"""Child processes that run queries, so that one which takes too much time or memory ends alone."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kg.graph.sparql import MAX_QUERY, Answer, Query, QueryError, QueryStopped

_Worker = subprocess.Popen[bytes]


class Limits(NamedTuple):
    seconds: float = 30
    megabytes: int = 2048
    at_once: int = 4


class QueryPool:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder = folder
        self._limits = limits
        self._slots = threading.Semaphore(limits.at_once)
        self._idle: list[_Worker] = []

    def run(self, query: Query) -> Answer:
        if len(query.text) > MAX_QUERY:
            raise QueryError(f"a query may have at most {MAX_QUERY:,} characters")
        with self._slots:
            worker = self._take()
            try:
                outcome = _ask(worker, query)
            except EOFError, OSError, pickle.UnpicklingError:
                raise QueryStopped(self._cause(_end(worker, patience=5))) from None
            except BaseException:
                _end(worker)
                raise
            self._idle.append(worker)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """Ends the idle workers. A later query starts new ones."""
        with suppress(IndexError):
            while True:
                _end(self._idle.pop())

    def _take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _end(worker)
            return worker
        arguments = (self._folder, self._limits.seconds, self._limits.megabytes << 20)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "kg.graph.worker", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # what a dying worker prints may quote the query
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def _cause(self, status: int) -> str:
        if status == -signal.SIGALRM:
            return f"the query was stopped after {self._limits.seconds:g} s"
        if status == -signal.SIGSEGV:
            return "the query was stopped: it is nested too deeply, or needs too much memory"
        return f"the query was stopped: it needs more than {self._limits.megabytes} MB of memory"


def _ask(worker: _Worker, query: Query) -> Answer | Exception:
    assert worker.stdin and worker.stdout
    pickle.dump(query, worker.stdin)
    worker.stdin.flush()
    outcome: Answer | Exception = pickle.load(worker.stdout)
    return outcome


def _end(worker: _Worker, patience: float = 0) -> int:
    with suppress(subprocess.TimeoutExpired):
        worker.wait(patience)
    with suppress(BrokenPipeError), worker:
        worker.kill()
    return worker.wait()
