"""Cross-validating the choices of Chen et al. beside PathKG's own model, with each patient in one fold."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from kg.archive.labels import LabelError
from kg.learn.corpus import Corpus, Matrix
from kg.learn.feedback import Feedback
from kg.learn.lessons import folds_of, gold_examples
from kg.learn.sample import scores
from kg.learn.training import information, one_thread, train

_CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "SVM": lambda: LinearSVC(class_weight="balanced", random_state=0),
    "logistic regression": lambda: LogisticRegression(C=10, class_weight="balanced"),
    "naive Bayes": lambda: MultinomialNB(alpha=0.1),
}
_LONGEST, _SELECTED = 3, 1000


class Choice(NamedTuple):
    model: str
    weighting: str
    ngrams: int  # the longest
    features: str


OWN = Choice("PathKG", "presence", 2, "words and findings")


class Compared(NamedTuple):
    model: str
    weighting: str
    ngrams: int
    features: str
    f1: float  # the mean over the answers
    accuracy: float | None
    low: float
    high: float


def compare(feedback: Feedback, corpus: Corpus, texts: Mapping[str, str], folds: int) -> list[Compared]:
    """The best first. The sample takes no part, so that it can still judge the choice."""
    gold, answers = {key: answer for key, answer in feedback.gold.items() if key in corpus.row}, feedback.label.answers
    dealt = folds_of(gold, feedback.patients, folds)
    ids, truth = np.array(list(gold), object), np.array(list(gold.values()), object)
    fold_of = np.array([dealt[feedback.patients[key]] for key in gold])
    if len(dealt) < folds or any(len(set(truth[fold_of != fold])) < 2 for fold in range(folds)):
        raise LabelError(f"{folds} folds need answers for {folds} patients, and two answers with two patients each")
    vectorizer = CountVectorizer(ngram_range=(1, _LONGEST), token_pattern=r"\w+|^")
    counts = vectorizer.fit_transform([texts[key] for key in gold])
    lengths = np.array([name.count(" ") + 1 for name in vectorizer.get_feature_names_out()])
    unreviewed = np.array([corpus.row[key] for key in feedback.unreviewed if key in corpus.row], int)
    pairs: dict[Choice, list[tuple[str, str]]] = defaultdict(list)
    for fold in range(folds):
        held = fold_of == fold
        examples = gold_examples({key: gold[key] for key in ids[~held]}, answers, feedback.patients, corpus)
        model = train(examples, corpus, unreviewed).model
        pairs[OWN] += (
            (gold[key], answers[model.probabilities(corpus.bags[corpus.row[key]]).argmax()]) for key in ids[held]
        )
        with one_thread(), warnings.catch_warnings(action="ignore"):  # raw counts converge slowly
            for choice, found in _choices(counts[~held], truth[~held], counts[held], lengths):
                pairs[choice] += zip(truth[held], found, strict=True)
    scored = {choice: scores(found, answers) for choice, found in pairs.items()}
    return sorted((Compared(*choice, s.f1, *s.accuracy[:3]) for choice, s in scored.items()), key=lambda row: -row.f1)


def _choices(known: Matrix, truth: Any, held: Matrix, lengths: Any) -> Iterator[tuple[Choice, Sequence[str]]]:
    """Vocabulary, selection and weights all come from the training folds alone."""
    present = (known > 0).astype(float)
    counts = np.ones(len(truth)) @ present
    gains = sum(information((truth == each) @ present, counts, sum(truth == each), len(truth)) for each in set(truth))
    for longest, selected in product(range(1, _LONGEST + 1), (False, True)):
        columns = np.flatnonzero((lengths <= longest) & (counts >= min(2, counts[lengths == 1].max())))
        if selected:
            columns = np.sort(columns[np.argsort(-np.asarray(gains)[columns], stable=True)[:_SELECTED]])
        plain = known[:, columns], held[:, columns]
        weighted = tuple(map(TfidfTransformer().fit(plain[0]).transform, plain))
        for (weighting, parts), name in product({"counts": plain, "TF-IDF": weighted}.items(), _CLASSIFIERS):
            choice = Choice(name, weighting, longest, f"best {_SELECTED}" if selected else "all")
            yield choice, _CLASSIFIERS[name]().fit(parts[0], truth).predict(parts[1])
