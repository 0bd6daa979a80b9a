"""Score negation on clinical sentences that each mark one target, with the targets as a practice's terms.

    python benchmarks/negation.py NEGEX.jsonl

Each line has `sentence`, the target's `start` and `end`, and `negated`.
"""

import argparse
import csv
import tempfile
from pathlib import Path

from accuracy import read_rows
from sklearn.metrics import precision_recall_fscore_support

from kg.knowledge.spelling import spelling_key, term_name
from kg.model import Assertion
from kg.pipeline import Pipeline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    rows = read_rows(parser.parse_args().sentences)
    targets = (" ".join(row["sentence"][row["start"] : row["end"]].lower().split()) for row in rows)
    labels = {term_name(label): label for label in {spelling_key(target): target for target in targets}.values()}
    with tempfile.TemporaryDirectory() as folder:
        with (terms := Path(folder, "terms.tsv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, dialect="excel-tab").writerows([["label"], *zip(labels.values())])
        pipeline = Pipeline([terms])
    negated = [
        any(
            finding.assertion is Assertion.ABSENT and finding.start < row["end"] and row["start"] < finding.end
            for finding in pipeline.extract(row["sentence"]).findings
        )
        for row in rows
    ]
    scores = precision_recall_fscore_support([row["negated"] for row in rows], negated, average="binary")
    print("{:,} sentences: precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(len(rows), *scores[:3]))


if __name__ == "__main__":
    main()
