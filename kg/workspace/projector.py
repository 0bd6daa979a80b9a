"""Keeping the graph in step with the archive.

A change is committed to the archive with a ticket, and the ticket is dropped only after a snapshot shows the
change. Each writer serves all waiting tickets, which batches concurrent writes and finishes what a crash left.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from itertools import islice
from typing import NamedTuple

from pyoxigraph import NamedNode, RdfFormat, Store

from kg.archive import Reading, Reports, Stored, WorkspaceError
from kg.graph.names import ONTOLOGY_GRAPH, report_iri
from kg.graph.projection import Projection
from kg.graph.schema import ontology_quads, version_quad
from kg.graph.snapshots import Snapshots
from kg.model import Report
from kg.parallel import each_report
from kg.pipeline import Pipeline
from kg.readers import Failure

BATCH = 500  # reports in one bulk load
_SHAPING = ("model", "graph/names", "graph/projection", "graph/results", "graph/schema", "graph/statements")


class Prepared(NamedTuple):
    """A report with all that the archive and the store need of it."""

    report: Report
    reading: Reading
    quads: bytes


class _Restored(NamedTuple):
    quads: bytes
    refreshed: Stored | None  # where the archive's reading was stale


class Projector:
    def __init__(self, reports: Reports, snapshots: Snapshots, pipeline: Pipeline, patient_key: bytes) -> None:
        self._reports = reports
        self._snapshots = snapshots
        self._pipeline = pipeline
        self.version = _version(pipeline)
        self._projection = Projection(pipeline.vocabulary, pipeline.ontology, patient_key)

    def prepare(self, report: Report) -> Prepared:
        case = self._pipeline.read(report.text)
        return Prepared(report, Reading.of(case, self.version), self._projection.quads(report, case))

    def catch_up(self, ready: Mapping[int, bytes] | None = None, *, wait: bool = True) -> list[Failure]:
        """Publishes every waiting change. `ready` has the quads of those tickets that the caller has at hand."""
        ready = ready or {}
        with self._turn(wait=wait):
            if not self._snapshots.newest():
                return self._rebuild(1, lambda: None)
            if not (pending := self._reports.pending()):
                return []
            with self._snapshots.draft() as store:
                self._load_ontology(store)
                for report_id in pending:
                    _remove(store, report_iri(report_id))
                _load(store, (ready[ticket] for ticket in pending.values() if ticket in ready))
                failures = self._restore(store, [key for key, ticket in pending.items() if ticket not in ready], 1)
                del store
            self._reports.mark_projected(max(pending.values()))
            return failures

    def rebuild(self, jobs: int | None, progress: Callable[[], None]) -> list[Failure]:
        with self._turn(wait=True):
            return self._rebuild(jobs, progress)

    def _rebuild(self, jobs: int | None, progress: Callable[[], None]) -> list[Failure]:
        self._reports.queue_stale(self.version)  # their readings change before the graph does
        last = max(self._reports.pending().values(), default=0)
        with self._snapshots.draft(empty=True) as store:
            self._load_ontology(store)
            failures = self._restore(store, self._reports.ids(), jobs, progress)
            del store
        self._reports.mark_projected(last)
        return failures

    @contextmanager
    def _turn(self, *, wait: bool) -> Iterator[None]:
        try:
            with self._snapshots.turn(wait=wait):
                yield
        except BlockingIOError:
            raise
        except (OSError, RuntimeError) as error:
            raise WorkspaceError(
                f"the graph can't be written ({error}). The archive has kept the reports: free some disk space "
                "and run again, or run pathkg rebuild"
            ) from error

    def _load_ontology(self, store: Store) -> None:
        if version_quad(self.version) not in store:
            _remove(store, ONTOLOGY_GRAPH)
            _load(store, [ontology_quads(self._pipeline.vocabulary, self.version)])

    def _restore(
        self, store: Store, ids: list[str], jobs: int | None, progress: Callable[[], None] = lambda: None
    ) -> list[Failure]:
        """Loads reports from the archive, and reads again those that another pipeline read."""
        failures: list[Failure] = []
        outcomes = each_report(self._from_archive, filter(None, map(self._reports.get, ids)), jobs)
        while batch := list(_counted(islice(outcomes, BATCH), progress)):
            failures += (outcome for outcome in batch if isinstance(outcome, Failure))
            restored = [outcome for outcome in batch if not isinstance(outcome, Failure)]
            self._reports.refresh(each.refreshed for each in restored if each.refreshed)
            _load(store, (each.quads for each in restored))
        return failures

    def _from_archive(self, stored: Stored) -> _Restored:
        if case := stored.reading.case_for(self.version):
            return _Restored(self._projection.quads(stored.report, case), None)
        prepared = self.prepare(stored.report)
        return _Restored(prepared.quads, stored._replace(reading=prepared.reading))


def _version(pipeline: Pipeline) -> str:
    """The pipeline's version, which here also changes with the shape of a stored case or of its quads."""
    sources = (files("kg").joinpath(f"{module}.py").read_bytes() for module in _SHAPING)
    return hashlib.sha256(pipeline.version.encode() + b"".join(sources)).hexdigest()[:16]


def _counted(items: Iterable[_Restored | Failure], progress: Callable[[], None]) -> Iterator[_Restored | Failure]:
    for item in items:
        progress()
        yield item


def _remove(store: Store, graph: str) -> None:
    if store.contains_named_graph(NamedNode(graph)):
        store.remove_graph(NamedNode(graph))


def _load(store: Store, quads: Iterable[bytes]) -> None:
    if data := b"".join(quads):
        store.bulk_load(data, RdfFormat.N_QUADS, lenient=True)  # lenient: IRIs that we made need no second check
