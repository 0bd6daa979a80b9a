"""The recogniser's entity F1 on a tagged corpus, perhaps beside CRFsuite's with the same features.

    python benchmarks/recogniser.py FOLDER [--splits dev test] [--crfsuite]

FOLDER has train.tsv and a file for each split that is scored.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from tagged import Corpus, entities_of, read_corpus

from kg.knowledge.knowledge import Knowledge
from kg.recogniser.crf import Example, Settings, train
from kg.recogniser.scores import Score, score
from kg.recogniser.sentences import Describer


def with_ours(corpus: Corpus, splits: Sequence[Corpus], seed: int) -> list[Score]:
    examples = [Example(*each) for each in enumerate(corpus.entities)]
    model = train(corpus.features, examples, corpus.categories, Settings(), seed)
    return [split.score(model) for split in splits]


def with_crfsuite(corpus: Corpus, splits: Sequence[Corpus]) -> list[Score]:
    import pycrfsuite

    trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.05, "max_iterations": 100}, verbose=False)
    for words, entities in zip(_attributes(corpus), corpus.entities, strict=True):
        tags = ["O"] * len(words)
        for first, stop, category in entities:
            tags[first:stop] = [f"B-{category}", *[f"I-{category}"] * (stop - first - 1)]
        trainer.append(words, tags)
    with tempfile.NamedTemporaryFile() as file:
        trainer.train(file.name)
        (tagger := pycrfsuite.Tagger()).open(file.name)
    return [score(each.entities, [entities_of(tagger.tag(words)) for words in _attributes(each)]) for each in splits]


def _attributes(corpus: Corpus) -> Iterator[list[list[str]]]:
    matrix, names = corpus.features.matrix, [f"{key:x}" for key in corpus.features.keys.tolist()]
    for first, stop in pairwise(corpus.features.starts):
        rows = pairwise(matrix.indptr[first : stop + 1])
        yield [[names[column] for column in matrix.indices[a:b].tolist()] for a, b in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", nargs="+", default=["dev", "test"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--crfsuite", action="store_true")
    options = parser.parse_args()
    describer = Describer(Knowledge())
    corpus, *splits = (read_corpus(options.folder / f"{name}.tsv", describer) for name in ("train", *options.splits))
    for seed in [*range(options.seeds), *[None] * options.crfsuite]:
        began = time.process_time()
        scores = with_crfsuite(corpus, splits) if seed is None else with_ours(corpus, splits, seed)
        cells = ("{}: P {:.3f} R {:.3f} F1 {:.3f}".format(a, *b) for a, b in zip(options.splits, scores, strict=True))
        name = "CRFsuite" if seed is None else f"seed {seed}"
        print(name, *cells, f"{time.process_time() - began:.0f} s of CPU", sep="\t", flush=True)


if __name__ == "__main__":
    main()
