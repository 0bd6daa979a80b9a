"""Writing reports in batches, while the workers go on with the next."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from kg.readers import Failure

BATCH = 500  # reports. The store takes longer for each quad of a larger load, and needs 1 kB for each
_BATCH_BYTES = 40_000_000  # of quads, which average reports don't reach


class _Projected(Protocol):
    @property
    def quads(self) -> bytes: ...


def write_in_batches[Done: _Projected](
    outcomes: Iterable[Done | Failure], write: Callable[[list[Done]], None], progress: Callable[[], None]
) -> list[Failure]:
    """All but the last batch are written in another thread. The last may be empty."""
    failures: list[Failure] = []
    batch: list[Done] = []
    size = 0
    writing: Future[None] | None = None
    with ThreadPoolExecutor(1) as writer:
        for outcome in outcomes:
            progress()
            if isinstance(outcome, Failure):
                failures.append(outcome)
                continue
            batch.append(outcome)
            if (size := size + len(outcome.quads)) > _BATCH_BYTES or len(batch) == BATCH:
                if writing:
                    writing.result()
                writing, batch, size = writer.submit(write, batch), [], 0
        if writing:
            writing.result()
    write(batch)
    return failures
