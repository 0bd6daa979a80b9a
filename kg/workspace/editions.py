"""The pipeline with the practice's edits, kept up to date with what any process has committed."""

import os
import threading
from collections.abc import Sequence
from typing import NamedTuple

from kg.archive import Database
from kg.archive.edits import Edit, Edits
from kg.knowledge.changes import Change
from kg.pipeline import Pipeline, default_pipeline
from kg.triples.clause import Engine

_Batches = tuple[tuple[Change, ...], ...]


class Edition(NamedTuple):
    revision: int
    edits: tuple[Edit, ...]  # those that stand
    pipeline: Pipeline


class Editions:
    def __init__(self, database: Database, base: Pipeline | None, engine: Engine | None = None) -> None:
        self.log = Edits(database)
        self._base, self._engine = base, engine
        self._process = os.getpid()
        self._loading = threading.Lock()
        self._current: Edition | None = None
        self._recent: dict[_Batches, Pipeline] = {}  # so that a preview's pipeline serves its edit, and an undo

    def current(self) -> Edition:
        """A forked worker, which must not touch the archive, has the edition of the moment of its birth."""
        edition = self._current
        if edition and (os.getpid() != self._process or edition.revision == self.log.revision()):
            return edition
        log = self.log.after()
        edits = tuple(edit for edit in log if edit.stands)
        edition = Edition(log[-1].number if log else 0, edits, self.pipeline([edit.changes for edit in edits]))
        self._current = edition
        return edition

    def pipeline(self, edits: Sequence[tuple[Change, ...]]) -> Pipeline:
        with self._loading:
            if self._engine and not self._base:
                self._base = Pipeline(engine=self._engine)
            if not edits:
                return self._base or default_pipeline()
            key = tuple(edits)
            found = self._recent.pop(key, None) or (self._base.edited(key) if self._base else Pipeline(edits=key))
            self._recent = dict([*self._recent.items(), (key, found)][-3:])
            return found
