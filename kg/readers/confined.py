"""Running a document parser in a child process, since a small file can make one use any amount of memory or time."""

import os
import resource
import select
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from kg.readers.limits import MAX_REPORT, ReportError, ReportTooLarge, TooLarge

_SECONDS = 20
_MEMORY = 500_000_000  # bytes beyond what the process has already
_TEXT, _REFUSED, _TOO_LONG, _NO_MEMORY, _FAILED = range(5)


def confined(parse: Callable[[bytes], str], data: bytes, kind: str) -> str:
    reading, writing = os.pipe()
    if not (child := os.fork()):
        _child(parse, data, writing)
    os.close(writing)
    output = b""
    deadline = time.monotonic() + _SECONDS
    with open(reading, "rb", buffering=0) as pipe:
        waiting = select.poll()
        waiting.register(pipe, select.POLLIN)
        try:
            while waiting.poll(max(0, deadline - time.monotonic()) * 1000):
                if not (block := pipe.read(1 << 20)):
                    break
                output += block
            else:
                raise TooLarge(f"reading this {kind} takes more than {_SECONDS} s")
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            outcome = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if outcome == _TEXT:
        return output.decode()
    if outcome == _TOO_LONG:
        raise ReportTooLarge
    if outcome == _FAILED:
        raise ReportError(f"not a valid {kind} file, or a damaged one")
    if outcome == _REFUSED:
        raise ReportError(output.decode())
    raise TooLarge(f"this {kind} is damaged, or reading it takes more than {_MEMORY // 10**6} MB of memory")


def _child(parse: Callable[[bytes], str], data: bytes, pipe: int) -> NoReturn:
    outcome = _FAILED
    try:
        # It must not keep the parent's locks, nor the pipes of children that other threads wait for.
        os.closerange(3, pipe)
        os.closerange(pipe + 1, os.sysconf("SC_OPEN_MAX"))
        limit = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + _MEMORY
        for kind, value in ((resource.RLIMIT_AS, limit), (resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, _SECONDS)):
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (value if hard == resource.RLIM_INFINITY else min(value, hard), hard))
        try:
            text, outcome = parse(data), _TEXT
            if len(text) > MAX_REPORT:
                raise ReportTooLarge
        except ReportError as error:
            text, outcome = str(error), _TOO_LONG if isinstance(error, ReportTooLarge) else _REFUSED
        with open(pipe, "wb") as file:
            file.write(text.encode(errors="replace"))
    except MemoryError:
        outcome = _NO_MEMORY
    except BaseException:
        outcome = _FAILED
    finally:
        os._exit(outcome)
