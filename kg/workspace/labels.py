"""`Workspace.labels`: naming a question, teaching it, and reading its answers."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kg.archive import Reports, Stored
from kg.archive.labels import (
    Answer,
    Definition,
    LabelError,
    Mark,
    Reach,
    Seed,
    Standing,
    UnknownLabel,
    checked_name,
    folded,
)
from kg.learn.contradictions import contradictions
from kg.learn.feedback import Feedback
from kg.learn.manifest import Manifest, images_in, manifest
from kg.learn.sample import Scores, scores
from kg.masking import MASK
from kg.readers import Failure, Source
from kg.readers.files import local
from kg.readers.keyed import read_keyed
from kg.workspace.labelling import Labelling
from kg.workspace.privacy import Privacy
from kg.workspace.visits import author, visit

if TYPE_CHECKING:
    from kg.learn.comparison import Compared
    from kg.learn.features import Document
    from kg.learn.fine_tuning import Contest, Stage
    from kg.learn.highlights import Highlight

ENCODER = "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext"
EPOCHS, FOLDS = 6, 5
QUEUES = ("auto", "teach", "sample")
_File = str | os.PathLike[str] | Source
_EVERY = 4  # in the queue `auto`, one review in so many is of the sample
_AHEAD = 25  # reports of the sample that may be skipped, or be with other reviewers
_LISTED, _TRIED = 50, 5
_MOST_WORDS, _LONGEST_PHRASE = 100, 200


class Taught(NamedTuple):
    """What became of a file of gold labels."""

    label: Label
    answers: dict[str, int]  # how many rows gave each
    skipped: int  # rows without an answer, or with a model's
    failures: list[Failure]


class Next(NamedTuple):
    id: str
    sample: bool


class Labels:
    def __init__(self, labelling: Labelling, privacy: Privacy) -> None:
        self._labelling, self._privacy, self._store = labelling, privacy, labelling.store

    def all(self) -> list[Label]:
        return list(map(self._label, self._store.all()))

    def get(self, name: str | int) -> Label:
        """By its name or its number."""
        if not (found := self._store.get(name) if isinstance(name, int) else self._store.find(name)):
            raise UnknownLabel("no label has this name")
        return self._label(found)

    def add(
        self, name: str, answers: Iterable[str] = ("yes", "no"), question: str = "", seeds: Iterable[Seed] = ()
    ) -> Label:
        label = self._label(self._store.add(name, answers, question, author(), declared=True))
        try:
            if seeds := list(seeds):
                label.seed(seeds)
        except BaseException:
            label.delete()
            raise
        return label

    def read_gold(self, name: str, gold: _File | Mapping[str, str], *, replace: bool = False) -> Taught:
        """Takes people's answers from a table or a mapping, and makes the label if need be. `train` comes next."""
        label, known = self._store.find(name), self._store.patients()
        given: dict[str, dict[str, str]] = {}
        failures, skipped = [], 0
        if isinstance(gold, Mapping):
            rows: Iterable[Any] = (
                (f"entry {at}", key, str(value), "") for at, (key, value) in enumerate(gold.items(), 1)
            )
        else:
            rows = read_keyed(_source(gold), ("label", name, "answer", "gold", "gold label", "class"))
        for row in rows:
            if isinstance(row, Failure):
                failures.append(row)
                continue
            place, key, answer, source = row
            if not answer or source == "silver":
                skipped += 1
                continue
            try:
                if key not in known:
                    raise LabelError("no report has this id")
                answer = label.answer(answer) if label and label.declared else checked_name(answer, "an answer")
                if (own := given.setdefault(key, {})) and folded(answer) not in own:
                    failures.append(Failure(place, "an earlier row gives this report another answer; neither is taken"))
                own.setdefault(folded(answer), answer)
            except LabelError as error:
                failures.append(Failure(place, str(error)))
        answers = {key: answer for key, own in given.items() if len(own) == 1 for answer in own.values()}
        if not answers:
            raise LabelError(f"no answer could be taken; {failures[0]}" if failures else "the gold file has no answers")
        spellings = [answer for answer, _ in Counter(answers.values()).most_common()]
        usual = {folded(answer): answer for answer in reversed(spellings)}
        answers = {key: usual[folded(answer)] for key, answer in answers.items()}
        label = label or self._store.add(name, sorted(usual.values()), "", author(), declared=False)
        self._store.give(label.number, answers, author(), replace=replace)
        visit().reports += answers
        return Taught(self.get(label.number), dict(Counter(answers.values()).most_common()), skipped, failures)

    def _label(self, definition: Definition) -> Label:
        return Label(definition, self._labelling, self._privacy)


