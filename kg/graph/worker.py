"""The child process that runs queries: `python -m kg.graph.worker FOLDER SECONDS BYTES`.

It reads pickled queries from standard input and writes an answer or an error for each.
"""

import pickle
import resource
import select
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pyoxigraph import Store

from kg.errors import PathKGError
from kg.graph.snapshots import Snapshots
from kg.graph.sparql import Answer, Query, QueryError, answer

_IDLE = 60  # seconds


def serve(snapshots: Snapshots, seconds: float) -> None:
    open_store = lru_cache(maxsize=1)(Store.read_only)

    def reply(query: Query) -> Answer | PathKGError:
        try:
            with snapshots.pinned() as snapshot:
                return answer(open_store(str(snapshot)), query)
        except QueryError as error:
            return error
        except OSError as error:
            return PathKGError(f"the graph can't be read ({error}); pathkg rebuild makes it again")
        except (SyntaxError, RuntimeError, ValueError) as error:
            return QueryError(f"the query failed: {error}")

    while True:
        if not select.select([sys.stdin], [], [], _IDLE)[0]:
            open_store.cache_clear()  # an open file keeps its space on the disk after its snapshot is removed
        try:
            query = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # Oxigraph can't be interrupted. Unhandled, the alarm ends the process, even one whose parent is gone.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        outcome = reply(query)
        signal.setitimer(signal.ITIMER_REAL, 0)
        pickle.dump(outcome, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        del outcome


if __name__ == "__main__":
    folder, seconds, memory = sys.argv[1:]
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold patient data
    with suppress(ValueError):  # a lower hard limit is in force
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    serve(Snapshots(Path(folder)), float(seconds))
