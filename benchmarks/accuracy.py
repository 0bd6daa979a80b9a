"""Score the findings against files of labelled facts.

    python benchmarks/accuracy.py SCORE.py LABELS.jsonl... [--reports REPORTS.jsonl] [--errors]
        [--engine E] [--package NAME] [--models DIR]

SCORE.py is the scorer. Labels that hold only ids and offsets take their texts from REPORTS.jsonl.
"""

import argparse
import json
import runpy
import time
from pathlib import Path
from typing import Any

from kg.output import as_json
from kg.pipeline import Pipeline
from kg.settings import ENGINES, Settings
from kg.triples.engines import engine_of

Row = dict[str, Any]


def read_rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def read_labels(files: list[Path], reports: Path | None) -> list[Row]:
    texts = {report["id"]: report["text"] for report in read_rows(reports)} if reports else {}
    return [row if "text" in row else row | {"text": texts[row["id"]]} for file in files for row in read_rows(file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer")
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--reports", type=Path)
    parser.add_argument("--errors", action="store_true", help="list every fault")
    parser.add_argument("--engine", choices=ENGINES, default=Settings.engine)
    parser.add_argument("--package", default=Settings.stanza_package)
    parser.add_argument("--models", default=Settings.stanza_models)
    args = parser.parse_args()
    rows = [row | {"id": f"{row['id']}/{n}"} for n, row in enumerate(read_labels(args.labels, args.reports))]
    pipeline = Pipeline(engine=engine_of(Settings(args.engine, args.package, args.models)))
    pipeline.extract("The tumor invades the capsule.")  # loads the models, which is not timed
    began = time.process_time()
    found = [{"id": row["id"], **as_json(row["text"], pipeline.extract(row["text"]))} for row in rows]
    print(f"{len(rows)} reports, {len(rows) / (time.process_time() - began):.1f} a CPU second")
    runpy.run_path(args.scorer)["score_facts"](rows, found, args.errors)


if __name__ == "__main__":
    main()
