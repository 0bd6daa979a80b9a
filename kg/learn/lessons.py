"""Answers, marks and seeds as examples to train on."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from kg.archive.labels import Mark, Reach
from kg.learn.corpus import Corpus
from kg.learn.features import Document
from kg.learn.feedback import Feedback
from kg.learn.training import FOLDS, Example

_SILENT = -2.0  # the score of a stretch of text before its features count: most say nothing of the question
_SECTION = 0.5  # a section's weight beside its sentence's
_GUESSES, _GUESS_WORTH = 60, 8  # for each answer, so many guessed reports count as so many reviews
_GUESSES_END = 100  # reviews, by which guesses have faded away


def folds_of(gold: Mapping[str, str], patients: Mapping[str, str], folds: int = FOLDS) -> dict[str, int]:
    """Each patient's fold. They are dealt out answer by answer, so that a rare one is in as many folds as can be."""
    dealt: dict[str, int] = {}
    for key in sorted(gold, key=lambda key: (gold[key], random.Random(key).random())):
        dealt.setdefault(patients[key], len(dealt) % folds)
    return dealt


def gold_examples(
    gold: Mapping[str, str], answers: Sequence[str], patients: Mapping[str, str], corpus: Corpus
) -> list[Example]:
    folds = folds_of(gold, patients)
    return [
        Example(corpus.bags[corpus.row[key]], _only([answer], answers), fold=folds[patients[key]], gold=key)
        for key, answer in gold.items()
        if key in corpus.row
    ]


def examples_of(
    feedback: Feedback, corpus: Corpus, seeded: Mapping[str, set[str]], document: Callable[[str], Document | None]
) -> list[Example]:
    """`seeded` has the reports that each answer's seeds match. Empty until two answers have an example."""
    answers, folds = feedback.label.answers, folds_of(feedback.gold, feedback.patients)
    examples = gold_examples(feedback.gold, answers, feedback.patients, corpus)
    marks = [mark for mark in feedback.marks if mark.report not in feedback.withheld]
    for mark in marks:
        if found := document(mark.report):
            fold = folds.get(feedback.patients[mark.report], -1)
            taught = _mark_examples(mark, found, answers, mark.report in feedback.gold)
            examples += (each._replace(fold=fold) for each in taught)
    if len(given := set(feedback.gold.values())) == 1 and not seeded and any(mark.supports for mark in marks):
        seeded = dict.fromkeys(given, set())  # the first marked span is set against reports at random
    if seeded and (fading := 1 - len(feedback.gold) / _GUESSES_END) > 0:
        examples += _guesses(seeded, answers, [key for key in feedback.unreviewed if key in corpus.row], corpus, fading)
    shown = {at for each in examples if not each.offsets for at, target in enumerate(each.targets) if target > 0}
    return examples if len(shown) > 1 else []


def _only(chosen: Sequence[str], answers: Sequence[str]) -> tuple[float, ...]:
    return tuple((answer in chosen) / len(chosen) for answer in answers)


def _mark_examples(mark: Mark, document: Document, answers: Sequence[str], answered: bool) -> Iterator[Example]:
    """The span, its sentences and their sections must each speak for the answer by themselves, or none of them."""
    two = len(answers) == 2  # then what is against one answer is for the other
    other = 0.0 if mark.supports else 1.0 if two else math.nan
    targets = tuple(float(mark.supports) if answer == mark.answer else other for answer in answers)
    offsets = tuple(-_SILENT if two and answer != mark.answer else _SILENT for answer in answers)
    sentence, section = document.around(mark.start, mark.end)
    stretches = {} if mark.reach is Reach.SENTENCE else {tuple(section): _SECTION}
    stretches |= {(mark.start, mark.end): 1.0, tuple(sentence): 1.0}
    for (start, end), weight in stretches.items():
        yield Example(document.within(start, end), targets, weight, offsets)
    if mark.reach is Reach.REPORT and not answered:
        yield Example(document.bag(), targets)


def _guesses(
    seeded: Mapping[str, set[str]], answers: Sequence[str], ids: Sequence[str], corpus: Corpus, weight: float
) -> Iterator[Example]:
    """A report that one answer's seeds match has that answer, and one that no seed matches has any of the others."""

    def some(keys: Iterable[str], chosen: Sequence[str]) -> Iterator[Example]:
        drawn = random.Random(0).sample(every := list(keys), min(len(every), _GUESSES))
        for key in drawn:
            yield Example(
                corpus.bags[corpus.row[key]], _only(chosen, answers), weight * min(1, _GUESS_WORTH / len(drawn))
            )

    matching = {key: [answer for answer, found in seeded.items() if key in found] for key in ids}
    for answer in seeded:
        yield from some((key for key in ids if matching[key] == [answer]), [answer])
    if rest := [answer for answer in answers if answer not in seeded]:
        yield from some((key for key in ids if not matching[key]), rest)
