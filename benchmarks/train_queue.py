"""Train the models that weigh phrases for the queue and guess their kinds. They need no labels.

    python benchmarks/train_queue.py REPORTS.jsonl

Concepts are taken out of the vocabulary, and a phrase counts as a term where it spells one of them and had been a
finding. The commonest concepts always stay in, and the odd lines of the file are not read: benchmarks/curation.py
measures on those concepts and lines.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kg.curation.candidates import Scout, runs, spans
from kg.graph.statements import has_own_term
from kg.knowledge.changes import Retire
from kg.knowledge.reserved import reserved_labels
from kg.model import Finding
from kg.pipeline import Pipeline

MODELS = Path(__file__).parent.parent / "vocab" / "models"
KEPT = 260  # of the commonest concepts
FEWEST_HOSPITALS = 6  # that a feature must be seen at, so that none holds a name
Example = tuple[list[str], str | None, str]  # features, the kind of its concept, and its hospital


def examples(whole: Pipeline, removed: set[str], reports: list[tuple[str, str, list[Finding]]]) -> Iterator[Example]:
    pipeline = Pipeline(edits=[[Retire(label) for label in sorted(removed)]])
    scout = Scout(pipeline)
    for hospital, text, findings in reports:
        passage, sentences = pipeline.outline(text)
        for start, end, section in runs(passage, sentences):
            for first, last in ((at, last) for last, firsts in spans(passage.tags, start, end) for at in firsts):
                span, concept = passage.span(first, last + 1), whole.vocabulary.find(passage.quote(first, last + 1))
                features = scout.features(passage, first, last, section)
                if not concept:
                    yield features, None, hospital
                elif concept.label in removed and any(f.start < span.end and span.start < f.end for f in findings):
                    yield features, concept.kind, hospital


def fit(name: str, data: Sequence[Example], answers: list[str], penalty: float) -> None:
    seen = defaultdict(set)
    for features, _, hospital in data:
        for feature in features:
            seen[feature].add(hospital)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform({f: 1 for f in row[0] if len(seen[f]) >= FEWEST_HOSPITALS} for row in data)
    model = LogisticRegression(alpha=penalty, max_iter=300, fit_intercept=False).fit(table, answers)
    lines = ["\t".join(["feature", *(model.classes_ if len(model.classes_) > 2 else ["weight"])])]
    for feature, row in zip(vectorizer.feature_names_, model.coef_.T, strict=True):
        if feature == "bias" or max(map(abs, row)) >= 0.1:
            lines.append("\t".join([feature, *(f"{value:.2f}" for value in row)]))
    (MODELS / f"{name}.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"{name}: {dict(Counter(answers))}, {len(lines) - 1} features")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    whole = Pipeline()
    rows = map(json.loads, parser.parse_args().reports.read_text(encoding="utf-8").splitlines()[::2])
    reports = [
        (row["id"][:7], row["text"], list(filter(has_own_term, whole.extract(row["text"]).findings))) for row in rows
    ]
    free = whole.vocabulary.concepts.keys() - reserved_labels()
    counts = Counter(each.concept for *_, findings in reports for each in findings if each.concept in free)
    rest = sorted(free - {label for label, _ in counts.most_common(KEPT)})
    random.Random(0).shuffle(rest)
    data = [each for half in (0, 1) for each in examples(whole, set(rest[half::2]), reports[half::2])]
    fit("phrases", data, ["term" if kind else "none" for _, kind, _ in data], 1.0)
    terms = [
        (["bias", *(f for f in features if f.startswith("last "))], kind, at) for features, kind, at in data if kind
    ]
    fit("phrase_kinds", terms, [kind or "" for _, kind, _ in terms], 3.0)


if __name__ == "__main__":
    main()
