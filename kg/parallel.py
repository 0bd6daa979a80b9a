"""Doing one piece of work for each report of a stream, on all cores and in order."""

import gc
import os
import pickle
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol

from kg.errors import EngineError, PathKGError
from kg.readers import Failure

_CHUNK = 16
_CHUNK_BYTES = 500_000
_WORTH_A_POOL = 4 * _CHUNK


class _Named(Protocol):
    @property
    def id(self) -> str: ...


_work: Callable[[Any], Any]  # set in each worker


def cores() -> int:
    return os.process_cpu_count() or 1


def each_report[Item: _Named, Done](
    work: Callable[[Item], Done], items: Iterable[Item | Failure], jobs: int | None = None
) -> Iterator[Done | Failure]:
    """`work` of each item. Failures pass through, and an item on which it raises becomes one."""
    attempt: Callable[[Item | Failure], Done | Failure] = partial(_attempt, work)
    stream = iter(items)
    jobs = jobs or cores()
    head = list(islice(stream, _WORTH_A_POOL if jobs > 1 else 0))
    if len(head) < _WORTH_A_POOL:
        return map(attempt, chain(head, stream))
    return _pooled(attempt, chain(head, stream), jobs)


def describe_fault(error: BaseException) -> str:
    """An unexpected error's type and place. Its message is left out, because it may quote a report."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.name} ({os.path.basename(frame.filename)} line {frame.lineno})"


def _attempt[Item: _Named, Done](work: Callable[[Item], Done], item: Item | Failure) -> Done | Failure:
    if isinstance(item, Failure):
        return item
    try:
        return work(item)
    except EngineError:
        raise  # no fault of this report's, and the next would fare the same
    except Exception as error:
        return Failure(item.id, f"a fault in PathKG stopped its reading: {describe_fault(error)}")


def _pooled[Done](work: Callable[[Any], Done], items: Iterator[Any], jobs: int) -> Iterator[Done]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    # Forked workers share the loaded vocabulary, and a caller's script needs no `if __name__ == "__main__"`.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (work,))
    running: deque[Future[list[Done]]] = deque()
    try:
        # Python warns of other threads' locks. The threads here are the store's, and a worker only computes.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pool.submit(int)  # the first task forks them all
        for chunk in _chunks(items):
            running.append(pool.submit(_do_chunk, chunk))
            if len(running) > 4 * jobs:  # so that memory doesn't grow with the input
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    except BrokenExecutor:
        raise PathKGError("a worker process was killed, perhaps for lack of memory; try fewer jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _chunks(items: Iterator[Any]) -> Iterator[list[bytes]]:
    """Long reports go in smaller chunks, because what is made of them is some twenty times as large."""
    chunk: list[bytes] = []
    for item in items:
        chunk.append(pickle.dumps(item))
        if len(chunk) == _CHUNK or sum(map(len, chunk)) > _CHUNK_BYTES:
            yield chunk
            chunk = []
    yield chunk


def _start_worker(work: Callable[[Any], Any]) -> None:
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    global _work
    _work = work
    gc.freeze()  # what the parent loaded lives on, and walking it would also copy its pages
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _do_chunk(chunk: list[bytes]) -> list[Any]:
    return [_work(pickle.loads(item)) for item in chunk]
