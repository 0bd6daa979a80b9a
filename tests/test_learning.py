"""Features, training and the statistics, without a workspace."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.learn.corpus import Corpus
from kg.learn.features import HASH_BITS, Family, document_of
from kg.learn.lessons import folds_of, gold_examples
from kg.learn.sample import Rate, scores
from kg.learn.training import train
from kg.pipeline import default_pipeline


def document(text):
    return document_of(text, default_pipeline().read(text), default_pipeline())


def trained(bags, truth, known):
    corpus = Corpus(ids := [f"R{at}" for at in range(len(bags))], bags)
    answers = sorted(set(truth))
    examples = gold_examples(dict(zip(ids[:known], truth, strict=False)), answers, {k: k for k in ids}, corpus)
    chances = corpus.probabilities(train(examples, corpus, np.arange(known, len(ids))).model)[known:]
    return chances.max(axis=1), np.array(answers)[chances.argmax(axis=1)] == truth[known:]


def noise(dice):
    return {dice.randrange(300) for _ in range(30)}


def test_findings_carry_over_to_words_that_no_example_has():
    texts = [
        f"{lead}{term}." for term in ("follicular lymphoma", "mantle cell lymphoma", "gastritis", "seminoma")
        for lead in ("", "Biopsy: ", "No ", "History of ")
    ]  # fmt: skip
    truth = ["yes" if "lymphoma" in text and text[0] not in "NH" else "no" for text in texts]
    new = {"Mycosis fungoides.": "yes", "Negative for mycosis fungoides.": "no", "Tubular adenoma.": "no"}
    _, right = trained([document(text).bag() for text in (*texts, *texts, *new)], [*truth, *truth, *new.values()], 32)
    assert right.all()


def test_probabilities_are_calibrated():
    dice = random.Random(1)
    cause = [dice.random() < 0.4 for _ in range(2000)]
    bags = [np.array(sorted(noise(dice) | ({1000} if has else set())), np.uint32) for has in cause]
    sure, right = trained(bags, ["yes" if has != (dice.random() < 0.2) else "no" for has in cause], 300)
    assert right.mean() == pytest.approx(0.8, abs=0.03)
    assert sure.mean() == pytest.approx(right.mean(), abs=0.05)


def test_reports_that_state_the_answer_teach_those_that_only_imply_it():
    """Each answer has forty findings that go with it, which are too many to learn from the few without it stated."""
    dice, finding = random.Random(1), Family.FINDING << HASH_BITS
    truth = [dice.randrange(3) for _ in range(3000)]
    stated = np.array([dice.random() < 0.7 for _ in truth])
    bags = [
        {*noise(dice), *(finding + 100 * (1 + answer) + dice.randrange(40) for _ in range(2))}
        | ({finding + answer} if says else set())
        for answer, says in zip(truth, stated, strict=True)
    ]
    _, right = trained([np.array(sorted(bag), np.uint32) for bag in bags], list(map(str, truth)), 100)
    assert right[stated[100:]].mean() > 0.99
    assert right[~stated[100:]].mean() > 0.85


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["no ", "necrosis ", "pT2 ", "3 cm", ". ", "\r\n", "DIAGNOSIS: ", "🙂", "\0", "é"])))
def test_every_feature_lies_in_the_text(pieces):
    found = document(text := "".join(pieces))
    assert len(found.features) == len(found.starts) > 0
    assert ((found.starts <= found.ends) & (found.ends <= len(text))).all()
    assert set(found.within(0, len(text))) <= set(found.bag())
    assert [edge for each in found.sentences for edge in each[:2]] == sorted(e for s in found.sentences for e in s[:2])


def test_folds_keep_patients_whole_and_spread_a_rare_answer():
    gold = {f"R{at}": "yes" if at < 10 else "no" for at in range(100)}
    patients = {key: f"P{at // 2}" for at, key in enumerate(gold)}
    folds = folds_of(gold, patients)
    assert sorted(folds[f"P{at}"] for at in range(5)) == [0, 1, 2, 3, 4]
    assert np.bincount(list(folds.values())).tolist() == [10] * 5


@pytest.mark.parametrize(
    ("hits", "total", "expected"),
    [(8, 10, (0.8, 0.4902, 0.9433)), (0, 20, (0, 0, 0.1611)), (20, 20, (1, 0.8389, 1)), (0, 0, (None, 0, 1))],
)
def test_wilson_intervals(hits, total, expected):
    assert Rate.counted(hits, total)[:3] == expected


def test_precision_and_recall():
    found = scores([("yes", "yes"), ("yes", "no"), ("yes", "no"), ("no", "no")], ("yes", "no"))
    assert (found.precision["yes"].value, found.recall["yes"].value, found.accuracy.value, found.f1) == (
        1,
        0.3333,
        0.5,
        0.5,
    )
