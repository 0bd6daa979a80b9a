"""The recogniser of a workspace: teaching it, and letting it feed the queue."""

import random
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from typing import TYPE_CHECKING, Any

from kg.archive import Database, Reports
from kg.archive.marks import Mark, Marks, Point
from kg.archive.phrases import Candidate
from kg.errors import RecogniserError
from kg.pipeline import Pipeline
from kg.recogniser import CATEGORIES, KINDS, NAMES
from kg.workspace.marking import as_task, checked
from kg.workspace.privacy import Privacy
from kg.workspace.visits import Refused, author, visit

if TYPE_CHECKING:
    from kg.recogniser.crf import Guess, Model
    from kg.recogniser.lessons import Marked, Sample, Teacher
    from kg.recogniser.sentences import Sentence
    from kg.workspace.queue import Queue

_LONGEST = 2000  # characters in a marked sentence
_SURE = 0.6  # the probability from which an entity is worth a curator's time
_NAMES = 3  # marked ones, before a model masks; from the rules alone it learns mostly their mistakes
_BATCH = 20  # reports


class Recogniser:
    def __init__(
        self, database: Database, pipeline: Callable[[], Pipeline], privacy: Privacy, queue: Callable[[], Queue]
    ) -> None:
        self._database, self._marks, self._reports = database, Marks(database), Reports(database)
        self._pipeline, self._privacy, self._queue = pipeline, privacy, queue
        self._teacher_of = lru_cache(1)(self._new_teacher)
        self._loaded: tuple[int, Model] | None = None
        self._sampled: tuple[int, Sample] | None = None  # for the model of that number
        self._training = threading.Lock()

    def status(self) -> dict[str, Any]:
        model, marks = self._marks.model(), self._marks.all()
        return {
            "trained": model is not None,
            "current": self.is_current(),
            "marked": sum(mark.entities is not None for mark in marks),
            "skipped": sum(mark.entities is None for mark in marks),
            "unread": len(self._marks.unread(model.number if model else 0)),
            "categories": CATEGORIES,
            "curve": [point._asdict() for point in self._marks.curve()],
        }

    def is_current(self) -> bool:
        """Whether there is a model, and it has learned from today's marks and vocabulary."""
        return (model := self._marks.model()) is not None and model.state == self._state()

    def train(self) -> Point:
        """Makes a new model from the vocabulary's matches and all marks."""
        from kg.recogniser.lessons import learn, measure

        with self._training:
            while True:
                state, marks, sample = self._state(), self._marked(), self._sample(len(self._marks.curve()))
                model, learned = learn(sample, marks)
                taught = [mark.sentence for mark in marks if mark.entities is not None and not mark.check]
                checks, found, seeded = measure(model, marks)
                scores = (*found, seeded.f1) if checks else (None, None, None, None)
                point = Point(0, "", len(taught), sum(len(each.words) for each in taught), checks, *scores)
                sources = {_version_of(sentence.document) for sentence in learned}
                masks = sum(e.category in NAMES for mark in marks for e in mark.entities or ()) >= _NAMES
                if saved := self._marks.save_model(model.pack(), state, masks, sources, point):
                    self._sampled = saved.number, sample
                    return saved

    def sentences(self, count: int = 10) -> list[dict[str, Any]]:
        """Those most worth marking, the best first, each with the entities that the model sees in it."""
        from kg.recogniser.lessons import offers

        if not self._marks.current():
            return []
        number, model = self._model()
        sample = self._sample_for(number)
        if not (chosen := offers(sample, model, self._marked(), count)):
            self._sampled = None  # reports may have come in since
        shown = lru_cache(None)(self._shown)
        return [
            as_task(*place, text, offer)
            for offer in chosen
            if (text := shown(*(place := _version_of(offer.sentence.document)))) is not None
        ]

    def mark(
        self,
        report: str,
        start: int,
        end: int,
        entities: Iterable[Sequence[Any]] | None,
        *,
        version: int | None = None,
        check: bool = False,
    ) -> None:
        """Notes all entities of a sentence, each as start, end and category. None skips the sentence."""
        from kg.recogniser.sentences import WORD

        version = version or self._current(report)
        text, shown = self._marks.text(report, version), self._shown(report, version)
        if text is None or shown is None:
            raise RecogniserError("there is no such report or version")
        if not 0 <= start < end <= min(len(text), start + _LONGEST) or not text[start:end].strip():
            raise RecogniserError(f"a sentence lies within the report's text and has 1 to {_LONGEST:,} characters")
        words = [word.span() for word in WORD.finditer(text, start, end)]
        hidden = tuple(word for word in words if shown[slice(*word)] != text[slice(*word)])
        labelled = None if entities is None else checked(entities, words, hidden)
        with self._database.transaction():
            self._withdraw(report, version, start, end)
            self._marks.add(Mark(report, version, start, end, labelled, hidden, check, author()))

    def unmark(self, report: str, start: int, end: int, *, version: int | None = None) -> None:
        with self._database.transaction():
            if not self._withdraw(report, version or self._current(report), start, end):
                raise RecogniserError("no sentence is marked there")
        visit().reports.append(report)

    def scan(self, limit: int | None = None, progress: Callable[[], None] = lambda: None) -> int:
        """Reads the reports that this model hasn't, for the queue and for masking. Returns how many are left."""
        number, model = self._model()
        unread, masks = self._marks.unread(number), self._masks()
        for batch in batched(unread[:limit], _BATCH, strict=False):
            stored = {_name(each.id, each.version): each for key, _ in batch if (each := self._reports.get(key))}
            names: dict[str, list[str]] = {name: [] for name in stored}
            phrases: dict[str, list[Candidate]] = {name: [] for name in stored}
            texts = {name: each.report.text for name, each in stored.items()}
            for sentence, guess in self._teacher().read(model, list(texts.items())):
                start, end = sentence.span(guess.entity)
                phrase, category = texts[sentence.document][start:end], guess.entity.category
                if masks and _is_name(sentence, guess):
                    names[sentence.document].append(phrase)
                elif category not in NAMES and _is_news(sentence, guess):
                    kind = category if category in KINDS else "feature"
                    phrases[sentence.document].append(Candidate(start, end, kind, guess.probability))
            self._queue().offer_many("recogniser", ((each.report, phrases[name]) for name, each in stored.items()))
            self._marks.save_names(number, ((*_version_of(name), sorted({*found})) for name, found in names.items()))
            for _ in batch:
                progress()
        return len(unread) - len(unread[:limit])

    def recognise(self, text: str) -> list[dict[str, Any]]:
        """The entities of any text."""
        shown = self._privacy.given(text)
        return [
            {"start": start, "end": end, "text": shown[start:end], "category": guess.entity.category}
            | {"probability": round(min(guess.probability, 1), 3)}
            for sentence, guess in self._teacher().read(self._model()[1], [("", text)])
            for start, end in [sentence.span(guess.entity)]
        ]

    def names(self, report: str, text: str) -> set[str]:
        """What is to be masked in a report beyond the rules. Without a model this costs two look-ups."""
        names, is_read = self._marks.names(report)
        if not is_read and self._masks():
            found = self._teacher().read(self._model()[1], [("", text)])
            names.update(text[slice(*each.span(guess.entity))] for each, guess in found if _is_name(each, guess))
        return names

    def _masks(self) -> bool:
        return bool((model := self._marks.model()) and model.masks)

    def _withdraw(self, report: str, version: int, start: int, end: int) -> bool:
        old = [m for m in self._marks.all(report) if m.version == version and m.start < end and start < m.end]
        for mark in old:
            # Taking a name's mark away would show the name.
            if visit().masked and mark.who != author() and any(e.category in NAMES for e in mark.entities or ()):
                raise Refused(f"{mark.who or 'an admin'} has marked a name here; only they or an admin can change it")
            self._marks.remove(mark)
        return bool(old)

    def _current(self, report: str) -> int:
        return stored.version if (stored := self._reports.get(report)) else 0

    def _shown(self, report: str, version: int) -> str | None:
        found = [each for each in self._reports.history(report) if each.version == version]
        if (stored := self._reports.get(report)) and stored.version == version:
            return self._privacy.text(stored.report)
        return str(self._privacy.record(report, found[0]._asdict())["text"]) if found and stored else None

    def _state(self) -> str:
        return f"{self._marks.state()}-{self._pipeline().vocabulary_version}"

    def _model(self) -> tuple[int, Model]:
        """Trains one where there is none."""
        from kg.recogniser.crf import Model

        loaded = self._loaded
        while not (loaded and (stored := self._marks.model()) and stored.number == loaded[0]):
            if packed := self._marks.weights():
                self._loaded = loaded = packed[0], Model.unpack(packed[1])
            else:
                self.train()
        return loaded

    def _teacher(self) -> Teacher:
        return self._teacher_of(self._pipeline())

    def _new_teacher(self, pipeline: Pipeline) -> Teacher:
        from kg.recogniser.lessons import Teacher

        return Teacher(pipeline.knowledge, lambda: self._privacy.masker.tagger)

    def _sample_for(self, model: int) -> Sample:
        """The one that the model was trained with, unless a report in it has changed or gone."""
        if (kept := self._sampled) and kept[0] == model:
            if {_version_of(each.document) for each in kept[1].pool.sentences} <= set(self._marks.current()):
                return kept[1]
        self._sampled = model, (sample := self._sample(model - 1))
        return sample

    def _sample(self, seed: int) -> Sample:
        def texts() -> Iterator[tuple[str, str]]:
            for place in random.Random(seed).sample(current, len(current)):
                yield _name(*place), self._marks.text(*place) or ""

        current = self._marks.current()
        return self._teacher().sample(texts(), seed)

    def _marked(self) -> list[Marked]:
        teacher = self._teacher()
        return [
            teacher.marked(text, _name(report, version), (start, end), entities, hidden, check)
            for report, version, start, end, entities, hidden, check, _ in self._marks.all()
            if (text := self._marks.text(report, version))
        ]


def _name(report: str, version: int) -> str:
    return f"{version} {report}"


def _version_of(name: str) -> tuple[str, int]:
    version, _, report = name.partition(" ")
    return report, int(version)


def _is_name(sentence: Sentence, guess: Guess) -> bool:
    """A guess never hides a term, which may be a finding's evidence."""
    first, stop, category = guess.entity
    words = sentence.words[first:stop]
    is_wordy = any(len(word.text) > 2 and word.text.isalpha() for word in words)
    return category in NAMES and guess.probability >= _SURE and is_wordy and not any(word.term for word in words)


def _is_news(sentence: Sentence, guess: Guess) -> bool:
    """Whether it has a word that is in no term, and is more than a sign or two small letters."""
    new = (word.text for word in sentence.words[slice(*guess.entity[:2])] if not word.term)
    return guess.probability >= _SURE and any(len(text) > 2 or (len(text) == 2 and text.isupper()) for text in new)
