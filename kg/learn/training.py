"""From examples to a calibrated linear model.

With 200 examples and a million features, the prior is the model. For each answer, a logistic regression gives every
feature room in proportion to a high power of its information on that answer. So the few telling features take
nearly all the weight, and share it where the examples can't tell them apart.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, xlogy
from threadpoolctl import ThreadpoolController

from kg.learn.corpus import Corpus, Matrix, inverted
from kg.learn.features import Family, Features, Integers, families
from kg.learn.linear import Floats, Linear, softmax

FOLDS = 5
_KEPT = 120  # features for each answer
_POWER = 3.5
_ROOM = 50  # the variance of the prior, over all features together
_TRUST = {
    Family.WORD: 0.8, Family.BIGRAM: 0.7, Family.STATED_WORD: 1.0, Family.STATED_STEM: 1.0, Family.STATED_PAIR: 0.8,
    Family.FINDING: 1.0, Family.FIELD: 1.1, Family.FIELD_AT_SITE: 0.8,
}  # fmt: skip
_FIRM_SLOPE, _FIRM_SHIFT = 4, 40  # the precisions of the calibration's priors
_FEW = 40  # examples; with more, a feature must be in two of them
_SURE, _MOST_SILVER, _LEAST_SILVER, _LEAST_UNSURE = 0.7, 1500, 200, 50
_SILVER_KEPT, _SILVER_ROOM, _SILVER_SCALE = 150, 300, 0.1


class Example(NamedTuple):
    features: Features
    targets: tuple[float, ...]  # for each answer 1, 0, or NaN where nothing is said of it
    weight: float = 1.0
    offsets: tuple[float, ...] = ()  # for a stretch of a report, each answer's score in place of the model's bias
    fold: int = -1  # of its patient; a guess has none
    gold: str | None = None  # the report's id, where this is a person's answer


class Trained(NamedTuple):
    model: Linear
    held_out: dict[str, Floats]  # for each gold report, the probabilities from a model that never saw its patient


class _Weights(NamedTuple):
    """One answer's score."""

    columns: Integers
    weights: Floats
    bias: float
    hint: float = 0.0  # the weight of the second view


class _Table(NamedTuple):
    features: Features
    trust: Floats
    matrix: Matrix
    targets: Floats
    weights: Floats
    whole: Any  # which examples are reports
    offsets: Floats


def train(examples: Sequence[Example], corpus: Corpus, unreviewed: Integers) -> Trained:
    """`unreviewed` are the rows of the corpus from which it may also learn, by its own labels."""
    with one_thread():
        table = _table(examples, corpus)
        answers, everything = table.targets.shape[1], np.ones(len(examples), bool)
        hints = np.zeros_like(table.targets)
        fitted = [_fit(table, everything, answer, hints) for answer in range(answers)]
        if second := _second_view(_joined(table, fitted, None), corpus, unreviewed):
            hints = np.array([second.evidence(each.features) + second.bias * (not each.offsets) for each in examples])
            fitted = [_fit(table, everything, answer, hints) for answer in range(answers)]

        folds, gold = np.array([each.fold for each in examples]), np.array([bool(each.gold) for each in examples])
        scores = np.zeros_like(table.targets)
        for fold in np.unique(folds[gold]):
            rows = np.flatnonzero(gold & (folds == fold))
            held = table.matrix[rows]
            for answer in range(answers):
                own = _fit(table, folds != fold, answer, hints)
                scores[rows, answer] = held[:, own.columns] @ own.weights + own.bias + own.hint * hints[rows, answer]
        slope, shift = calibration(scores[gold], table.targets[gold].argmax(axis=1), _plain_slope(answers))
        model = _joined(table, fitted, second)
        ids = [each.gold for each in examples if each.gold]
        held_out = dict(zip(ids, softmax(slope * scores[gold] + shift), strict=True))
        return Trained(Linear(model.features, slope * model.weights, slope * model.bias + shift), held_out)


def calibration(scores: Floats, truth: Integers, usual: float = 1.0) -> tuple[float, Floats]:
    """A slope and a shift for each answer that make held-out scores probabilities. Few scores move them little."""
    firmness = np.r_[_FIRM_SLOPE, np.full(scores.shape[1], _FIRM_SHIFT)]

    def loss(values: Floats) -> tuple[float, Floats]:
        slope = usual * np.exp(values[0])
        logs = log_softmax(slope * scores + values[1:], axis=1)
        errors = np.exp(logs) - np.eye(scores.shape[1])[truth]
        gradient = np.r_[slope * (errors * scores).sum(), errors.sum(axis=0)]
        return firmness @ values**2 / 2 - logs[np.arange(len(truth)), truth].sum(), firmness * values + gradient

    best = minimize(loss, np.zeros(scores.shape[1] + 1), jac=True, method="L-BFGS-B").x
    return usual * float(np.exp(best[0])), best[1:]


def information(hits: Floats, counts: Floats, all_hits: float, total: float) -> Floats:
    """For each feature, the mutual information with an answer, times the number of examples."""

    def fit(some: Any, of: Any) -> Any:
        some, rest = np.maximum(some, 0), np.maximum(of - some, 0)
        return xlogy(some, some) + xlogy(rest, rest) - xlogy(some + rest, some + rest)

    gain: Floats = np.maximum(fit(hits, counts) + fit(all_hits - hits, total - counts) - fit(all_hits, total), 0)
    return gain


def one_thread() -> Any:
    """The matrices are so small that threads only wait for each other."""
    return _threads().limit(limits=1)


def _plain_slope(answers: int) -> float:
    return 0.5 if answers == 2 else 1.0  # two answers' scores say the same thing twice


@cache
def _threads() -> Any:
    return ThreadpoolController()


