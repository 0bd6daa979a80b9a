"""The CRF's arithmetic against brute force, and what it learns."""

import itertools
import pickle

import numpy as np
import pytest

from kg.pipeline import default_pipeline
from kg.recogniser.abbreviations import definitions
from kg.recogniser.crf import Beliefs, Example, Guess, Model, Settings, _Batch, train
from kg.recogniser.decoding import decide
from kg.recogniser.features import featurize
from kg.recogniser.lattice import legal_moves, solve, weights_of
from kg.recogniser.lessons import recognise
from kg.recogniser.scores import score
from kg.recogniser.selection import STRATEGIES, Pool, Round
from kg.recogniser.sentences import Describer, Entity

STAINS = ["Zorvex", "Quiblo", "Mardak", "Tevrin", "Plonix", "Gandor"]


@pytest.fixture(scope="module")
def describer():
    return Describer(default_pipeline().knowledge)


@pytest.fixture(scope="module")
def taught(describer):
    texts = [f"The cells are positive for {name} here" for name in STAINS]
    texts += [f"The slides were read by {name[::-1].title()} here" for name in STAINS]
    sentences = [describer.sentence(text, str(at)) for at, text in enumerate(texts)]
    examples = [Example(at, [Entity(5, 6, "marker" if at < 6 else "person")]) for at in range(12)]
    return train(featurize(sentences), examples, ["marker", "person"], Settings())


def paths(scores, moves):
    """Every row of labels with its probability."""
    every = list(itertools.product(range(len(moves)), repeat=len(scores)))
    weights = np.array(
        [np.exp(scores[range(len(path)), path].sum()) * moves[(0, *path), (*path, 0)].prod() for path in every]
    )
    return every, weights / weights.sum()


@pytest.mark.parametrize("seed", range(5))
def test_spans_and_confidence_are_those_of_all_paths(seed):
    random, lengths = np.random.default_rng(seed), np.array([4, 1, 3])
    scores = random.normal(0, 2, (8, 9)).astype(np.float32)
    moves = (np.exp(random.normal(0, 1, (9, 9))) * legal_moves(2)).astype(np.float32)
    starts = np.array([0, 4, 5, 8])
    beliefs = Beliefs(solve(weights_of(scores), lengths, moves), moves, starts, ("a", "b"))
    for at, guesses in enumerate(beliefs.guesses()):
        every, chances = paths(scores[starts[at] : starts[at + 1]], moves)
        assert beliefs.confidence()[at] == pytest.approx(chances.max(), abs=1e-4)
        expected = {}
        for path, chance in zip(every, chances, strict=True):
            for first in (at for at, label in enumerate(path) if chance and label in (1, 4, 5, 8)):
                stop = next(end for end in range(first, len(path)) if path[end] in (3, 4, 7, 8)) + 1
                entity = Entity(first, stop, "ab"[path[first] > 4])
                expected[entity] = expected.get(entity, 0) + chance
        assert dict(guesses) == pytest.approx({entity: p for entity, p in expected.items() if p > 0.02}, abs=1e-4)


def test_the_slopes_are_those_of_the_likelihood_also_with_an_open_word(describer):
    features = featurize([describer.sentence("one two three", "")])
    batch = _Batch.of(features, [Example(0, [Entity(0, 1, "a")], open=[2])], ["a"])
    random = np.random.default_rng(0)
    scores, logs = random.normal(size=(3, 5)), random.normal(size=(5, 5))

    def loss(scores, logs):
        every, chances = paths(scores, np.exp(logs) * legal_moves(1))
        return -np.log(sum(p for path, p in zip(every, chances, strict=True) if path[:2] == (4, 0)))

    slopes = batch.slopes(scores.astype(np.float32), (np.exp(logs) * legal_moves(1)).astype(np.float32), 0)
    for which, found in enumerate(slopes):
        for place in np.ndindex(found.shape):
            nudged = [scores.copy(), logs.copy()]
            nudged[which][place] += 1e-5
            assert found[place] == pytest.approx((loss(*nudged) - loss(scores, logs)) / 1e-5, abs=1e-3)


def test_a_new_word_is_recognised_by_its_context(describer, taught):
    texts = ["The cells are positive for Wubrek here", "The slides were read by Wubrek here", "The slides are here"]
    found = recognise(taught, [describer.sentence(text, text) for text in texts])
    assert [[guess.entity for guess in each] for each in found] == [[(5, 6, "marker")], [(5, 6, "person")], []]


def test_a_packed_model_is_the_same_and_holds_no_word_and_no_pickle(describer, taught, monkeypatch):
    packed = taught.pack()
    monkeypatch.setattr(pickle, "load", None)
    features = featurize([describer.sentence("positive for Zorvex", "")])
    before, after = (model.believe(features).lattice.marginals for model in (taught, Model.unpack(packed)))
    assert after == pytest.approx(before, abs=0.01)
    assert not any(word.encode(coding) in packed for word in ("Zorvex", "zorvex") for coding in ("utf-8", "utf-32-le"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is classical Hodgkin lymphoma (CHL) again", [("classical Hodgkin lymphoma", "CHL")]),
        ("They have myotonic dystrophy (DM)", [("myotonic dystrophy", "DM")]),
        ("In ataxia-telangiectasia (A-T; see below)", [("ataxia - telangiectasia", "A - T")]),
        ("The left margin (inked) is clear", []),
        ("Two nodes (A1) are clear", []),
    ],
)
def test_abbreviations(describer, text, expected):
    sentence = describer.sentence(text, "")
    found = [(sentence.quote(a.start, a.stop), sentence.quote(b.start, b.stop)) for _, a, b in definitions([sentence])]
    assert found == expected


@pytest.mark.parametrize(("document", "agrees"), [("same", True), ("other", False)])
def test_mentions_agree_within_a_document_only(describer, document, agrees):
    sentences = [describer.sentence("Zorvex", name) for name in ("same", "same", document)]
    sure = Guess(Entity(0, 1, "marker"), 0.99)
    assert bool(decide(sentences, [[sure], [sure], [sure._replace(probability=0.1)]])[2]) == agrees


def test_only_exact_entities_score():
    marked = [[Entity(0, 2, "a"), Entity(3, 4, "a")], [Entity(0, 1, "b")]]
    assert score(marked, [[Entity(0, 2, "a")], [Entity(0, 1, "a")]]) == (0.5, 1 / 3, 0.4)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("count", [3, 500])
def test_a_strategy_offers_each_free_sentence_at_most_once(describer, taught, strategy, count):
    words = [a + b for a, b in itertools.product(STAINS * 2, "abcdefghijk")]
    sentences = [describer.sentence(f"Cells with {word} and {word[:3]}{at}", "") for at, word in enumerate(words)]
    pool, numbers = Pool(sentences, featurize(sentences), np.random.default_rng(0)), np.arange(len(sentences))
    chosen = STRATEGIES[strategy](Round(pool, taught, numbers < 4, count, numbers >= 120)).tolist()
    assert len(chosen) == len(set(chosen) & set(range(4, 120))) == min(count, 116)


def test_coverage_asks_about_a_doubtful_word_once(describer, taught):
    texts = [f"The cells are by {word} here" for word in ("Wubrek", "Wubrek", "Snolga", "Snolga")]
    sentences = [describer.sentence(text, str(at)) for at, text in enumerate(texts)]
    pool = Pool(sentences, featurize(sentences), np.random.default_rng(0))
    assert len({texts[at] for at in STRATEGIES["coverage"](Round(pool, taught, np.zeros(4, bool), 2))}) == 2
