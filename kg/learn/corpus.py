"""The features of all reports, inverted, so that applying a model touches only the features that it uses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from kg.learn.features import HASH_BITS, Family, Features, Integers
from kg.learn.linear import Floats, Linear, softmax

Matrix = Any  # a sparse array of SciPy
_COMMON = 10  # reports


class Corpus:
    def __init__(self, ids: Sequence[str], bags: Sequence[Features]) -> None:
        self.ids, self.bags = ids, bags
        self.row = {report_id: row for row, report_id in enumerate(ids)}
        self.features, self._matrix = inverted(bags)
        self._counts = np.diff(self._matrix.indptr)

    def __len__(self) -> int:
        return len(self.ids)

    def counts(self, features: Features) -> Integers:
        """How many reports have each."""
        columns, known = self._columns(features)
        counts = np.zeros(len(features), np.int64)
        counts[known] = self._counts[columns]
        return counts

    def having(self, features: Features) -> Integers:
        """The rows of the reports with all of these."""
        found = self._matrix[:, self._columns(features)[0]].sum(axis=1)
        return np.flatnonzero((found == len(features)) & (found > 0))

    def probabilities(self, model: Linear) -> Floats:
        columns, known = self._columns(model.features)
        return softmax(self._matrix[:, columns] @ model.weights[known] + model.bias)

    @cached_property
    def findings(self) -> tuple[Features, Matrix]:
        """The common findings and fields, and a row of them for each report."""
        columns = np.flatnonzero((self.features >= Family.FINDING << HASH_BITS) & (self._counts >= _COMMON))
        return self.features[columns], self._matrix[:, columns].tocsr()

    def _columns(self, features: Features) -> tuple[Integers, Any]:
        columns = np.searchsorted(self.features, features)
        known = columns < len(self.features)
        known[known] = self.features[columns[known]] == features[known]
        return columns[known], known


def inverted(bags: Sequence[Features]) -> tuple[Features, Matrix]:
    """The distinct features in order, and a matrix with a row for each bag and a column for each of them."""
    keys = np.concatenate([np.empty(0, np.uint64), *bags], dtype=np.uint64)
    keys <<= 32
    keys |= np.repeat(np.arange(len(bags), dtype=np.uint32), np.array([len(bag) for bag in bags], int))
    keys.sort()
    rows = keys.astype(np.int32)
    keys >>= 32
    firsts = np.flatnonzero(np.r_[len(keys) > 0, keys[1:] != keys[:-1]])
    parts = np.ones(len(rows), np.int8), rows, np.append(firsts, len(rows)).astype(np.int32)
    return keys[firsts].astype(np.uint32), sparse.csc_array(parts, shape=(len(bags), len(firsts)))
