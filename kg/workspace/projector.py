"""Keeping the graph in step with the archive.

A change is committed to the archive with a ticket, which counts as served only after a snapshot shows the
change. Each writer serves all waiting tickets, which batches concurrent writes and finishes what a crash left.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from itertools import islice
from typing import NamedTuple

from pyoxigraph import NamedNode, RdfFormat

from kg.archive import Backlog, DiskFull, Reading, Reports, Stored, WorkspaceError
from kg.cohorts.search import index_entries
from kg.graph.names import ONTOLOGY_GRAPH, report_iri
from kg.graph.projection import Projection
from kg.graph.results import scopes_of
from kg.graph.schema import ontology_quads, version_quad
from kg.graph.snapshots import Draft, Snapshots
from kg.model import Report
from kg.parallel import each_report
from kg.pipeline import Pipeline
from kg.readers import Failure

BATCH = 500  # reports in one bulk load
_SHAPING = ("model", "graph/names", "graph/projection", "graph/results", "graph/schema", "graph/statements")
_SHAPING_INDEX = ("cohorts/search",)


class Prepared(NamedTuple):
    """A report with all that the archive and the store need of it."""

    report: Report
    reading: Reading
    quads: bytes


class _Restored(NamedTuple):
    quads: bytes
    refreshed: Stored | None  # where the archive's reading was stale


class Projector:
    def __init__(
        self, reports: Reports, backlog: Backlog, snapshots: Snapshots, pipeline: Pipeline, patient_key: bytes
    ) -> None:
        self.reports, self.backlog, self.snapshots, self.pipeline = reports, backlog, snapshots, pipeline
        self.version = _version(pipeline)
        self.projection = Projection(pipeline.vocabulary, pipeline.ontology, patient_key)

    def prepare(self, report: Report) -> Prepared:
        case = self.pipeline.read(report.text)
        scopes = scopes_of(case, self.pipeline.vocabulary)
        reading = Reading.of(case, self.version, index_entries(scopes))
        return Prepared(report, reading, self.projection.quads(report, case, scopes))

    def catch_up(self, ready: Mapping[int, bytes] | None = None, *, wait: bool = True) -> list[Failure]:
        """Publishes every waiting change. `ready` has the quads of those tickets that the caller has at hand."""
        with writing_graph(), self.snapshots.turn(wait=wait) as place:
            lost, served = not self.snapshots.newest(), self.backlog.last_served()
            if not lost and self.backlog.last_issued() <= served:
                return []
            with self.snapshots.draft(place, empty=lost) as draft:
                failures = []
                if lost:
                    waiting = self.backlog.after(served)
                    failures = self.load(draft, [key for key in self.reports.ids() if key not in waiting], 1)
                return failures + self.finish(draft, served, ready)

    def finish(self, draft: Draft, since: int, ready: Mapping[int, bytes] | None = None) -> list[Failure]:
        """During a turn: brings a draft that shows the tickets up to `since` up to date, and publishes it."""
        ready, changed = ready or {}, self.backlog.after(since)
        for report_id in changed:
            _remove(draft, report_iri(report_id))
        _load(draft, (ready[ticket] for ticket in changed.values() if ticket in ready))
        failures = self.load(draft, [key for key, ticket in changed.items() if ticket not in ready], 1)
        if version_quad(self.version) not in draft.store:
            _remove(draft, ONTOLOGY_GRAPH)
            _load(draft, [ontology_quads(self.pipeline.vocabulary, self.version)])
        self.snapshots.publish(draft)
        self.backlog.mark_served(max(changed.values(), default=since))
        return failures

    def load(
        self, draft: Draft, ids: list[str], jobs: int | None, progress: Callable[[], None] = lambda: None
    ) -> list[Failure]:
        """Loads reports from the archive, and reads again those that another pipeline read."""
        failures: list[Failure] = []
        outcomes = each_report(self._from_archive, filter(None, map(self.reports.get, ids)), jobs)
        while batch := list(_counted(islice(outcomes, BATCH), progress)):
            failures += (outcome for outcome in batch if isinstance(outcome, Failure))
            restored = [outcome for outcome in batch if not isinstance(outcome, Failure)]
            if refreshed := [each.refreshed for each in restored if each.refreshed]:
                self.reports.refresh(refreshed)
            _load(draft, (each.quads for each in restored))
        return failures

    def _from_archive(self, stored: Stored) -> _Restored:
        if case := stored.reading.case_for(self.version):
            return _Restored(self.projection.quads(stored.report, case), None)
        prepared = self.prepare(stored.report)
        return _Restored(prepared.quads, stored._replace(reading=prepared.reading))


@contextmanager
def writing_graph() -> Iterator[None]:
    """Turns the store's errors into one that says what to do."""
    try:
        yield
    except BlockingIOError:
        raise
    except (OSError, RuntimeError) as error:
        DiskFull.raise_for("the graph", error)
        advice = "Nothing is lost: pathkg rebuild makes it again from the archive"
        raise WorkspaceError(f"the graph can't be written ({str(error)[:300]}). {advice}") from error


def _version(pipeline: Pipeline) -> str:
    """`EXTRACTOR-VOCABULARY`. The first part here also changes with the shape of a stored case or of its quads."""
    sources = (files("kg").joinpath(f"{module}.py").read_bytes() for module in _SHAPING + _SHAPING_INDEX)
    extractor = hashlib.sha256(pipeline.extractor_version.encode() + b"".join(sources)).hexdigest()[:12]
    return f"{extractor}-{pipeline.vocabulary_version}"


def _counted(items: Iterable[_Restored | Failure], progress: Callable[[], None]) -> Iterator[_Restored | Failure]:
    for item in items:
        progress()
        yield item


def _remove(draft: Draft, graph: str) -> None:
    if draft.store.contains_named_graph(NamedNode(graph)):
        draft.store.remove_graph(NamedNode(graph))


def _load(draft: Draft, quads: Iterable[bytes]) -> None:
    if data := b"".join(quads):
        draft.store.bulk_load(data, RdfFormat.N_QUADS, lenient=True)  # lenient: our own IRIs need no second check