def _table(examples: Sequence[Example], corpus: Corpus) -> _Table:
    features, matrix = inverted([each.features for each in examples])
    useful = np.flatnonzero(np.diff(matrix.indptr) >= (1 if len(examples) < _FEW else 2))
    counts = corpus.counts(features[useful])
    # Between equals the commoner feature wins, and one that no other report has is a last resort.
    trust = np.array([_TRUST[family] for family in Family])[families(features[useful])] * (
        1 - 0.5 / (counts + 0.1).clip(1)
    )
    return _Table(
        features[useful],
        trust,
        matrix[:, useful].tocsr().astype(np.float64),
        np.array([each.targets for each in examples], float),
        np.array([each.weight for each in examples]),
        np.array([not each.offsets for each in examples]),
        np.array([each.offsets or (0.0,) * len(each.targets) for each in examples]),
    )


def _fit(table: _Table, chosen: Any, answer: int, hints: Floats) -> _Weights:
    chosen = chosen & ~np.isnan(table.targets[:, answer])
    targets, weights = np.nan_to_num(table.targets[:, answer]), table.weights * chosen
    hits, counts = np.stack([weights * targets, weights]) @ table.matrix
    positive, total = weights @ targets, weights.sum()
    gains = information(hits, counts, positive, total) * table.trust
    columns, scales = _scales(gains, _KEPT, _POWER)
    design = np.column_stack(
        [table.matrix[:, columns].toarray() * scales, hints[:, answer] * _SILVER_SCALE, table.whole]
    )
    balance = np.sqrt(max(total - positive, 1) / max(positive, 1))  # halfway to balanced answers
    weights = weights * (targets * balance + 1 - targets)
    found = _logistic(design[chosen], targets[chosen], weights[chosen], _ROOM, table.offsets[chosen, answer])
    return _Weights(columns, found[:-2] * scales, found[-1], found[-2] * _SILVER_SCALE)


def _scales(gains: Floats, kept: int, power: float) -> tuple[Integers, Floats]:
    columns = np.argpartition(-gains, kept)[:kept] if len(gains) > kept else np.arange(len(gains))
    columns = columns[gains[columns] > 1e-9]
    shares = gains[columns] ** power
    return columns, np.sqrt(shares / (shares.sum() or 1))


def _logistic(design: Any, targets: Floats, weights: Floats, room: float, offsets: Any = 0.0) -> Floats:
    """Newton's method with a normal prior. scikit-learn's has no offsets, and its checks take longer than this."""
    found = np.zeros(design.shape[1], design.dtype)

    def loss(values: Floats) -> float:
        scores = design @ values + offsets
        return float(weights @ (np.logaddexp(0, scores) - targets * scores) + values @ values / (2 * room))

    before = loss(found)
    for _ in range(25):
        chance = expit(design @ found + offsets)
        spread = design * np.sqrt(weights * chance * (1 - chance))[:, None]
        gradient = (weights * (targets - chance)) @ design - found / room
        step = np.linalg.solve(spread.T @ spread + np.eye(len(found)) / room, gradient)
        while (after := loss(found + step)) > before + 1e-6:
            step /= 2
        found = found + step
        if before - after < 0.005 * max(after, 1):
            break
        before = after
    return found


def _second_view(first: Linear, corpus: Corpus, unreviewed: Integers) -> Linear | None:
    """Learns from the reports that the first model is sure of, but only by findings that the unsure ones have too.

    Where most reports state their stage, they teach which size and spread go with it, for those that don't.
    """
    answers, slope = len(first.bias), _plain_slope(len(first.bias))
    guessed = corpus.probabilities(Linear(first.features, first.weights * slope, first.bias * slope))[unreviewed]
    sure = guessed.max(axis=1) > _SURE
    if sure.sum() < _LEAST_SILVER or (~sure).sum() < _LEAST_UNSURE:
        return None
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(sure))[:_MOST_SILVER]
    features, matrix = corpus.findings
    silver, labels = matrix[unreviewed[chosen]].astype(np.float64), guessed[chosen].argmax(axis=1)
    counts, strength = silver.sum(axis=0), abs(first.weights)
    decisive = first.features[(strength > 0.15 * strength.max(axis=0, initial=0)).any(axis=1)]
    usable = (matrix[unreviewed[~sure]].mean(axis=0) >= 0.5 * counts / len(chosen)) & ~np.isin(features, decisive)
    weights = np.zeros((len(features), answers))
    for answer in range(answers):
        targets = (labels == answer).astype(float)
        gains = information(targets @ silver, counts, targets.sum(), len(targets)) * usable
        columns, scales = _scales(gains, _SILVER_KEPT, 1)
        design = np.column_stack([silver[:, columns].toarray() * scales, np.ones(len(targets))])
        weights[columns, answer] = _logistic(design, targets, np.ones(len(targets)), _SILVER_ROOM)[:-1] * scales
    used = weights.any(axis=1)
    return Linear(features[used], weights[used], -(counts / len(chosen)) @ weights)


def _joined(table: _Table, fitted: Sequence[_Weights], second: Linear | None) -> Linear:
    """All answers and both views as one model."""
    own = [table.features[each.columns] for each in fitted]
    features = np.unique(np.concatenate([*own, second.features] if second else own))
    weights, bias = np.zeros((len(features), len(fitted))), np.array([each.bias for each in fitted])
    for answer, each in enumerate(fitted):
        weights[np.searchsorted(features, own[answer]), answer] = each.weights
    if second:
        hint = np.array([each.hint for each in fitted])
        weights[np.searchsorted(features, second.features)] += second.weights * hint
        bias += second.bias * hint
    return Linear(features, weights, bias)
