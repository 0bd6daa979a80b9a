"""Keeping the graph in step with the archive.

A change is committed to the archive with a ticket, which counts as served only after a snapshot shows the
change. Each writer serves all waiting tickets, which batches concurrent writes and finishes what a crash left.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import NamedTuple

from pyoxigraph import NamedNode, RdfFormat, parse

from kg.archive import Backlog, DiskFull, Reading, Reports, Stored, WorkspaceError
from kg.archive.corrections import Corrections
from kg.archive.phrases import keyed
from kg.cohorts.search import index_entries
from kg.curation.candidates import candidates, labels_in
from kg.curation.corrections import Placed, corrected_case, place
from kg.graph.names import ONTOLOGY_GRAPH, report_iri
from kg.graph.projection import Projection
from kg.graph.results import scopes_of
from kg.graph.schema import changed_quads, ontology_quads, version_quad
from kg.graph.snapshots import Draft, Snapshots
from kg.model import Case, Report
from kg.parallel import each_report
from kg.pipeline import Pipeline
from kg.readers import Failure
from kg.workspace.batches import write_in_batches
from kg.workspace.editions import Edition, Editions
from kg.workspace.labelling import Labelling

_SHAPING = ("model", "graph/names", "graph/projection", "graph/results", "graph/schema", "graph/statements")
_SHAPING_INDEX = ("cohorts/search", "curation/candidates", "curation/corrections")


class Prepared(NamedTuple):
    """A report with all that the archive and the store need of it."""

    report: Report
    reading: Reading
    quads: bytes


class Due(NamedTuple):
    """A stored report with all that a worker process needs to read it."""

    stored: Stored
    corrections: Sequence[Placed]

    @property
    def id(self) -> str:
        return self.stored.id


class _Restored(NamedTuple):
    quads: bytes
    refreshed: Stored | None  # where the archive's reading was stale


class Projector:
    def __init__(
        self,
        reports: Reports,
        backlog: Backlog,
        snapshots: Snapshots,
        editions: Editions,
        corrections: Corrections,
        patient_key: bytes,
    ) -> None:
        self.reports, self.backlog, self.snapshots = reports, backlog, snapshots
        self.editions, self.corrections, self._patient_key = editions, corrections, patient_key
        self._shown = editions.current()  # the edition that the ontology's graph is likely to show
        self.version = _version(self._shown.pipeline)
        self.labelling = Labelling(backlog.database, lambda: editions.current().pipeline, self.version)

    @property
    def pipeline(self) -> Pipeline:
        return self.editions.current().pipeline

    @property
    def projection(self) -> Projection:
        return self.projection_of(self.pipeline)

    def projection_of(self, pipeline: Pipeline) -> Projection:
        return Projection(pipeline.vocabulary, pipeline.ontology, self._patient_key)

    def version_of(self, edition: Edition) -> str:
        """With the number of the last edit. Readings go without it, as an edit leaves most of them right."""
        return f"{self.version}+{edition.revision}" if edition.revision else self.version

    def prepare(self, report: Report) -> Prepared:
        """Without corrections: the archive notices that, and leaves such a report to `load`."""
        return self.read(report, (), self.editions.current())

    def read(self, report: Report, corrections: Sequence[Placed], edition: Edition) -> Prepared:
        pipeline = edition.pipeline
        passage, outline = pipeline.outline(report.text)
        sentences = list(outline)
        case = corrected_case(pipeline.extract_outlined(passage, sentences), corrections, pipeline.knowledge)
        scopes = scopes_of(case, pipeline.vocabulary)
        reading = Reading.of(case, self.version, index_entries(scopes))._replace(
            revision=edition.revision,
            corrections=tuple(each.correction.number for each in corrections),
            labels=sorted(labels_in(case)),
            phrases=keyed(report.text, candidates(passage, sentences, case, pipeline)),
        )
        return Prepared(report, reading, self.projection_of(pipeline).quads(report, case, scopes))

    def due(self, stored: Stored, pipeline: Pipeline | None = None) -> Due:
        own = self.corrections.of(stored.id)
        if not own:
            return Due(stored, ())
        text, vocabulary = stored.report.text, (pipeline or self.pipeline).vocabulary
        return Due(stored, [place(each, self.corrections.text(each), text, vocabulary) for each in own])

    def case(self, stored: Stored) -> Case:
        """As the archive has it, or read again where that is stale."""
        return stored.reading.case_for(self.version) or self.reread(stored, self.due(stored).corrections)

    def reread(self, stored: Stored, corrections: Sequence[Placed]) -> Case:
        pipeline = self.pipeline
        return corrected_case(pipeline.extract(stored.report.text), corrections, pipeline.knowledge)

    def remember(self, edition: Edition) -> None:
        """Knowing what the ontology's graph shows now lets the next writer change only what differs."""
        self._shown = edition

    def catch_up(
        self, ready: Mapping[int, bytes] | None = None, *, wait: bool = True, jobs: int | None = 1
    ) -> list[Failure]:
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
                return failures + self.finish(draft, served, ready, jobs)

    def finish(
        self, draft: Draft, since: int, ready: Mapping[int, bytes] | None = None, jobs: int | None = 1
    ) -> list[Failure]:
        """During a turn: brings a draft that shows the tickets up to `since` up to date, and publishes it."""
        ready, changed = ready or {}, self.backlog.after(since)
        _load(draft, [_lacking(draft, report_iri(key), ready.get(ticket, b"")) for key, ticket in changed.items()])
        failures = self.load(draft, [key for key, ticket in changed.items() if ticket not in ready], jobs)
        self._show_knowledge(draft)
        self.labelling.bring_up_to_date(draft.store, changed)
        self.snapshots.publish(draft)
        self.backlog.mark_served(max(changed.values(), default=since))
        return failures

    def _show_knowledge(self, draft: Draft) -> None:
        old, new = self._shown, self.editions.current()
        versions = self.version_of(old), self.version_of(new)
        if version_quad(versions[1]) in draft.store:
            pass
        elif version_quad(versions[0]) in draft.store:
            gone, come = changed_quads(old.pipeline.knowledge, new.pipeline.knowledge, *versions)
            for quad in parse(gone, RdfFormat.N_QUADS, lenient=True):
                draft.store.remove(quad)
            _load(draft, [come])
        else:
            _remove(draft, ONTOLOGY_GRAPH)
            _load(draft, [ontology_quads(new.pipeline.knowledge, versions[1])])
        self._shown = new

    def load(
        self, draft: Draft, ids: list[str], jobs: int | None, progress: Callable[[], None] = lambda: None
    ) -> list[Failure]:
        """Loads reports from the archive, and reads again those that another pipeline read."""

        def write(batch: list[_Restored]) -> None:
            if refreshed := [each.refreshed for each in batch if each.refreshed]:
                self.reports.refresh(refreshed)
            _load(draft, (each.quads for each in batch))

        jobs = self.editions.current().pipeline.jobs(jobs)  # before workers are forked with it
        outcomes = each_report(self._from_archive, map(self.due, filter(None, map(self.reports.get, ids))), jobs)
        return write_in_batches(outcomes, write, progress)

    def _from_archive(self, due: Due) -> _Restored:
        stored = due.stored
        if not due.corrections and (case := stored.reading.case_for(self.version)):
            return _Restored(self.projection.quads(stored.report, case), None)
        prepared = self.read(stored.report, due.corrections, self.editions.current())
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


def _remove(draft: Draft, graph: str) -> None:
    if draft.store.contains_named_graph(NamedNode(graph)):
        draft.store.remove_graph(NamedNode(graph))


def _lacking(draft: Draft, graph: str, quads: bytes) -> bytes:
    """Takes out of a graph what is not among these quads, and gives those that it then lacks."""
    store, name = draft.store, NamedNode(graph)
    if quads and store.contains_named_graph(name):
        old, new = (
            set(store.quads_for_pattern(None, None, None, name)),
            set(parse(quads, RdfFormat.N_QUADS, lenient=True)),
        )
        if len(gone := old - new) < len(old) // 4:  # one by one costs more than a whole graph does, quad for quad
            for quad in gone:
                store.remove(quad)
            return "".join(f"{quad} .\n" for quad in new - old).encode()
    _remove(draft, graph)
    return quads


def _load(draft: Draft, quads: Iterable[bytes]) -> None:
    if data := b"".join(quads):
        draft.store.bulk_load(data, RdfFormat.N_QUADS, lenient=True)  # lenient: our own IRIs need no second check