class Label:
    """One question. Whatever teaches it also retrains it, unless a fine-tuned encoder makes its predictions."""

    def __init__(self, definition: Definition, labelling: Labelling, privacy: Privacy) -> None:
        self.number, self.name, self.owner = definition.number, definition.name, definition.owner
        self._labelling, self._privacy = labelling, privacy
        self._store, self._models, self._reports = labelling.store, labelling.models, Reports(labelling.database)

    @property
    def answers(self) -> tuple[str, ...]:
        return self._store.get(self.number).answers

    def seed(self, seeds: Iterable[Seed]) -> dict[str, int]:
        """Replaces the seeds. Gives the number of reports that those of each answer match."""
        label, teacher = self._store.get(self.number), self._labelling.teacher
        cleaned = [_checked_seed(seed, label) for seed in seeds]
        if visit().masked:  # or a name as a seed would pick out that person's reports
            cleaned = [seed._replace(words=tuple(filter(self._is_shown, seed.words))) for seed in cleaned]
        kept = [seed for seed in cleaned if seed.criteria or seed.words]
        matched: dict[str, set[str]] = {}
        for seed in kept:
            matched.setdefault(seed.answer, set()).update(teacher.matches(seed, teacher.corpus()[0]))
        self._store.set_seeds(self.number, kept)
        self._learn()
        return {answer: len(found) for answer, found in matched.items()}

    def next(self, queue: str = "auto", skip: Iterable[str] = ()) -> Next | None:
        """The most useful report to review; None when all are answered."""
        if queue not in QUEUES:
            raise LabelError(f"the queue is one of {', '.join(QUEUES)}")
        feedback, skipped = self._feedback(), set(skip)
        predictions = self._models.predictions(self.number)
        teach = [Next(key, False) for key in feedback.to_teach(predictions)]
        sample = [Next(key, True) for key in feedback.to_sample()[:_AHEAD]]
        lately = list(feedback.answers.values())[1 - _EVERY :]
        due = predictions and len(lately) == _EVERY - 1 and not any(each.sample for each in lately)
        order = {"teach": teach, "sample": sample, "auto": sample + teach if due else teach + sample}[queue]
        return next((each for each in order if each.id not in skipped), None)

    def review(self, report_id: str, *, sample: bool = False) -> dict[str, Any]:
        """A report with its prediction and the sentences behind it. One of the sample shows neither."""
        stored, document = self._read(report_id)
        feedback = self._feedback()
        given, marks = feedback.answers.get(report_id), [each for each in feedback.marks if each.report == report_id]
        sample = given.sample if given else sample and self._may_sample(feedback, report_id)
        predicted = None if sample else self._models.predictions(self.number).get(report_id)
        return {
            "id": report_id,
            "version": stored.version,
            "text": self._privacy.text(stored.report),
            "sample": sample,
            "answer": given and given.answer,
            "predicted": predicted and predicted.answer,
            "probability": predicted and predicted.probability,
            "sentences": [each._asdict() for each in document.sentences],
            "highlights": [] if sample else [each._asdict() for each in self._highlights(document, marks)],
            "marks": [each._asdict() for each in marks],
        }

    def answer(self, report_id: str, answer: str, *, sample: bool = False) -> None:
        """With `sample` it measures the model and never trains it; `next` says which reports are for that."""
        self._stored(report_id)
        feedback = self._feedback()
        if report_id in feedback.answers:
            sample = feedback.answers[report_id].sample
        elif sample and not self._may_sample(feedback, report_id):
            raise LabelError("this report is not next in the random sample")
        self._store.give(self.number, {report_id: feedback.label.answer(answer)}, author(), sample=sample)
        if not sample:
            self._learn()

    def retract(self, report_id: str) -> None:
        """Takes back a report's answer and marks."""
        self._stored(report_id)
        self._store.retract(self.number, report_id)
        self._learn()

    def mark(
        self, report_id: str, start: int, end: int, answer: str, *, reject: bool = False, version: int | None = None
    ) -> None:
        """Says that a span shows an answer, which an unanswered report then gets. With `reject`, that it doesn't."""
        from kg.learn.highlights import reach_of_rejection

        (stored, document), feedback = self._read(report_id), self._feedback()
        answer, reach = feedback.label.answer(answer), Reach.REPORT
        if version not in (None, stored.version):
            raise LabelError("the report has a new version; look at it again")
        if not 0 <= start < end <= len(stored.report.text) or not stored.report.text[start:end].strip():
            raise LabelError(f"a span is some words between the offsets 0 and {len(stored.report.text)}")
        if report_id in feedback.withheld:
            raise LabelError("this patient is in the random sample, which is never trained on")
        if reject:
            marks = [each for each in feedback.marks if each.report == report_id]
            others: list[Highlight | Mark] = [*self._highlights(document, marks), *(m for m in marks if m.supports)]
            reach = reach_of_rejection(document, start, end, [each for each in others if each.answer == answer])
        self._store.mark(self.number, Mark(report_id, stored.version, start, end, answer, not reject, reach, author()))
        if not reject and report_id not in feedback.answers:
            self._store.give(self.number, {report_id: answer}, author())
        self._learn()

    def unmark(self, number: int) -> None:
        visit().reports.append(self._store.unmark(self.number, number))
        self._learn()

    def train(self, *, jobs: int | None = 1, progress: Callable[[], None] = lambda: None) -> Scores:
        """Trains the linear model, in place of any encoder. Gives its cross-validated scores on the gold labels."""
        teacher = self._labelling.teacher
        teacher.corpus(jobs, progress)
        if not (trained := teacher.retrain(self.number)):
            raise LabelError("there is too little to learn from; give seeds, or reports with two different answers")
        gold, answers = self._feedback().gold, self.answers
        return scores(((gold[k], answers[p.argmax()]) for k, p in trained.held_out.items() if k in gold), answers)

    def fine_tune(
        self, encoder: str = "default", *, epochs: int = EPOCHS, pretrain: int = 0, stage: Stage | None = None
    ) -> Contest:
        """Labels every report with an encoder from the hub or a folder, after `pretrain` steps on the archive."""
        from kg.learn.fine_tuning import fine_tune, unwatched

        if not (1 <= epochs <= 100 and 0 <= pretrain <= 1_000_000):
            raise LabelError("epochs are 1 to 100, and steps of pretraining 0 to 1,000,000")
        database, teacher = self._labelling.database, self._labelling.teacher
        source = ENCODER if encoder == "default" else encoder
        return fine_tune(database, teacher, self.number, source, epochs, pretrain, stage or unwatched)

    def compare(self, folds: int = FOLDS) -> list[Compared]:
        from kg.learn.comparison import compare

        if not 2 <= folds <= 20:
            raise LabelError("folds are 2 to 20")
        feedback = self._feedback()
        texts = {key: self._text(key) for key in feedback.gold}
        return compare(feedback, self._labelling.teacher.corpus()[0], texts, folds)

    def export(self) -> list[Standing]:
        """A row for every report."""
        with self._labelling.database.reading():
            found = {each.id: each for each in self._store.standing(self.number)}
            ids = self._reports.ids()
        visit().reports += ids
        return [found.get(key) or Standing(key) for key in ids]

    def manifest(self, images: _File) -> Manifest:
        """`images` is a folder, or a table with the columns id and image."""
        with self._labelling.database.reading():
            feedback, labels = self._feedback(), {each.id: each for each in self._store.standing(self.number)}
        if not isinstance(images, Source) and Path(images).is_dir():
            pairs = list(images_in(Path(images), feedback.patients))
        else:
            rows = read_keyed(_source(images), ("image", "file", "path", "image path", "file name"))
            if failure := next((row for row in rows if isinstance(row, Failure)), None):
                raise LabelError(str(failure))
            pairs = [(row.id, row.value) for row in rows if not isinstance(row, Failure) and row.value]
        found = manifest(feedback, labels, pairs, self._privacy.codes("manifest").patient)
        visit().reports += (row.id for row in found.rows)
        return found

    def outline(self) -> dict[str, Any]:
        """The label and its counts, without a word of any report."""
        label, model, note = self._store.get(self.number), self._models.model(self.number), self._privacy.note
        counts = self._store.counts(self.number)
        trained = model and (model.weights or model.encoder)
        return {
            "number": label.number,
            "name": label.name,
            "question": note(label.question),
            "answers": list(label.answers),
            "owner": label.owner,
            "seeds": [
                {"answer": seed.answer, "criteria": seed.criteria, "words": list(map(note, seed.words))}
                for seed in label.seeds
            ],
            "model": {"version": model.version, "encoder": model.encoder, "time": model.time}
            if model and trained
            else None,
            "gold": {answer: counts.get((answer, "gold"), 0) for answer in label.answers},
            "silver": {answer: counts.get((answer, "silver"), 0) for answer in label.answers},
            "unlabelled": self._store.unlabelled(self.number),
        }

    def status(self) -> dict[str, Any]:
        """The outline, with the sample's scores, what the last training changed, and contradictory feedback."""
        feedback, predictions = self._feedback(), self._models.predictions(self.number)
        pairs = ((answer, predictions[key].answer) for key, answer in feedback.sample.items() if key in predictions)
        changed = {
            key: each
            for key, each in predictions.items()
            if each.earlier not in (None, each.answer) and key not in feedback.answers
        }
        # Opening the reserved ones from this list would take the hard cases out of the sample.
        listed = sorted(changed.keys() - feedback.reserved, key=lambda key: (-changed[key].probability, key))[:_LISTED]
        found = contradictions(feedback, predictions, self._text)
        latest = list(feedback.answers)[:-6:-1]
        visit().reports += (*listed, *latest, *(key for each in found[:_LISTED] for key in each.reports))
        return self.outline() | {
            "reviews": len(feedback.answers),
            "marks": len(feedback.marks),
            "latest": [
                {"id": key} | {name: getattr(feedback.answers[key], name) for name in Answer._fields[:3]}
                for key in latest
            ],
            "sample": {"reports": len(feedback.sample)} | scores(pairs, feedback.label.answers).as_json(),
            "changed": len(changed),
            "changes": [{"id": key, "from": changed[key].earlier, "to": changed[key].answer} for key in listed],
            "contradicted": len(found),
            "contradictions": [each._asdict() for each in found[:_LISTED]],
        }

    def delete(self) -> None:
        self._store.delete(self.number)

    def _learn(self) -> None:
        if not ((model := self._models.model(self.number)) and model.encoder):
            self._labelling.teacher.retrain(self.number)

    def _is_shown(self, phrase: str) -> bool:
        """Whether the reports that have a phrase mostly leave it unmasked, by the first few of them."""
        teacher, shown = self._labelling.teacher, []
        for key in sorted(teacher.matches(Seed("", words=(phrase,)), teacher.corpus()[0]))[:_TRIED]:
            text = self._privacy.text(self._stored(key).report)
            shown.append(all(MASK not in text[start:end] for start, end in teacher.places(phrase, key)))
        return 2 * sum(shown) > len(shown)

    def _feedback(self) -> Feedback:
        return Feedback.read(self._labelling.database, self.number)

    def _may_sample(self, feedback: Feedback, report_id: str) -> bool:
        return report_id in feedback.to_sample()[:_AHEAD]

    def _stored(self, report_id: str) -> Stored:
        if not (report_id.isprintable() and (stored := self._reports.get(report_id))):
            raise UnknownLabel("no report has this id")
        visit().reports.append(report_id)
        return stored

    def _read(self, report_id: str) -> tuple[Stored, Document]:
        return (stored := self._stored(report_id)), self._labelling.teacher.document_of(stored)

    def _text(self, report_id: str) -> str:
        return stored.report.text if (stored := self._reports.get(report_id)) else ""

    def _highlights(self, document: Document, marks: Sequence[Mark]) -> list[Highlight]:
        from kg.learn.highlights import highlights_of

        linear = self._labelling.teacher.linear(self._models.model(self.number))
        return highlights_of(document, linear, self.answers, marks) if linear else []

    def __repr__(self) -> str:
        return f"<Label {self.name!r}: {', '.join(self.answers)}>"


def export_rows(label: Label) -> list[Sequence[object]]:
    """With a header, and without the model's version."""
    return [row[:4] for row in (Standing._fields, *label.export())]


def _source(file: _File) -> Source:
    return file if isinstance(file, Source) else local(Path(file), once=True)


def _checked_seed(seed: Seed, label: Definition) -> Seed:
    given = (seed.words,) if isinstance(seed.words, str) else seed.words
    words = tuple(dict.fromkeys(filter(None, (" ".join(phrase.split()) for phrase in given))))
    if len(words) > _MOST_WORDS or not all(len(each) <= _LONGEST_PHRASE and each.isprintable() for each in words):
        raise LabelError(f"a seed has up to {_MOST_WORDS} words or phrases, of {_LONGEST_PHRASE} printable characters")
    return Seed(label.answer(seed.answer), " ".join(seed.criteria.split()), words)
