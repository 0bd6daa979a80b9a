"""Running queries in child processes, so that one which takes too much time or memory ends alone."""

from pathlib import Path

from kg.children import Children, Limits, Stopped
from kg.graph.sparql import MAX_QUERY, Answer, Query, QueryError, QueryStopped

__all__ = ["Limits", "QueryPool"]


class QueryPool:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._limits = limits
        self._workers = Children("kg.graph.worker", limits, folder)
        self.close = self._workers.close

    def run(self, query: Query) -> Answer:
        if len(query.text) > MAX_QUERY:
            raise QueryError(f"a query may have at most {MAX_QUERY:,} characters")
        try:
            answer: Answer = self._workers.ask(query)
        except Stopped as stopped:
            raise QueryStopped(self._cause(stopped)) from None
        return answer

    def _cause(self, stopped: Stopped) -> str:
        if stopped.timed_out:
            return f"the query was stopped after {self._limits.seconds:g} s"
        if stopped.crashed:
            return "the query was stopped: it is nested too deeply, or needs too much memory"
        return f"the query was stopped: it needs more than {self._limits.megabytes} MB of memory"
