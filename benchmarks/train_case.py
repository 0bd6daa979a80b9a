"""Retrain the models of the case stage: a tumor's name, primary site and size, and the total of its nodes.

    python benchmarks/train_case.py REPORTS.jsonl FIELDS.csv...

Each CSV has an `id` and report fields; where two give a field of one report, the later one counts.
Every fourth report of the first CSV is held out, as in benchmarks/fields.py.
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fields import HELD_OUT
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kg.knowledge.models import NO_CHOICE
from kg.pipeline import Pipeline

MODELS = Path(__file__).parent.parent / "vocab" / "models"
FEWEST_HOSPITALS = 3  # a feature that fewer sources have is one hospital's template
FOLDS = 5


Candidates = Mapping[str, Sequence[str]]


class Choice(NamedTuple):
    candidates: Candidates
    answer: str
    source: str


def choices(texts: dict[str, str], answers: dict[str, str], model: str) -> Iterator[Choice]:
    """What the model is asked of reports with one malignant tumor, where the right answer is among the candidates."""
    pipeline = Pipeline()
    asked: list[Candidates] = []

    def note(candidates: Candidates) -> str:
        asked.append(candidates)
        return next(iter(candidates))

    def code(name: str) -> str:
        return (pipeline.vocabulary.concepts[name].icdo or "")[:4]

    setattr(pipeline.knowledge, model, note)
    for report, answer in answers.items():
        asked.clear()
        tumors = pipeline.read(texts[report]).tumors
        alone = sum(tumor.behavior == "malignant" for tumor in tumors) == 1
        if alone and asked and len(asked[0]) > 1:
            right = [name for name in asked[0] if answer == (code(name) if model == "name_model" else name)]
            if right:
                yield Choice({k: v for k, v in asked[0].items() if k not in right[1:]}, right[0], report[:7])


def learn(data: list[Choice], strength: float) -> dict[str, float]:
    """Weights under which the right candidate outscores each other one."""
    seen = {(feature, choice.source) for choice in data for own in choice.candidates.values() for feature in own}
    sources = Counter(feature for feature, _ in seen)
    differences = []
    for candidates, answer, _ in data:
        for other in candidates.keys() - {answer}:
            difference = Counter(candidates[answer])
            difference.subtract(candidates[other])
            differences.append({name: n for name, n in difference.items() if sources[name] >= FEWEST_HOSPITALS})
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform(differences)
    model = LogisticRegression(alpha=1 / strength, fit_intercept=False, max_iter=2000)
    model.fit(np.vstack([table, -table]), [1] * len(table) + [0] * len(table))
    return dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True))


def is_right(choice: Choice, weights: dict[str, float]) -> bool:
    scores = {name: sum(weights.get(feature, 0) for feature in own) for name, own in choice.candidates.items()}
    return max(scores, key=lambda name: scores[name]) == choice.answer


def fit(name: str, data: list[Choice], strength: float) -> None:
    sources, right = sorted({choice.source for choice in data}), 0
    for fold in range(FOLDS):
        held = set(sources[fold::FOLDS])
        weights = learn([choice for choice in data if choice.source not in held], strength)
        right += sum(is_right(choice, weights) for choice in data if choice.source in held)
    print(f"{name}: {len(data)} choices, accuracy on other hospitals {right / len(data):.3f}")
    lines = [f"{feature}\t{weight:.2f}" for feature, weight in learn(data, strength).items() if abs(weight) >= 0.03]
    (MODELS / f"{name}.tsv").write_text("\n".join(["feature\tweight", *lines]) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    parser.add_argument("fields", type=Path, nargs="+")
    parser.add_argument("--only", metavar="MODEL", help="the name of one table in vocab/models")
    args = parser.parse_args()
    with args.reports.open(encoding="utf-8") as lines:
        texts = {report["id"]: report["text"] for report in map(json.loads, lines)}
    tables = [list(csv.DictReader(path.read_text(encoding="utf-8").splitlines())) for path in args.fields]
    known = texts.keys() - {row["id"] for row in tables[0][HELD_OUT]}
    rows = [row for table in tables for row in table if row["id"] in known]
    sites = {row["id"]: row["site"].replace("C55", "C54") for row in rows if row.get("site")}
    sizes = {row["id"]: row["tumor_size_mm"] for row in rows if "tumor_size_mm" in row}
    sizes = {report: str(float(size)) if size else NO_CHOICE for report, size in sizes.items()}
    codes = {row["id"]: row["histology"] for row in rows if row.get("histology")}
    totals = {row["id"]: row["nodes_examined"] for row in rows if row.get("nodes_examined")}
    for name, model, answers, strength in (
        ("names", "name_model", codes, 0.3),
        ("sites", "site_model", sites, 0.2),
        ("tumor_sizes", "tumor_size_model", sizes, 0.15),
        ("node_totals", "node_model", totals, 0.05),
    ):
        if args.only in (None, name):
            fit(name, list(choices(texts, answers, model)), strength)


if __name__ == "__main__":
    main()
