"""Training a label on the archive, and applying its model to every report."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from itertools import batched
from typing import NamedTuple

import numpy as np

from kg.archive import Database, Reports, Stored
from kg.archive.index import Index
from kg.archive.label_models import Model, ModelStore, Prediction
from kg.archive.labels import Definition, LabelError, Seed
from kg.cohorts.criteria import CriteriaError, Per
from kg.cohorts.labels import parse_with_labels
from kg.cohorts.search import search
from kg.learn.corpus import Corpus
from kg.learn.features import Document, Family, Features, document_of, families
from kg.learn.feedback import Feedback
from kg.learn.lessons import examples_of
from kg.learn.linear import Floats, Linear
from kg.learn.training import Trained, train
from kg.model import Span
from kg.parallel import each_report
from kg.pipeline import Pipeline
from kg.readers import Failure

_DOUBTED = 0.95  # how sure a model must be of another answer than a person's, for that to be pointed out
_BATCH = 500


class _Featured(NamedTuple):
    id: str
    version: int
    features: bytes


class Teacher:
    def __init__(self, database: Database, pipeline: Callable[[], Pipeline], version: str) -> None:
        """`version` is that of the readings which the pipeline can take from the archive."""
        self._database, self._pipeline, self._version = database, pipeline, version
        self._reports, self._models, self._index = Reports(database), ModelStore(database), Index(database)
        self.recipe = hashlib.sha256(files("kg.learn").joinpath("features.py").read_bytes()).hexdigest()[:12]
        self._loading = threading.Lock()
        self._bags: dict[int, Features] = {}
        self._loaded: tuple[object, Corpus, dict[str, int]] | None = None
        self.document_of = lru_cache(maxsize=1000)(self._document_of)

    def document(self, report_id: str) -> Document | None:
        stored = self._reports.get(report_id)
        return self.document_of(stored) if stored else None

    def corpus(
        self, jobs: int | None = 1, progress: Callable[[], None] = lambda: None
    ) -> tuple[Corpus, dict[str, int]]:
        """With the version of each report. Features are made once, and kept in the archive."""
        with self._loading:
            listed = self._models.features_listed(self.recipe)
            if missing := [key for key, _, number in listed if number is None]:
                for _ in self._featured(missing, jobs):
                    progress()
                listed = self._models.features_listed(self.recipe)
            if not self._loaded or self._loaded[0] != listed:
                numbers = [number for *_, number in listed if number is not None]
                bags = {number: self._bags[number] for number in numbers if number in self._bags}
                new = self._models.features([number for number in numbers if number not in bags])
                self._bags = bags = bags | {number: np.frombuffer(data, "<u4") for number, data in new}
                there = [(key, version, bags[number]) for key, version, number in listed if number in bags]
                corpus = Corpus([each[0] for each in there], [each[2] for each in there])
                self._loaded = listed, corpus, {key: version for key, version, _ in there}
            return self._loaded[1:]

    def retrain(self, number: int, *, announce: bool = True) -> Trained | None:
        """None where there is too little to learn from. With `announce`, the graph gets a ticket."""
        while True:
            feedback = Feedback.read(self._database, number)
            label, (corpus, versions) = feedback.label, self.corpus()
            trained, found = None, []
            if examples := examples_of(feedback, corpus, self._seeded(label, corpus), self.document):
                rows = [corpus.row[key] for key in feedback.unreviewed if key in corpus.row]
                trained = train(examples, corpus, np.array(rows, int))
                doubts = {
                    key: label.answers[chances.argmax()]
                    for key, chances in trained.held_out.items()
                    if chances.max() > _DOUBTED
                }
                made = predictions(label, list(versions.items()), corpus.probabilities(trained.model))
                found = [each._replace(doubted=doubts[each.report]) if each.report in doubts else each for each in made]
            weights = trained.model.to_bytes() if trained else None
            if self._models.save_linear(label, self.recipe, weights, found, announce=announce):
                return trained

    def linear(self, model: Model | None) -> Linear | None:
        return Linear.from_bytes(model.weights) if model and model.weights and model.recipe == self.recipe else None

    def label_new(self, label: Definition, model: Model, ids: Sequence[str]) -> None:
        """Applies a label's model to reports that came after it."""
        if model.encoder:
            from kg.learn.fine_tuning import apply_encoder

            with suppress(LabelError):  # the extra is not installed here; criteria say how many reports lack a label
                reports = list(filter(None, map(self._reports.get, ids)))
                found = apply_encoder(label, self._models.encoder_files(label.number), reports)
                self._models.add_predictions(label.number, model.version, found)
        elif (linear := self.linear(model)) and (made := list(self._featured(ids, 1))):
            chances = np.array([linear.probabilities(np.frombuffer(each.features, "<u4")) for each in made])
            found = predictions(label, [each[:2] for each in made], chances)
            self._models.add_predictions(label.number, model.version, found)

    def matches(self, seed: Seed, corpus: Corpus) -> set[str]:
        found = set()
        if seed.criteria:
            criteria = parse_with_labels(seed.criteria, self._pipeline().vocabulary, self._index)
            found = search(self._index, criteria, Per.TUMOR).ids()
        for phrase in seed.words:
            found.update(corpus.ids[row] for row in corpus.having(self._asked_by(phrase)))
        return found

    def places(self, phrase: str, report_id: str) -> list[Span]:
        """Where a report has the words of a phrase."""
        if not (document := self.document(report_id)):
            return []
        own = np.isin(document.features, self._asked_by(phrase))
        return list(map(Span, document.starts[own].tolist(), document.ends[own].tolist()))

    def _asked_by(self, phrase: str) -> Features:
        bag = document_of(phrase, self._pipeline().read(phrase), self._pipeline()).bag()
        stated = bag[np.isin(families(bag), (Family.STATED_WORD, Family.BIGRAM))]
        return stated if len(stated) else bag[families(bag) == Family.WORD]

    def _seeded(self, label: Definition, corpus: Corpus) -> dict[str, set[str]]:
        seeded: dict[str, set[str]] = {}
        for seed in label.seeds:
            with suppress(CriteriaError):  # a term has left the vocabulary
                if seed.answer in label.answers and (found := self.matches(seed, corpus)):
                    seeded.setdefault(seed.answer, set()).update(found)
        return seeded

    def _featured(self, ids: Sequence[str], jobs: int | None) -> Iterator[_Featured]:
        """The features of reports, made and kept unless they are kept already."""
        kept = {each[0]: _Featured(*each) for each in self._models.features_of(self.recipe, ids)}
        yield from kept.values()
        self._pipeline()  # before workers are forked with it
        stored = filter(None, (self._reports.get(key) for key in ids if key not in kept))
        for batch in batched(each_report(self._features_of, stored, jobs), _BATCH, strict=False):
            made = [each for each in batch if not isinstance(each, Failure)]
            self._models.keep_features(self.recipe, made)
            yield from made

    def _features_of(self, stored: Stored) -> _Featured:
        return _Featured(stored.id, stored.version, self._document_of(stored).bag().astype("<u4").tobytes())

    def _document_of(self, stored: Stored) -> Document:
        pipeline, text = self._pipeline(), stored.report.text
        return document_of(text, stored.reading.case_for(self._version) or pipeline.read(text), pipeline)


def predictions(label: Definition, reports: Sequence[tuple[str, int]], chances: Floats) -> list[Prediction]:
    """`reports` are ids with their versions, one for each row. Only a person's label has the probability 1."""
    best, sure = chances.argmax(axis=1).tolist(), chances.max(axis=1).round(4).clip(max=0.9999).tolist()
    return [Prediction(*report, label.answers[at], p) for report, at, p in zip(reports, best, sure, strict=True)]
