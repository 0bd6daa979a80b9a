"""The sentences behind a prediction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kg.archive.labels import Mark, Reach
from kg.learn.features import Document
from kg.learn.linear import Linear

_CLEAR, _FAINT = 1.0, 0.25  # log odds; the fainter bound is for the predicted answer's best sentence
_MOST = 3  # for each answer


class Highlight(NamedTuple):
    start: int
    end: int
    answer: str
    weight: float  # the log odds that the sentence adds to this answer, over the next best


def highlights_of(document: Document, model: Linear, answers: Sequence[str], marks: Sequence[Mark]) -> list[Highlight]:
    """In the order of the text, without those that a person has rejected."""
    predicted = answers[int(model.probabilities(document.bag()).argmax())]
    rejected = [mark for mark in marks if not mark.supports]
    chosen: dict[str, list[Highlight]] = {answer: [] for answer in answers}
    for each in sorted(_weighed(document, model, answers), key=lambda each: -each.weight):
        own = chosen[each.answer]
        if len(own) < _MOST and each.weight > (_FAINT if each.answer == predicted and not own else _CLEAR):
            own.append(each)
    return sorted(
        each
        for own in chosen.values()
        for each in own
        if not any(mark.answer == each.answer and _overlap(mark, each.start, each.end) for mark in rejected)
    )


def reach_of_rejection(document: Document, start: int, end: int, others: Sequence[Highlight | Mark]) -> Reach:
    """A rejection also holds for the section, and for the report, where nothing else there speaks for the answer."""
    sentence, section = document.around(start, end)
    left = [each for each in others if not _overlap(each, *sentence)]
    if not left:
        return Reach.REPORT
    return Reach.SENTENCE if any(_overlap(each, *section) for each in left) else Reach.SECTION


def _overlap(stretch: Highlight | Mark, start: int, end: int) -> bool:
    return stretch.start < end and stretch.end > start


def _weighed(document: Document, model: Linear, answers: Sequence[str]) -> Iterator[Highlight]:
    used = np.isin(document.features, model.features) & (document.starts >= 0)
    places = np.searchsorted([each.start for each in document.sentences], document.starts[used], "right") - 1
    features = document.features[used]
    for place in np.unique(places[places >= 0]):
        evidence = model.evidence(np.unique(features[places == place]))
        second, best = np.argsort(evidence)[-2:]
        start, end, _ = document.sentences[place]
        yield Highlight(start, end, answers[best], round(float(evidence[best] - evidence[second]), 2))
