"""The child process that runs queries: `python -m kg.graph.worker FOLDER`."""

import sys
from functools import lru_cache
from pathlib import Path

from pyoxigraph import Store

from kg.children import answer_requests
from kg.errors import PathKGError
from kg.graph.snapshots import Snapshots
from kg.graph.sparql import Answer, Query, QueryError, answer


def serve(snapshots: Snapshots) -> None:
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

    # An open file keeps its space on the disk after its snapshot is removed.
    answer_requests(reply, when_idle=open_store.cache_clear)


if __name__ == "__main__":
    serve(Snapshots(Path(sys.argv[1])))
