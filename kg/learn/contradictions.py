"""Feedback that can't all be right. The messages quote no report."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from kg.archive.label_models import Predicted
from kg.archive.labels import Mark
from kg.learn.feedback import Feedback


class Contradiction(NamedTuple):
    reports: tuple[str, ...]
    message: str


def contradictions(
    feedback: Feedback, predictions: Mapping[str, Predicted], text: Callable[[str], str]
) -> list[Contradiction]:
    found = (*_of_marks(feedback, text), *_of_twins(feedback, text), *_of_answers(feedback, predictions))
    return list(dict.fromkeys(found))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip(" .;,")


def _of_marks(feedback: Feedback, text: Callable[[str], str]) -> Iterator[Contradiction]:
    alike: dict[str, dict[tuple[str, bool], Mark]] = defaultdict(dict)
    for mark in feedback.marks:
        alike[_plain(text(mark.report)[mark.start : mark.end])].setdefault((mark.answer, mark.supports), mark)
        given = feedback.answers.get(mark.report)
        if mark.supports and given and given.answer != mark.answer:
            yield Contradiction((mark.report,), f"a span is marked {mark.answer}, but the answer is {given.answer}")
    for marks in alike.values():
        for one, other in combinations(marks.values(), 2):
            reports = tuple(dict.fromkeys((one.report, other.report)))
            if one.answer == other.answer:
                yield Contradiction(reports, f"the same words are both marked and rejected as {one.answer}")
            elif one.supports and other.supports:
                yield Contradiction(reports, f"the same words are marked both {one.answer} and {other.answer}")


def _of_twins(feedback: Feedback, text: Callable[[str], str]) -> Iterator[Contradiction]:
    alike: dict[str, dict[str, str]] = defaultdict(dict)
    for key, given in feedback.answers.items():
        alike[_plain(text(key))].setdefault(given.answer, key)
    for by_answer in alike.values():
        if len(by_answer) > 1:
            yield Contradiction(tuple(by_answer.values()), f"the same text is answered {' and '.join(by_answer)}")


def _of_answers(feedback: Feedback, predictions: Mapping[str, Predicted]) -> Iterator[Contradiction]:
    for key, given in feedback.answers.items():
        if given.outdated:
            yield Contradiction((key,), f"the report has changed since it was answered {given.answer}")
        if given.overruled:
            yield Contradiction((key,), f"{given.who} answered {given.answer}, and someone else {given.overruled}")
        # Sending people back to the sample's errors alone would flatter the scores.
        if not given.sample and key in predictions and predictions[key].doubted not in (None, given.answer):
            message = f"it is answered {given.answer}, but the other reviews point to {predictions[key].doubted}"
            yield Contradiction((key,), message)
