"""The linear model: a weight for each feature and answer. It is stored as plain arrays."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kg.learn.features import Features

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Linear:
    features: Features  # in order
    weights: Floats  # a row for each feature, a column for each answer
    bias: Floats

    def evidence(self, bag: Features) -> Floats:
        """What the features of any stretch of text add to each answer."""
        total: Floats = self.weights[np.isin(self.features, bag, assume_unique=True)].sum(axis=0)
        return total

    def probabilities(self, bag: Features) -> Floats:
        return softmax(self.evidence(bag) + self.bias)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return cls(**arrays)


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
