"""Keeping labels in step with the reports, and the graph in step with the labels."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode, RdfFormat, Store

from kg.archive import Database
from kg.archive.label_models import ModelStore
from kg.archive.labels import Definition, LabelStore, UnknownLabel
from kg.graph.labels import label_graph, label_quads, quads_about, revision_quad, revisions
from kg.pipeline import Pipeline

if TYPE_CHECKING:
    from kg.learn.teacher import Teacher


class Labelling:
    """A workspace without labels never imports what learning needs."""

    def __init__(self, database: Database, pipeline: Callable[[], Pipeline], version: str) -> None:
        self.database, self._pipeline, self._version = database, pipeline, version
        self.store, self.models = LabelStore(database), ModelStore(database)

    @cached_property
    def teacher(self) -> Teacher:
        from kg.learn.teacher import Teacher

        return Teacher(self.database, self._pipeline, self._version)

    def bring_up_to_date(self, store: Store, changed: Collection[str]) -> None:
        """During a turn: labels the new reports, and makes a draft show the labels as they are now."""
        shown = revisions(store)
        for label in self.store.all():
            with suppress(UnknownLabel):  # deleted meanwhile, with a ticket of its own
                touched = {*changed, *self._complete(label)}
                self._project(store, label.number, shown.get(label_graph(label.number)), touched)
                shown.pop(label_graph(label.number), None)
        for graph in shown:
            store.remove_graph(NamedNode(graph))

    def expected(self) -> list[tuple[Definition, bytes]]:
        """Each label with what its graph should hold."""
        with self.database.reading():
            return [(label, self._quads(label)) for label in self.store.all()]

    def _complete(self, label: Definition) -> list[str]:
        """Retrains after an erasure, a crash or an upgrade. Gives the reports that may have got a label."""
        if not (model := self.models.model(label.number)):
            return []
        if not model.encoder and (model.taught != label.taught or model.recipe != self.teacher.recipe):
            self.teacher.retrain(label.number, announce=False)
        elif (model.weights or model.encoder) and (ids := self.models.unpredicted(label.number)):
            self.teacher.label_new(label, model, ids)
            return ids
        return []

    def _project(self, store: Store, number: int, shown: int | None, touched: Collection[str]) -> None:
        with self.database.reading():
            label = self.store.get(number)
            whole = shown != label.revision
            quads = (
                self._quads(label) if whole else label_quads(number, label.name, self.store.standing(number, touched))
            )
        if not whole:
            for quad in list(quads_about(store, label_graph(number), touched)):
                store.remove(quad)
        elif shown is not None:
            store.remove_graph(NamedNode(label_graph(number)))
        if quads:
            store.bulk_load(quads, RdfFormat.N_QUADS, lenient=True)

    def _quads(self, label: Definition) -> bytes:
        quads = label_quads(label.number, label.name, self.store.standing(label.number))
        return revision_quad(label.number, label.revision) + quads
