"""A linear-chain conditional random field: its training, and the probability that it gives each possible entity."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.recogniser.features import Features, Hashes, Indexes
from kg.recogniser.lattice import BEGIN, END, INSIDE, SINGLE, Floats, Lattice, by_length, legal_moves, solve, weights_of
from kg.recogniser.sentences import Entity

_UNLIKELY = 0.02
_LONGEST = 16  # words in an entity


class Settings(NamedTuple):
    epochs: int = 8
    rate: float = 0.1
    batch: int = 16
    dropout: float = 0.5  # the share of features that each step leaves out
    forgetting: float = 0.2  # the share of words that each step treats as new
    margin: float = 1.0  # by how much the right label should beat the others
    updates: int = 150  # at least, however few the sentences
    damping: float = 0.1  # keeps a feature's first steps short


class Example(NamedTuple):
    sentence: int
    entities: Sequence[Entity]
    open: Sequence[int] = ()  # words whose label is not known
    weight: float = 1.0


class Guess(NamedTuple):
    entity: Entity
    probability: float


class Beliefs(NamedTuple):
    """What a model makes of some sentences."""

    lattice: Lattice
    moves: Floats
    starts: Indexes
    categories: tuple[str, ...]

    def guesses(self) -> list[list[Guess]]:
        """For each sentence, all entities that are not unlikely. They may overlap."""
        found: list[list[Guess]] = [[] for _ in self.starts[1:]]
        for length, rows, categories, probabilities in self._spans():
            sentences = np.searchsorted(self.starts, rows, side="right") - 1
            columns = sentences, rows - self.starts[sentences], categories, probabilities
            for sentence, first, category, probability in zip(*(each.tolist() for each in columns), strict=True):
                found[sentence].append(Guess(Entity(first, first + length, self.categories[category]), probability))
        return found

    def confidence(self) -> Floats:
        """For each sentence, the probability of its best labels."""
        _, backward, steps = self.lattice
        lengths, sentences = np.diff(self.starts), np.arange(len(self.starts) - 1)
        best, reached = np.zeros(len(lengths), np.float32), np.tile(self.moves[0], (len(lengths), 1))
        for at in range(lengths.max()):
            rows, ended = self.starts[sentences] + at, lengths[sentences] == at + 1
            reached = reached * steps[rows]
            best[sentences[ended]] = (reached * backward[rows])[ended].max(axis=1, initial=0)
            sentences, reached = sentences[~ended], (reached[~ended, :, None] * self.moves).max(axis=1)
        return best

    def _spans(self) -> Iterator[tuple[int, Indexes, Indexes, Floats]]:
        forward, backward, steps = self.lattice
        marginals = self.lattice.marginals
        rows, categories = np.nonzero(marginals[:, SINGLE::4] > _UNLIKELY)
        yield 1, rows, categories, marginals[rows, 4 * categories + SINGLE]
        rows, categories = np.nonzero(marginals[:, BEGIN::4] > _UNLIKELY)
        labels = 4 * categories + BEGIN
        so_far = forward[rows, labels]
        for length in range(2, _LONGEST + 1):
            at, ends, insides = rows + length - 1, 4 * categories + END, 4 * categories + INSIDE
            whole = so_far * self.moves[labels, ends] * steps[at, ends] * backward[at, ends]
            yield length, rows[likely := whole > _UNLIKELY], categories[likely], whole[likely]
            so_far = so_far * self.moves[labels, insides] * steps[at, insides]
            alive = so_far * backward[at, insides] > _UNLIKELY
            rows, categories, labels, so_far = rows[alive], categories[alive], insides[alive], so_far[alive]


class Model(NamedTuple):
    categories: tuple[str, ...]
    keys: Hashes
    weights: Floats  # a row for each key
    moves: Floats

    def believe(self, features: Features) -> Beliefs:
        places = np.searchsorted(self.keys, features.keys).clip(max=len(self.keys) - 1)
        weights = self.weights[places] * (self.keys[places] == features.keys)[:, None]
        scores = weights_of(features.matrix @ weights @ _sharing(len(self.categories)))
        lattice, lengths = Lattice(*(np.empty_like(scores) for _ in Lattice._fields)), np.diff(features.starts)
        for batch in by_length(lengths, 256):
            rows = features.rows(batch)
            for whole, part in zip(lattice, solve(scores[rows], lengths[batch], self.moves), strict=True):
                whole[rows] = part
        return Beliefs(lattice, self.moves, features.starts, self.categories)

    def pack(self) -> bytes:
        """Plain arrays, and no pickle."""
        arrays = {"categories": np.array(self.categories), "keys": self.keys, "moves": self.moves}
        np.savez(packed := io.BytesIO(), allow_pickle=False, weights=self.weights.astype(np.float16), **arrays)
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            categories = tuple(arrays["categories"].tolist())
            return cls(categories, arrays["keys"], arrays["weights"].astype(np.float32), arrays["moves"])


def train(
    features: Features, examples: Sequence[Example], categories: Sequence[str], settings: Settings, seed: int = 0
) -> Model:
    """AdaGrad on the softmax-margin loss, with dropout. The model is the mean of those after the later epochs."""
    random, sharing, legal = np.random.default_rng(seed), _sharing(len(categories)), legal_moves(len(categories))
    lengths = np.diff(features.starts)[[example.sentence for example in examples]]
    shuffled = random.permutation(len(examples))
    groups = by_length(lengths[shuffled], settings.batch)
    batches = [_Batch.of(features, [examples[at] for at in shuffled[group]], categories) for group in groups]
    used = np.unique(np.concatenate([batch.columns for batch in batches]))
    places = [np.searchsorted(used, batch.columns) for batch in batches]
    weights, moves = np.zeros((len(used), len(sharing)), np.float32), np.zeros(legal.shape, np.float32)
    spent, moves_spent = np.full_like(weights, settings.damping), np.full_like(moves, settings.damping)
    mean, mean_moves = np.zeros_like(weights), np.zeros_like(moves)
    epochs = max(settings.epochs, min(4 * settings.epochs, -(-settings.updates // len(batches))))
    for epoch in range(epochs):
        for number in random.permutation(len(batches)):
            batch, at = batches[number], places[number]
            matrix, own = batch.thinned(random, settings), weights[at]
            slopes, move_slopes = batch.slopes(matrix @ own @ sharing, np.exp(moves) * legal, settings.margin)
            slope = matrix.T @ (slopes @ sharing.T)
            spent[at] = total = spent[at] + slope * slope
            weights[at] = own - settings.rate * slope / np.sqrt(total)
            moves_spent += move_slopes * move_slopes
            moves -= settings.rate * move_slopes / np.sqrt(moves_spent)
        if epoch >= epochs // 2:
            mean += weights / (epochs - epochs // 2)
            mean_moves += moves / (epochs - epochs // 2)
    return Model(tuple(categories), features.keys[used], mean, np.exp(mean_moves) * legal)


def _sharing(categories: int) -> Floats:
    """A label's score is that of its category and that of its place, so that rare labels learn from the others."""
    count = 4 * categories + 1
    parts = np.zeros((categories + 6, count), np.float32)
    labels = np.arange(1, count)
    parts[0, 0] = parts[5, 1:] = parts[(labels - 1) % 4 + 1, labels] = parts[(labels - 1) // 4 + 6, labels] = 1
    return parts


class _Batch(NamedTuple):
    matrix: csr_array
    columns: Indexes  # what its columns are in the whole matrix
    knowing: NDArray[np.bool_]  # for each of the matrix's entries
    lengths: Indexes
    allowed: Floats  # 1 for each word's right label, or for all that may be right
    weights: Floats  # of each word

    @classmethod
    def of(cls, features: Features, examples: Sequence[Example], categories: Sequence[str]) -> Self:
        sentences = np.array([example.sentence for example in examples])
        lengths, part = np.diff(features.starts)[sentences], features.matrix[features.rows(sentences)]
        columns, indices = np.unique(part.indices, return_inverse=True)
        matrix = csr_array((part.data, indices, part.indptr), shape=(part.shape[0], len(columns)))
        labels = np.zeros(lengths.sum(), np.intp)
        unknown: list[int] = []
        for start, example in zip(np.cumsum(lengths) - lengths, examples, strict=True):
            unknown += (start + at for at in example.open)
            for first, stop, category in example.entities:
                places = [BEGIN, *[INSIDE] * (stop - first - 2), END] if stop - first > 1 else [SINGLE]
                labels[start + first : start + stop] = np.add(places, 4 * categories.index(category))
        allowed = np.eye(4 * len(categories) + 1, dtype=np.float32)[labels]
        allowed[unknown] = 1
        weights = np.repeat(np.array([example.weight for example in examples], np.float32), lengths)[:, None]
        return cls(matrix, columns, features.knowing[part.indices], lengths, allowed, weights)

    def thinned(self, random: np.random.Generator, settings: Settings) -> csr_array:
        matrix = self.matrix
        new = np.repeat(random.random(matrix.shape[0]) < settings.forgetting, np.diff(matrix.indptr))
        kept = (random.random(matrix.nnz, np.float32) >= settings.dropout) & ~(new & self.knowing)
        matrix.data = kept / np.float32(1 - settings.dropout)
        return matrix

    def slopes(self, scores: Floats, moves: Floats, margin: float) -> tuple[Floats, Floats]:
        """What the model expects, less what it expects once it is given the labels."""
        free = weights_of(scores + margin * (1 - self.allowed))
        lengths = np.tile(self.lengths, 2)
        lattice = solve(np.vstack([free, weights_of(scores - 100 * (1 - self.allowed)) * self.allowed]), lengths, moves)
        signs = np.vstack([self.weights, -self.weights])
        before = np.roll(lattice.forward, 1, axis=0)
        before[np.cumsum(lengths) - lengths] = np.eye(len(moves), dtype=np.float32)[0]
        move_slopes = before.T @ (lattice.steps * lattice.backward * signs) * moves
        marginals = lattice.marginals * signs
        move_slopes[:, 0] += marginals[np.cumsum(lengths) - 1].sum(axis=0)
        return marginals[: len(free)] + marginals[len(free) :], move_slopes
