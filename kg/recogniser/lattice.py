"""The forward-backward algorithm over many sentences at once.

A word's label is 0 outside any entity. Category c has 4c + 1 to 4c + 4: an entity's beginning, inside, end, and a
single word. Sentences are padded with words that can only be outside, of which each has at least one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.recogniser.features import Indexes

type Floats = NDArray[np.float32]

BEGIN, INSIDE, END, SINGLE = range(1, 5)
_FLOOR = -25  # the lowest score beside a word's best, so that no path's weight becomes zero


class Lattice(NamedTuple):
    """Each has a row for each word and a column for each label."""

    forward: Floats
    backward: Floats
    steps: Floats  # the label's weight there, scaled as `forward` is

    @property
    def marginals(self) -> Floats:
        return self.forward * self.backward


def legal_moves(categories: int) -> NDArray[np.bool_]:
    labels = np.arange(4 * categories + 1)
    place, category = np.where(labels, (labels - 1) % 4 + 1, 0), (labels - 1) // 4
    unfinished, goes_on = np.isin(place, (BEGIN, INSIDE)), np.isin(place, (INSIDE, END))
    return np.where(unfinished[:, None], goes_on & (category[:, None] == category), ~goes_on)


def weights_of(scores: Floats) -> Floats:
    return np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _FLOOR))


def solve(weights: Floats, lengths: Indexes, moves: Floats) -> Lattice:
    """`weights` has the sentences' words one after the other; `moves` weighs each label after each other."""
    inside = np.arange(lengths.max() + 1) < lengths[:, None]
    steps = np.zeros((*inside.T.shape, len(moves)), np.float32)  # by position, sentence and label
    steps[:, :, 0] = 1
    steps.swapaxes(0, 1)[inside] = weights
    forward, backward = np.empty_like(steps), np.ones_like(steps)
    reached, ones = moves[0], np.ones((len(moves), 1), np.float32)
    for at, step in enumerate(steps):
        step /= (reached * step) @ ones
        reached = np.multiply(reached, step, out=forward[at]) @ moves
    for at in range(len(steps) - 1, 0, -1):
        np.matmul(steps[at] * backward[at], moves.T, out=backward[at - 1])
    return Lattice(*(each.swapaxes(0, 1)[inside] for each in (forward, backward, steps)))


def by_length(lengths: Indexes, size: int) -> Iterator[Indexes]:
    """Batches of sentences that need little padding."""
    order = np.argsort(lengths, kind="stable")
    return (order[at : at + size] for at in range(0, len(order), size))
