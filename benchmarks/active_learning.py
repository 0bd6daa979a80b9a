"""How many sentences and words each selection strategy needs to reach 95% of the F1 that all of them give.

    python benchmarks/active_learning.py FOLDER [--strategies random coverage] [--splits dev test]

FOLDER has train.tsv, which is the pool, and a file for each split that is scored.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tagged import Corpus, read_corpus

from kg.knowledge.knowledge import Knowledge
from kg.recogniser.crf import Example, Model, Settings, train
from kg.recogniser.selection import STRATEGIES, Pool, Round
from kg.recogniser.sentences import Describer

FIRST = 50  # random sentences, the same for each strategy
GROWTH = 1.4
SHARE = 0.95


def trained(corpus: Corpus, sentences: Sequence[int], seed: int) -> Model:
    examples = [Example(at, corpus.entities[at]) for at in sentences]
    return train(corpus.features, examples, corpus.categories, Settings(), seed)


def needed(corpus: Corpus, splits: Sequence[Corpus], goals: Sequence[float], strategy: str, seed: int) -> list[float]:
    """For each split, the sentences and the words at which the curve first reaches its goal, between two rounds."""
    pool = Pool(corpus.sentences, corpus.features, np.random.default_rng(seed))
    marked = np.zeros(len(corpus.sentences), bool)
    marked[pool.random.choice(len(marked), FIRST, replace=False)] = True
    costs, curves = [(0, 0)], [[0.0] for _ in splits]
    while True:
        model = trained(corpus, np.flatnonzero(marked).tolist(), seed)
        costs.append((int(marked.sum()), int(pool.lengths[marked].sum())))
        for curve, split, goal in zip(curves, splits, goals, strict=True):
            if curve[-1] < goal:
                curve.append(split.score(model).f1)
        if marked.all() or all(curve[-1] >= goal for curve, goal in zip(curves, goals, strict=True)):
            break
        marked[STRATEGIES[strategy](Round(pool, model, marked, round(marked.sum() * (GROWTH - 1))))] = True
    return [
        float(np.interp(goal, curve[-2:], cost[len(curve) - 2 : len(curve)]))
        for curve, goal in zip(curves, goals, strict=True)
        for cost in zip(*costs, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--strategies", nargs="+", choices=STRATEGIES, default=list(STRATEGIES))
    parser.add_argument("--splits", nargs="+", default=["dev", "test"])
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    describer = Describer(Knowledge())
    corpus, *splits = (read_corpus(options.folder / f"{name}.tsv", describer) for name in ("train", *options.splits))
    whole = trained(corpus, range(len(corpus.sentences)), 0)
    goals = [SHARE * split.score(whole).f1 for split in splits]
    print(f"{len(corpus.sentences)} sentences, {len(corpus.features.stems)} words; goals", *(f"{g:.3f}" for g in goals))
    print("strategy", *(f"{name} {unit}" for name in options.splits for unit in ("sentences", "words")), sep="\t")
    baseline = None
    for strategy in sorted(options.strategies, key="random".__ne__):
        runs = np.array([needed(corpus, splits, goals, strategy, seed) for seed in range(options.seeds)])
        means, spreads = runs.mean(axis=0), runs.std(axis=0)
        baseline = means if strategy == "random" else baseline
        changes = [""] * len(means) if baseline is None else [f" ({each:+.1%})" for each in means / baseline - 1]
        cells = ("{:.0f} ± {:.0f}{}".format(*cell) for cell in zip(means, spreads, changes, strict=True))
        print(strategy, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
