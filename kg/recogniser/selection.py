"""Which sentences a curator should mark next. All strategies but `coverage` are from Xu's study of clinical notes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.recogniser.crf import Beliefs, Model
from kg.recogniser.features import Features, Indexes
from kg.recogniser.lattice import BEGIN, SINGLE
from kg.recogniser.sentences import Sentence

type Numbers = NDArray[np.floating]

_CLUSTERS = 100
_DOUBTFUL = 0.03
_SHOWN = 0.3  # how much a marked word has shown of its features, even if the model is sure of it


@dataclass
class Pool:
    """The sentences to choose from, and what depends on them alone."""

    sentences: Sequence[Sentence]
    features: Features
    random: np.random.Generator

    @cached_property
    def lengths(self) -> Indexes:
        return np.diff(self.features.starts)

    def summed(self, values: Numbers) -> Numbers:
        """From a value for each word to one for each sentence."""
        return np.add.reduceat(values, self.features.starts[:-1])

    @cached_property
    def vectors(self) -> csr_array:
        """TF-IDF, of length 1."""
        stems = self.features.stems
        counts = csr_array((np.ones(len(stems)), stems, self.features.starts), copy=True)
        counts.sum_duplicates()
        counts.data *= np.log((1 + len(self.sentences)) / np.bincount(counts.indices))[counts.indices]
        counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
        return counts

    @cached_property
    def clusters(self) -> Indexes:
        from scipy.cluster.vq import kmeans2
        from scipy.sparse.linalg import svds

        if min(self.vectors.shape) <= _CLUSTERS:
            return np.arange(len(self.sentences))
        topics = svds(self.vectors, 30, rng=self.random)[0]
        topics /= np.linalg.norm(topics, axis=1, keepdims=True) + 1e-9
        return np.asarray(kmeans2(topics, _CLUSTERS, minit="++", rng=self.random)[1], dtype=np.intp)


@dataclass
class Round:
    pool: Pool
    model: Model
    marked: NDArray[np.bool_]  # for each sentence
    count: int  # how many to choose
    withheld: NDArray[np.bool_] | bool = False  # sentences that are not to be chosen either

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        return ~(self.marked | self.withheld)

    @cached_property
    def beliefs(self) -> Beliefs:
        return self.model.believe(self.pool.features)

    def best(self, values: Numbers | Indexes) -> Indexes:
        order = np.lexsort((self.pool.random.random(len(values)), -values))
        return order[self.free[order]][: self.count]


def at_random(now: Round) -> Indexes:
    return now.best(np.zeros(len(now.marked)))


def most_words(now: Round) -> Indexes:
    return now.best(now.pool.lengths)


def most_concepts(now: Round) -> Indexes:
    return now.best(np.array([len(sentence.terms) for sentence in now.pool.sentences]))


def least_confidence(now: Round) -> Indexes:
    return now.best(-now.beliefs.confidence())


def word_entropy(now: Round) -> Indexes:
    marginals = now.beliefs.lattice.marginals
    return now.best(now.pool.summed(-(marginals * np.log(marginals + 1e-12)).sum(axis=1)))


def diversity(now: Round) -> Indexes:
    """Those least like any that is marked or chosen."""
    vectors, chosen = now.pool.vectors, []
    likeness = np.where(now.free, now.pool.random.random(len(now.free)) * 1e-6, np.inf)
    if now.marked.any():
        likeness += (vectors @ vectors[now.marked].T).max(axis=1).toarray()
    for _ in range(min(now.count, int(now.free.sum()))):
        chosen.append(sentence := int(likeness.argmin()))
        likeness = np.maximum(likeness, vectors @ vectors[[sentence]].toarray()[0])
        likeness[sentence] = np.inf
    return np.array(chosen, dtype=np.intp)


def cause(now: Round) -> Indexes:
    """Clustering and uncertainty sampling: the least sure sentence of each cluster, the least sure clusters first."""
    clusters, doubts = now.pool.clusters, (1 - now.beliefs.confidence()) * now.free
    order = np.lexsort((-doubts, clusters))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(clusters[order], clusters[order])
    of_cluster = np.bincount(clusters, doubts) / np.maximum(np.bincount(clusters, now.free), 1)
    return now.best(of_cluster[clusters] - ranks)


def utility_per_cost(now: Round) -> Indexes:
    """Doubt for each second of work. The study fits the seconds to each user; these are a guess."""
    marginals = now.beliefs.lattice.marginals
    entities = now.pool.summed(marginals[:, BEGIN::4].sum(axis=1) + marginals[:, SINGLE::4].sum(axis=1))
    return now.best((1 - now.beliefs.confidence()) / (2 + 0.25 * now.pool.lengths + 4 * entities))


def coverage(now: Round) -> Indexes:
    """Those whose doubtful words have most features that marked and chosen sentences have seldom shown."""
    matrix, count = now.pool.features.matrix, len(now.marked)
    owners = np.repeat(np.arange(count), now.pool.lengths)
    doubts = 1 - now.beliefs.lattice.marginals.max(axis=1).clip(max=1)
    shown = matrix.T @ (now.marked[owners] * (_SHOWN + doubts))
    rows = np.flatnonzero((doubts > _DOUBTFUL) & now.free[owners])
    offered = csr_array((np.sqrt(doubts[rows]), (owners[rows], rows)), shape=(count, len(owners))) @ matrix
    offered.data = np.minimum(offered.data, 1)
    # A gain only falls as others are chosen, so only the leader's needs to be brought up to date.
    gains = np.where(now.free, offered @ (1 + shown) ** -0.5, -1)
    chosen: list[int] = []
    while len(chosen) < now.count and gains[best := int(gains.argmax())] >= 0:
        own = slice(*offered.indptr[best : best + 2])
        columns, amounts = offered.indices[own], offered.data[own]
        if (gain := amounts @ (1 + shown[columns]) ** -0.5) < 0.999 * gains[best]:
            gains[best] = gain
        else:
            chosen.append(best)
            gains[best] = -1
            shown[columns] += amounts
    return np.array(chosen, dtype=np.intp)


STRATEGIES: dict[str, Callable[[Round], Indexes]] = {
    "coverage": coverage,
    "least-confidence": least_confidence,
    "word-entropy": word_entropy,
    "cause": cause,
    "utility-per-cost": utility_per_cost,
    "diversity": diversity,
    "most-words": most_words,
    "most-concepts": most_concepts,
    "random": at_random,
}
