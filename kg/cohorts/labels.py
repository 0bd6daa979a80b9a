"""The form `label NAME = ANSWER`. With `gold` before it, only a person's answer counts."""

import re
from dataclasses import replace

from kg.archive.index import Index
from kg.archive.labels import SURE, LabelError, LabelStore, Standing, folded
from kg.cohorts.criteria import Criteria, CriteriaError, Criterion, leaves, replaced
from kg.cohorts.evidence import Evidence
from kg.cohorts.parser import parse
from kg.knowledge.vocabulary import Vocabulary

_PLAIN = re.compile(r"(?!(?:and|or|not|but)\Z)[\w.+-]+", re.IGNORECASE)


def parse_with_labels(text: str, vocabulary: Vocabulary, index: Index) -> Criteria:
    """`parse` knows no workspace. This also looks up the labels that the criteria name."""
    criteria = parse(text, vocabulary)
    for criterion, _ in list(leaves(criteria)):
        if criterion.label:
            criteria = replaced(criteria, criterion, _looked_up(criterion, LabelStore(index.database)))
    return criteria


def label_evidence(criteria: Criteria, report_id: str, index: Index) -> list[Evidence]:
    """For each label that a hit rests on, where it comes from."""
    found, store = [], LabelStore(index.database)
    for criterion, wanted in leaves(criteria):
        if criterion.label and (label := store.find(criterion.label.name)):
            [own] = store.standing(label.number, [report_id]) or [Standing(report_id)]
            named = own.label and folded(own.label) in (folded(str(value)) for value in criterion.values)
            counts = own.source == "gold" or (own.source and not criterion.label.gold)
            if wanted == bool(counts and bool(named) == (criterion.label.sign == "=")):
                doubt = "the model is not sure" if counts and (own.probability or 0) < SURE else None
                found.append(Evidence("not " * (not wanted) + criterion.text, wanted, (), doubt, note=_origin(own)))
    return found


def _origin(own: Standing) -> str:
    if own.source == "silver":
        return f"Predicted, and no finding: {own.label}, with probability {own.probability} by model {own.model}."
    return f"A person answered {own.label}." if own.source else "The report has no such label yet."


def label_criterion(name: str, answer: str) -> str:
    return "label {} = {}".format(*(each if _PLAIN.fullmatch(each) else f'"{each}"' for each in (name, answer)))


def _looked_up(criterion: Criterion, store: LabelStore) -> Criterion:
    assert criterion.label
    typed, sign, gold = criterion.label
    if not (label := store.find(typed)):
        known = ", ".join(each.name for each in store.all()[:20])
        raise CriteriaError(
            f"no label is called {typed!r}; " + (f"there are {known}" if known else "there is none yet")
        )
    try:
        named = label.answer(str(criterion.values[0]))
    except LabelError as error:
        raise CriteriaError(str(error)) from None
    answers = tuple(each for each in label.answers if (folded(each) == folded(named)) == (sign == "="))
    whose = "by a person" if gold else "by a person, or else predicted"
    if not gold and (lacking := store.unlabelled(label.number)):
        whose += f"; {lacking:,} {'report has' if lacking == 1 else 'reports have'} no label yet"
    words = f"the label {label.name} is {' or '.join(answers)} ({whose})"
    return replace(criterion, words=words, values=answers, label=criterion.label._replace(name=label.name, sign="="))
