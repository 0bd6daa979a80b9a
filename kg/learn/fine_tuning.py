"""Silver labels from a fine-tuned encoder, as in Nowak et al., with the linear model's score beside its own."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kg.archive import Database, Reports, Stored
from kg.archive.label_models import ModelStore, Prediction
from kg.archive.labels import Definition, LabelError
from kg.learn.feedback import Feedback
from kg.learn.lessons import folds_of
from kg.learn.sample import Scores, scores
from kg.learn.teacher import Teacher, predictions
from kg.learn.training import calibration

if TYPE_CHECKING:
    from kg.learn.encoder import Encoder

Stage = Callable[[str, int], AbstractContextManager[Callable[[], None]]]  # a progress bar, from its title and length
_LEAST = 10  # answers


class Contest(NamedTuple):
    """Both models on the fifth of the gold patients that neither was trained on."""

    encoder: Scores
    linear: Scores


def unwatched(*_: object) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def fine_tune(
    database: Database, teacher: Teacher, number: int, source: str, epochs: int, pretrain: int, stage: Stage = unwatched
) -> Contest:
    """`pretrain` is the number of steps of masked-language training."""
    kind, feedback = _encoder(), Feedback.read(database, number)
    from kg.learn.encoder import steps_of

    label, gold, reports = feedback.label, feedback.gold, Reports(database)
    stored = {each.id: each for each in filter(None, map(reports.get, feedback.patients))}
    folds = folds_of(gold, feedback.patients)
    held = [key for key in gold if key in stored and not folds[feedback.patients[key]]]
    taught = [key for key in gold if key in stored and folds[feedback.patients[key]]]
    if len(gold) < _LEAST or len({gold[key] for key in taught}) < 2:
        raise LabelError(f"an encoder needs at least {_LEAST} answered reports, of several patients and answers")

    def texts(ids: Sequence[str]) -> list[str]:
        return [stored[key].report.text for key in ids]

    archive = [key for key in stored if key not in feedback.reserved] if pretrain else []
    with stage("Reading the archive", pretrain) as progress:
        encoder = kind.pretrained(source, len(label.answers), texts(archive or taught), pretrain, progress)
    with stage("Fine-tuning", steps_of(len(taught), epochs)) as progress:
        encoder.fit(texts(taught), [label.answers.index(gold[key]) for key in taught], epochs, progress)
    slope, shift = calibration(
        found := encoder.scores(texts(held)), np.array([label.answers.index(gold[k]) for k in held])
    )
    encoder.slope, encoder.shift = slope, shift.tolist()
    with stage("Labelling", len(stored)) as progress:
        made = _predicted(label, encoder, list(stored.values()), progress)

    linear = teacher.retrain(number)
    read = {key: stored[key].version for key in (*archive, *held, *taught)}
    ModelStore(database).save_encoder(number, source, encoder.files(), read, made)
    by_linear = [(gold[key], linear.held_out[key]) for key in held if linear and key in linear.held_out]
    by_encoder = list(zip((gold[key] for key in held), found, strict=True))
    return Contest._make(
        scores(((truth, label.answers[row.argmax()]) for truth, row in rows), label.answers)
        for rows in (by_encoder, by_linear)
    )


def apply_encoder(label: Definition, files: Mapping[str, bytes], reports: Sequence[Stored]) -> list[Prediction]:
    return _predicted(label, _encoder().from_files(files), reports, lambda: None) if files else []


def _predicted(
    label: Definition, encoder: Encoder, reports: Sequence[Stored], progress: Callable[[], None]
) -> list[Prediction]:
    chances = encoder.probabilities([each.report.text for each in reports], progress)
    return predictions(label, [(each.id, each.version) for each in reports], chances)


def _encoder() -> type[Encoder]:
    try:
        from kg.learn.encoder import Encoder
    except ModuleNotFoundError as error:
        advice = "in PathKG's folder, run: pip install '.[transformers]'"
        raise LabelError(f"an encoder needs {error.name}; {advice}") from error
    return Encoder
