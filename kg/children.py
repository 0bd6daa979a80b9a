"""Child processes for work that may take any amount of time or memory, so that a request past its limits ends alone.

A child is `python -m MODULE ARGUMENTS`, which calls `answer_requests`. Requests and answers are pickled.
"""

import os
import pickle
import resource
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

_Child = subprocess.Popen[bytes]
_IDLE = 60  # seconds


class Limits(NamedTuple):
    seconds: float = 30
    megabytes: int = 2048
    at_once: int = 4


class Stopped(Exception):
    """A child ended before it had answered."""

    def __init__(self, status: int) -> None:
        self.timed_out, self.crashed = status == -signal.SIGALRM, status == -signal.SIGSEGV


class Children:
    """They start when they are needed, and stay for the next request."""

    def __init__(self, module: str, limits: Limits, *arguments: object) -> None:
        self._command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
        self._limits = limits
        self._slots = threading.Semaphore(limits.at_once)
        self._idle: list[_Child] = []

    def ask(self, request: object, seconds: float | None = None) -> Any:
        """The child's answer. One that is an exception is raised."""
        with self._slots:
            child = self._take()
            assert child.stdin and child.stdout
            try:
                pickle.dump((seconds or self._limits.seconds, self._limits.megabytes, request), child.stdin)
                child.stdin.flush()
                outcome = pickle.load(child.stdout)
            except EOFError, OSError, pickle.UnpicklingError:
                raise Stopped(_end(child, patience=5)) from None
            except BaseException:
                _end(child)
                raise
            self._idle.append(child)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """Ends the idle children. A later request starts new ones."""
        with suppress(IndexError):
            while True:
                _end(self._idle.pop())

    def _take(self) -> _Child:
        with suppress(IndexError):
            while (child := self._idle.pop()).poll() is not None:
                _end(child)
            return child
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # what a dying child prints may quote its request
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )


def answer_requests(reply: Callable[[Any], object], when_idle: Callable[[], None] = lambda: None) -> None:
    """The life of a child. It ends with its parent, past a limit, or when `reply` raises."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold patient data
    with open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # what a library prints is no answer
        while True:
            if not select.select([sys.stdin], [], [], _IDLE)[0]:
                when_idle()
            try:
                seconds, megabytes, request = pickle.load(sys.stdin.buffer)
            except EOFError:
                return
            with suppress(ValueError):  # a lower hard limit is in force
                resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
            # Native code can't be interrupted. Unhandled, the alarm ends the process, even one whose parent is gone.
            signal.setitimer(signal.ITIMER_REAL, seconds)
            outcome = reply(request)
            signal.setitimer(signal.ITIMER_REAL, 0)
            pickle.dump(outcome, answers)
            answers.flush()
            del request, outcome


def _end(child: _Child, patience: float = 0) -> int:
    with suppress(subprocess.TimeoutExpired):
        child.wait(patience)
    with suppress(BrokenPipeError), child:
        child.kill()
    return child.wait()
