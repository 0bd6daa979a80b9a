"""Retrain the two small models in vocab/models from the labels in benchmarks/labels.

    python benchmarks/train.py REPORTS.jsonl [--hold-out ROUND]...

The labels hold only ids and offsets; REPORTS.jsonl has the texts of the TCGA reports that they point into.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from accuracy import Row, read_labels
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score

from kg.model import Kind, Span
from kg.pipeline import Pipeline

LABELS = Path(__file__).parent / "labels"
MODELS = Path(__file__).parent.parent / "vocab" / "models"
FEWEST_HOSPITALS = 3  # a feature that fewer sources have is one hospital's template

Example = tuple[list[str], str, str]  # features, answer, source


def overlaps(fact: Row, span: Span) -> bool:
    return bool(fact["start"] < span.end and span.start < fact["end"])


def size_answer(row: Row, span: Span, taken: list[Span]) -> str | None:
    return next(
        (fact.get("measures") for fact in row["facts"] if fact["kind"] == "size" and overlaps(fact, span)), None
    )


def observation_answer(row: Row, span: Span, taken: list[Span]) -> str | None:
    """Yes for a labelled fact that no sure finding has taken, no for an unlabelled phrase, else it teaches nothing."""
    if "window" not in row or not row["window"][0] <= span.start < span.end <= row["window"][1]:
        return None
    here = [fact for fact in row["facts"] if overlaps(fact, span)]
    stated = [fact for fact in here if fact["kind"] == "observation" and not fact.get("optional")]
    if any(not any(overlaps(fact, other) for other in taken) for fact in stated):
        return "yes"
    carries = any(overlaps(fact["subject"], span) for fact in row["facts"] if "subject" in fact)
    either = carries or any(fact.get("optional") or fact["kind"] in ("nodes", "margin") for fact in here)
    return None if either else "no"


def examples(
    rows: list[Row], model: str, default: str | None, answer: Callable[[Row, Span, list[Span]], str | None]
) -> Iterator[Example]:
    """Read each text with a stand-in that notes what it is asked, and answers `default` or as the model does."""
    pipeline = Pipeline()
    asked: list[tuple[list[str], Span]] = []
    current = getattr(pipeline.knowledge, model)

    def note(features: Iterable[str], about: Span) -> str:
        asked.append((list(features), about))
        return default or current(asked[-1][0], about)

    setattr(pipeline.knowledge, model, note)
    for row in rows:
        asked.clear()
        findings = pipeline.extract(row["text"]).findings
        taken = [Span(f.start, f.end) for f in findings if f.kind in (Kind.DIAGNOSIS, Kind.FEATURE)]
        for features, span in asked:
            if label := answer(row, span, taken):
                yield features, label, row["id"][:7]


def fit(name: str, data: list[Example], penalty: float) -> None:
    sources = Counter(feature for feature, _ in {(f, source) for features, _, source in data for f in features})
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(Counter(f for f in row[0] if sources[f] >= FEWEST_HOSPITALS) for row in data)
    answers, groups = [row[1] for row in data], [row[2] for row in data]
    model = LogisticRegression(alpha=penalty, max_iter=2000)
    accuracy = cross_val_score(model, table, answers, groups=groups, cv=GroupKFold(5)).mean()
    print(f"{name}: {dict(Counter(answers))}, {table.shape[1]} features, accuracy on other hospitals {accuracy:.3f}")
    model.fit(table, answers)
    weights = zip(["bias", *vectorizer.feature_names_], [model.intercept_, *model.coef_.T], strict=True)
    lines = ["\t".join(["feature", *model.classes_])]
    for feature, row in weights:
        values = [0, *row] if len(row) == 1 else row
        if feature == "bias" or max(map(abs, values)) >= 0.03:
            lines.append("\t".join([feature, *(f"{value:.2f}" for value in values)]))
    (MODELS / f"{name}.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    parser.add_argument(
        "--hold-out", action="append", default=[], metavar="ROUND", help="a file of labels to leave out"
    )
    args = parser.parse_args()
    rows = read_labels(
        [file for file in sorted(LABELS.glob("*.jsonl")) if file.stem not in args.hold_out], args.reports
    )
    fit("observations", list(examples(rows, "observation_model", "no", observation_answer)), 2.0)
    fit("sizes", list(examples(rows, "size_model", None, size_answer)), 1.4)


if __name__ == "__main__":
    main()
