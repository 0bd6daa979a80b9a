"""Time from an edit until SPARQL finds its reports, in a large workspace.

    python benchmarks/edits.py REPORTS.jsonl --keep FOLDER [--large 50000]

The workspace is that of benchmarks/cohorts.py. Each term is written into 100 of its reports, and is added once by a
fresh `pathkg vocab add` and once in a process that is running already, as the service is. Each edit is undone.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cohorts import filled

from kg import Workspace
from kg.knowledge.changes import Add
from kg.knowledge.spelling import term_name

# One with a word of its own, and one whose words are each in thousands of reports
TERMS = (("zebroid carcinoma", "carcinoma"), ("tan fragment tumor", "neoplasm"))
FOUND_IN = 100


@contextmanager
def timed(what: str) -> Iterator[None]:
    def cpu() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    began, spent = time.perf_counter(), cpu()
    yield
    print(f"{what}: {time.perf_counter() - began:.1f} s, {cpu() - spent:.1f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--large", type=int, default=50_000)
    args = parser.parse_args()
    texts = [json.loads(line)["text"] for line in args.reports.read_text(encoding="utf-8").splitlines()]
    folder = args.keep / f"workspace-{args.large}"
    with Workspace(folder) if folder.exists() else filled(args.keep, texts, args.large) as workspace:
        planted = args.keep / "planted.jsonl"
        with planted.open("w") as file:
            for first, (term, _) in enumerate(TERMS):
                for number in range(first, args.large, args.large // FOUND_IN):
                    text = f"{texts[number % len(texts)]}\n\nDIAGNOSIS: Skin, biopsy: {term}."
                    print(json.dumps({"id": f"R{number}", "text": text}), file=file)
        workspace.ingest(planted)
        workspace.query("ASK {}"), workspace.cohort("carcinoma")
        for term, parent in TERMS:
            for way in ("command", "running process"):
                with timed(f"{term}, by a {way}"):
                    if way == "command":
                        command = ["vocab", "add", term, "--parent", parent, "--workspace", str(workspace.path)]
                        subprocess.run([sys.executable, "-m", "service", *command], check=True, capture_output=True)
                    else:
                        workspace.editor.apply([Add(term, (parent,))])
                    pattern = f"?finding ?says dpv:{term_name(term)} ; dpo:start ?start"
                    graphs = workspace.query(f"SELECT DISTINCT ?g {{ GRAPH ?g {{ {pattern} }} }}")
                print(f"  {len(graphs)} reports have it; it stands in {workspace.cohort(term).reports}")
                with timed("  its undo"):
                    workspace.editor.undo(workspace.editor.revision())
        with timed("the queue's first page"):
            workspace.queue.items()


if __name__ == "__main__":
    main()
